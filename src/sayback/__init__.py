"""Say of any text whether it states its record and nothing else; turn records into text, and text into records."""

from typing import TYPE_CHECKING

from sayback.errors import SaybackError
from sayback.lazy import lazy_names

if TYPE_CHECKING:
    from sayback.api.model import Model, load
    from sayback.api.training import train
    from sayback.api.untrained import check, generate
    from sayback.checking.problems import Problem
    from sayback.files.input import Input
    from sayback.results import Result

__version__ = "0.1.0"
__all__ = ["Input", "Model", "Problem", "Result", "SaybackError", "check", "generate", "load", "train"]

__getattr__ = lazy_names(
    __name__,
    {
        "Model": "api.model",
        "load": "api.model",
        "check": "api.untrained",
        "generate": "api.untrained",
        "train": "api.training",
        "Problem": "checking.problems",
        "Input": "files.input",
        "Result": "results",
    },
)
