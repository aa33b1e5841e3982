"""`DialogAgent`, the base class of trained and untrained dialog models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch

from sayback.checking.judge.loading import JudgeChoice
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

_CANDIDATES = 16  # the items nearest to a question, among which its answer is sought


class DialogAgent(ABC):
    """Replies in four steps: fetch, plan, draft and check. A subclass supplies the fetching and the drafting."""

    encoder: FrozenEncoder
    judge: JudgeChoice
    qa: QaChoice
    _writer: str

    def index(self, knowledge: Source | Store) -> Store:
        """Embed the knowledge once, for use in any number of replies.

        Args:
            knowledge: A document's path, or sentences in a list, a table or JSON. A `Store` is returned as it is.
        """
        return knowledge if isinstance(knowledge, Store) else index(read_knowledge(knowledge), self.encoder)

    def reply(self, history: Source, knowledge: Source | Store, *, beam: int | None = None) -> Reply:
        """Write and check the next turn of a conversation.

        Args:
            history: A list of turns that ends with the user's, or a file of them.
            knowledge: What to fetch from: anything that `index` takes, or its result.
            beam: The beam width. By default, the model's own. `Untrained` ignores it.
        """
        return self.replies([read_history(history)], self.index(knowledge), beam=beam)[0]

    @torch.no_grad()
    def replies(self, histories: Histories, knowledge: Store, *, beam: int | None = None) -> list[Reply]:
        """Like `reply`, for several conversations at once.

        Args:
            histories: A list of turns for each conversation.
            knowledge: The result of this model's `index`.
            beam: As for `reply`.
        """
        if knowledge.keys.shape[1] != self.encoder.width:
            raise SaybackError("the knowledge was indexed by another model", "Index it with this one.")
        replier = Replier(self.judge, self.qa, self.encoder.model.device)
        fetched, plans = self._fetch(histories, knowledge), []
        for history, found in zip(histories, fetched, strict=True):
            question = question_in(history)
            if question and "knowledge" in found:
                plan, found["knowledge"] = self._look_up(question, knowledge, found["knowledge"], replier)
            else:
                plan = Plan(found["knowledge"].items if "knowledge" in found else [], question)
            plans.append(plan)
        to_draft = [at for at, plan in enumerate(plans) if plan.takes_a_draft]
        parts = [histories[at] for at in to_draft], [fetched[at] for at in to_draft], [plans[at] for at in to_draft]
        drafts = dict(zip(to_draft, self._drafts(*parts, beam, replier), strict=True))
        return [
            replier.reply(history[-1], plans[at], drafts.get(at, ""), self._writer, _as_fetched(fetched[at]))
            for at, history in enumerate(histories)
        ]

    def _look_up(self, question: str, knowledge: Store, usual: Found, replier: Replier) -> tuple[Plan, Found]:
        """Fetch by the question alone, and keep the items that answer it best, in place of the `usual` ones."""
        query, count = self.encoder([question]), len(usual.items)
        nearest = {knowledge.items[at]: at for at in knowledge.nearest(query, max(count, _CANDIDATES))[0]}
        plan = replier.plan(question, list(nearest))
        best = [nearest[item] for item in plan.items or nearest][:count]
        found = found_in(knowledge, best, query[0].to(usual.nearness.device))
        return plan._replace(items=plan.items[:count]), found

    @abstractmethod
    def _fetch(self, histories: Histories, knowledge: Store) -> list[dict[str, Found]]: ...

    @abstractmethod
    def _drafts(
        self,
        histories: Histories,
        fetched: list[dict[str, Found]],
        plans: list[Plan],
        beam: int | None,
        replier: Replier,
    ) -> list[str]: ...


def _as_fetched(found: dict[str, Found]) -> list[Fetched]:
    return [
        Fetched(name, item.sentence, round(nearness, 4))
        for name, each in found.items()
        for item, nearness in zip(each.items, each.nearness.tolist(), strict=True)
    ]
