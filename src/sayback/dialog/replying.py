"""Turning the fetched items and a writer's draft into a reply that says only what the knowledge supports."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from sayback.checking.cited import Passage, Sources, source_checker
from sayback.checking.judge.loading import JudgeChoice
from sayback.checking.sources import EXCLAMATIONS, Citation, mentions
from sayback.dialog.answerability import QaChoice, open_answerer
from sayback.dialog.questions import impersonal, is_wh_question, subject_of
from sayback.text.anaphora import refers_back
from sayback.text.names import may_be_name
from sayback.text.passages import sentences_of, stems
from sayback.text.sentences import split_prose
from sayback.text.words import NEGATORS, clauses, keys_of, split_words
from sayback.writing.cited import QUOTE, CitedText, Composition
from sayback.writing.plain import PLAIN

DECLINED, NOTHING_TO_ADD = "I don't know: my sources do not say.", "I have nothing to add to that."

_ASSENT = {"yeah", "yep", "yes"}  # not harmless exclamations: they confirm whatever the user said
_ON_TOPIC = 0.4  # the least cosine at which a sentence is quoted though no question was asked


class Fetched(NamedTuple):
    """An item that was fetched for a reply. `nearness` is its cosine with the query."""

    source: str  # "knowledge" or "utterances"
    text: str
    nearness: float


@dataclass(frozen=True, kw_only=True)
class Reply(CitedText):
    """A checked reply: its `text`, its `sources`, whether it is `verified`, and all that was `fetched` for it."""

    declined: bool  # whether the user asked a question that the knowledge does not answer
    fetched: list[Fetched]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"declined": self.declined, "fetched": [each._asdict() for each in self.fetched]}


class Plan(NamedTuple):
    """The items that a reply may draw on, best first, and any question that it must answer."""

    items: list[Citation]
    question: str | None = None
    answer: str = ""  # the words of the first item that the reply must have

    @property
    def declines(self) -> bool:
        return bool(self.question) and not self.items

    @property
    def takes_a_draft(self) -> bool:
        """A yes/no question is answered by a quote. The judge does not see the question, so it cannot check a "Yes"."""
        return not self.question or (bool(self.items) and is_wh_question(self.question))


class Replier:
    """Plans replies, and checks drafts of them. The judge and the QA models are loaded only when needed."""

    def __init__(self, judge: JudgeChoice, qa: QaChoice, device: torch.device) -> None:
        self._checker, self._qa, self._device = source_checker(judge, device), qa, device

    def plan(self, question: str | None, items: Sequence[Citation]) -> Plan:
        """Choose the items that a reply may use: all of them, or for a question only the one that answers it.

        None is chosen if none answers the question, or if the question has a name that no item has.
        """
        if not question:
            return Plan(list(items))
        shows_names = not (question.istitle() or question.isupper())
        names = [each for each in mentions(question, lambda _: True) if may_be_name(question[each.start : each.end])]
        if not items or (shows_names and not all(any(name.is_in(i.sentence) for i in items) for name in names)):
            return Plan([], question)
        answerer = open_answerer(self._qa, self._device)
        spans = answerer.spans(impersonal(question), [item.sentence for item in items])
        span, best = max(zip(spans, items, strict=True), key=lambda each: each[0].score)
        if span.score <= 0:
            return Plan([], question)
        if is_wh_question(question):
            return Plan([best], question, span.text)
        holding = (sentence for sentence in split_prose(best.sentence) if span.text in sentence)
        return Plan([best], question, next(holding, best.sentence))

    def reply(self, turn: str, plan: Plan, draft: str, writer: str, fetched: list[Fetched]) -> Reply:
        """Make the reply to `turn` from the draft's sentences that pass, or else a quote, or else a set phrase."""
        if plan.question:
            text = self._answer(plan, sentences_of(draft), writer)
        else:
            text = self._remark(turn, plan, sentences_of(draft), writer)
            is_near = bool(plan.items) and fetched[0].nearness >= _ON_TOPIC
            if is_near and not any(sentence.sources for sentence in text.sentences):
                _quote(text, plan.items[0], plan.items[0].sentence)
        if not text.sentences:
            text.add(DECLINED if plan.question else NOTHING_TO_ADD, [], PLAIN)
        return Reply(**text.finish(), declined=plan.declines, fetched=fetched)

    def _answer(self, plan: Plan, draft: Sequence[str], writer: str) -> Composition:
        """Answer with the draft's first sentence that keeps to its source, if it passes. Otherwise quote the item."""
        text = self._composition(plan)
        answering = [each for each in draft if _may_reword(each, plan) and _is_extractive(each, plan)]
        if plan.items and not (answering and text.offer(answering[0], writer)):
            _quote(text, plan.items[0], plan.answer)
        return text

    def _remark(self, turn: str, plan: Plan, draft: Sequence[str], writer: str) -> Composition:
        """Reply to a turn that is not a question, with the draft's sentences that pass or that claim nothing."""
        text = self._composition(plan)
        for sentence in dict.fromkeys(map(_without_assent, draft)):
            if _claims_nothing(sentence, turn):
                text.add(sentence, [], writer)
            elif not refers_back(sentence) or any(each.sources for each in text.sentences):
                text.offer(sentence, writer)
        return text

    def _composition(self, plan: Plan) -> Composition:
        return Composition(self._checker, Sources(list(map(_passage, plan.items))), "")


def _passage(item: Citation) -> Passage:
    return tuple(Citation(sentence, item.document) for sentence in split_prose(item.sentence))


def _may_reword(sentence: str, plan: Plan) -> bool:
    """Whether a draft's sentence may answer the question in place of a quote.

    The judge does not see the question, so an "It" must stand for something that the source names.
    """
    subject = set(stems(subject_of(plan.question or "") or plan.question or ""))
    return not refers_back(sentence) or subject <= set(stems(plan.items[0].sentence))


def _is_extractive(sentence: str, plan: Plan) -> bool:
    """Whether a sentence only shortens and reorders the source of the answer. The judge accepts near-synonyms.

    It must have the answer and the source's words that were asked about, no word that the item lacks, and the item's
    subject in place of a pronoun. It must not stop in the middle of a clause: "until noon [on the day before]".
    """
    item = plan.items[0].sentence
    source = next((each for each in split_prose(item) if plan.answer in each), item)
    own, asked = stems(sentence), set(stems(plan.question or "")) & set(stems(source))
    if refers_back(sentence):  # the pronoun stands for the question's subject
        asked -= set(stems(subject_of(plan.question or "") or ""))
    if not (own and asked.union(stems(plan.answer)) <= set(own) <= set(stems(item))):
        return False
    if refers_back(source) and not refers_back(sentence) and set(stems(subject_of(item) or "")).isdisjoint(own):
        return False
    words = split_words(source)
    parts = (stems(span.spelling(source, words)) for span in clauses(words) if span.first < span.last)
    return all(set(part[part.index(own[-1]) :]) <= set(own) for part in parts if own[-1] in part)


def _without_assent(sentence: str) -> str:
    """Drop an opening "Yes," or "No,". The judge does not see the user's claim, which it would confirm or deny."""
    return re.sub(rf"(?i)^(?:{'|'.join(_ASSENT)}|no), +(\w)", lambda found: found[1].upper(), sentence)


def _claims_nothing(sentence: str, turn: str) -> bool:
    """Whether this is an exclamation such as "Wow!", or a question whose content words are all from `turn`.

    A question with a negator or a number, such as "Wasn't it built in 1898?", would lend weight to the user's claim.
    """
    if sentence.endswith("?"):
        is_leading = any(key in NEGATORS or key.isdigit() for key in keys_of(sentence))
        return not is_leading and set(stems(sentence)) <= set(stems(turn))
    words = set(filter(str.isalnum, keys_of(sentence)))
    return bool(words) and words <= EXCLAMATIONS - _ASSENT


def _quote(text: Composition, item: Citation, answer: str) -> None:
    """Quote the item's sentences, up to the last one that contains `answer` and is no question."""
    passage = _passage(item)
    holding = (at for at, each in enumerate(passage) if answer in each.sentence and not each.sentence.endswith("?"))
    last = max(holding, default=len(passage))
    for citation in passage[: last + 1]:
        text.add(citation.sentence, [citation], QUOTE)
