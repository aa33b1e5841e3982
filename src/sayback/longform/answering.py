"""Composing an answer from the sentences of a draft that pass the check, and from quotes."""

from dataclasses import dataclass, replace
from typing import Any, Unpack

from sayback.checking.cited import SourceChecker, Sources, source_checker
from sayback.checking.judge.loading import JudgeChoice
from sayback.checking.problems import Problem
from sayback.devices import pick_device
from sayback.longform.documents import Documents
from sayback.longform.drafting import draft_answers
from sayback.longform.quoting import Selection, select
from sayback.longform.topics import topic_of
from sayback.text.anaphora import refers_back
from sayback.text.passages import sentences_of
from sayback.writing.cited import CitedText, Composition
from sayback.writing.instruction import INSTRUCTION
from sayback.writing.settings import WriterOptions, WriterSettings

_WORDS = 120  # by default, quotes are added until the text has this many words


@dataclass(frozen=True, kw_only=True)
class Answer(CitedText):
    """A checked answer to `query`: its `text`, its `sentences` with their `sources`, and whether it is `verified`."""

    query: str

    def to_dict(self) -> dict[str, Any]:
        return {"query": self.query} | super().to_dict()


def generate(
    query: str,
    documents: Documents,
    *,
    judge: JudgeChoice = None,
    device: str | None = None,
    encoding: str | None = None,
    **writing: Unpack[WriterOptions],
) -> Answer:
    """Answer a query with no trained model: by quoting the best passages, or through an instruction model.

    Args:
        query: A question or a title, in English.
        documents: The path of a file or a folder, or a list of such paths and of `{"name": ..., "text": ...}`.
        judge: As for `sayback.longform.load`, and so is `device`.
        encoding: The encoding of plain text files, as for `sayback.longform.graph`.
        writing: `writer` and the options that follow it in `sayback.generate`. The writer is shown the best passages.
            A template and a language other than English are refused.
    """
    writer_settings, where = WriterSettings(**writing), pick_device(device)
    topic, chat = topic_of(query, documents, encoding), writer_settings.open_chat(where)
    selection, checker = select(topic, where), source_checker(judge, where)
    (draft,) = draft_answers([selection], chat, checker, writer_settings.constraints) if chat else [""]
    return compose(selection, draft, INSTRUCTION, checker, writer_settings.max_words)


def compose(selection: Selection, draft: str, writer: str, checker: SourceChecker, max_words: int | None) -> Answer:
    """Make the answer from the draft's sentences that pass, and fill it up with quotes.

    A sentence that fails is replaced by its nearest source among the best passages, if there is one. `writer` names
    the draft's author. An instruction model's answer is filled up only if nothing of it is left.
    """
    query, citable, shown, best = selection
    sources = Sources(shown if writer == INSTRUCTION else citable)  # an unseen one would support it only by chance
    text = Composition(checker, sources, query, max_words)
    for sentence in sentences_of(draft):
        may_stand = bool(text.sentences) or not refers_back(sentence)
        if not (may_stand and text.offer(sentence, writer)) and text.words < _WORDS:
            for source in [each for each in sources.nearest(sentence) if each in best][:1]:
                text.quote(source)
    if writer != INSTRUCTION or not text.sentences:  # an instruction model decides its own length
        for passage in best:
            if text.words < (max_words or _WORDS):
                text.quote(passage)
    message = "No sentence is short enough." if best else "No whole English sentence or table row is about the query."
    answer = Answer(query=query, **text.finish())
    return answer if answer.sentences else replace(answer, problems=[Problem(kind="empty", message=message)])
