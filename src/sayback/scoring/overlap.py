"""ROUGE and unigram F1 against one reference, as the papers on long-form generation and on dialog compute them."""

import re
from collections import Counter
from collections.abc import Sequence

from sayback.scoring.rouge import common_length

ROUGE_SETTINGS = "F-measure, averaged over items; lower case, letters and digits only, no stemming"
F1_SETTINGS = "ParlAI's: lower case, without punctuation or articles, averaged over turns"


def rouge(output: str, reference: str) -> dict[str, float]:
    """
    >>> rouge("The cat sat down.", "the cat lay down")
    {'rouge_1': 0.75, 'rouge_2': 0.3333333333333333, 'rouge_l': 0.75}
    """
    first, second = (re.findall(r"[^\W_]+", text.lower()) for text in (output, reference))
    return {
        "rouge_1": _overlap(first, second),
        "rouge_2": _overlap(*(list(zip(words, words[1:], strict=False)) for words in (first, second))),  # noqa: RUF007
        "rouge_l": 2 * common_length(first, second) / (len(first) + len(second) or 1),
    }


def unigram_f1(output: str, reference: str) -> float:
    """
    >>> unigram_f1("I like the sea!", "i like a boat")
    0.6666666666666666
    """
    first, second = (re.findall(r"\b(?!(?:an?|the)\b)\w+", text.lower()) for text in (output, reference))
    return _overlap(first, second)


def _overlap(first: Sequence[object], second: Sequence[object]) -> float:
    return 2 * (Counter(first) & Counter(second)).total() / (len(first) + len(second) or 1)
