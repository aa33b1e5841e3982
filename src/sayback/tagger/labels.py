"""Distant supervision: a pair's text is labelled wherever it spells out one of the pair's values."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema, fold
from sayback.tagger.words import Token, split_tokens
from sayback.text.language import ENGLISH
from sayback.text.numbers import find_quantities, parse_quantity
from sayback.text.units import is_same_amount
from sayback.text.words import Span

_SEPARATORS = re.compile(r"\s|(?<=[^\W\d])-|-(?=[^\W\d])")
_WITHIN_CODE = re.compile(r"(?<=[A-Za-z])\d|(?<=\d)(?:[A-Za-z](?![a-z]{2})|[.,]\d)|(?<=\d[.,])\d")
_SPARE_TOKENS, _MOST_TOKENS = 6, 64
_MOST_SPELLED = 2 / 3  # the share of a field's values that texts must spell out; the schema uses the same


class TaggedText(NamedTuple):
    tokens: list[Token]
    mentions: list[tuple[Span, Fact]]  # in order, and none overlap


def squeezed(value: str) -> str:
    """Normalise a value for matching: fold its case, and remove spaces and any hyphen beside a letter.

    >>> squeezed("36-GB"), squeezed("36 gb"), squeezed("-3.6")
    ('36gb', '36gb', '-3.6')
    """
    return _SEPARATORS.sub("", fold(value))


def label(record: Record, text: str, fields: Collection[str]) -> TaggedText:
    """Find where the text spells out the record's values of `fields`. Of overlapping matches, the longest wins.

    A match inside a code, such as "4" in "G4", counts only if the value has no free-standing match.
    """
    tokens = split_tokens(text)
    facts = {squeezed(fact.value): fact for fact in record if fact.field in fields and fact.value}
    starts = {start for value in facts for start in accumulate(value)}
    found = [(span, facts[value]) for span, value in candidates(text, tokens, starts.__contains__) if value in facts]
    found += _restated(text, tokens, set(facts.values()).difference(fact for _, fact in found))
    apart = {(span, fact) for span, fact in found if _stands_apart(text, tokens, span)}
    clear = {fact for _, fact in apart}
    found = [(span, fact) for span, fact in found if (span, fact) in apart or fact not in clear]
    taken: set[int] = set()
    mentions = []
    for span, fact in sorted(found, key=lambda mention: mention[0].first - mention[0].last):
        if taken.isdisjoint(range(*span)):
            taken.update(range(*span))
            mentions.append((span, fact))
    return TaggedText(tokens, sorted(mentions, key=lambda mention: mention[0]))


def candidates(text: str, tokens: Sequence[Token], is_start: Callable[[str], bool]) -> Iterator[tuple[Span, str]]:
    """Each span, squeezed, that `is_start` of a value. One with a hyphen at an end that squeezing hides is left out."""
    for first, token in enumerate(tokens):
        for last in range(first, len(tokens)):
            spelled = text[token.start : tokens[last].end]
            value = squeezed(spelled)
            if not is_start(value.rstrip("-") or value):
                break
            if all((spelled[at] == "-") == (value[at] == "-") for at in (0, -1)):
                yield Span(first, last + 1), value


def _restated(text: str, tokens: Sequence[Token], facts: Collection[Fact]) -> Iterator[tuple[Span, Fact]]:
    """Where the text has these facts' amounts in another unit or notation: "10 m" or "10k" for "10000 mm"."""
    wanted = {fact: given for fact in facts if (given := parse_quantity(fact.value)) and given.unit}
    firsts, lasts = (
        {token.start: at for at, token in enumerate(tokens)},
        {token.end: at for at, token in enumerate(tokens)},
    )
    for (amount, unit), (start, end), _ in find_quantities(text) if wanted else ():
        is_scaled = not unit and text[start].isdigit() and text[end - 1].isalpha()
        for fact in sorted(wanted, key=lambda fact: fact.field):
            is_same = is_same_amount(amount, wanted[fact].unit if is_scaled else unit, *wanted[fact], ENGLISH)
            if is_same and start in firsts and end in lasts:
                yield Span(firsts[start], lasts[end] + 1), fact


def is_within_code(text: str, offset: int) -> bool:
    """Whether a cut at `offset` would split a code or a number, such as "G4" or "3.5"."""
    return bool(_WITHIN_CODE.match(text, offset))


def _stands_apart(text: str, tokens: Sequence[Token], span: Span) -> bool:
    return not (is_within_code(text, tokens[span.first].start) or is_within_code(text, tokens[span.last - 1].end))


def longest_span(texts: Iterable[TaggedText]) -> int:
    """The most tokens in a ranked value: somewhat more than in any of these texts."""
    return min(
        _MOST_TOKENS,
        _SPARE_TOKENS + max((last - first for text in texts for (first, last), _ in text.mentions), default=0),
    )


def spelled_fields(schema: Schema, pairs: Sequence[tuple[Record, str]]) -> list[str]:
    """The fields whose values the pairs' texts mostly spell out. A tagger can find no others."""
    names = [name for name, field in schema.items() if field.kind != "flag" and name != ACT]
    given, spelled = Counter[str](), Counter[str]()
    for record, text in pairs:
        whole = squeezed(text)
        given.update(fact.field for fact in record)
        spelled.update(fact.field for fact in record if fact.value and squeezed(fact.value) in whole)
    return [name for name in names if spelled[name] > _MOST_SPELLED * given[name]]
