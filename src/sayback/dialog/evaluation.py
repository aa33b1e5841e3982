"""Scoring a dialog model against the replies of conversations."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from sayback.dialog.conversations import Exchange, read_conversations
from sayback.dialog.model import DialogModel
from sayback.dialog.replying import Reply
from sayback.dialog.store import gather_knowledge, index
from sayback.files.reading import Source
from sayback.scoring.overlap import F1_SETTINGS, unigram_f1


def evaluate(
    model: DialogModel, conversations: Source, knowledge: Source | None = None, *, beam: int | None = None
) -> dict[str, Any]:
    """Score a model's replies against those of the conversations. Each is written from the gold history.

    The scores are unigram `f1`, the `recall` of the gold knowledge sentences, and the share of replies that `declined`.

    Args:
        model: A trained dialog model.
        conversations: Conversations with their reference replies, as for `train`.
        knowledge: What to fetch from, as for `DialogModel.index`. By default, the turns' own gold sentences.
        beam: The beam width. By default, the model's own.
    """
    exchanges = [exchange for each in read_conversations(conversations, "conversations") for exchange in each]
    if knowledge is None:
        store = index(gather_knowledge(None, exchanges, needed=bool(model.config.dialog.knowledge)), model.encoder)
    else:
        store = model.index(knowledge)
    scores = score_replies(model.replies([exchange.history for exchange in exchanges], store, beam=beam), exchanges)
    return scores | {"settings": {"f1": F1_SETTINGS, "recall": f"at {model.config.dialog.knowledge}"}}


def score_replies(replies: Sequence[Reply], exchanges: Sequence[Exchange]) -> dict[str, Any]:
    """Score replies. `recall` is the share of the turns with a gold sentence for which that sentence was fetched."""
    pairs = [(reply, exchange.reply) for reply, exchange in zip(replies, exchanges, strict=True)]
    found = [
        any(each[:2] == ("knowledge", wanted.knowledge) for each in reply.fetched)
        for reply, wanted in pairs
        if wanted.knowledge
    ]
    return {
        "f1": fmean(unigram_f1(reply.text, wanted.text) for reply, wanted in pairs),
        "recall": fmean(found) if found else None,
        "declined": fmean(reply.declined for reply in replies),
        "items": len(pairs),
    }
