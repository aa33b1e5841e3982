"""ROUGE-L as the E2E challenge's script computes it, following the MS-COCO caption scorer."""

from collections.abc import Sequence

from sayback.scoring.words import words

BETA = 1.2


def rouge_l(output: str, references: Sequence[str]) -> float:
    """The F-measure of the best precision and the best recall, which may come from different references."""
    candidate = words(output)
    matches = [(common_length(candidate, reference), len(reference)) for reference in map(words, references)]
    if not any(common for common, _ in matches):
        return 0.0
    precision = max(common for common, _ in matches) / len(candidate)
    recall = max(common / length for common, length in matches if length)
    return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision)


def common_length(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of the longest common subsequence, bit-parallel: one integer holds a row of the usual table.

    >>> common_length("abcbdab", "bdcaba")
    4
    """
    places: dict[str, int] = {}
    for index, word in enumerate(first):
        places[word] = places.get(word, 0) | 1 << index
    row = full = (1 << len(first)) - 1  # a bit is cleared where the row steps up
    for word in second:
        matched = row & places.get(word, 0)
        row = ((row + matched) | (row - matched)) & full
    return len(first) - row.bit_count()
