"""A pretrained model's tokenizer, extended to spell any string and to encode field names as words.

Its pieces keep their meaning, and the 256 bytes follow them. A pretrained network cannot copy bytes that it never saw.
So within one item (a record, a text or a pair), a word that needs them is replaced by a stand-in: one of a few rare
names that the network copies well.
"""

import copy
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import regex

from sayback.networks.tokens.tokenizer import FIELD, SUBJECT, VALUE, Tokenizer
from sayback.records.fields import field_words

NEW = -1  # among a token's origins: a meaning that the pretrained model does not have

_STAND_INS = 32
_CHUNK = regex.compile(r" ?\S+|\s")
_WORD = regex.compile(r" ?\w+| ?\S|\s")
_NAME = regex.compile(r" \p{Lu}\p{Ll}{3,}")
_PUNCTUATION = {SUBJECT: ";", FIELD: "|", VALUE: ":"}  # what each of these tokens is most like


class PretrainedTokenizer(Tokenizer):
    reads_words = True

    def __init__(self, pieces_json: str, fields: Sequence[str]) -> None:
        super().__init__(pieces_json, fields)
        self._pieces.no_truncation()
        self._pieces.no_padding()
        spellings = self._pretrained_spellings()
        names = _rare_names(spellings)
        self._lent = [*(piece for piece in spellings if piece not in names), *[NEW] * 256, *names]
        self._numbers = {piece: number for number, piece in enumerate(self._lent) if piece not in (NEW, *names)}
        self._spellings = [spellings[piece].encode() for piece in self._numbers] + [bytes([b]) for b in range(256)]
        self._spelled_by = {spelling: number for number, spelling in reversed(list(enumerate(self._spellings)))}
        self._longest = max(map(len, self._spellings))
        self._by_words = {field_words(field): field for field in reversed(fields)}
        self._replaced: dict[str, int] = {}
        self.stand_ins = range(len(self) - len(names), len(self))

    def __len__(self) -> int:
        return self._first_piece + len(self._lent)

    def origins(self, token: int) -> list[int]:
        """The pretrained ids from which this token's embedding is initialised."""
        if token >= self._first_piece:
            return [self._lent[token - self._first_piece]]
        return self.origins_of(_PUNCTUATION.get(token, "") if token <= VALUE else field_words(self.field_of(token)))

    def origins_of(self, words: str) -> list[int]:
        """The pretrained ids from which to initialise a new token that means `words`."""
        return [*(self._lent[token - self._first_piece] for token in self._spell(words)), NEW]

    def for_item(self, source: Iterable[str], target: Iterable[str] | None = None) -> "PretrainedTokenizer":
        words = self._unspellable(source)
        if target is not None and words:  # or the network would learn to write a stand-in that it was not given
            shared = self._unspellable(target)
            words = [word for word in words if word in shared]
        if not words:
            return self
        view = copy.copy(self)
        view._replaced = dict(zip(words, self.stand_ins, strict=False))
        return view

    def encode_pieces(self, string: str) -> list[int]:
        ids = []
        for chunk in _CHUNK.findall(string):
            if whole := self._pretrained_ids(chunk):
                ids += whole
                continue
            for word in _WORD.findall(chunk):
                ids += (
                    [self._replaced[word]]
                    if word in self._replaced
                    else self._pretrained_ids(word) or self._greedily(word)
                )
        return ids

    def decode_pieces(self, ids: Iterable[int]) -> str:
        words = {token: word.encode() for word, token in self._replaced.items()}
        return b"".join(
            words.get(token, b"") if token in self.stand_ins else self._spellings[token - self._first_piece]
            for token in ids
            if token >= self._first_piece
        ).decode(errors="replace")

    def encode_field(self, field: str) -> list[int]:
        words = field_words(field)
        return [FIELD, *self._spell(words if self._by_words.get(words, field) == field else field), VALUE]

    def decode_field(self, words: str) -> str:
        return self._by_words.get(words, words)

    def _pretrained_spellings(self) -> dict[int, str]:
        """What each piece adds to a text. Special tokens and parts of a character are left out."""
        pieces = self._pieces
        special = {piece for piece, token in pieces.get_added_tokens_decoder().items() if token.special}
        anchor = pieces.encode("a", add_special_tokens=False).ids  # a first piece loses its space
        ids = sorted(set(pieces.get_vocab().values()) - special)
        texts, start = pieces.decode_batch([[*anchor, piece] for piece in ids]), len(pieces.decode(anchor))
        return {piece: text[start:] for piece, text in zip(ids, texts, strict=True) if text[start:] and "�" not in text}

    def _pretrained_ids(self, chunk: str) -> list[int]:
        """The ids of the chunk as the pretrained tokenizer splits it, or none if they would not spell it exactly."""
        numbers = [self._numbers.get(piece) for piece in self._pieces.encode(chunk, add_special_tokens=False).ids]
        known = [number for number in numbers if number is not None]
        is_exact = b"".join(self._spellings[number] for number in known) == chunk.encode()
        return [self._first_piece + number for number in known] if is_exact else []

    def _greedily(self, word: str) -> list[int]:
        ids, content, start = [], word.encode(), 0
        while start < len(content):
            ends = range(min(len(content), start + self._longest), start, -1)
            end = next(end for end in ends if content[start:end] in self._spelled_by)
            ids.append(self._first_piece + self._spelled_by[content[start:end]])
            start = end
        return ids

    def _unspellable(self, strings: Iterable[str]) -> list[str]:
        def words() -> Iterator[str]:
            for chunk in (chunk for string in strings for chunk in _CHUNK.findall(" " + string)):
                if self._pretrained_ids(chunk):
                    continue
                for word in _WORD.findall(chunk):
                    if word.strip() and [NEW] in map(self.origins, self._pretrained_ids(word) or self._greedily(word)):
                        yield word

        return list(dict.fromkeys(words()))


def _rare_names(spellings: dict[int, str]) -> list[int]:
    """Capitalised words from the rare end of the vocabulary, with which no other word begins."""
    lowered = [spelling.lower() for spelling in spellings.values()]
    names = (
        piece
        for piece, spelling in reversed(spellings.items())
        if _NAME.fullmatch(spelling) and sum(other.startswith(spelling[:6].lower()) for other in lowered) == 1
    )
    return list(islice(names, _STAND_INS))
