"""Encoding triples and their templates as ids. Each entity is one slot token, the same in the record and the text."""

from collections import Counter
from collections.abc import Callable

from sayback.networks.tokens.pretrained import NEW, PretrainedTokenizer
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.networks.tokens.tokenizer import END, SUBJECT, Tokenizer
from sayback.records import Fact, Record
from sayback.records.triples import components

_MOST = 12  # slot tokens for hubs, and as many for leaves
_HINT = 8  # the most subword pieces in a hint


class TripleVocabulary(SlotVocabulary):
    """Gives each entity of a record a numbered slot token, as a hub or as a leaf.

    A hub is a subject, or the value of several triples, and may be repeated in a text. A leaf comes once. In a record,
    an entity's first slot token is followed by `hint(entity)`, which tells the generator what it is. `most_facts` is
    the size of the largest record that can be written without splitting.
    """

    def __init__(self, tokenizer: Tokenizer, hint: Callable[[str], str], most_facts: int) -> None:
        super().__init__(tokenizer, {}, range(len(tokenizer) - len(tokenizer.stand_ins)))
        self._hint, self._most_facts = hint, most_facts
        names = [f"{kind} {number}" for number in range(_MOST) for kind in ("hub", "leaf")]
        self._add(names)
        self.repeatable = [self._ids[name] for name in names[::2]]

    def slot_values(self, record: Record) -> Record:
        uses, subjects = Counter(record.strings()), {fact.subject for fact in record}
        counts: Counter[str] = Counter()
        slots = []
        for entity, count in uses.items():
            kind = "hub" if count > 1 or entity in subjects else "leaf"
            slots.append(Fact(f"{kind} {counts[kind]}", entity))
            counts[kind] += 1
        return Record(tuple(slots))

    def fits(self, record: Record) -> bool:
        """Whether the record is small enough and connected, as all the generator's training examples are."""
        is_usual = len(record) <= self._most_facts and len(components(record)) == 1
        return is_usual and all(slot.field in self._ids for slot in self.slot_values(record))

    def encode_record(self, record: Record, *, wordy: bool = False) -> list[int]:
        slot_ids = {slot.value: self._ids[slot.field] for slot in self.slot_values(record)}
        ids: list[int] = []

        def add(entity: str) -> None:
            hint = "" if slot_ids[entity] in ids else self._hint(entity)
            ids.extend([slot_ids[entity], *self._known(self._tokenizer.encode_text(hint)[:-1][:_HINT])])

        for fact in record:
            ids.append(SUBJECT)
            add(fact.subject or "")
            ids += self._known(self._tokenizer.encode_field(fact.field))
            add(fact.value)
        return [*ids, END]

    def origins(self, tokenizer: PretrainedTokenizer) -> list[list[int]]:
        names = [tokenizer.origins(token) for token in tokenizer.stand_ins][: len(self._slots)]
        return super().origins(tokenizer)[: -len(self._slots)] + names + [[NEW]] * (len(self._slots) - len(names))

    def _known(self, tokens: list[int]) -> list[int]:
        return [self._numbers[token] for token in tokens if token in self._numbers]
