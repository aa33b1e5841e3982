"""Deciding whether a passage answers a question, with two pretrained models that make different errors.

An extractive QA model finds the answer's span, or none, but is misled by paraphrase and may mistake the question's
subject. A passage ranker recognises a passage on the same subject, but not whether it has the fact asked for.
"""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

import torch

from sayback.errors import SaybackError
from sayback.hub import fetching, load_model, load_tokenizer

EXTRACTOR = "deepset/roberta-base-squad2"
RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_LONGEST = 512  # tokens
_LONGEST_SPAN = 30


class AnswerSpan(NamedTuple):
    text: str
    score: float  # above 0 if the span answers the question


class QuestionAnswerer(Protocol):
    def spans(self, question: str, passages: Sequence[str]) -> list[AnswerSpan]:
        """Return the likeliest answer span in each passage."""


QaChoice = str | Sequence[str | os.PathLike[str]] | QuestionAnswerer | None


def open_answerer(choice: QaChoice, device: torch.device) -> QuestionAnswerer:
    """Load the answerer that `choice` names, or return `choice` if it is one already.

    It names an extractor and a ranker by hub name or folder: as a pair, or in one string with a comma between them.
    """
    if not (choice is None or isinstance(choice, Sequence)):
        return choice
    sources = choice.split(",") if isinstance(choice, str) else choice or (EXTRACTOR, RANKER)
    if len(sources) != 2:
        raise SaybackError("answering takes an extractor and a ranker", f"Give both, as in {EXTRACTOR},{RANKER}.")
    return _shared(*map(str, sources), device)


class _Pretrained:
    def __init__(self, kind: str, source: str, device: torch.device) -> None:
        with fetching(source), torch.random.fork_rng([]):
            self._model = load_model(kind, source).to(device)
            self._tokenizer = load_tokenizer(source, split_special_tokens=True)

    def __call__(self, question: str, passage: str) -> tuple[Any, Any]:
        """Run the model on the question paired with the passage. Return the encoded pair and its output."""
        encoded = self._tokenizer(question, passage, truncation=True, max_length=_LONGEST, return_tensors="pt")
        return encoded, self._model(**encoded.to(self._model.device))


class PretrainedAnswerer:
    """Scores a span by the ranker's single logit plus the extractor's margin over "no answer".

    The extractor must be trained as for SQuAD 2.0, where the first token means no answer.
    """

    def __init__(self, extractor: str, ranker: str, device: torch.device) -> None:
        self._extract = _Pretrained("AutoModelForQuestionAnswering", extractor, device)
        self._rank = _Pretrained("AutoModelForSequenceClassification", ranker, device)

    def spans(self, question: str, passages: Sequence[str]) -> list[AnswerSpan]:
        return [self._span(question, passage) for passage in passages]  # padding a batch would double the work

    @torch.inference_mode()
    def _span(self, question: str, passage: str) -> AnswerSpan:
        encoded, output = self._extract(question, passage)
        scores = (output.start_logits[0, :, None] + output.end_logits[0]).cpu()  # [start, end]
        inside = torch.tensor([part == 1 for part in encoded.sequence_ids()])
        possible = (inside[:, None] & inside).triu().tril(_LONGEST_SPAN)
        start, end = divmod(int(scores.masked_fill(~possible, -torch.inf).argmax()), len(inside))
        offsets, margin = encoded.encodings[0].offsets, float(scores[start, end] - scores[0, 0])
        relevance = float(self._rank(question, passage)[1].logits[0, 0])
        return AnswerSpan(passage[offsets[start][0] : offsets[end][1]], relevance + margin)


_shared = cache(PretrainedAnswerer)
