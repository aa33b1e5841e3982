"""The exception that is raised for a user's mistake, and helpers for its message."""


class SaybackError(ValueError):
    """A wrong call or unusable input: where it is, what is wrong, and what to do about it.

    Args:
        cause: What is wrong, with no final full stop.
        remedy: What to do about it, in whole sentences.
        file: The path or name of the input at fault, if known.
        line: The line in it, from 1, if known.

    >>> print(SaybackError("the row has no text", "Add one.", file="pairs.csv", line=7))
    pairs.csv, line 7: the row has no text. Add one.
    """

    def __init__(self, cause: str, remedy: str = "", file: object = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.file = None if file is None else str(file)
        self.line = line

    def at(self, file: object, line: int | None = None) -> "SaybackError":
        """A copy of the error with a file and a line added. A file or line that it already has is kept."""
        if self.file and self.file != str(file):  # the caller's line is not a line of that file
            line = None
        return SaybackError(self.cause, self.remedy, self.file or file, self.line or line)

    @property
    def place(self) -> str:
        return ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))

    def __str__(self) -> str:
        return f"{self.place + ': ' if self.place else ''}{self.cause}. {self.remedy}".rstrip()


def missing_extra(feature: str, extra: str) -> SaybackError:
    """The error for a `feature` whose optional dependencies, the pip extra named `extra`, are not installed."""
    return SaybackError(f"{feature} needs the {extra} extra", f'In a clone of sayback, run: pip install ".[{extra}]"')


def excerpt(value: object, length: int = 60) -> str:
    """Quote a user's value in a message, on one short line."""
    quoted = repr(value)
    return quoted if len(quoted) <= length else quoted[: length - 1] + "…"
