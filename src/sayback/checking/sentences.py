"""A text as sentences, in which each of the record's values is one masked word."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from sayback.checking.mentions import Mention
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.text.sentences import sentences
from sayback.text.words import MARK, MASK, NAME, SENTENCE_ENDS, Word

Found = TypeVar("Found", Evidence, Problem)


@dataclass
class Sentence:
    words: list[Word]
    mentions: dict[int, Mention]  # by the index of the masked word
    evidence: list[Evidence] = field(default_factory=list)  # from the reader
    doubts: list[Problem] = field(default_factory=list)  # problems, unless the judge clears the sentence
    set_aside: set[int] = field(default_factory=set)  # indices of words already reported as problems

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end

    def holds(self, found: Evidence | Problem) -> bool:
        """Whether the evidence or problem starts in this sentence."""
        return found.start is not None and self.start <= found.start < self.end


def group_by_sentence(findings: Iterable[Found], sentences: Sequence[Sentence]) -> list[list[Found]]:
    """Group the findings by the sentence in which they start."""
    shares: list[list[Found]] = [[] for _ in sentences]
    starts = [sentence.start for sentence in sentences]
    for found in findings:
        at = bisect_right(starts, found.start) - 1 if found.start is not None else -1
        if at >= 0 and sentences[at].holds(found):
            shares[at].append(found)
    return shares


def split_sentences(words: Sequence[Word], mentions: Sequence[Mention], text: str) -> list[Sentence]:
    """Mask each mention, and split into sentences. No mention is split, but one like "Yippee!" may end a sentence."""
    masked: list[Word] = []
    by_start, upcoming, free = {mention.start: mention for mention in mentions}, list(reversed(mentions)), 0
    for word in words:
        while upcoming and upcoming[-1].start < word.end:
            mention = upcoming.pop()
            masked.append(Word(NAME, MASK, mention.start, free := mention.end))
            if text[free - 1] in SENTENCE_ENDS and text[free : free + 2].strip()[:1].isupper():
                masked.append(Word(".", MARK, free, free))
        if word.start >= free:
            masked.append(word)
    parts = (masked[first:last] for first, last in sentences(masked))
    return [
        Sentence(part, {at: by_start[word.start] for at, word in enumerate(part) if word.shape == MASK})
        for part in parts
    ]
