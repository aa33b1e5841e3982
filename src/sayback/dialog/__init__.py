"""Knowledge-grounded dialog: replies written from sentences retrieved from a document, and checked against them.

It follows Fan, Gardent, Braud and Bordes (2021), who call retrieval "fetching". There are two sources to fetch from:
"knowledge", the document's sentences, and "utterances", the replies seen in training.
"""

from typing import TYPE_CHECKING

from sayback.lazy import lazy_names

if TYPE_CHECKING:
    from sayback.dialog.evaluation import evaluate
    from sayback.dialog.model import DialogModel, load
    from sayback.dialog.replying import Reply
    from sayback.dialog.training import train
    from sayback.dialog.untrained import Untrained

__all__ = ["DialogModel", "Reply", "Untrained", "evaluate", "load", "train"]

__getattr__ = lazy_names(
    __name__,
    {
        "evaluate": "evaluation",
        "DialogModel": "model",
        "Reply": "replying",
        "Untrained": "untrained",
        "load": "model",
        "train": "training",
    },
)
