"""One spelling for each value of a field: that of the table's filled cells, or else that of the training records."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, islice

from sayback.checking.usable import is_filler
from sayback.files import columns
from sayback.files.item import Item
from sayback.parsing.amounts import Amounts
from sayback.records import Fact, Record
from sayback.records.schema import Field, Schema, itemise, truth
from sayback.tagger.labels import squeezed
from sayback.text.language import Language

Counts = Mapping[str, Mapping[str, int]]  # for each field, how many records have each value

SAMPLED = 10_000  # a table's first rows, whose cells set the spellings
_MOST_VALUES = 2000  # of a field of the table
_LONGEST = 100  # characters of a value. A longer one is prose
_USUAL = 0.9  # the share of a column's values that must be in one letter case for others to follow
_FEWEST = 3  # such values
_ACRONYM = 4  # letters. A word in capitals that is no longer keeps them
_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?:-[^\W\d_]+)*(?![^\s,])")


def count_values(records: Iterable[Record], most: int = _MOST_VALUES) -> dict[str, dict[str, int]]:
    """Count up to `most` of the commonest values of each field."""
    counts: dict[str, Counter[str]] = {}
    for fact in (fact for record in records for fact in record if len(fact.value) <= _LONGEST):
        counts.setdefault(fact.field, Counter())[fact.value] += 1
    return {name: dict(values.most_common(most)) for name, values in counts.items()}


def sample_cells(items: Iterator[Item]) -> tuple[Counts, Iterator[Item]]:
    """Count the values of the first `SAMPLED` items. Return the counts, and all the items again."""
    first = list(islice(items, SAMPLED))
    return count_values(item.record or Record() for item in first), chain(first, items)


class Spellings:
    """Spells the values of a `schema`'s fields. The counts of the `table` go before those of the `training` records."""

    def __init__(self, schema: Schema, table: Counts, training: Counts, language: Language) -> None:
        self._schema, self._sources, self._language = schema, (table, training), language
        self._columns = cache(self._make_columns)

    def spell(self, fact: Fact) -> str:
        """The value as its column has it. One that the column lacks gets the column's letter case, or unit."""
        field, (known, recase, amounts) = self._schema[fact.field], self._columns(fact.field)
        if amounts.is_usual and (written := amounts.write(fact.value)):
            return written
        if amounts.is_usual and re.search(r"\d", fact.value):
            return fact.value
        return known.get(_meaning(field, fact.value)) or recase(fact.value)

    def _make_columns(self, name: str) -> tuple[dict[str | bool, str], Callable[[str], str], Amounts]:
        field = self._schema[name]
        table, training = (self._items(name, source) for source in self._sources)
        training = training or Counter(filter(None, field.values))  # a model from an earlier release has no counts
        known = {
            _meaning(field, value): value for counts in (training, table) for value, _ in counts.most_common()[::-1]
        }
        amounts = Amounts(name, field, table, self._language)
        if not (table and amounts.is_usual):
            amounts = Amounts(name, field, training, self._language)
        return known, _usual_case(table if len(table) >= _FEWEST else table + training), amounts

    def _items(self, name: str, source: Counts) -> Counter[str]:
        counts = Counter[str]()
        for values in (values for column, values in source.items() if columns.plain(column) == columns.plain(name)):
            for value, count in values.items():
                items = (fact.value.strip() for fact in itemise(Record((Fact(name, value),)), self._schema))
                counts.update({item: count for item in items if item and not is_filler(item)})
        return counts


def _meaning(field: Field, value: str) -> str | bool:
    """What the spellings of one value share. A space between digits counts, as "1 1/2" is not "11/2"."""
    meaning = truth(value) if field.kind == "flag" else None
    return squeezed(re.sub(r"(?<=\d)\s+(?=\d)", "_", re.sub("[®™]", "", value))) if meaning is None else meaning


def _usual_case(values: Iterable[str]) -> Callable[[str], str]:
    """A function that puts a value in the letter case of nearly all these, if they have one."""
    cases: list[Callable[[str], str]] = [
        lambda value: _recased(value, str.lower),
        lambda value: _recased(value, str.title),
        lambda value: _recased(_recased(value, str.lower), str.capitalize, 1),
        lambda value: _recased(value, str.upper),
    ]
    telling = [value for value in values if any(case(value) != value for case in cases)]
    fitting = (
        case for case in cases if sum(case(value) == value for value in telling) >= max(_FEWEST, _USUAL * len(telling))
    )
    return next(fitting, str)


def _recased(value: str, case: Callable[[str], str], count: int = 0) -> str:
    """Change the case of the first `count` words, or of all. Acronyms, codes and words like "iPhone" keep theirs."""

    def recase(found: re.Match[str]) -> str:
        word = found[0]
        is_shouted = word.isupper() and len(word.replace("-", "")) > _ACRONYM
        is_plain = not word.isupper() and word in (word.lower(), word.capitalize(), word.title())
        return case(word) if is_shouted or is_plain else word

    return _WORD.sub(recase, value, count)
