"""Distant supervision: a pair's text is labelled wherever it spells out one of the pair's values."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema, fold
from sayback.tagger.words import Token, split_tokens
from sayback.text.words import Span

_SEPARATORS = re.compile(r"\s|(?<=[^\W\d])-|-(?=[^\W\d])")
_WITHIN_CODE = re.compile(r"(?<=[A-Za-z])\d|(?<=\d)(?:[A-Za-z](?![a-z]{2})|[.,]\d)|(?<=\d[.,])\d")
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
    found = list(_mentions(text, tokens, facts))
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


def _mentions(text: str, tokens: Sequence[Token], facts: dict[str, Fact]) -> Iterator[tuple[Span, Fact]]:
    starts = {value[:length] for value in facts for length in range(1, len(value) + 1)}
    for first, token in enumerate(tokens):
        for last in range(first, len(tokens)):
            spelled = text[token.start : tokens[last].end]
            if (key := squeezed(spelled)) in facts and _same_ends(spelled, facts[key].value):
                yield Span(first, last + 1), facts[key]
            elif key.rstrip("-") not in starts:
                break


def _stands_apart(text: str, tokens: Sequence[Token], span: Span) -> bool:
    return not (
        _WITHIN_CODE.match(text, tokens[span.first].start) or _WITHIN_CODE.match(text, tokens[span.last - 1].end)
    )


def _same_ends(spelled: str, value: str) -> bool:
    """Whether both or neither begin, and end, with a hyphen. This keeps an adjacent hyphen out of a match."""
    return all((spelled[at] == "-") == (value[at] == "-") for at in (0, -1))


def spelled_fields(schema: Schema, pairs: Sequence[tuple[Record, str]]) -> list[str]:
    """The fields whose values the pairs' texts mostly spell out. A tagger can find no others."""
    names = [name for name, field in schema.items() if field.kind != "flag" and name != ACT]
    given, spelled = Counter[str](), Counter[str]()
    for record, text in pairs:
        whole = squeezed(text)
        given.update(fact.field for fact in record)
        spelled.update(fact.field for fact in record if fact.value and squeezed(fact.value) in whole)
    return [name for name in names if spelled[name] > _MOST_SPELLED * given[name]]
