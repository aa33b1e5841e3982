"""The terms of the training loss. Shapes: B texts, L tokens, F facts, C classes."""

import torch
from torch import Tensor, nn

from recipes.judge.batches import IN_DOUBT, NO_LABEL, Batch
from recipes.judge.draws.labels import Label
from sayback.checking.judge.network import CLASSES, Logits

_WEIGHTS = {"classes": 1.0, "worst": 0.05, "unplaced": 0.1, "stated": 0.3, "links": 0.1}
_IMPOSSIBLE = -1e4  # a log-probability
_LEAST_FAULT = -20  # the log-probability of a fault in a token that cannot have the unplaced one


def loss_terms(logits: Logits, batch: Batch) -> dict[str, Tensor]:
    """The weighted terms by name. The loss is their sum."""
    log_classes = logits.classes.log_softmax(-1)  # [B, L, C]
    terms = {
        "classes": _class_loss(log_classes, batch["labels"]),
        "worst": _worst_sound_token_loss(log_classes, batch["labels"]),
        "unplaced": _unplaced_fault_loss(log_classes, batch["labels"], batch["unplaced"]),
        "stated": _stated_loss(logits.stated, batch["stated"]),
        "links": _link_loss(logits.rests_on, batch["links"]),
    }
    return {name: _WEIGHTS[name] * term for name, term in terms.items()}


def _class_loss(log_classes: Tensor, labels: Tensor) -> Tensor:
    """Each token should get one of the classes in its label."""
    is_labelled = (labels != NO_LABEL) & (labels != Label.ANY)
    return _mean(-_log_probability_of(log_classes, labels[..., None]), is_labelled)


def _worst_sound_token_loss(log_classes: Tensor, labels: Tensor) -> Tensor:
    """A verdict turns on the worst token, so the worst of a text's sound tokens should be fine too."""
    is_sound = (labels != NO_LABEL) & (labels & Label.FAULT == 0)  # [B, L]
    log_fine = _log_probability_of(log_classes, Label.FINE)
    return _mean(-log_fine.masked_fill(~is_sound, 0).amin(1), is_sound.any(1))


def _unplaced_fault_loss(log_classes: Tensor, labels: Tensor, unplaced: Tensor) -> Tensor:
    """In a text that has a fault somewhere, the worst of the doubtful tokens should be at fault."""
    log_fault = _log_probability_of(log_classes, Label.FAULT).masked_fill(labels != Label.ANY, _LEAST_FAULT)
    return (-log_fault.amax(1) * unplaced).mean()


def _stated_loss(logits: Tensor, stated: Tensor) -> Tensor:
    losses = nn.functional.binary_cross_entropy_with_logits(logits, (stated == 1).float(), reduction="none")  # [B, F]
    return _mean(losses, stated != IN_DOUBT)


def _link_loss(logits: Tensor, links: Tensor) -> Tensor:
    """Each token of a claim should point to the claim's main fact, or to any fact within it."""
    is_linked = torch.zeros_like(logits, dtype=torch.bool)  # [B, L, F]
    is_linked[tuple(links)] = True
    return _mean(-logits.log_softmax(-1).masked_fill(~is_linked, _IMPOSSIBLE).logsumexp(-1), is_linked.any(-1))


def _log_probability_of(log_classes: Tensor, label: Tensor | int) -> Tensor:
    """For each token, that of having any class in the label."""
    bits = 2 ** torch.arange(len(CLASSES), device=log_classes.device)
    return log_classes.masked_fill(bits & label == 0, _IMPOSSIBLE).logsumexp(-1)


def _mean(losses: Tensor, counted: Tensor) -> Tensor:
    return (losses * counted).sum() / counted.sum().clamp(min=1)
