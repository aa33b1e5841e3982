"""Turn records into text and text into records, from pairs plus unpaired data."""

from importlib import import_module
from typing import TYPE_CHECKING

from sayback.errors import SaybackError

if TYPE_CHECKING:
    from sayback.files.input import Input
    from sayback.model import Model, load
    from sayback.reading.problems import Problem
    from sayback.results import Result
    from sayback.trainer import train

__version__ = "0.1.0"
__all__ = ["Input", "Model", "Problem", "Result", "SaybackError", "load", "train"]

# Imported on first use, so that the commands that need no network never pay for PyTorch.
_HOMES = {
    "Input": "files.input",
    "Model": "model",
    "load": "model",
    "Problem": "reading.problems",
    "Result": "results",
    "train": "trainer",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'sayback' has no attribute {name!r}")
    return getattr(import_module(f"sayback.{_HOMES[name]}"), name)
