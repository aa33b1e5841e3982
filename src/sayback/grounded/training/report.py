"""The plain report with which grounded training ends."""

from collections import Counter
from collections.abc import Sequence

from sayback.checking.problems import Problem
from sayback.errors import excerpt
from sayback.files.item import Pair
from sayback.grounded.fields.lexicon import label
from sayback.grounded.training.generator import Example
from sayback.records import Fact
from sayback.records.schema import Schema, worded_facts

Checked = Sequence[tuple[Pair, list[Problem]]]

_FEW = 10  # examples
_TRUSTED = 0.9
_SHOWN = 5


def write_report(
    schema: Schema, held_out: Checked, trained_on: Checked, examples: Sequence[Example], left_out: Counter[str]
) -> list[str]:
    return [
        *report_use(len(examples), left_out),
        *_trust(schema, held_out),
        *_suspects(trained_on),
        *_needs(schema, examples),
    ]


def report_use(used: int, left_out: Counter[str]) -> list[str]:
    return [
        f"The generator learned from {used:,} of {used + left_out.total():,} texts, less what no fact explains.",
        *(f"  {count:,} left out for {reason}" for reason, count in left_out.most_common()),
    ]


def _trust(schema: Schema, held_out: Checked) -> list[str]:
    if not held_out:
        return ["There are too few pairs to hold any out, so nothing says how far to trust the reader."]
    lines = [f"How each field was read in {len(held_out):,} held-out pairs. A pair's own mistakes count against it."]
    width = max(map(len, schema))
    for name in schema:
        having = [problems for pair, problems in held_out if name in pair.record.by_field()]
        right = sum(not any(p.field == name for p in problems) for problems in having)
        added = sum(
            any(p.field == name for p in problems) for pair, problems in held_out if name not in pair.record.by_field()
        )
        if len(having) < _FEW:
            verdict = "too few to tell"
        else:
            verdict = "trust it" if right >= _TRUSTED * (len(having) + added) else "spot-check it"
        lines.append(f"  {name:<{width}}  right in {right} of {len(having)}, found in {added} that lack it: {verdict}")
    return lines


def _suspects(trained_on: Checked) -> list[str]:
    suspects = [(pair, p) for pair, problems in trained_on for p in problems if p.kind == "wrong"]
    if not suspects:
        return []
    lines = [f"Facts in the pairs that look mislabelled: {len(suspects):,}."]
    for pair, problem in suspects[:_SHOWN]:
        said = excerpt(pair.text[problem.start : problem.end])
        lines.append(f"  {pair.place}: {problem.field} is {excerpt(problem.value)}, but the text says {said}")
    return lines


def _needs(schema: Schema, examples: Sequence[Example]) -> list[str]:
    facts: Counter[Fact] = Counter(fact for example in examples for fact in example.record)
    fields = Counter(name for example in examples for name in example.record.by_field())
    scarce = [f"{name} ({fields[name]})" for name in schema if fields[name] < _FEW]
    scarce += [
        f"{label(fact)} ({facts[fact]})"
        for fact in worded_facts(schema)
        if facts[fact] < _FEW <= fields[fact.field] and schema[fact.field].must_state(fact.value)
    ]
    return [f"These need more examples, in pairs or in texts: {', '.join(scarce)}."] if scarce else []
