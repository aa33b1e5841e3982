"""Turning the fetched items and a writer's draft into a reply that says only what the knowledge supports."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import torch

from sayback.checking.cited import Passage, Sources, Support, source_checker
from sayback.checking.judge.loading import JudgeChoice
from sayback.checking.problems import Problem
from sayback.checking.sources import EXCLAMATIONS, Citation, mentions
from sayback.dialog.answerability import AnswerSpan, QaChoice, open_answerer
from sayback.dialog.questions import impersonal, is_wh_question, subject_of
from sayback.dialog.store import Item
from sayback.text.anaphora import opens_with_pronoun, refers_back, with_antecedent
from sayback.text.names import may_be_name
from sayback.text.passages import sentences_of, stems
from sayback.text.sentences import is_finished
from sayback.text.words import NEGATORS, keys_of
from sayback.writing.cited import QUOTE, CitedText, Composition
from sayback.writing.plain import PLAIN

DECLINED, NOTHING_TO_ADD = "I don't know: my sources do not say.", "I have nothing to add to that."

_ASSENT = {"yeah", "yep", "yes"}  # not harmless exclamations: they confirm whatever the user said
_UNTIL_NOW = re.compile(r"(?i)\b(?:how old (?:is|are)|how (?:long|many years) (?:has|have)|ago)\b")
_MOST_SOURCES = 3  # given more, a small model mixes up their facts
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

    items: list[Item]
    question: str | None = None
    answer: str = ""  # the words of the first item that answer the question, if any do

    @property
    def sources(self) -> list[Item]:
        """What a written reply may rest on: the best items, and this year if the question counts up to now."""
        best = self.items[:_MOST_SOURCES]
        best = [item for item in best if not any(item != other and item.sentence in other.sentence for other in best)]
        needs_year = _UNTIL_NOW.search(self.question or "")
        return [*best, Item(f"It is now {date.today().year}.", "the clock")] if needs_year else best

    @property
    def takes_a_draft(self) -> bool:
        """A yes/no question is answered by a quote. The judge does not see the question, so it cannot check a "Yes"."""
        return not self.question or (bool(self.items) and is_wh_question(self.question))


class Replier:
    """Plans replies, and checks drafts of them. The judge and the QA models are loaded only when needed."""

    def __init__(self, judge: JudgeChoice, qa: QaChoice, device: torch.device) -> None:
        self._checker, self._qa, self._device = source_checker(judge, device), qa, device

    def plan(self, question: str, items: Sequence[Item]) -> Plan:
        """Order the items by how well each answers the question. None is kept if it has a name that they all lack."""
        spellings = (question[mention.start : mention.end] for mention in mentions(question, lambda _: True))
        names = [] if question.istitle() or question.isupper() else filter(may_be_name, spellings)
        if set(stems(" ".join(names))).difference(*(stems(item.with_subject) for item in items)):
            return Plan([], question)
        spans = self._spans(question, [item.with_subject for item in items])
        ranked = sorted(zip(spans, items, strict=True), key=lambda pair: -pair[0].score)
        best = ranked[0][0]
        return Plan([item for _, item in ranked], question, best.text if best.score > 0 else "")

    def support(self, plan: Plan, draft: str) -> tuple[str, Support]:
        """The draft's first sentence that follows from the items and answers the question, or else the last one."""
        sentence, support = "", Support([], [Problem(kind="empty")])
        for sentence in filter(is_finished, sentences_of(draft)):
            if (support := self._support(plan, sentence)).passes:
                break
        return sentence, support

    def _support(self, plan: Plan, sentence: str) -> Support:
        """The judge does not see the question, so an opening pronoun is first replaced by the question's subject."""
        question = plan.question or ""
        if opens_with_pronoun(sentence) and (subject := subject_of(question)):
            is_whole = subject.count(" ") < 2 or any(subject[4:] in item.sentence.lower() for item in plan.sources)
            sentence = with_antecedent(
                sentence, subject if is_whole else subject.rpartition(" ")[0]
            )  # "the mill built"
        elif refers_back(sentence):
            return Support([], [Problem(kind="unsupported", message="The sentence does not stand alone.")])
        passages: dict[Passage, Passage] = {
            (Citation(item.with_subject, item.document),): item.passage for item in plan.sources
        }
        support = self._checker.check(sentence, Sources(list(passages)), is_answer=True)
        if support.passes and self._spans(question, [sentence])[0].score <= 0:
            return Support([], [Problem(kind="missing", message="The text does not answer the query.")])
        return Support([passages[each] for each in support.passages], support.problems)

    def _spans(self, question: str, passages: Sequence[str]) -> list[AnswerSpan]:
        return open_answerer(self._qa, self._device).spans(impersonal(question), passages)

    def reply(self, turn: str, plan: Plan, draft: str, writer: str, fetched: list[Fetched]) -> Reply:
        """Make the reply to `turn` from the draft's sentences that pass, or else a quote, or else a set phrase."""
        if plan.question:
            text = self._answer(plan, draft, writer)
        else:
            text = self._remark(turn, plan, sentences_of(draft), writer)
            is_near = bool(plan.items) and fetched[0].nearness >= _ON_TOPIC
            if is_near and not any(sentence.sources for sentence in text.sentences):
                _quote(text, plan.items[0], plan.items[0].sentence)
        is_declined = bool(plan.question) and not text.sentences
        if not text.sentences:
            text.add(DECLINED if plan.question else NOTHING_TO_ADD, [], PLAIN)
        return Reply(**text.finish(), declined=is_declined, fetched=fetched)

    def _answer(self, plan: Plan, draft: str, writer: str) -> Composition:
        """Answer with a sentence of the draft, if one passes. Otherwise quote the item that has the answer."""
        text = self._composition(plan)
        if not (draft and text.accept(*self.support(plan, draft), writer)) and plan.answer:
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
        return Composition(self._checker, Sources([item.passage for item in plan.items]), "")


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


def _quote(text: Composition, item: Item, answer: str) -> None:
    """Quote the item's sentences, up to the last one that contains `answer` and is no question."""
    passage = item.passage
    holding = (at for at, each in enumerate(passage) if answer in each.sentence and not each.sentence.endswith("?"))
    last = max(holding, default=len(passage))
    for citation in passage[: last + 1]:
        text.add(citation.sentence, [citation], QUOTE)
