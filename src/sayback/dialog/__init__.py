"""Dialog with fetched knowledge (Fan, Gardent, Braud and Bordes 2021)."""

from sayback.dialog.evaluation import evaluate
from sayback.dialog.model import DialogModel, Reply, load
from sayback.dialog.training import train

__all__ = ["DialogModel", "Reply", "evaluate", "load", "train"]
