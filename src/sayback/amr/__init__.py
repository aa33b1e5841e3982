"""Multilingual AMR-to-text (Fan and Gardent 2020): one model writes a graph out in any language that it has learned.

An Abstract Meaning Representation is a graph of English concepts joined by roles, written in PENMAN notation:

    (s / sleep-01 :ARG0 (c / cat))    ->    "Le chat dort."
"""

from typing import TYPE_CHECKING

from sayback.lazy import lazy_names

if TYPE_CHECKING:
    from sayback.amr.evaluation import evaluate
    from sayback.amr.model import AmrModel, AmrResult, load
    from sayback.amr.training import train

__all__ = ["AmrModel", "AmrResult", "evaluate", "load", "train"]

__getattr__ = lazy_names(
    __name__,
    {"evaluate": "evaluation", "AmrModel": "model", "AmrResult": "model", "load": "model", "train": "training"},
)
