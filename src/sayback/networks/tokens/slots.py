"""Records and templates to ids and back. Each slot is one token, the same in the record and in the text."""

from collections.abc import Iterable, Sequence

from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.tokens.tokenizer import END, FIELD, SUBJECT, VALUE, Tokenizer
from sayback.records import ACT, Fact, Record
from sayback.records.fields import field_words
from sayback.records.schema import Schema, worded_facts
from sayback.records.templates import Slot, Template

_SEVERAL = FIELD  # in a record, follows the slot token of a copied field that has more than one value
_WORDY = SUBJECT  # in training only, opens a record whose text says more than the record does
_ATTACHED = VALUE  # in a text, marks that the next slot token has no space before it


class SlotVocabulary:
    """The grounded generator's vocabulary: the tokenizer's pieces, and a token for each slot.

    A copied field's slot token is the tokenizer's token for that field. Those of worded facts follow the pieces. If
    `used` is given, only those pieces get an id, since most of a search step is spent on scoring the vocabulary.
    """

    def __init__(self, tokenizer: Tokenizer, schema: Schema, used: Iterable[int] | None = None) -> None:
        self._tokenizer = tokenizer
        everything = range(len(tokenizer))
        self._tokens = sorted({*tokenizer.never_in_text, END, *(everything if used is None else used)} & {*everything})
        self._numbers = {token: number for number, token in enumerate(self._tokens)}
        self._ids: dict[Slot, int] = {name: tokenizer.field_id(name) for name in schema if schema[name].is_copied}
        self._order = {name: place for place, name in enumerate(schema)}
        self.repeatable = [self._ids[name] for name, field in schema.items() if field.is_name]
        self.vocabulary = len(self._tokens)
        self._add(list(worded_facts(schema)))

    def _add(self, slots: Sequence[Slot]) -> None:
        self._ids |= {slot: number for number, slot in enumerate(slots, self.vocabulary)}
        self.vocabulary += len(slots)
        self._slots = {number: slot for slot, number in self._ids.items()}
        # A dialogue act is expressed by the whole text, so its token is only in records.
        acts = [number for slot, number in self._ids.items() if isinstance(slot, Fact) and slot.field == ACT]
        self.in_text = frozenset(self._slots) - frozenset(acts)
        self.never_in_text = (*sorted({*self._tokenizer.never_in_text, *acts} - self.in_text - {_ATTACHED}),)

    def origins(self, tokenizer: PretrainedTokenizer) -> list[list[int]]:
        """For each id, the pretrained ids from which its embedding is initialised."""
        added = (self._slots[number] for number in range(len(self._tokens), self.vocabulary))
        words = (f"{field_words(slot.field)} {slot.value}" if isinstance(slot, Fact) else "" for slot in added)
        return [*map(tokenizer.origins, self._tokens), *map(tokenizer.origins_of, words)]

    def id_of(self, slot: Slot) -> int:
        return self._ids[slot]

    def fits(self, record: Record) -> bool:
        """Whether the record can be written without splitting it."""
        return True

    def slot_values(self, record: Record) -> Record:
        """The values that fill the slots of this record's template, with each slot's name as the field."""
        return record

    def encode_record(self, record: Record, *, wordy: bool = False) -> list[int]:
        """The delexicalised record's ids. They depend on neither the order of the facts nor the copied values.

        `wordy` marks a training example whose text says more than its record.
        """
        ids = [_WORDY] if wordy else []
        for name, values in sorted(record.by_field().items(), key=lambda field: self._order[field[0]]):
            if name in self._ids and any(values):
                ids.append(self._ids[name])
                if len(values) > 1:
                    ids.append(_SEVERAL)
            else:
                ids += sorted(self._ids[Fact(name, value)] for value in values)
        return [*ids, END]

    def can_spell(self, template: Template) -> bool:
        """Whether the vocabulary has every piece and slot of the template."""
        try:
            self.encode_template(template)
        except KeyError:
            return False
        return True

    def encode_template(self, template: Template) -> list[int]:
        """The template's pieces and slot tokens, and END. It raises KeyError unless `can_spell` is true."""
        ids, literal = [], " " + template.literals[0]
        for slot, following in zip(template.slots, template.literals[1:], strict=True):
            ids += self.spell(literal.removesuffix(" "))
            ids += [self._ids[slot]] if literal.endswith(" ") else [_ATTACHED, self._ids[slot]]
            literal = following if isinstance(slot, str) else " " + following  # a wording starts with a whole word
        return [*ids, *self.spell(literal), END]

    def decode_template(self, ids: Iterable[int]) -> Template:
        slots: list[Slot] = []
        literals: list[str] = []
        pending: list[int] = []
        for token in (*ids, None):
            if token is None or token in self._slots:
                literal = self._tokenizer.decode_pieces([self._tokens[number] for number in pending])
                literal += "" if token is None or pending[-1:] == [_ATTACHED] else " "
                literals.append(literal if slots and isinstance(slots[-1], str) else literal.removeprefix(" "))
                if token is not None:
                    slots.append(self._slots[token])
                pending = []
            else:
                pending.append(token)
        return Template(literals, slots)

    def spell(self, literal: str) -> list[int]:
        """The ids of a text with no slot."""
        return [self._numbers[token] for token in self._tokenizer.encode_pieces(literal)]
