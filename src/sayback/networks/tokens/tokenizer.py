"""The tokenizer that both directions of a model share.

Ids come in three ranges: control tokens, a token for each known field, then byte-level pieces, which
spell any string. Users' text only ever becomes pieces, so it cannot be read as a control token.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import tokenizers

from sayback.records import Fact, Record
from sayback.records.fields import summarise
from sayback.settings import require_positive

PAD, START, END, SUBJECT, FIELD, VALUE = range(6)
_FIRST_FIELD = VALUE + 1


@dataclass(frozen=True)
class TokenSettings:
    vocabulary: int = 16_000  # the most words and pieces, the 256 bytes included; memory grows with it
    min_count: int = 5  # a rarer word is spelled in pieces
    max_length: int = 1024  # tokens in a record or a text

    def __post_init__(self) -> None:
        require_positive(self, "vocabulary", "min_count", "max_length")


class Tokenizer:
    """Encodes texts as pieces, and records as linearised facts. Every sequence ends with END.

    A fact is its field's token, then its value's pieces. A field that training never had is FIELD, its name, VALUE. A
    subject comes first, after SUBJECT. `pieces_json` is a serialised tokenizer of the `tokenizers` library.
    """

    reads_words = False  # whether a field that training never had can mean anything to the network
    stand_ins = range(0)  # the ids that `for_item` may give to words

    def __init__(self, pieces_json: str, fields: Sequence[str]) -> None:
        self.pieces_json = pieces_json
        self.fields = tuple(fields)
        self._pieces = tokenizers.Tokenizer.from_str(pieces_json)
        self._field_ids = {field: _FIRST_FIELD + index for index, field in enumerate(fields)}
        self._first_piece = _FIRST_FIELD + len(fields)
        # One int object for each id, so that long lists of ids share their memory.
        self._piece_ids = [self._first_piece + piece for piece in range(self._pieces.get_vocab_size())]

    @classmethod
    def learn(cls, records: Sequence[Record], texts: Iterable[str], settings: TokenSettings) -> "Tokenizer":
        """Train a byte-level BPE tokenizer.

        Args:
            records: Each of their fields gets a token, and their subjects and values are trained on as text.
            texts: The texts to train on.
            settings: The vocabulary's size, and the least count of a merge.
        """
        byte_level = tokenizers.pre_tokenizers.ByteLevel
        pieces = tokenizers.Tokenizer(tokenizers.models.BPE())
        pieces.pre_tokenizer = byte_level(add_prefix_space=False)
        pieces.decoder = tokenizers.decoders.ByteLevel()
        trainer = tokenizers.trainers.BpeTrainer(
            vocab_size=settings.vocabulary,
            min_frequency=settings.min_count,
            initial_alphabet=byte_level.alphabet(),
            show_progress=False,
        )
        values = (string for record in records for string in record.strings())
        pieces.train_from_iterator((" " + string for string in chain(texts, values)), trainer)
        return cls(pieces.to_str(), list(summarise(records)))

    def __len__(self) -> int:
        return self._first_piece + int(self._pieces.get_vocab_size())

    @property
    def never_in_text(self) -> tuple[int, ...]:
        """The ids to ban when decoding a text: every control and field token except END."""
        return tuple(token for token in range(self._first_piece) if token != END)

    @property
    def never_in_record(self) -> tuple[int, ...]:
        """The ids to ban when decoding a record."""
        return PAD, START

    def knows(self, field: str) -> bool:
        """Whether the field has a token of its own."""
        return field in self._field_ids

    def for_item(self, source: Iterable[str], target: Iterable[str] | None = None) -> "Tokenizer":
        """The tokenizer to use for one item, given the strings of its `source` and, in training, of its `target`.

        A pretrained tokenizer gives stand-ins to the words that it cannot spell. This one needs none.
        """
        return self

    def arrange(self, record: Record) -> Record:
        """Put the facts in the fields' usual order, so that the order of a user's columns changes nothing.

        Triples keep their order, which says how they chain.
        """
        if record.has_subjects:
            return record
        return Record(tuple(sorted(record, key=lambda fact: self._field_ids.get(fact.field, self._first_piece))))

    def encode_text(self, text: str) -> list[int]:
        """The pieces of a whole text, with a space put before it and END after it."""
        return [*self._spell(text), END]

    def decode_text(self, ids: Iterable[int]) -> str:
        return self.decode_pieces(ids).removeprefix(" ")

    def encode_pieces(self, string: str) -> list[int]:
        """The pieces of exactly this string, with no space or END added."""
        return [self._piece_ids[piece] for piece in self._pieces.encode(string).ids]

    def decode_pieces(self, ids: Iterable[int]) -> str:
        """The string that the ids spell. Control and field tokens are skipped."""
        return str(self._pieces.decode([token - self._first_piece for token in ids if token >= self._first_piece]))

    def field_id(self, field: str) -> int:
        return self._field_ids[field]

    def field_of(self, token: int) -> str:
        return self.fields[token - _FIRST_FIELD]

    def encode_field(self, field: str) -> list[int]:
        """The field's own token, or for an unknown field, its name's pieces between FIELD and VALUE."""
        return [self._field_ids[field]] if self.knows(field) else [FIELD, *self._spell(field), VALUE]

    def decode_field(self, words: str) -> str:
        """The name of the field that was spelled as `words` between FIELD and VALUE."""
        return words

    def encode_record(self, record: Record) -> list[int]:
        """Linearise the facts in the order given. Call `arrange` first for the usual order."""
        ids = []
        for fact in record:
            if fact.subject is not None:
                ids += [SUBJECT, *self._spell(fact.subject)]
            ids += [*self.encode_field(fact.field), *self._spell(fact.value)]
        return [*ids, END]

    def decode_record(self, ids: Iterable[int]) -> Record:
        """The facts in any sequence of ids. Pieces that follow no field state no fact."""
        facts = []
        subject = field = None
        for marker, string in self._runs(ids):
            if marker == SUBJECT:
                subject = string
            elif marker == FIELD:
                field = self.decode_field(string.strip())
            elif name := (field if marker == VALUE else self.field_of(marker)):
                facts.append(Fact(name, string, subject))
                subject = field = None
        return Record(tuple(facts))

    def _spell(self, string: str) -> list[int]:
        # The added space makes a word the same token at the start of a string as inside one.
        return self.encode_pieces(" " + string) if string else []

    def _runs(self, ids: Iterable[int]) -> Iterator[tuple[int, str]]:
        """Each marker of a record's structure, with the string that follows it."""
        runs: list[list[int]] = []
        for token in ids:
            if SUBJECT <= token < self._first_piece:
                runs.append([token])
            elif runs:
                runs[-1].append(token)
        return ((run[0], self.decode_text(run)) for run in runs)
