"""Deciding which field a number in an unpaired text states. Its context is a better guide than its amount."""

from collections import Counter
from collections.abc import Iterable, Sequence

from sayback.text.words import DIGITS, MARK, Span, Word

Cue = tuple[str, ...]

_BEFORE = 3  # words
_FEWEST = 2  # occurrences in the pairs that a cue needs
_PURE = 0.85  # the share of a cue's occurrences, and of the cues' votes, that one field needs


class NumberCues:
    def __init__(self, examples: Iterable[tuple[Sequence[Word], Span, str]]) -> None:
        """Each example is a number in a pair, with the field that it states, or "" if it states none."""
        seen: dict[Cue, Counter[str]] = {}
        for words, span, field in examples:
            for cue in _cues(words, span):
                seen.setdefault(cue, Counter())[field] += 1
        self._fields = {
            cue: (field, count)
            for cue, counts in seen.items()
            for field, count in counts.most_common(1)
            if count >= max(_FEWEST, _PURE * counts.total())
        }

    def field(self, words: Sequence[Word], span: Span) -> str | None:
        """The field that nearly all of the number's cues vote for, or None."""
        votes: Counter[str] = Counter()
        for field, count in filter(None, map(self._fields.get, _cues(words, span))):
            votes[field] += count
        return next((field for field, count in votes.most_common(1) if count >= _PURE * votes.total()), None)


def _cues(words: Sequence[Word], span: Span) -> set[Cue]:
    """A number's context features: the next word and the few before it in its clause, each paired with its unit."""
    unit = "".join(word.key for word in words[span.first : span.last] if word.shape != DIGITS).strip(".,-")
    cues: set[Cue] = {(unit, "after", word.key) for word in words[span.last : span.last + 1] if word.shape != MARK}
    for word in reversed(words[max(0, span.first - _BEFORE) : span.first]):
        if word.shape == DIGITS or word.key in ",;":
            break
        if word.shape != MARK:
            cues.add((unit, "before", word.key))
    return cues
