"""Finding a shop's notices: sentences that stand in most of its descriptions, whatever the product."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

from sayback.errors import excerpt
from sayback.files.item import Item
from sayback.text.markup import strip_markup
from sayback.text.sentences import split_at_gaps

_SAMPLE = 1000  # products at the start of the export
_FEWEST = 5  # descriptions
_SHORTEST = 4  # words. A shorter sentence may be a fact that most products share: "100% cotton."


def with_notices(items: Iterator[Item], warn: Callable[[str], None]) -> Iterator[Item]:
    """The items, each with the shop's notices. `warn` is told of those once."""
    head = list(islice(items, _SAMPLE))
    texts = [text for item in head if (text := strip_markup(item.text or "").text.strip())]
    counts = Counter(sentence for text in texts for sentence in dict.fromkeys(split_at_gaps(text)))
    common = (sentence for sentence, count in counts.items() if count >= _FEWEST and 2 * count > len(texts))
    notices = tuple(sentence for sentence in common if len(sentence.split()) >= _SHORTEST)
    if notices:
        warn(f"this notice stands in most descriptions, and is not checked: {excerpt(' '.join(notices), 1000)}")
    return (replace(item, notices=notices) if notices else item for item in chain(head, items))
