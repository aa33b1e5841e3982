"""The loop's settings, and what a run may spend."""

from dataclasses import dataclass

from sayback.settings import require_choice, require_positive, require_range


@dataclass(frozen=True)
class TrainingSettings:
    # Tokens usually fill a batch first. Were its size fixed, a mean over its tokens would count those of
    # short examples for more, and the generator would learn to stop early.
    batch_tokens: int = 640
    batch_size: int = 64
    learning_rate: float = 0.001
    matrix_rate: float = 0.0  # above 0, the linear layers learn by Muon at this rate, and only the rest by Adam
    clip: float = 5.0  # the largest norm of a gradient
    average: float = 0.99  # the decay of the running average of the weights; that average is the model
    # The share of a record's tokens that a sequence-to-sequence parser's decoder does not see in training. With all of
    # them in sight, it learns to recite the facts that go with a name, rather than to read them.
    record_dropout: float = 0.4
    validate_every: int = 200  # steps
    patience: int = 5  # validations without a lower development loss, after which a stage ends
    dev_size: int = 1000  # the most development pairs that a validation reads
    precision: str = "auto"  # bf16 on a GPU that has it, and otherwise fp32; native takes a CPU's bf16 too

    def __post_init__(self) -> None:
        require_positive(self, "batch_size", "batch_tokens", "learning_rate", "clip")
        require_positive(self, "validate_every", "patience", "dev_size")
        require_range(self, "average", "record_dropout", "matrix_rate", below=1)
        require_choice("precision", self.precision, ("auto", "native", "bf16", "fp32"))


@dataclass(frozen=True)
class Budget:
    """Totals for a run, the part before a resume included. With neither, it runs until it stops improving."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        require_positive(self, *(name for name in ("minutes", "steps") if getattr(self, name) is not None))
