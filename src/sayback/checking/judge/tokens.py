"""A linearised record and a text as the judge's tokens:  [CLS] record [SEP] text [SEP]."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from sayback.checking.judge.linearise import Line

PAD, CLS, SEP = 0, 1, 2
MOST_TOKENS = 1536  # in one input; the weights were trained on none longer

_SPECIAL = re.compile(r'"\[(PAD|CLS|SEP|MASK)\]"')
_SURROGATE = re.compile("[\ud800-\udfff]")
# The tokenizer would turn these into more digits of the number before them, and so read 10³ as 103 and 1½ as 11/2.
_AFTER_A_DIGIT = re.compile("(?<=[0-9])(?:(?P<power>[⁰¹²³⁴-⁹⁻])|[₀-₉¼-¾⅐-⅟①-⑳])")


class Encoded(NamedTuple):
    ids: list[int]
    first: int  # the index of the text's first token
    fact_of: list[int]  # for each token, the number of the leaf that it is part of, from 1; or 0
    places: list[tuple[int, int]]  # for each token of the text, its span in the text


class JudgeTokenizer:
    """The tokenizer of a DeBERTa-v3 checkpoint's `folder`, for which nothing in a user's words is a special token."""

    def __init__(self, folder: Path) -> None:
        # No input matches a piece with a space in it, because spaces are replaced before pieces are looked up.
        source = _SPECIAL.sub(r'"[ \1 ]"', (folder / "tokenizer.json").read_text(encoding="utf-8"))
        self._tokenizer = Tokenizer.from_str(source)
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def encode(self, line: Line, text: str) -> Encoded:
        record_ids, record_places = self._tokens(line.text)
        text_ids, places = self._tokens(text.replace("\n", "¶"))
        starts = [leaf.start for leaf in line.leaves]
        fact_of = [0]
        for _, end in record_places:
            number = bisect_right(starts, max(end - 1, 0))
            fact_of.append(number if number and end <= line.leaves[number - 1].end else 0)
        ids = [CLS, *record_ids, SEP, *text_ids, SEP]
        return Encoded(ids, len(record_ids) + 2, fact_of + [0] * (len(text_ids) + 2), places)

    def lengths(self, strings: Sequence[str]) -> list[int]:
        """The number of tokens in each string."""
        return [len(self._tokens(string.replace("\n", "¶"))[0]) for string in strings]

    def _tokens(self, string: str) -> tuple[list[int], list[tuple[int, int]]]:
        inserted: list[int] = []  # places in the string that the tokenizer is given

        def set_apart(found: re.Match[str]) -> str:
            inserted.append(found.start() + len(inserted))
            return ("^" if found["power"] else " ") + found[0]

        safe = _AFTER_A_DIGIT.sub(set_apart, _SURROGATE.sub("\ufffd", string))
        encoding = self._tokenizer.encode(safe, add_special_tokens=False)
        if not inserted:
            return encoding.ids, encoding.offsets
        return encoding.ids, [(a - bisect_left(inserted, a), b - bisect_left(inserted, b)) for a, b in encoding.offsets]
