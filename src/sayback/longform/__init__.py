"""Answers from very long input (Fan, Gardent, Braud and Bordes 2019): documents become a graph, and that a text."""

from typing import TYPE_CHECKING

from sayback.lazy import lazy_names

if TYPE_CHECKING:
    from sayback.longform.answering import Answer, generate
    from sayback.longform.evaluation import evaluate
    from sayback.longform.knowledge import Graph
    from sayback.longform.model import LongformModel, load
    from sayback.longform.topics import graph
    from sayback.longform.training import train

__all__ = ["Answer", "Graph", "LongformModel", "evaluate", "generate", "graph", "load", "train"]

__getattr__ = lazy_names(
    __name__,
    {
        "evaluate": "evaluation",
        "Graph": "knowledge",
        "Answer": "answering",
        "generate": "answering",
        "LongformModel": "model",
        "load": "model",
        "graph": "topics",
        "train": "training",
    },
)
