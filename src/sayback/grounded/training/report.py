"""The report with which grounded training ends: what the model is fit for, measured as users will run it."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sayback.errors import excerpt
from sayback.files.item import Pair
from sayback.grounded.fields.parser_system import ParserSystem
from sayback.grounded.system import GroundedSystem
from sayback.grounded.writer import MODEL
from sayback.records import Fact, Record
from sayback.settings import BATCH_SIZE
from sayback.system import System

FEW = 10  # examples, below which a share says little
FIT, USABLE = 0.9, 0.7  # the accuracy needed for "fit to use", and for "needs proofreading"
_WRITTEN = 100  # records
_CHECKED = 4000  # characters of held-out texts: the judge reads about that many in half a minute on a CPU


def report_use(used: int, left_out: Counter[str], notices: Sequence[str] = ()) -> list[str]:
    """How many texts the generator was trained on, why the others were left out, and which boilerplate was cut."""
    return [
        f"The generator learned from {used:,} of {used + left_out.total():,} texts, less what no fact explains.",
        *(f"  {count:,} left out for {reason}" for reason, count in left_out.most_common() if count),
        *(f"  Passed over, as many texts have it whatever their record: {excerpt(notice)}" for notice in notices),
    ]


def report_generate(system: GroundedSystem, records: Sequence[Record], seed: int, most: int = _WRITTEN) -> list[str]:
    """How many of a sample of up to `most` records get a verified text, and how many get it from the generator."""
    distinct = list(dict.fromkeys(records))
    chosen = random.Random(f"report {seed}").sample(distinct, min(most, len(distinct)))
    written = system.write(chosen, system.config.search, BATCH_SIZE, 1)
    verified = [each for each in written if not each.verdict.problems]
    learned = sum(each.writer == MODEL for each in verified)
    if len(verified) < FIT * len(written):
        kind, _ = Counter(p.kind for each in written for p in each.verdict.problems).most_common(1)[0]
        verdict = f"not fit for every record; most often the problem is {kind}"
    elif learned >= FIT * len(written):
        verdict = "fit to use"
    else:
        verdict = f"fit to use, but {'most' if 2 * learned < len(written) else 'many'} texts are plain statements"
    counts = (
        f"{len(verified)} of {len(written)} training records get a verified text, {learned} of them in learned words"
    )
    return [f"generate: {verdict}. {counts}."]


class ParseCounts(NamedTuple):
    """Exact-match counts of `parse`, by field. A pair is `tried` for a field if its record or its parse has it."""

    pairs: int
    right: Counter[str]
    tried: Counter[str]

    def mistakes(self, fields: Collection[str]) -> int:
        return sum(self.tried[name] - self.right[name] for name in fields)

    def share(self, fields: Collection[str]) -> float:
        """The accuracy over these fields."""
        return 1 - self.mistakes(fields) / max(1, sum(self.tried[name] for name in fields))


def count_parsed(system: GroundedSystem | ParserSystem, held_out: Sequence[Pair]) -> ParseCounts:
    readings = system.text_parser(system.config.search).read([pair.text for pair in held_out], BATCH_SIZE)
    right, tried = Counter[str](), Counter[str]()
    for pair, reading in zip(held_out, readings, strict=True):
        for name, is_right in _compared(
            system, system.split_usable(pair.record, to_write=True)[0], reading.record
        ).items():
            right[name] += is_right
            tried[name] += 1
    return ParseCounts(len(held_out), right, tried)


def report_parse(counts: ParseCounts) -> list[str]:
    pairs, right, tried = counts
    if pairs < FEW:
        return ["parse: not measured, as there are too few pairs to hold any out."]
    width = max(map(len, tried), default=0)
    lines = [
        f"  {name:<{width}}  right in {right[name]} of {n}: {_fitness(right[name], n)}" for name, n in tried.items()
    ]
    fit = [name for name, count in tried.items() if count >= FEW and right[name] >= FIT * count]
    verdict = (
        "fit to use"
        if len(fit) == len(tried)
        else f"fit to use only for {', '.join(sorted(fit))}"
        if fit
        else "not fit to use unread"
    )
    return [
        f"parse: {verdict}. In {pairs:,} held-out pairs, whose own mistakes count against it:",
        *sorted(lines),
    ]


def report_check(system: GroundedSystem, held_out: Sequence[Pair]) -> list[str]:
    """How many held-out pairs `check` verifies, and whether it rejects them once a value of the record is changed."""
    lengths = [sum(len(pair.text) for pair in held_out[: count + 1]) for count in range(min(len(held_out), _CHECKED))]
    pairs = held_out[: max(FEW, sum(length <= _CHECKED for length in lengths))]
    if len(pairs) < FEW:
        return ["check: not measured, as there are too few pairs to hold any out."]
    verdicts = system.check([pair.record for pair in pairs], [pair.text for pair in pairs], BATCH_SIZE)
    passed = [pair for pair, verdict in zip(pairs, verdicts, strict=True) if not verdict.problems]
    changed = [(record, pair.text) for pair in passed[:FEW] if (record := _changed(pair.record, held_out))]
    again = system.check([record for record, _ in changed], [text for _, text in changed], BATCH_SIZE)
    caught = sum(bool(verdict.problems) for verdict in again)
    if caught < FIT * len(changed):
        verdict = "not fit to use, as it misses changed values"
    elif len(passed) >= USABLE * len(pairs):
        verdict = "fit to use"
    else:
        kind, _ = Counter(kind for each in verdicts for kind in sorted({p.kind for p in each.problems})).most_common(1)[
            0
        ]
        verdict = (
            f"it will flag {'most' if 2 * len(passed) < len(pairs) else 'many'} texts like yours, most often as {kind}"
        )
    tested = f", and with one value changed it stops {caught} of {len(changed)}" if changed else ""
    return [f"check: {verdict}. It verifies {len(passed)} of {len(pairs)} held-out pairs{tested}."]


def _fitness(right: int, tried: int) -> str:
    if tried < FEW:
        return "too few to tell"
    return (
        "fit to use" if right >= FIT * tried else "needs proofreading" if right >= USABLE * tried else "not fit to use"
    )


def _compared(system: System, wanted: Record, found: Record) -> dict[str, bool]:
    if wanted.has_subjects:
        return {"triples": {*wanted} == {*found}}
    said, meant, schema = found.by_field(), wanted.by_field(), system.schema
    return {
        name: len(said.get(name, ())) == len(meant.get(name, ()))
        and all(any(schema[name].states(one, value) for one in said[name]) for value in meant[name])
        for name in schema
        if name in said or any(map(schema[name].must_state, meant.get(name, ())))
    }


def _changed(record: Record, pairs: Sequence[Pair]) -> Record | None:
    """The record with one value, the last that can be, replaced by another pair's value for that field."""
    for fact in reversed(record.facts):
        others = (
            f.value for pair in pairs for f in pair.record if f.field == fact.field and f.value not in record.strings()
        )
        if value := next(others, None):
            return Record(tuple(Fact(f.field, value, f.subject) if f == fact else f for f in record))
    return None
