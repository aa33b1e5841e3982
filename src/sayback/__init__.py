"""Turn records into text and text into records, from pairs plus unpaired data."""

from typing import TYPE_CHECKING

from sayback.errors import SaybackError
from sayback.lazy import lazy_names

if TYPE_CHECKING:
    from sayback.api.model import Model, load
    from sayback.api.training import train
    from sayback.checking.problems import Problem
    from sayback.files.input import Input
    from sayback.results import Result

__version__ = "0.1.0"
__all__ = ["Input", "Model", "Problem", "Result", "SaybackError", "load", "train"]

__getattr__ = lazy_names(
    __name__,
    {
        "Model": "api.model",
        "load": "api.model",
        "train": "api.training",
        "Problem": "checking.problems",
        "Input": "files.input",
        "Result": "results",
    },
)
