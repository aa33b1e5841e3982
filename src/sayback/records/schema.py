"""The schema: each field's kind, learned from the records and from how the paired texts state their values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from sayback.errors import SaybackError
from sayback.records.fields import FieldSummary, summarise
from sayback.records.record import ACT, Fact, Record
from sayback.settings import build, require_choice
from sayback.text.language import ENGLISH
from sayback.text.names import is_full_name, may_be_name
from sayback.text.numbers import find_quantities, parse_quantity
from sayback.text.values import Measure, Value, ValueIndex, parse_value, states
from sayback.text.words import normalised

_TRUTH = dict.fromkeys(["yes", "y", "true", "1", "1.0", "x", "ja", "wahr", "oui", "vrai", "sí", "si", "sim"], True)
_TRUTH |= dict.fromkeys(["no", "n", "false", "0", "0.0", "nein", "falsch", "non", "faux", "nee", "não"], False)
_LIST_SEPARATOR = re.compile(r",\s+|\s*[;|]\s*")
_FEW_VALUES = 12  # a field with at most this many distinct values, mostly recurring, is closed
_FEW_WORDS = 25  # the same limit for lower-case values, which texts inflect, unlike names
_MANY_VALUES = 200  # a field with more is open: there are too many values to learn wordings for each
_MOST = 0.9


@dataclass(frozen=True)
class Field:
    """What is known about one field.

    `kind` is "open" (names and codes), "number", "closed" (categorical) or "flag" (yes/no). `stated` says whether a
    text must state the field: "required", "optional", or "when-true" for a flag that may be left out when false.
    """

    kind: str = "open"
    is_list: bool = False
    may_repeat: bool = False  # whether some record had several values, even if the field is not a list
    stated: str = "required"
    split: bool = False  # whether one value may list several: "puzzle, shooter"
    values: tuple[str, ...] = ()  # of a closed field or a flag; includes "" if records ask about the field
    units: tuple[str, ...] = ()  # those in the records' values
    implied_units: tuple[str, ...] = ()  # those that texts add to a value without a unit; "" if they may add none
    decimal_mark: str = "."

    def __post_init__(self) -> None:
        require_choice("kind", self.kind, ("open", "closed", "flag", "number"))
        require_choice("way to be stated", self.stated, ("required", "optional", "when-true"))
        require_choice("decimal mark", self.decimal_mark, (".", ","))

    @property
    def is_copied(self) -> bool:
        """Whether a text copies the value verbatim, rather than expressing it in its own words."""
        return self.kind in ("open", "number")

    @property
    def is_name(self) -> bool:
        """Whether the value is a single name, which a text may repeat, as it does its subject's."""
        return self.kind == "open" and not self.is_list

    @property
    def usual_units(self) -> tuple[str, ...]:
        """The units that a text may add to a value without one. If this is empty, any unit is accepted."""
        return self.implied_units or self.units

    @property
    def takes_several(self) -> bool:
        return self.is_list or (self.may_repeat and self.kind != "flag")

    def known(self, value: str) -> str | None:
        """The value as it was spelled in training, or None if training did not have it."""
        return self._spellings.get(self._meaning(value))

    @cached_property
    def _spellings(self) -> dict[str | bool, str]:
        return {self._meaning(value): value for value in reversed(self.values)}

    def _meaning(self, value: str) -> str | bool:
        meaning = truth(value) if self.kind == "flag" else None
        return fold(value) if meaning is None else meaning

    def states(self, found: str, wanted: str) -> bool:
        """Whether the value `found` in a text states the record's value `wanted`."""
        if found == wanted:
            return True
        said, meant = (_as_value(value, self.decimal_mark) for value in (found, wanted))
        if said and meant and self.is_copied:
            return states(said, meant, ENGLISH, self.usual_units)
        return fold(found) == fold(self.known(wanted) or wanted)

    def finder(self, wanted: Sequence[str]) -> Callable[[str], str | None]:
        """Make a function from a text's value to the first of `wanted` that it states. A long list is indexed."""
        if len(wanted) <= _FEW_VALUES:
            return lambda found: next((each for each in wanted if self.states(found, each)), None)
        by_words = {fold(self.known(each) or each): each for each in reversed(wanted)}
        index = ValueIndex({each: v for each in wanted if (v := _as_value(each, self.decimal_mark))}, ENGLISH)

        def find(found: str) -> str | None:
            near = index.candidates(said) if (said := _as_value(found, self.decimal_mark)) else []
            same = [by_words[fold(found)]] if fold(found) in by_words else []
            return next((each for each in near + same if self.states(found, each)), None)

        return find

    def must_state(self, value: str) -> bool:
        """Whether a text that leaves out this value of the field has a `missing` problem."""
        return self.stated == "required" or (self.stated == "when-true" and truth(value) is not False)


Schema = Mapping[str, Field]
NEW_FIELD = Field(is_list=True)  # what is assumed of a field that the schema lacks


@lru_cache(maxsize=1 << 12)
def fold(value: str) -> str:
    """Normalise a value's case, accent composition and whitespace, for comparison."""
    return " ".join(normalised(value).casefold().split())


def _as_value(value: str, decimal_mark: str) -> Value | None:
    """Like `parse_value`, but also accepts an amount in words."""
    quantity = parse_quantity(value, decimal_mark)
    return parse_value(value, ENGLISH, decimal_mark) or (quantity and Measure(*quantity))


def truth(value: str) -> bool | None:
    """The meaning of a yes/no value such as "Y", "0" or "ja", or None for any other value."""
    return _TRUTH.get(fold(value))


def itemise(record: Record, schema: Schema) -> Record:
    """The record with each item of a list as a fact of its own, and no fact twice."""
    facts: list[Fact] = []
    for fact in record:
        is_split = fact.field in schema and schema[fact.field].split
        facts += [replace(fact, value=value) for value in _items(fact.value)] if is_split else [fact]
    return Record(tuple(dict.fromkeys(facts)))


def to_state(record: Record, schema: Schema) -> Record:
    """The record without the false flags that are stated only when true."""
    when_true = [name for name, field in schema.items() if field.stated == "when-true"]
    return Record(tuple(f for f in record if f.field not in when_true or truth(f.value) is not False))


def learn_schema(
    records: Sequence[Record], pairs: Sequence[tuple[Record, str]], overrides: Mapping[str, Any] | None = None
) -> dict[str, Field]:
    """Infer each field's `Field` from the `records`, and from how the texts of `pairs` state their values.

    `overrides` may give any field its `kind`, `is_list`, `stated` or `decimal_mark`.
    """
    # Count each distinct record once: repeating it for each of its texts would make its values look less varied.
    summaries, overrides = summarise({record.key(): record for record in records}.values()), overrides or {}
    if unknown := [name for name, given in overrides.items() if name not in summaries and {*given} != {"statement"}]:
        raise SaybackError(f"no record has the field {unknown[0]!r}", f"They have: {', '.join(summaries)}.")
    paired: dict[str, list[tuple[str, str]]] = {name: [] for name in summaries}
    for record, text in pairs:
        for fact in record:
            paired[fact.field].append((fact.value, text))
    # A column such as "15.000 mm" does not show its decimal mark, but other columns may.
    marks = {name: _decimal_mark(summary.values) for name, summary in summaries.items()}
    usual = "," if {*marks.values()} - {None} == {","} else "."
    schema = {}
    for name, summary in summaries.items():
        given = {key: value for key, value in overrides.get(name, {}).items() if key != "statement"}
        build(Field, given, f"fields.{name}")
        schema[name] = _learn_field(name, summary, paired[name], {"decimal_mark": marks[name] or usual, **given})
    return schema


def _learn_field(name: str, summary: FieldSummary, paired: list[tuple[str, str]], given: Mapping[str, Any]) -> Field:
    split = given.get("is_list", not summary.repeating and _lists_items(summary.values)) and not summary.repeating
    counts: Counter[str] = Counter()
    for value, count in summary.values.items():
        for item in _items(value) if split else [value]:
            counts[item] += count
    asked_about = counts.pop("", 0)
    spelled = [item in text for value, text in paired for item in (_items(value) if split else [value]) if item]
    field = Field(
        kind="closed" if name == ACT else _kind(counts, spelled),
        # A few records with a field twice are too few to learn a list from.
        is_list=split or summary.values.total() > 1.1 * summary.records,
        may_repeat=bool(summary.repeating),
        split=split,
    )
    field = replace(field, **given)
    values: tuple[str, ...] = ("",) if asked_about else ()
    if field.kind == "number":
        quantities = filter(None, (parse_quantity(value, field.decimal_mark) for value in counts))
        field = replace(field, units=tuple(sorted({quantity.unit for quantity in quantities} - {""})))
        implied = _implied_units(paired, field.decimal_mark)
        has_bare = any((found := parse_quantity(value, field.decimal_mark)) and not found.unit for value in counts)
        field = replace(field, implied_units=implied or (("", *field.units) if has_bare and field.units else ()))
    elif not field.is_copied:
        for value, _ in counts.most_common():
            if replace(field, values=values).known(value) is None:
                values += (value,)
    return replace(field, values=values)


def _decimal_mark(values: Counter[str]) -> str | None:
    decimals = {",": r"\d,\d{1,2}(?!\d)", ".": r"(?<![\d.])\d+\.\d{1,2}(?![\d.])"}  # "." skips dates
    return next((mark for mark, shape in decimals.items() if _share(values, re.compile(shape).search) > 0.1), None)


def _implied_units(paired: list[tuple[str, str]], decimal_mark: str) -> tuple[str, ...]:
    units = {
        found.quantity.unit
        for value, text in paired
        if (bare := parse_quantity(value, decimal_mark)) and not bare.unit
        for found in find_quantities(text, (), decimal_mark)
        if found.quantity.amount == bare.amount
    }
    return tuple(sorted(units))


def _kind(counts: Counter[str], spelled: list[bool]) -> str:
    if not counts:
        return "closed"
    is_spelled = sum(spelled) > 2 / 3 * len(spelled)
    if all(truth(value) is not None for value in counts) and not (is_spelled and all(map(str.isdigit, counts))):
        return "flag"
    if _share(counts, parse_quantity) >= _MOST:
        return "number"
    # The share of values seen only once estimates how often the next record will bring a new one.
    novelty = sum(count == 1 for count in counts.values()) / counts.total()
    has_codes = is_spelled and any(not re.search(r"\w\w", value) for value in counts)  # such as A+ and $$
    if len(counts) > _MANY_VALUES or novelty > 0.3 or has_codes:
        return "open"
    verbatim = sum(spelled) / len(spelled) if spelled else _share(counts, may_be_name)
    few = _FEW_VALUES if _share(counts, str.islower) < 0.5 else _FEW_WORDS
    varied = len(counts) > few or _share(counts, _is_particular) > 2 / 3
    return "open" if varied and verbatim > 2 / 3 else "closed"


def _lists_items(values: Counter[str]) -> bool:
    """Whether the values are lists: most have items that also occur alone or in other combinations.

    "June 29, 2018" is not a list, since "June 29" only ever occurs with "2018".
    """
    lists = [items for items in map(_items, values) if len(items) > 1]
    company = Counter(item for items in lists for item in items)
    free = sum(all(item in values or company[item] > 1 for item in items) for items in lists)
    return len(lists) > 1 and free > len(lists) / 2


def _is_particular(value: str) -> bool:
    """Whether the value looks like a name of several words, a date or a code."""
    return is_full_name(value) or bool(re.search(r"\d{4}", value))


def _items(value: str) -> list[str]:
    return [item for item in _LIST_SEPARATOR.split(value) if item] or [value]


def _share(counts: Counter[str], test: Any) -> float:
    return sum(count for value, count in counts.items() if test(value)) / max(1, counts.total())


def worded_facts(schema: Schema) -> Iterable[Fact]:
    """Every fact that a text expresses in its own words, such as a closed value or a flag, rather than by copying."""
    return (Fact(name, value) for name, field in schema.items() for value in field.values)


def find_subject(schema: Schema, records: Sequence[Record]) -> str | None:
    """The field that names what a record is about: the most varied of the open fields that most records have."""
    summaries = summarise(records)
    usual = [name for name, summary in summaries.items() if 2 * summary.records > len(records) and schema[name].is_name]

    def merit(name: str) -> tuple[bool, bool, int]:
        values = summaries[name].values
        is_worded = _share(values, re.compile(r"[^\W\d_]{3}").search) > 0.5 and _share(values, parse_value) < 0.5
        return is_worded, summaries[name].records >= _MOST * max(summaries[n].records for n in usual), len(values)

    return max(usual, key=merit, default=None)
