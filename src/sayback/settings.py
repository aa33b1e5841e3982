"""Checking and building the frozen dataclasses that hold settings, and the defaults that the command shows."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from sayback.errors import SaybackError, excerpt

BATCH_SIZE = 512  # items that a model handles together, unless told otherwise
FLAN = "google/flan-t5-small"  # the default pretrained model of longform and dialog
MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"  # dialog's retrieval encoder, and the tagger's initial weights

S = TypeVar("S")


def build(kind: type[S], values: Mapping[str, Any], section: str) -> S:
    """Make settings of the dataclass `kind` from a table of a config or model file.

    Unknown names and wrong types are refused. `section` is the table's name, for error messages.
    """
    defaults = {field.name: field.default for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    if not isinstance(values, Mapping):
        raise SaybackError(f"{section!r} is not a table of settings", f"Put its settings under [{section}].")
    for name, value in values.items():
        if name not in defaults:
            raise SaybackError(f"[{section}] has no setting {name!r}", f"It has: {', '.join(defaults)}.")
        expected = type(defaults[name])
        if type(value) is not expected and (expected, type(value)) != (float, int):
            raise SaybackError(
                f"[{section}] {name} is {excerpt(value)}", f"Give a value like its default, {defaults[name]!r}."
            )
    return kind(**values)


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        if not 0 < (value := getattr(settings, name)) < math.inf:
            raise SaybackError(f"{name} is {value}", "Give a number above 0.")


def require_range(settings: object, *names: str, below: float = math.inf) -> None:
    """Require each named setting to be at least 0, and under `below`."""
    for name in names:
        if not 0 <= (value := getattr(settings, name)) < below:
            bound = "" if below == math.inf else f" and below {below}"
            raise SaybackError(f"{name} is {value}", f"Give a number of at least 0{bound}.")


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise SaybackError(f"there is no {name} {excerpt(value)}", f"Choose from: {', '.join(choices)}.")


@dataclass(frozen=True)
class TrainingSettings:
    # A batch usually reaches `batch_tokens` before `batch_size`. With a fixed number of examples, the mean loss per
    # token would overweight the tokens of short examples, and the generator would learn to stop early.
    batch_tokens: int = 640
    batch_size: int = 64
    learning_rate: float = 0.001
    matrix_rate: float = 0.0  # above 0, the linear layers learn by Muon at this rate, and only the rest by Adam
    clip: float = 5.0  # the largest norm of a gradient
    average: float = 0.99  # the decay of the moving average of the weights, which is what is saved as the model
    # The share of a record's tokens that are hidden from a sequence-to-sequence parser's decoder in training. With
    # none hidden, it memorises the facts that go with a name, instead of reading them from the text.
    record_dropout: float = 0.4
    validate_every: int = 200  # steps
    patience: int = 5  # validations without a lower development loss, after which a stage ends
    dev_size: int = 1000  # the most development pairs that a validation reads
    precision: str = "auto"  # bf16 on a GPU that has it, and otherwise fp32; native also uses a CPU's bf16

    def __post_init__(self) -> None:
        require_positive(self, "batch_size", "batch_tokens", "learning_rate", "clip")
        require_positive(self, "validate_every", "patience", "dev_size")
        require_range(self, "average", "record_dropout", "matrix_rate", below=1)
        require_choice("precision", self.precision, ("auto", "native", "bf16", "fp32"))
