"""Choosing the unpaired texts that are most worth annotating as pairs, and guessing each one's record."""

import heapq
import math
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from sayback.grounded.fields.questions import name_stems
from sayback.grounded.training.fields.distant import DistantLabels
from sayback.grounded.training.fields.mentions import Mentioned
from sayback.grounded.training.fields.signs import find_signs
from sayback.records import Fact, Record
from sayback.records.schema import Schema, itemise, learn_schema, truth, worded_facts
from sayback.text.language import ENGLISH
from sayback.text.sentences import sentences
from sayback.text.words import Word, negation

_FIRST = 100  # the gain from first covering a field or a value, against about 0.4 for its second occurrence
_FLAG = 3  # a flag's weight: no text spells out its value, so only pairs can teach it
_WORD = 3  # a word's weight is this times the square root of the share of texts that have it
_EVERYDAY = 0.3  # a word in more of the texts will be in the pairs anyway
_SHORTEST = 4  # letters, in a word of a flag's name that is a clue to it


class Suggestions(NamedTuple):
    pairs: list[tuple[Record, str]]  # the most useful first
    fields: list[str]
    uncovered: list[Fact]  # with an empty value, a whole field


def suggest(records: Sequence[Record], texts: Sequence[str], count: int, seed: int = 0) -> Suggestions:
    """Choose up to `count` texts that cover the records' fields and values, and the texts' unexplained words."""
    schema = learn_schema(records, [])
    labels = DistantLabels(
        schema, [], [itemise(record, schema) for record in records], list(dict.fromkeys(texts)), seed
    )
    flags = _flag_words(schema)
    guesses = [_guess(labels, flags, schema, *text) for text in zip(labels.texts, labels.mentioned, strict=True)]
    targets = [{Fact(f.field, "") if schema[f.field].is_copied else f for _, f in guess} for guess in guesses]
    wanted = [*(Fact(name, "") for name in schema if schema[name].is_copied), *worded_facts(schema)]

    # An unanchored word may express a fact if its sentence states something. If some field is found in no text, a
    # word in any sentence may express that field.
    is_hidden = bool(schema.keys() - {fact.field for own in targets for fact in own})
    wordings = [
        _open_words(seen.unanchored, guess, anywhere=is_hidden)
        for seen, guess in zip(labels.seen, guesses, strict=True)
    ]
    shares = {sign: n / len(wordings) for sign, n in Counter(sign for own in wordings for sign in own).items()}
    weights: dict[Hashable, float] = {sign: _WORD * math.sqrt(s) for sign, s in shares.items() if s < _EVERYDAY}
    weights |= {fact: _FLAG if schema[fact.field].kind == "flag" else 1 for fact in wanted}
    features = [
        [*own, *(sign for sign in signs if sign in weights)] for own, signs in zip(targets, wordings, strict=True)
    ]
    chosen = _choose(features, weights, [math.sqrt(len(text.words)) for text in labels.mentioned], count)

    order = {name: place for place, name in enumerate(schema)}
    facts = (sorted(dict.fromkeys(fact for _, fact in guesses[n]), key=lambda f: order[f.field]) for n in chosen)
    covered = {fact for number in chosen for fact in targets[number]}
    pairs = [(Record(tuple(own)), labels.texts[number]) for own, number in zip(facts, chosen, strict=True)]
    return Suggestions(pairs, list(schema), [fact for fact in wanted if fact not in covered])


def _choose(
    features: Sequence[Sequence[Hashable]], weights: dict[Hashable, float], costs: Sequence[float], count: int
) -> list[int]:
    """Choose `count` texts by lazy greedy search on gain per cost. A feature is worth the square root of its count."""
    seen: Counter[Hashable] = Counter()

    def gain(number: int) -> float:
        more = math.fsum(weights[f] * (math.sqrt(seen[f] + 1) - math.sqrt(seen[f])) for f in features[number])
        return (more + _FIRST * sum(isinstance(f, Fact) and not seen[f] for f in features[number])) / costs[number]

    heap = sorted((-gain(number), number) for number in range(len(features)))
    chosen: list[int] = []
    while heap and len(chosen) < count:
        _, number = heapq.heappop(heap)
        if heap and (entry := (-gain(number), number)) > heap[0]:
            heapq.heappush(heap, entry)
        else:
            chosen.append(number)
            seen.update(features[number])
    return chosen


def _guess(
    labels: DistantLabels, flags: dict[str, str], schema: Schema, text: str, mentioned: Mentioned
) -> list[tuple[int, Fact]]:
    """Guess a text's facts, each with its start offset. A field that is not a list keeps only its first value."""
    words, masked = mentioned.words, mentioned.masked()
    found = [(masked[span.first].start, fact) for span, fact in labels.anchors.find(masked)]
    for (first, last), _, name in mentioned.mentions:
        if name:
            spelled = text[words[first].start : words[last - 1].end]
            keys = tuple(word.key for word in words[first:last])
            found.append((words[first].start, Fact(name, labels.gazetteer.spellings.get(keys, spelled))))
    for word, denied in zip(masked, negation(masked), strict=True):
        if name := next((name for stem, name in flags.items() if ENGLISH.stem(word.key).startswith(stem)), None):
            found += [(word.start, Fact(name, v)) for v in schema[name].values if truth(v) is (not denied)]
    firsts = {fact.field: fact for _, fact in reversed(found)}
    return [(at, fact) for at, fact in found if schema[fact.field].is_list or fact == firsts[fact.field]]


def _flag_words(schema: Schema) -> dict[str, str]:
    """Map the distinctive words of flags' names to their flags.

    Without pairs, the name is the only clue to a flag. A person checks the guess.
    """
    counts = Counter(word for name in schema for word in name_stems(name))
    flags = (name for name, field in schema.items() if field.kind == "flag")
    return {word: name for name in flags for word in name_stems(name) if counts[word] == 1 and len(word) >= _SHORTEST}


def _open_words(words: list[Word], guess: list[tuple[int, Fact]], *, anywhere: bool) -> list[Hashable]:
    spans = [
        span
        for span in sentences(words)
        if anywhere or any(words[span.first].start <= at < words[span.last - 1].end for at, _ in guess)
    ]
    signs = (sign for span in spans for _, sign in find_signs(words[slice(*span)]))
    return list(dict.fromkeys(sign for sign in signs if len(sign.keys) == 1))
