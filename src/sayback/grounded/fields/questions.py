"""Reading a text that asks about a field, such as "Which developer do you prefer?", and so states no value of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sayback.grounded.fields.lexicon import Detection, Scan
from sayback.records import ACT, Fact, Record
from sayback.records.fields import field_words
from sayback.text.language import ENGLISH
from sayback.text.words import keys_of

_SHORTEST_WORD = 3  # characters


@dataclass(frozen=True)
class Questions:
    acts: list[str]  # dialogue acts whose records name fields but give no values
    fields: list[str]  # the fields that those acts ask about
    topics: dict[str, str]  # from the stem of a word of a field's name to that field

    @classmethod
    def learn(cls, records: Sequence[Record]) -> "Questions":
        """Find the question acts and their fields.

        Each field is asked about too seldom to learn from the pairs. So this is the one case in which the reader uses a
        field's name as a clue.
        """
        facts = [(act.value, f) for r in records for act in r if act.field == ACT for f in r if f.field != ACT]
        acts = {act for act, fact in facts if not fact.value} - {act for act, fact in facts if fact.value}
        names = {fact.field: name_stems(fact.field) for _, fact in facts}
        shared = Counter(word for words in names.values() for word in words)
        fields = sorted({fact.field for act, fact in facts if act in acts})
        return cls(
            sorted(acts),
            fields,
            {own[-1]: name for name in fields if (own := [word for word in names[name] if shared[word] == 1])},
        )

    def apply(self, scan: Scan) -> None:
        """Under a question act, replace each reference to a field by a fact with an empty value.

        `scan` is changed in place. Its first detection must be the act.
        """
        act, *detections = scan.detections
        if act.fact.value not in self.acts:
            return
        asked = {s.fact.field: s.at for s in detections if not s.copied and s.fact.field in self.fields}
        topics = [self.topics.get(ENGLISH.stem(word.key)) for word in scan.words]
        asked |= {name: at for at, name in enumerate(topics) if name and not (at and topics[at - 1])}
        others = [s for s in detections if s.copied or s.fact.field not in self.fields]
        scan.detections[1:] = sorted(
            [*others, *(Detection(Fact(name, ""), at) for name, at in asked.items())], key=lambda s: s.at
        )


def name_stems(name: str) -> list[str]:
    """The stems of the words in a field's name, but for the shortest."""
    return [ENGLISH.stem(key) for key in keys_of(field_words(name)) if len(key) >= _SHORTEST_WORD]
