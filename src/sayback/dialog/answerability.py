"""Deciding whether a passage answers a question, with three pretrained models that make different errors.

An extractive QA model finds the answer's span, or none, but is misled by paraphrase and may mistake the question's
subject. A passage ranker recognises a passage on the same subject, but not whether it has the fact asked for. A
verifier, trained on QNLI, says whether a sentence has the answer, and is better at a table's row.
"""

import heapq
import math
import os
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Protocol

import torch

from sayback.errors import SaybackError
from sayback.writing.ranker import RANKER, PairModel, Ranker

EXTRACTOR = "deepset/roberta-base-squad2"
VERIFIER = "cross-encoder/qnli-electra-base"

_LONGEST_SPAN = 30  # tokens
_MOST_READ = 5  # passages


class AnswerSpan(NamedTuple):
    text: str
    score: float  # above 0 if the span answers the question


class QuestionAnswerer(Protocol):
    def spans(self, question: str, passages: Sequence[str]) -> list[AnswerSpan]:
        """Return the likeliest answer span in each passage."""


QaChoice = str | Sequence[str | os.PathLike[str]] | QuestionAnswerer | None


def open_answerer(choice: QaChoice, device: torch.device) -> QuestionAnswerer:
    """Load the answerer that `choice` names, or return `choice` if it is one already.

    It names an extractor, a ranker and perhaps a verifier by hub name or folder: in a list, or with commas between.
    """
    if not (choice is None or isinstance(choice, Sequence)):
        return choice
    sources = choice.split(",") if isinstance(choice, str) else choice or (EXTRACTOR, RANKER, VERIFIER)
    if len(sources) not in (2, 3):
        raise SaybackError("answering takes an extractor and a ranker", f"Give both, as in {EXTRACTOR},{RANKER}.")
    return _shared(device, *map(str, sources))


class PretrainedAnswerer:
    """Scores a span by the single logits of the ranker and the verifier, plus the extractor's margin over "no answer".

    The extractor must be trained as for SQuAD 2.0, where the first token means no answer.
    """

    def __init__(self, device: torch.device, extractor: str, ranker: str, verifier: str | None = None) -> None:
        self._extract = PairModel("AutoModelForQuestionAnswering", extractor, device)
        self._rank = Ranker(ranker, device)
        self._verify = Ranker(verifier, device) if verifier else lambda *_: [0.0]

    def spans(self, question: str, passages: Sequence[str]) -> list[AnswerSpan]:
        """Only the passages that the ranker likes best are read by the other two, which are slower."""
        relevance = self._rank(question, passages)
        spans = [AnswerSpan("", -math.inf)] * len(passages)
        for at in heapq.nlargest(_MOST_READ, range(len(passages)), key=relevance.__getitem__):
            text, margin = self._span(question, passages[at])  # padding a batch would double the work
            spans[at] = AnswerSpan(text, relevance[at] + margin + self._verify(question, [passages[at]])[0])
        return spans

    @torch.inference_mode()
    def _span(self, question: str, passage: str) -> AnswerSpan:
        encoded, output = self._extract(question, passage)
        scores = (output.start_logits[0, :, None] + output.end_logits[0]).cpu()  # [start, end]
        inside = torch.tensor([part == 1 for part in encoded.sequence_ids()])
        possible = (inside[:, None] & inside).triu().tril(_LONGEST_SPAN)
        start, end = divmod(int(scores.masked_fill(~possible, -torch.inf).argmax()), len(inside))
        offsets, margin = encoded.encodings[0].offsets, float(scores[start, end] - scores[0, 0])
        return AnswerSpan(passage[offsets[start][0] : offsets[end][1]], margin)


_shared = cache(PretrainedAnswerer)
