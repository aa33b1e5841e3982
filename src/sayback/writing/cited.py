"""Building a text with citations, sentence by sentence. Each sentence must pass a check or be quoted from a source."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from sayback.checking.cited import Passage, SourceChecker, Sources, Support, spelling
from sayback.checking.problems import Problem
from sayback.checking.sources import Citation, first_name
from sayback.records import Record
from sayback.records.objects import format_json
from sayback.results import details
from sayback.text.anaphora import opens_with_pronoun, refers_back, with_antecedent
from sayback.text.language import ENGLISH
from sayback.text.passages import stems
from sayback.text.sentences import is_finished
from sayback.text.words import NEGATORS, keys_of
from sayback.writing.instruction import INSTRUCTION, Chat, few_shot, repair
from sayback.writing.loop import Attempt
from sayback.writing.watched_chat import Message

QUOTE = "quote"

_NEW = 0.4  # more than this share of a sentence's content words must be new to the text


@dataclass(frozen=True)
class CitedSentence:
    text: str
    sources: list[Citation]
    writer: str  # "model", "instruction" or "quote"; or "plain", for a canned reply that states nothing


@dataclass(frozen=True, kw_only=True)
class CitedText:
    sentences: list[CitedSentence]
    problems: list[Problem]
    checked_by: str

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def sources(self) -> list[Citation]:
        return list(dict.fromkeys(source for sentence in self.sentences for source in sentence.sources))

    @property
    def verified(self) -> bool:
        return not self.problems

    def to_dict(self) -> dict[str, Any]:
        """The result as the command writes it in JSON."""
        return {
            "text": self.text,
            "sources": [source._asdict() for source in self.sources],
            "verified": self.verified,
            "problems": list(map(details, self.problems)),
            "sentences": [vars(each) | {"sources": [s._asdict() for s in each.sources]} for each in self.sentences],
            "checked_by": self.checked_by,
        }


class Composition:
    """A text under construction, whose sentences `checker` checks against `sources`.

    `subject` is what the text is about, and its words do not count as repetition. A sentence that would take the text
    beyond `max_words` is refused.
    """

    def __init__(self, checker: SourceChecker, sources: Sources, subject: str, max_words: int | None = None) -> None:
        self._checker, self._sources, self._max_words = checker, sources, max_words
        self._subject, self._said = set(stems(subject)), set[tuple[str, bool]]()
        self._problems, self._is_judged = dict[Problem, None](), False
        self.sentences: list[CitedSentence] = []

    @property
    def words(self) -> int:
        return sum(len(sentence.text.split()) for sentence in self.sentences)

    def offer(self, sentence: str, writer: str) -> bool:
        """Append a sentence by `writer` if it is new, fits and passes the check. Returns whether it was appended.

        For the check, an opening pronoun is resolved to the name that a person reading the text would assume. That
        name is also written in place of a "he" or "she" that the cited sentences lack, which may point to someone else.
        """
        if not (is_finished(sentence) and self._takes(sentence)):
            return False
        name = self._antecedent() if opens_with_pronoun(sentence) else None
        resolved = with_antecedent(sentence, name) if name else sentence
        support = self._checker.check(resolved, self._sources)
        passages, self._is_judged = support.passages, True
        context = self.sentences[-1].sources if self.sentences and refers_back(sentence) and not name else []
        if context and any(set(each).isdisjoint(context) for each in passages):  # not about what it refers back to
            return False
        if refers_back(sentence) and len(passages) > 1:  # the judge could take "it" for a different thing in each
            return False
        gendered = ENGLISH.gendered.intersection(keys_of(sentence))
        is_attested = gendered <= {key for each in chain(*passages) for key in keys_of(each.sentence)}
        return self.accept(sentence if is_attested else resolved, support, writer)

    def accept(self, sentence: str, support: Support, writer: str) -> bool:
        """Append a sentence that has been checked, if it has passed. Returns whether it was appended."""
        self._is_judged = True
        if support.passes:
            self._problems |= dict.fromkeys(support.problems)
            self.add(sentence, dict.fromkeys(chain(*support.passages)), writer)
        return support.passes

    def quote(self, passage: Passage) -> None:
        """Append a passage verbatim if it is new and fits, without any context that the text has just quoted."""
        if any(passage[-1] in sentence.sources for sentence in self.sentences):
            return
        texts, own = [sentence.text for sentence in self.sentences], [citation.sentence for citation in passage]
        done = next(count for count in range(len(own) - 1, -1, -1) if not count or texts[-count:] == own[:count])
        due = passage[done:]
        if self._takes(spelling(due)) and all(self._is_new(citation.sentence) for citation in due):
            for citation in due:
                self.add(citation.sentence, [citation], QUOTE)

    def add(self, sentence: str, sources: Iterable[Citation], writer: str) -> None:
        """Append a sentence without checking it."""
        self.sentences.append(CitedSentence(sentence, list(sources), writer))
        self._said.update(self._predicted(sentence))

    def finish(self) -> dict[str, Any]:
        """The fields of a `CitedText`."""
        signature = self._checker.signature(is_judged=self._is_judged)
        return {"sentences": self.sentences, "problems": list(self._problems), "checked_by": signature}

    def _takes(self, words: str) -> bool:
        fits = not self._max_words or self.words + len(words.split()) <= self._max_words
        return fits and self._is_new(words)

    def _is_new(self, words: str) -> bool:
        own = self._predicted(words)
        return not self.sentences or len(own - self._said) > _NEW * len(own)

    def _predicted(self, words: str) -> set[tuple[str, bool]]:
        """The stems that are not the subject's, each with whether the words have a negator: a denial is no repeat."""
        is_denial = not NEGATORS.isdisjoint(keys_of(words))
        return {(stem, is_denial) for stem in stems(words) if stem not in self._subject}

    def _antecedent(self) -> str | None:
        last = next((each.text for each in reversed(self.sentences) if not refers_back(each.text)), "")
        name = first_name(last, self._sources.is_common)
        return name if name and last.removeprefix("The ").startswith(name) else None


@dataclass(frozen=True)
class SourceWriter:
    """An instruction model as a `Writer`, for records of a `query` and `sources`. Each example has a good text."""

    chat: Chat
    task: str
    examples: Sequence[tuple[Record, str]] = ()
    name: str = INSTRUCTION
    tries: int = 2

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        replies = self.chat.reply(list(map(self._conversation, records, attempts)))
        return [[reply] if reply.strip() else [] for reply in replies]

    def _conversation(self, record: Record, attempts: Sequence[Attempt]) -> list[Message]:
        examples = [(_as_json(example), text) for example, text in self.examples]
        return [*few_shot(self.task, examples, _as_json(record)), *repair(attempts)]


def _as_json(record: Record) -> str:
    return json.dumps(format_json(record, lists=["sources"]), ensure_ascii=False)
