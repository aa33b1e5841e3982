"""Replies with no trained model: by quoting, or by an instruction model."""

from typing import Unpack

from sayback.checking.judge.loading import JudgeChoice
from sayback.devices import pick_device
from sayback.dialog.agent import DialogAgent, Histories
from sayback.dialog.answerability import QaChoice
from sayback.dialog.drafting import draft_replies
from sayback.dialog.encoder import FrozenEncoder
from sayback.dialog.fetching import Found, found_in, nearest_unused
from sayback.dialog.mapping import plain_query, views_of
from sayback.dialog.replying import Plan, Replier
from sayback.dialog.settings import DialogSettings
from sayback.dialog.store import Store
from sayback.errors import SaybackError
from sayback.option_names import option
from sayback.settings import MINI_LM
from sayback.writing.instruction import INSTRUCTION
from sayback.writing.settings import WriterOptions, WriterSettings


class Untrained(DialogAgent):
    """Replies with no trained model: by quoting the knowledge, or through an instruction model as `writer`.

    Args:
        encoder: The hub name or folder of the sentence encoder to fetch by.
        qa: As for `sayback.dialog.load`, and so are `judge` and `device`.
        writing: `writer` and the options that follow it in `sayback.generate`. A template, `max_words` and a language
            other than English are refused.
    """

    _writer = INSTRUCTION

    def __init__(
        self,
        *,
        encoder: str = MINI_LM,
        qa: QaChoice = None,
        judge: JudgeChoice = None,
        device: str | None = None,
        **writing: Unpack[WriterOptions],
    ) -> None:
        self._writer_settings, where = WriterSettings(**writing), pick_device(device)
        if self._writer_settings.max_words:
            raise SaybackError("a reply is as long as its answer needs", f"Leave out {option('max_words')}.")
        self._chat, self.encoder = self._writer_settings.open_chat(where), FrozenEncoder.fetch(encoder)
        self.encoder.model.to(where)
        self.judge, self.qa = judge, qa

    def _fetch(self, histories: Histories, knowledge: Store) -> list[dict[str, Found]]:
        queries = plain_query(views_of(histories, self.encoder))
        nearest = nearest_unused(knowledge, queries, DialogSettings.knowledge, histories)
        return [{"knowledge": found_in(knowledge, *each)} for each in zip(nearest, queries, strict=True)]

    def _drafts(
        self,
        histories: Histories,
        fetched: list[dict[str, Found]],
        plans: list[Plan],
        beam: int | None,
        replier: Replier,
    ) -> list[str]:
        if not self._chat:
            return [""] * len(plans)
        turns = [history[-1] for history in histories]
        return draft_replies(self._chat, turns, plans, replier, self._writer_settings.constraints)
