"""Data augmentation for the evidence reader, so that it reads values from the text and does not guess them."""

import random
from itertools import pairwise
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
    SENTENCE_ENDS,
    SHAPES,
    UPPER,
    Word,
    keys_of,
    split_words,
)

_UNLABELLED = -100  # cross_entropy's default ignore_index
_RECASED = 0.15  # the share of texts that are put in capitals or in title case
_FRONTED = 0.1  # the share of texts in which a phrase with a value is moved to the front
_DEFERRED = 0.15  # the share of texts in which the opening name is moved into a later sentence
_TITLED = 3  # letters. One kind of title case leaves shorter words as they are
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
        if (draw := stream.random()) < _FRONTED:
            words, tags = _fronted(words, tags, stream)
        elif draw < _FRONTED + _DEFERRED:
            words, tags = self._deferred(words, tags, stream)
        return _recased(words, stream) if stream.random() < _RECASED else words, tags

    def _deferred(self, words: list[Word], tags: list[int], stream: random.Random) -> tuple[list[Word], list[int]]:
        """End a later sentence with the text's opening name, as in "Dogs are welcome on the Marlow Edge trail"."""
        ends = [at for at, word in enumerate(words) if word.key in SENTENCE_ENDS and tags[at] == OUTSIDE]
        if len(ends) < 2 or tags[0] <= OUTSIDE:
            return words, tags
        named, (stop, end) = _value_end(tags, 0), stream.choice(list(pairwise(ends)))
        link, article, noun = (Word(key, LOWER, 0, 0) for key in ("", self._everyday(stream), self._everyday(stream)))
        before, after = [link, article][: stream.randint(1, 2)], [noun, words[end]][stream.randrange(2) :]
        return (
            [*words[stop + 1 : end], *before, *words[:named], *after],
            [*tags[stop + 1 : end], *[OUTSIDE] * len(before), *tags[:named], *[OUTSIDE] * len(after)],
        )

    def _everyday(self, stream: random.Random) -> str:
        """A word of the vocabulary, more likely a common one."""
        return self._any_word[int(len(self._any_word) * stream.random() ** 2)]

    def _invented(self, value: list[Word], stream: random.Random) -> list[Word]:
        def word() -> Word:
            shape = stream.randrange(SHAPES - 2) if stream.random() < 0.05 else value[-1].shape
            known = shape in (LOWER, CAPITAL) and stream.random() < 0.4
            return Word(self._everyday(stream) if known else "", shape, 0, 0)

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


def _fronted(words: list[Word], tags: list[int], stream: random.Random) -> tuple[list[Word], list[int]]:
    """Open the text with one of its values and the words before that, as in "At 9 km, Marlow Edge is a walk"."""
    starts = [at for at in range(2, len(tags)) if tags[at] > OUTSIDE == tags[at - 1] and words[at - 1].shape == LOWER]
    if not starts:
        return words, tags
    start = stream.choice(starts)
    end = _value_end(tags, start)
    first = start - 1 - (tags[start - 2] == OUTSIDE and words[start - 2].shape == LOWER and stream.random() < 0.5)
    phrase = [words[first]._replace(shape=CAPITAL), *words[first + 1 : end], Word(",", MARK, 0, 0)]
    return [*phrase, *words[:first], *words[end:]], [*tags[first:end], OUTSIDE, *tags[:first], *tags[end:]]


def _value_end(tags: list[int], start: int) -> int:
    return next((at for at in range(start + 1, len(tags)) if tags[at] != tags[start] + 1), len(tags))


def _recased(words: list[Word], stream: random.Random) -> list[Word]:
    """The words in capitals or in title case, in which a capital letter does not mark a name."""
    shape, shortest = stream.choice([(UPPER, 0), (CAPITAL, 0), (CAPITAL, _TITLED)])
    return [
        word._replace(shape=CAPITAL if len(word.key) == 1 else shape)
        if word.shape == CAPITAL or (word.shape == LOWER and not 0 < len(word.key) < shortest)
        else word
        for word in words
    ]
