"""Finding a shop's notices: sentences that stand in most of its descriptions, whatever the product."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

from sayback.errors import excerpt
from sayback.files.item import Item
from sayback.text.markup import strip_markup
from sayback.text.phrases import occurrences
from sayback.text.sentences import split_at_gaps

_SAMPLE = 1000  # products at the start of the export
_FEWEST = 5  # descriptions
_STATING = 0.1  # the share of products whose values a sentence must spell out to be about them
_SHORTEST = 4  # words. A shorter sentence may be a fact that most products share: "100% cotton."


def with_notices(items: Iterator[Item], warn: Callable[[str], None], *, are_kept: bool = False) -> Iterator[Item]:
    """The items, each with the shop's notices. `warn` is told of those once.

    If notices `are_kept`, as in a rewrite, no fact is lost with one, so they may name a product's value too.
    """
    head = list(islice(items, _SAMPLE))
    described = [(item, text) for item in head if (text := strip_markup(item.text or "").text.strip())]
    having: dict[str, list[Item]] = {}
    for item, text in described:
        for sentence in dict.fromkeys(split_at_gaps(text)):
            having.setdefault(sentence, []).append(item)
    common = (sentence for sentence, own in having.items() if len(own) >= _FEWEST and 2 * len(own) > len(described))
    notices = tuple(
        sentence
        for sentence in common
        if len(sentence.split()) >= _SHORTEST and (are_kept or not _may_state(sentence, having[sentence]))
    )
    if notices:
        warn(f"this notice stands in most descriptions, and is not checked: {excerpt(' '.join(notices), 1000)}")
    return (replace(item, notices=notices) if notices else item for item in chain(head, items))


def _may_state(sentence: str, items: list[Item]) -> bool:
    """Whether a common sentence may be a fact, which is then false of the products that differ."""
    stating = sum(any(occurrences(fact.value, sentence) for fact in item.record or ()) for item in items)
    return stating >= _STATING * len(items)
