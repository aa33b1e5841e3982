"""The limits on a run's time and steps."""

from dataclasses import dataclass

from sayback.settings import require_positive


@dataclass(frozen=True)
class Budget:
    """Totals for a run, including any part before a resume. With neither, it runs until it stops improving."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        require_positive(self, *(name for name in ("minutes", "steps") if getattr(self, name) is not None))

    def or_steps(self, steps: int) -> "Budget":
        """This budget, or one of `steps` if this sets no limit."""
        return Budget(steps=steps) if self == Budget() else self
