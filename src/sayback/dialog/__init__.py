"""Dialog with fetched knowledge (Fan, Gardent, Braud and Bordes 2021)."""

from typing import TYPE_CHECKING

from sayback.lazy import lazy_names

if TYPE_CHECKING:
    from sayback.dialog.evaluation import evaluate
    from sayback.dialog.model import DialogModel, Reply, load
    from sayback.dialog.training import train

__all__ = ["DialogModel", "Reply", "evaluate", "load", "train"]

__getattr__ = lazy_names(
    __name__, {"evaluate": "evaluation", "DialogModel": "model", "Reply": "model", "load": "model", "train": "training"}
)
