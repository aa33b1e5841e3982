"""Correcting the boundaries of tagged values. A tagger gets a value's field right more often than its extent."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import regex

from sayback.checking.verdict import Evidence
from sayback.grounded.fields.reader import EvidenceReader
from sayback.tagger.words import LOST_SPACE
from sayback.text.dates import find_dates
from sayback.text.language import Language
from sayback.text.sentences import LONGEST_ABBREVIATION, sentences
from sayback.text.words import split_words

# A code is a run of letters and digits, up to a word that lost its leading space.
# Hyphens may join digits too: "777123-001".
_RUN = rf"(?:(?!{LOST_SPACE.pattern})[0-9A-Za-z])"
_CODE = regex.compile(rf"[0-9A-Za-z]{_RUN}*+")
_HYPHENATED_CODE = regex.compile(rf"[0-9A-Za-z](?:{_RUN}|(?<=\d)-(?=\d))*+")
_TRIMMED = regex.compile(r"(?:[\s:;,|/]|[-.](?!\d))*+(.*?)[\s:;,|/-]*+", regex.DOTALL)


def whole_values(
    text: str, found: Iterable[Evidence], reader: EvidenceReader, language: Language, *, is_tagged: bool = False
) -> list[Evidence]:
    """Widen each value to cover a whole code or date, split it at sentence ends, and trim stray punctuation.

    Numbers and values known from training are left alone. So are closed values, unless `is_tagged` says that `found`
    comes from the pretrained tagger, whose values are all verbatim.
    """
    codes = [each.span() for each in (_CODE if is_tagged else _HYPHENATED_CODE).finditer(text)]
    dates = [span for span, _ in find_dates(text, language)]
    around = {at: span for span in codes + dates for at in range(span[0] + 1, span[1])}
    whole: dict[tuple[str, int, int], Evidence] = {}
    for each in found:
        kind = reader.schema[each.field].kind
        if kind == "number" or not (is_tagged or kind == "open") or each.value in reader.known_values:
            whole.setdefault((each.field, each.start, each.end), each)
            continue
        widened = around.get(each.start, (each.start, 0))[0], around.get(each.end, (0, each.end))[1]
        for start, end in _sentences(text, *widened):
            is_same = (start, end) == (each.start, each.end)
            part = each if is_same else replace(each, value=text[start:end], start=start, end=end)
            whole.setdefault((each.field, start, end), part)
    taken = [span for span in dates if any((each.start, each.end) == span for each in whole.values())]
    return [each for each in whole.values() if not any(_is_within(each, *span) for span in taken)]


def _is_within(found: Evidence, start: int, end: int) -> bool:
    return start <= found.start and found.end <= end and found.end - found.start < end - start


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Split a value only where the full stop follows a long word, or one that comes again as a heading's words do."""
    words, stops = split_words(text[start:end]), []
    last_at = {word.key: at for at, word in enumerate(words)}
    for first, _ in sentences(words)[1:]:
        key, mark = words[max(0, first - 2)].key, words[first - 1]
        if mark.key == "." and key.isalpha() and (len(key) > LONGEST_ABBREVIATION or last_at[key] >= first):
            stops.append((start + mark.start, start + words[first].start))
    for stop, following in [*stops, (end, end)]:
        if (trimmed := _TRIMMED.fullmatch(text, start, stop)) and trimmed[1]:
            yield trimmed.span(1)
        start = following
