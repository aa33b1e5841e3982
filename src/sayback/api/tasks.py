"""The steps from input items to `Result`s that all systems share in `generate`, `parse` and `check`."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from sayback import limits
from sayback.api.checking import TextChecker, split_known, too_long
from sayback.checking.problems import Problem
from sayback.checking.verdict import Verdict
from sayback.errors import SaybackError, excerpt
from sayback.files.input import Use
from sayback.files.item import Item
from sayback.files.row_parsing import Parse
from sayback.records import Record
from sayback.records.nested import parse_any, parse_to_write
from sayback.records.objects import format_json, parse_json
from sayback.results import Result
from sayback.system import System, Written
from sayback.writing.settings import WriterSettings

Write = Callable[[Sequence[Record], int], list[Written]]  # takes records, and the number of wordings wanted for each
Work = Callable[[list[Item]], list[Result]]  # handles one chunk of items

_log = logging.getLogger(__name__)


def generate(
    system: System | None, write: Write, signature: str, allowed: Collection[str], variants: int, items: list[Item]
) -> list[Result]:
    """Write a text for each item. A record that is too long, or a fact that `system` rejects, gets a problem."""
    refusals = [too_long(item.record, None) for item in items]
    records = [Record() if refused else item.record or Record() for item, refused in zip(items, refusals, strict=True)]
    known, unknown = split_known(system, records, to_write=True)
    return [
        result_of(
            item,
            made.text,
            verdict := made.verdict.after(refused or problems).allowing(allowed),
            signature,
            writer=made.writer,
            variants=None if variants == 1 else [] if verdict.problems else list(made.variants),
        )
        for item, refused, problems, made in zip(items, refusals, unknown, write(known, variants), strict=True)
    ]


def check(checker: TextChecker, items: list[Item]) -> list[Result]:
    """Check each item's text against its record."""
    records = [Record() if item.record is None else item.record for item in items]
    verdicts = checker.check(records, [item.text or "" for item in items], [item.notices for item in items])
    results = []
    for item, record, verdict in zip(items, records, verdicts, strict=True):
        result = result_of(item, item.text or "", verdict, verdict.signature or checker.signature)
        if not checker.system and record.nested is None and isinstance(result.record, dict):
            # With no model, the record's null fields are checked too, so the result keeps them.
            result = replace(result, record=result.record | dict.fromkeys(fact.field for fact in record.unknown))
        results.append(result)
    return results


def isolating_failures(work: Work, *, is_checked: bool) -> Work:
    """Wrap `work` so that an item that hits a bug in sayback gets a `failed` problem, and the rest get results.

    A chunk that fails is halved until the item is found. Running out of memory, or a missing judge, is not caused by
    one item, and still stops the run. `is_checked` says whether the results carry a verdict, which those of `parse` do
    not.
    """

    def guarded(items: list[Item]) -> list[Result]:
        try:
            return work(items)
        except (ValueError, ArithmeticError, LookupError, TypeError, AttributeError, RecursionError) as error:
            if isinstance(error, SaybackError):
                raise
            if len(items) > 1:
                return guarded(items[: len(items) // 2]) + guarded(items[len(items) // 2 :])
            _log.warning("%s: the item could not be handled (%s)", items[0].place, excerpt(error, 200), exc_info=True)
            failed = result_of(items[0], items[0].text or "", Verdict([Problem(kind="failed")]), "none")
            return [failed if is_checked else replace(failed, record={}, verified=None, score=None, checked_by=None)]

    return guarded


def use_by(writer_settings: WriterSettings) -> Use:
    """What becomes of the records from which texts are written with these settings."""
    return "sent" if writer_settings.is_server else "published"


def record_parser(action: str, writer_settings: WriterSettings) -> Parse:
    """How an action reads its records. Texts are written from nested ones only by a writer."""
    if action == "generate" and writer_settings.writer is not None:
        return parse_to_write
    return parse_any if action == "check" else parse_json


def require_sizes(batch_size: int, variants: int = 1) -> None:
    if batch_size < 1:
        raise SaybackError(f"batch_size is {batch_size}", "Give a number above 0.")
    if not 1 <= variants <= limits.VARIANTS:
        raise SaybackError(f"variants is {variants}", f"Give a number from 1 to {limits.VARIANTS}.")


def in_chunks(work: Work, items: Iterator[Item], size: int) -> Iterator[Result]:
    while chunk := list(islice(items, size)):
        yield from work(chunk)


def result_of(item: Item, text: str, verdict: Verdict, signature: str, **more: Any) -> Result:
    return Result(
        record=format_json(item.record or Record()),
        text=text,
        verified=not verdict.problems,
        score=verdict.score,
        problems=verdict.problems,
        allowed=verdict.allowed,
        evidence=verdict.evidence,
        checked_by=signature,
        kept=item.kept,
        **more,
    )
