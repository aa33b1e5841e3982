"""Say of any text whether it states its record and nothing else; turn records into text, and text into records."""

# The docstring above is also the description of the web service's API. The central terms:
#
# * A record is structured data about one thing: a set of facts. A fact is a field and a value, and in a triple also a
#   subject. `{"name": "Orlo", "color": "teal"}` has two facts. A pair is a record with a text.
# * `check` compares a text with its record and lists each `Problem`, such as an omitted or a contradicted fact.
#   A text with no problem is verified. `generate` writes texts and checks them. Both give a `Result` for each input.
# * A `Guard` checks one text at a time inside a program, and has an LLM write again until its text passes.
# * `train` learns a `Model` from pairs, and `load` reads one from its folder. A model can also parse: text to record.

from typing import TYPE_CHECKING

from sayback.errors import SaybackError
from sayback.lazy import lazy_names

if TYPE_CHECKING:
    from sayback.api.guard import Guard
    from sayback.api.model import Model, load
    from sayback.api.training import train
    from sayback.api.untrained import check, generate
    from sayback.checking.problems import Problem
    from sayback.files.input import Input
    from sayback.results import Result

__version__ = "0.2.0"
__all__ = ["Guard", "Input", "Model", "Problem", "Result", "SaybackError", "check", "generate", "load", "train"]

__getattr__ = lazy_names(
    __name__,
    {
        "Guard": "api.guard",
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
