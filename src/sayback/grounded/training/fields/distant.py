"""Distant supervision: the mentions, anchors and dialogue acts of the training texts, found without any network."""

import random
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

from sayback.grounded.training.fields.acts import label_acts
from sayback.grounded.training.fields.amounts import NumberCues
from sayback.grounded.training.fields.anchors import Anchors
from sayback.grounded.training.fields.mentions import Gazetteer, Mentioned
from sayback.grounded.training.fields.signs import Seen
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema, worded_facts
from sayback.text.words import MASK, NUMBER, Word, split_words

_MOST_TEXTS = 8000  # more add time and teach nothing
_MOST_CHARACTERS = 3_000_000


class DistantLabels:
    """Labels the pairs and the unpaired `texts`, or a sample of each if they are many.

    `mentioned`, `seen` and `acts` have one entry for each text, with the pairs first.
    """

    def __init__(
        self,
        schema: Schema,
        pairs: Sequence[tuple[Record, str]],
        records: Sequence[Record],
        texts: Sequence[str],
        seed: int,
    ) -> None:
        stream = random.Random(seed)
        texts = stream.sample(texts, min(len(texts), _MOST_TEXTS))
        if (count := _enough([text for _, text in pairs])) < len(pairs):
            pairs = stream.sample(pairs, count)
        self.pairs, self.texts = pairs, texts[: _enough(texts)]

        paired_words, unpaired_words = [split_words(text) for _, text in pairs], list(map(split_words, self.texts))
        self.gazetteer = gazetteer = Gazetteer(schema, records, paired_words + unpaired_words)
        self.mentioned = [gazetteer.in_pair(*pair, words) for pair, words in zip(pairs, paired_words, strict=True)]
        numbers = ((text.words, m) for text in self.mentioned for m in text.mentions if m.mask == NUMBER)
        cues = NumberCues((words, number.span, number.field) for words, number in numbers if number.field is not None)
        self.mentioned += [gazetteer.in_text(*text, cues) for text in zip(self.texts, unpaired_words, strict=True)]

        masked = [text.masked() for text in self.mentioned]
        known = [record for record, _ in pairs]
        self.anchors = Anchors(schema, list(zip(known, masked, strict=False)), masked)
        self.seen = list(map(self._seen, self.mentioned, masked, [*known, *[None] * len(self.texts)]))
        every_act = [fact for fact in worded_facts(schema) if fact.field == ACT]
        self.acts = label_acts(every_act, records, self.seen) if every_act and pairs else [None] * len(self.seen)
        for text, act in zip(self.seen, self.acts, strict=True):
            text.stated.update([act] if act else [])
        self.anchors.refine(records, self.seen)

    def _seen(self, text: Mentioned, words: list[Word], record: Record | None) -> Seen:
        anchors = self.anchors.find(words)
        taken = {words[index].start for span, _ in anchors for index in range(*span)}
        names = [text.words[slice(*mention.span)] for mention in text.mentions]
        taken |= {word.start for name in names if len(name) > 1 for word in name}
        copied = (
            Fact(mention.field, " ".join(word.key for word in name))
            for mention, name in zip(text.mentions, names, strict=True)
            if mention.field
        )
        unanchored = [word._replace(shape=MASK) if word.start in taken else word for word in words]
        return Seen(words, unanchored, {*copied, *(fact for _, fact in anchors)}, record)


def _enough(texts: Sequence[str]) -> int:
    return max(1, min(_MOST_TEXTS, bisect(list(accumulate(map(len, texts))), _MOST_CHARACTERS)))
