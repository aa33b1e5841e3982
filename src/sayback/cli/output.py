"""Results and messages for a person to read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import typer

from sayback.files.writing import Row
from sayback.records.objects import format_line, parse_json


class Tally:
    """Counts the results that pass through it."""

    def __init__(self) -> None:
        self.results = self.doubtful = 0
        self._by_field: dict[str, Counter[str]] = {}

    def count(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self.results += 1
            self.doubtful += bool(row["problems"])
            for problem in row["problems"]:
                self._by_field.setdefault(problem.get("field", "(no field)"), Counter())[problem["kind"]] += 1
            yield row

    def report(self) -> None:
        note(f"{self.results - self.doubtful:,} of {self.results:,} texts are verified.")
        for name, kinds in sorted(self._by_field.items(), key=lambda entry: -entry[1].total()):
            hint = ". To carry it through, add --keep." if "unknown-field" in kinds else ""
            note(f"  {name}: {', '.join(f'{count:,} {kind}' for kind, count in kinds.most_common())}{hint}")


def show(rows: Iterable[Row], main: str) -> None:
    """`main` is the part that the model made: "text" or "record"."""
    for row in rows:
        record = format_line(parse_json(row["record"]))
        given, made = (record, row["text"]) if main == "text" else (row["text"], record)
        typer.secho(printable(given), dim=True)
        for line in (made, *row.get("variants", ())):
            typer.echo(f"  {printable(line)}")
        if row.get("verified"):
            typer.secho("  verified", fg="green")
        for problem in row["problems"]:
            details = [f"{name} {value!r}" for name, value in problem.items() if name not in ("kind", "start", "end")]
            typer.secho(f"  ! {problem['kind']}{': ' if details else ''}{', '.join(details)}", fg="yellow")


def note(message: str) -> None:
    typer.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Control characters in users' text are shown, so that the terminal does not obey them."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], text)
