"""Removing notices: boilerplate that many texts share whatever their record, such as "Free returns on all orders"."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sayback.records import Fact
from sayback.text.sentences import split_at_gaps
from sayback.training.data import TrainingData

_FEWEST = 5  # pairs that a notice must be in
_COMMON = 0.05  # and the share of the pairs that it must be in
_TIED = 0.6  # a sentence may state a fact that this share of its pairs have, if that is twice the fact's usual share
_SHORTEST = 5  # words


def without_notices(data: TrainingData) -> tuple[TrainingData, list[str]]:
    """The data with every notice cut from its texts, and the notices. A text of only notices is kept whole."""
    having: dict[str, list[int]] = {}
    for number, pair in enumerate(data.pairs):
        for sentence in dict.fromkeys(split_at_gaps(pair.text.strip())):
            having.setdefault(sentence, []).append(number)
    facts = [set(pair.record) for pair in data.pairs]
    usual = Counter(fact for own in facts for fact in own)
    notices = [
        sentence
        for sentence, numbers in having.items()
        if len(numbers) >= max(_FEWEST, _COMMON * len(facts)) and len(sentence.split()) >= _SHORTEST
        if not _may_state(sentence, [facts[number] for number in numbers], usual, len(facts))
    ]

    def cut(text: str) -> str:
        if not any(notice in text for notice in notices):
            return text
        return " ".join(sentence for sentence in split_at_gaps(text.strip()) if sentence not in notices) or text

    pairs = [pair._replace(text=cut(pair.text)) for pair in data.pairs]
    return replace(data, pairs=pairs, texts=[replace(item, text=cut(item.text or "")) for item in data.texts]), notices


def _may_state(sentence: str, records: Sequence[set[Fact]], usual: Counter[Fact], pairs: int) -> bool:
    shares = {fact: count / len(records) for fact, count in Counter(f for own in records for f in own).items()}
    return any(
        share >= _TIED
        and (
            share >= min(2 * usual[fact] / pairs, (1 + usual[fact] / pairs) / 2) > usual[fact] / pairs
            or fact.value.casefold() in sentence.casefold().split()
        )
        for fact, share in shares.items()
    )
