"""The parts of the training report that only records of fields have."""

from collections import Counter
from collections.abc import Sequence

from sayback.errors import excerpt
from sayback.files.item import Pair
from sayback.grounded.fields.lexicon import label
from sayback.grounded.fields.system import FieldSystem
from sayback.grounded.training.generator import Example
from sayback.grounded.training.report import FEW
from sayback.records import ACT, Fact
from sayback.records.schema import Schema, worded_facts
from sayback.settings import BATCH_SIZE

_SHOWN = 5


def report_statements(system: FieldSystem) -> list[str]:
    statements, schema = system.statements, system.schema
    facts = [
        Fact(name, next(filter(None, schema[name].values), ""))
        for name in schema
        if name not in (ACT, system.learned.subject)
    ]
    width = max((len(fact.field) for fact in facts), default=0)
    heading = "A plain text states each field like this. To change one, set its statement under [fields.NAME]:"
    return [heading, *(f"  {fact.field:<{width}}  {statements.patterns(fact)[0]}" for fact in facts)] if facts else []


def report_mislabelled(system: FieldSystem, pairs: Sequence[Pair]) -> list[str]:
    """List the pairs whose text seems to contradict their record. The judge is too slow for this, and is not used."""
    records = [system.split_usable(pair.record, to_write=False)[0] for pair in pairs]
    reads = system.read_back(records, [pair.text for pair in pairs], BATCH_SIZE)
    suspects = [(pair, p) for pair, read in zip(pairs, reads, strict=True) for p in read.problems if p.kind == "wrong"]
    lines = [
        f"  {pair.place}: {p.field} is {excerpt(p.value)}, but the text says {excerpt(pair.text[p.start : p.end])}"
        for pair, p in suspects[:_SHOWN]
    ]
    return [f"Facts in the pairs that look mislabelled: {len(suspects):,}.", *lines] if suspects else []


def report_needs(schema: Schema, examples: Sequence[Example]) -> list[str]:
    """List the fields and values that have too few generator examples."""
    facts: Counter[Fact] = Counter(fact for example in examples for fact in example.record)
    fields = Counter(name for example in examples for name in example.record.by_field())
    scarce = [f"{name} ({fields[name]})" for name in schema if fields[name] < FEW]
    scarce += [
        f"{label(fact)} ({facts[fact]})"
        for fact in worded_facts(schema)
        if facts[fact] < FEW <= fields[fact.field] and schema[fact.field].must_state(fact.value)
    ]
    more = f" and {len(scarce) - FEW:,} more" if len(scarce) > FEW else ""
    return [f"These need more examples, in pairs or in texts: {', '.join(scarce[:FEW])}{more}."] if scarce else []
