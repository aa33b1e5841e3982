"""The values that a record holds, each with the unit that its own words, its key or its siblings give it."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from babel.numbers import get_currency_precision

from sayback.checking.exact.mentions import Amount, DateMention, Day, Mention, find_mentions
from sayback.checking.tree import RecordTree
from sayback.records.fields import field_words
from sayback.records.nested import UNIT_KEY
from sayback.text.language import ENGLISH, Language
from sayback.text.times import Time
from sayback.text.units import kinds_of, spellings
from sayback.text.values import Measure

_SUBUNITS = frozenset({"cents", "cent", "pence", "minor"})  # hundredths of a currency
_ONE_LETTER = {"c": "°c", "f": "°f"}
_DOUBTFUL = frozenset({"min", "in", "m", "s", "h", "g", "l", "w", "a", "v", "°c", "°f"})
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_SHORT = 40  # characters of a value that may be one amount and no more


class Known(NamedTuple):
    """An amount in the record."""

    path: str
    measure: Measure  # with its unit, wherever that is given
    is_whole: bool  # whether it is all of its leaf, and not a number in a name or in prose
    has_own_unit: bool = False  # whether the value itself spells the unit
    is_sure: bool = True  # of the unit: "_min" may be a minimum, and one "unit" may not be for all its siblings
    in_cents: bool = False  # if so, `measure` is in the whole currency already

    @property
    def number(self) -> float:
        return float(self.measure.amount)


class KnownValues:
    """A record's values. `language` is that of the text, which the record's prose may share."""

    def __init__(self, tree: RecordTree, language: Language) -> None:
        self.tree, self.language = tree, language
        self.amounts: dict[str, list[Known]] = {}
        self.days: dict[str, list[Day]] = {}
        self.times: dict[str, list[Time]] = {}
        for path, leaf in tree.leaves.items():
            if isinstance(leaf.value, str):
                for mention in self._mentions(leaf.value):
                    self._add(path, leaf.value, mention)

    def key_words(self, path: str) -> list[str]:
        return field_words(self.tree.leaves[path].keys[-1]).casefold().replace("(", " ").replace(")", " ").split()

    def has_numbers(self, path: str) -> bool:
        return path in self.amounts or path in self.days or path in self.times

    def moment(self, path: str) -> datetime | None:
        """The instant at a leaf that is one date, with or without a time."""
        try:
            return datetime.fromisoformat(str(self.tree.leaves[path].value))
        except ValueError:
            day = next(iter(self.days.get(path, ())), None)
            return datetime.combine(whole, datetime.min.time()) if day and (whole := as_date(day)) else None

    @cached_property
    def all_amounts(self) -> list[Known]:
        return [known for own in self.amounts.values() for known in own]

    @cached_property
    def named_kinds(self) -> set[str]:
        """What the record measures in units that its keys or values name. It seldom names one and omits the next."""
        named = (k for k in self.all_amounts if k.is_whole and (k.has_own_unit or _key_unit(self.key_words(k.path))))
        kinds = {kind for known in named for kind in kinds_of(known.measure.unit, self.language)}
        return kinds | ({"money"} if any(known.in_cents for known in self.all_amounts) else set())

    @cached_property
    def has_zone(self) -> bool:
        """Whether a key gives a time zone, to which a text may move the record's times."""
        return any(
            re.search(r"(?i)time.?zone|\btz\b|utc.?offset", key)
            for leaf in self.tree.leaves.values()
            for key in leaf.keys[-1:]
        )

    @cached_property
    def by_size(self) -> dict[Decimal, list[Known]]:
        sizes: dict[Decimal, list[Known]] = {}
        for known in self.all_amounts:
            sizes.setdefault(abs(known.measure.amount), []).append(known)
        return sizes

    @cached_property
    def all_days(self) -> list[Day]:
        return list({day: None for own in self.days.values() for day in own})

    @cached_property
    def all_times(self) -> set[int]:
        return {minutes for own in self.times.values() for time in own for minutes in time.readings}

    @cached_property
    def spelling(self) -> str:
        """All of the record's keys and values, with only their letters and digits."""
        return "|".join(map(squeezed, self._strings))

    @cached_property
    def digit_runs(self) -> set[int]:
        """The numbers that are only a part of something: of a key, a name, a code, a date or a time."""
        whole = {self.tree.leaves[path].value for path, own in self.amounts.items() if own[0].is_whole}
        strings = (string for string in self._strings if string not in whole)
        runs = {int(run) for string in strings for run in re.findall("[0-9]{1,18}", string)}
        hours = {minutes // 60 % 12 or 12 for minutes in self.all_times}
        return runs | hours | {(day.year or 0) % 100 for day in self.all_days}

    @cached_property
    def _strings(self) -> list[str]:
        leaves = self.tree.leaves.values()
        strings = [*(key for leaf in leaves for key in leaf.keys), *(leaf.value for leaf in leaves)]
        strings += self.tree.record.strings()
        return [string for string in dict.fromkeys(strings) if isinstance(string, str)]

    def _mentions(self, value: str) -> Iterator[Mention]:
        """A value may be in English or in the text's language. A comma in it is that language's decimal mark."""
        if self.language is ENGLISH or _PLAIN_NUMBER.fullmatch(value):
            return iter(find_mentions(value, ENGLISH))
        own = find_mentions(value, self.language)
        if self.language.decimal_mark == "," and re.search("[0-9],[0-9]", value):
            return (each._replace(readings=each.readings[:1]) if isinstance(each, Amount) else each for each in own)
        return iter(dict.fromkeys((*find_mentions(value, ENGLISH), *own)))

    def _add(self, path: str, value: str, mention: Mention) -> None:
        if isinstance(mention, DateMention):
            self.days.setdefault(path, []).extend(mention.readings)
        elif isinstance(mention, Time):
            self.times.setdefault(path, []).append(mention)
        elif isinstance(mention, Amount):
            is_whole = not (value[: mention.start] + value[mention.end :]).strip() if len(value) <= _SHORT else False
            for measure in mention.readings:
                known = Known(path, measure, is_whole, has_own_unit=bool(measure.unit))
                self.amounts.setdefault(path, []).append(
                    self._with_unit(known) if is_whole and not measure.unit else known
                )

    def _with_unit(self, known: Known) -> Known:
        words, measure = self.key_words(known.path), known.measure
        named, shared = self._units_beside(known.path)
        if not _SUBUNITS.isdisjoint(words):
            currency = shared if "money" in kinds_of(shared, ENGLISH) else ""
            amount = measure.amount / 10 ** (get_currency_precision(currency.upper()) if "minor" in words else 2)
            return known._replace(measure=measure._replace(amount=amount, unit=currency), in_cents=True)
        if unit := named or _key_unit(words) or self.tree.units.get(self.tree.leaves[known.path].keys[-1], ""):
            return known._replace(measure=measure._replace(unit=unit), is_sure=bool(named) or unit not in _DOUBTFUL)
        is_value = words[-1:] in (["value"], ["amount"], ["price"], ["total"])
        outer = _key_unit(field_words("".join(self.tree.leaves[known.path].keys[-2:-1])).casefold().split())
        unit = outer or (shared if is_value or "money" not in kinds_of(shared, ENGLISH) else "")
        return known._replace(measure=measure._replace(unit=unit), is_sure=is_value and not outer)

    def _units_beside(self, path: str) -> tuple[str, str]:
        """The unit in a leaf beside or above this one that is named for it ("fat_unit"), and that in a bare sibling."""
        own, parent = tuple(self.key_words(path)), path.rpartition("/")[0]
        above = accumulate(parent.split("/"), lambda outer, step: f"{outer}/{step}")
        places = ((outer, own[:count]) for outer in reversed(list(above)) for count in range(min(len(own), 4), 0, -1))
        return next(filter(None, map(self._unit_leaves.get, places)), ""), self._unit_leaves.get((parent, ()), "")

    @cached_property
    def _unit_leaves(self) -> dict[tuple[str, tuple[str, ...]], str]:
        """The units that leaves give, by each one's parent and the other words of its key."""
        units = {}
        for leaf in self.tree.leaves.values():
            key, value = field_words(leaf.keys[-1]).casefold(), str(leaf.value).strip().casefold()
            if UNIT_KEY.fullmatch(key) and (unit := _ONE_LETTER.get(value, value)) in spellings(ENGLISH):
                units[leaf.parent, tuple(word for word in key.split() if not UNIT_KEY.fullmatch(word))] = unit
        return units


def _key_unit(words: list[str]) -> str:
    """The unit that a key names: "weight_kg", "days_left", "usd_per_gb". What follows "per" is none.

    >>> _key_unit(["lag", "s"]), _key_unit(["rate", "per", "mile", "usd"]), _key_unit(["min", "order"])
    ('s', 'usd', '')
    """
    for at in reversed(range(len(words))):
        word, is_last = words[at], at == len(words) - 1 or words[at + 1] == "per"
        is_abbreviation = len(word) < 4 and "money" not in kinds_of(word, ENGLISH)
        is_singular = not word.endswith("s") and "duration" in kinds_of(word, ENGLISH) and not is_abbreviation
        if "per" in words[at - 1 : at] or is_singular or (is_abbreviation and not (is_last and at)):
            continue
        for spelling in (" ".join(words[max(0, at - 1) : at + 1]), _ONE_LETTER.get(word, word)):
            if spelling in spellings(ENGLISH):
                return spelling
    return ""


def as_date(day: Day) -> date | None:
    try:
        return date(day.year or 0, day.month, day.day or 0)
    except ValueError:
        return None


def squeezed(string: str) -> str:
    return re.sub(r"[\W_]+", "", string.casefold())
