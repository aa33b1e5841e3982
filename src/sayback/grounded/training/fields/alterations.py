"""Data augmentation for the evidence reader, so that it reads values from the text and does not guess them."""

import random
from typing import NamedTuple

from sayback.grounded.fields.reader import OUTSIDE, EvidenceReader
from sayback.grounded.training.fields.anchors import Anchors, Labels
from sayback.grounded.training.fields.mentions import Mentioned
from sayback.text.words import (
    CAPITAL,
    DIGITS,
    LOWER,
    MARK,
    MASK,
    NAME,
    NEGATORS,
    NUMBER,
    SHAPES,
    Word,
    keys_of,
    split_words,
)

_UNLABELLED = -100  # cross_entropy's default ignore_index
_JOINERS = ("A &", "A-", "A:", "A's", "A.", "A of", "A the", "A de")  # what may follow a word within a name


class Labelled(NamedTuple):
    words: list[Word]
    labels: Labels


class Alterations:
    def __init__(self, reader: EvidenceReader, anchors: Anchors) -> None:
        self._reader, self._anchors = reader, anchors
        self._any_word = [key for key in reader.vocabulary if key.isalpha()][:1000] or ["?"]
        self._negators = [key for key in reader.vocabulary if key in NEGATORS][:3] or ["not"]
        self._has_numbers = any(field.kind == "number" for field in reader.schema.values())

    def tagged(self, text: Mentioned, stream: random.Random) -> tuple[list[Word], list[int]]:
        """The text's words and BIO tags, with each value randomly masked, replaced by an invented one, or kept.

        The tagger must then recognise a value by its context.
        """
        words: list[Word] = []
        tags: list[int] = []
        position = 0
        for (first, last), mask, field in text.mentions:
            value, draw = text.words[first:last], stream.random()
            if mask != NAME or (draw < 0.3 and field is not None):
                value = [Word(mask, MASK, 0, 0)]
            elif draw < 0.7 and field:
                value = self._invented(value, stream)
            if self._has_numbers:  # the reader masks them before it knows that they are part of a name
                value = [Word(NUMBER, MASK, 0, 0) if word.shape == DIGITS else word for word in value]
            words += [*text.words[position:first], *value]
            tags += [OUTSIDE] * (first - position)
            if field:
                tags += [self._reader.first_tag(field) + (index > 0) for index in range(len(value))]
            else:
                tags += [_UNLABELLED if field is None else OUTSIDE] * len(value)
            position = last
        words += text.words[position:]
        tags += [OUTSIDE] * (len(text.words) - position)
        for index, tag in enumerate(tags):  # word dropout, so that an unknown word is not taken for a value
            if tag == OUTSIDE and words[index].shape == LOWER and stream.random() < 0.06:
                words[index] = Word(stream.choice(["", "", stream.choice(self._any_word)]), LOWER, 0, 0)
        return words, tags

    def _invented(self, value: list[Word], stream: random.Random) -> list[Word]:
        def word() -> Word:
            shape = stream.randrange(SHAPES - 2) if stream.random() < 0.05 else value[-1].shape
            known = shape in (LOWER, CAPITAL) and stream.random() < 0.4
            return Word(self._any_word[int(len(self._any_word) * stream.random() ** 2)] if known else "", shape, 0, 0)

        if stream.random() < 0.4:
            return [old if stream.random() < 0.5 or not old.is_capitalised else word() for old in value]
        words = [word() for _ in range(stream.choice([1, 1, 2, 2, 2, 3, 4]))]
        if value[-1].is_capitalised and len(words) > 1 and stream.random() < 0.25:
            place = stream.randrange(1, len(words))
            words[place:place] = split_words(stream.choice(_JOINERS))[1:]
        if value[-1].is_capitalised and stream.random() < 0.08:
            words.append(Word("", DIGITS, 0, 0))
        return words

    def altered(self, text: Labelled, stream: random.Random) -> Labelled:
        """A counter-example: the text with one anchor negated, corrupted, or swapped for another value, relabelled."""
        if not (anchors := self._anchors.find(text.words)):
            return text
        (first, last), fact = stream.choice(anchors)
        words = list(text.words)
        draw = stream.random()
        if draw > 0.75 and tuple(word.key for word in words[first:last]) == keys_of(fact.value):
            words[first:last] = split_words(stream.choice(self._reader.schema[fact.field].values))
            return Labelled(words or text.words, self._anchors.labels(words or text.words))
        if draw < 0.25:
            back = stream.randrange(4) if self._reader.schema[fact.field].kind == "flag" else 0
            words.insert(max(0, first - back), Word(stream.choice(self._negators), LOWER, 0, 0))
            return Labelled(words, self._anchors.labels(words))
        corrupted = stream.choice([index for index in range(first, last) if words[index].shape != MARK])
        words[corrupted] = Word(stream.choice(["", stream.choice(self._any_word)]), LOWER, 0, 0)
        labels = self._anchors.labels(words)
        return Labelled(words, {other: None for other in self._reader.labels if other.field == fact.field} | labels)
