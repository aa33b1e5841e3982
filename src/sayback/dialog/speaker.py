"""What a trained dialog model and an untrained one both do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch

from sayback.checking.entailment import JudgeChoice
from sayback.dialog.answerability import QaChoice
from sayback.dialog.conversations import read_history
from sayback.dialog.encoder import FrozenEncoder
from sayback.dialog.fetching import Found, found_in
from sayback.dialog.questions import question_in
from sayback.dialog.replying import Fetched, Plan, Replier, Reply
from sayback.dialog.store import Store, index, read_knowledge
from sayback.errors import SaybackError
from sayback.files.reading import Source

Histories = Sequence[Sequence[str]]


class Speaker(ABC):
    encoder: FrozenEncoder
    judge: JudgeChoice
    qa: QaChoice
    _writer: str

    def index(self, knowledge: Source | Store) -> Store:
        """A document or a list of sentences, made ready for any number of replies."""
        return knowledge if isinstance(knowledge, Store) else index(read_knowledge(knowledge), self.encoder)

    def reply(self, history: Source, knowledge: Source | Store, *, beam: int | None = None) -> Reply:
        """`history` is a list of turns that ends with the user's, or a file of them."""
        return self.replies([read_history(history)], self.index(knowledge), beam=beam)[0]

    @torch.no_grad()
    def replies(self, histories: Histories, knowledge: Store, *, beam: int | None = None) -> list[Reply]:
        if knowledge.keys.shape[1] != self.encoder.width:
            raise SaybackError("the knowledge was indexed by another model", "Index it with this one.")
        replier = Replier(self.judge, self.qa, self.encoder.model.device)
        fetched, plans = self._fetch(histories, knowledge), []
        for history, found in zip(histories, fetched, strict=True):
            question = question_in(history)
            if question and "knowledge" in found:  # whatever was said before, and though it was told before
                query, count = self.encoder([question]), len(found["knowledge"].items)
                found["knowledge"] = found_in(
                    knowledge, knowledge.nearest(query, count)[0], query[0].to(found["knowledge"].nearness.device)
                )
            plans.append(replier.plan(question, found["knowledge"].items if "knowledge" in found else []))
        due = [at for at, plan in enumerate(plans) if not plan.declines]
        parts = [histories[at] for at in due], [fetched[at] for at in due], [plans[at] for at in due]
        drafts = dict(zip(due, self._drafts(*parts, beam), strict=True))
        return [
            replier.reply(history[-1], plans[at], drafts.get(at, ""), self._writer, _shown(fetched[at]))
            for at, history in enumerate(histories)
        ]

    @abstractmethod
    def _fetch(self, histories: Histories, knowledge: Store) -> list[dict[str, Found]]: ...

    @abstractmethod
    def _drafts(
        self, histories: Histories, fetched: list[dict[str, Found]], plans: list[Plan], beam: int | None
    ) -> list[str]: ...


def _shown(found: dict[str, Found]) -> list[Fetched]:
    return [
        Fetched(name, item.sentence, round(nearness, 4))
        for name, each in found.items()
        for item, nearness in zip(each.items, each.nearness.tolist(), strict=True)
    ]
