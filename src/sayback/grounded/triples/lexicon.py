"""The words that express each property, used to find the words of a text that no triple supports."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from sayback.grounded.triples.knowledge import own_words
from sayback.text.english import share_a_stem
from sayback.text.names import is_capitalised_mid_sentence
from sayback.text.words import DIGITS, MARK, MASK, NEGATORS, Word

ANY = ""  # the field of the words that any text may have


@dataclass(frozen=True)
class TripleLexicon:
    by_field: dict[str, frozenset[str]] = field(default_factory=dict)

    def unexplained(self, words: Sequence[Word], fields: Collection[str]) -> set[int]:
        """The indices of the words that go with none of `fields`, and of unmasked names, numbers and negators."""
        known = [self.by_field.get(name, frozenset()) for name in (ANY, *fields)]
        own = {word for name in fields for word in own_words(name)}
        places = set()
        for at, word in enumerate(words):
            if word.shape in (MARK, MASK) or any(share_a_stem(word.key, key) for key in own):
                continue
            is_name = is_capitalised_mid_sentence(words, at) and word.key not in known[0]
            if is_name or word.shape == DIGITS or word.key in NEGATORS or not any(word.key in each for each in known):
                places.add(at)
        return places
