"""The steps from input items to `Result`s that all systems share in `generate`, `parse` and `check`."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from sayback import limits
from sayback.checking.checker import Witnesses
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence, Verdict
from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.input import Use
from sayback.files.item import Item
from sayback.records import Record
from sayback.records.objects import format_json
from sayback.results import Result
from sayback.system import System, Written
from sayback.text.markup import Plain, strip_markup
from sayback.writing.settings import WriterSettings

Found = TypeVar("Found", Problem, Evidence)
Write = Callable[[Sequence[Record], int], list[Written]]  # takes records, and the number of wordings wanted for each
Work = Callable[[list[Item]], list[Result]]  # handles one chunk of items

_log = logging.getLogger(__name__)


def generate(system: System | None, write: Write, signature: str, variants: int, items: list[Item]) -> list[Result]:
    """Write a text for each item. A record that is too long, or a fact that `system` rejects, gets a problem."""
    refusals = [too_long(item.record, None) for item in items]
    known, unknown = _split_known(system, items, refusals, to_write=True)
    written = write(known, variants)
    return [
        _result(
            item,
            made.text,
            made.verdict.after(refused or problems),
            signature,
            writer=made.writer,
            variants=None if variants == 1 else [] if problems else list(made.variants),
        )
        for item, refused, problems, made in zip(items, refusals, unknown, written, strict=True)
    ]


def check(
    system: System | None, untrained: Witnesses, allowed: Collection[str], batch_size: int, items: list[Item]
) -> list[Result]:
    """Check each item's text against its record, and move the problems of the `allowed` kinds aside.

    No model is trained on nested records, so `untrained` checks those, as it does all records if `system` is None.
    Its threshold serves the system too.
    """
    refusals = [too_long(item.record, item.text) for item in items]
    records = [Record() if refused else item.record or Record() for item, refused in zip(items, refusals, strict=True)]
    texts = [
        strip_markup("" if refused else item.text or "", record.strings()).without(item.notices)
        for item, refused, record in zip(items, refusals, records, strict=True)
    ]
    verdicts: dict[int, Verdict] = {}
    flat = [at for at, record in enumerate(records) if record.nested is None]
    if system and flat:
        known, unknown = _split_known(system, [items[at] for at in flat], [refusals[at] for at in flat], to_write=False)
        found = system.check(known, [texts[at].text for at in flat], batch_size, untrained.threshold)
        verdicts = {at: verdict.after(more) for at, verdict, more in zip(flat, found, unknown, strict=True)}
    if rest := [at for at in range(len(items)) if at not in verdicts]:
        verdicts |= zip(
            rest, untrained.check([records[at] for at in rest], [texts[at].text for at in rest]), strict=True
        )
    results, rest_set = [], set(rest)
    for at, (item, plain) in enumerate(zip(items, texts, strict=True)):
        verdict = verdicts[at].after(refusals[at])
        verdict = replace(
            verdict,
            problems=with_original_spans(verdict.problems, plain),
            evidence=with_original_spans(verdict.evidence, plain),
        )
        result = _result(
            item, item.text or "", verdict.without(allowed), verdict.signature or (system or untrained).signature
        )
        if at in rest_set and records[at].nested is None and isinstance(result.record, dict):
            # The untrained checker uses the record's null fields too, so the result keeps them.
            result = replace(result, record=result.record | dict.fromkeys(f.field for f in records[at].unknown))
        results.append(
            replace(result, allowed=[p for p in verdict.problems if p.kind in allowed]) if allowed else result
        )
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
            failed = _result(items[0], items[0].text or "", Verdict([Problem(kind="failed")]), "none")
            return [failed if is_checked else replace(failed, record={}, verified=None, score=None, checked_by=None)]

    return guarded


def use_by(writer_settings: WriterSettings) -> Use:
    """What becomes of the records from which texts are written with these settings."""
    return "sent" if writer_settings.is_server else "published"


def require_sizes(batch_size: int, variants: int = 1) -> None:
    if batch_size < 1:
        raise SaybackError(f"batch_size is {batch_size}", "Give a number above 0.")
    if not 1 <= variants <= limits.VARIANTS:
        raise SaybackError(f"variants is {variants}", f"Give a number from 1 to {limits.VARIANTS}.")


def in_chunks(work: Work, items: Iterator[Item], size: int) -> Iterator[Result]:
    while chunk := list(islice(items, size)):
        yield from work(chunk)


def _result(item: Item, text: str, verdict: Verdict, signature: str, **more: Any) -> Result:
    return Result(
        record=format_json(item.record or Record()),
        text=text,
        verified=not verdict.problems,
        score=verdict.score,
        problems=verdict.problems,
        evidence=verdict.evidence,
        checked_by=signature,
        kept=item.kept,
        **more,
    )


def too_long(record: Record | None, text: str | None) -> list[Problem]:
    """Return a `too-long` problem for each length limit that the record or the text exceeds.

    Callers pass such an item to the system as an empty one, which is never verified.
    """
    excesses = limits.excesses(record, text)
    return [Problem(kind="too-long", field=each.field, length=each.length, limit=each.limit) for each in excesses]


def _split_known(
    system: System | None, items: Sequence[Item], refusals: Sequence[list[Problem]], *, to_write: bool
) -> tuple[list[Record], list[list[Problem]]]:
    """Split each record into the facts that the system accepts, and an `unknown-field` problem for each other fact.

    Field names match in any letter case.
    """
    records = [Record() if refused else item.record or Record() for item, refused in zip(items, refusals, strict=True)]
    if system is None:
        return records, [[] for _ in records]
    fields, accepts = set(system.fields), partial(system.accepts, to_write=to_write)
    spellings = {columns.plain(name): name for name in system.fields}
    known, unknown = [], []
    for record in records:
        if not all(fact.field in fields for fact in record):
            record = columns.respell(record, spellings)
        known.append(Record(tuple(filter(accepts, record))))
        unknown.append([Problem.about("unknown-field", fact) for fact in record if not accepts(fact)])
    return known, unknown


def with_original_spans(findings: Iterable[Found], plain: Plain) -> list[Found]:
    """Map the spans of problems or evidence from the text without markup back to the original text."""
    placed = []
    for found in findings:
        if found.start is not None and found.end is not None:
            start, end = plain.origin(found.start, found.end)
            found = found if (start, end) == (found.start, found.end) else replace(found, start=start, end=end)
        placed.append(found)
    return placed
