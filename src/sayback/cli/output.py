"""Results and messages for a person to read."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import typer

from sayback.files.writing import Row, require_writable, write_json_lines, write_rows
from sayback.records.objects import format_line, parse_json


class Tally:
    """Counts the results that pass through it."""

    def __init__(self) -> None:
        self.results = self.doubtful = 0
        self._has_triples = False
        self._by_field: dict[str, Counter[str]] = {}

    def count(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self.results += 1
            self.doubtful += bool(row["problems"])
            self._has_triples |= isinstance(row["record"], list)
            for problem in row["problems"]:
                self._by_field.setdefault(problem.get("field", "(no field)"), Counter())[problem["kind"]] += 1
            yield row

    def report(self) -> None:
        note(f"{self.results - self.doubtful:,} of {self.results:,} texts are verified.")
        for name, kinds in sorted(self._by_field.items(), key=lambda entry: -entry[1].total()):
            hint = ". To carry it through, add --keep." if "unknown-field" in kinds and not self._has_triples else ""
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
        show_problems(row)


def show_problems(row: Row) -> None:
    for problem in row["problems"]:
        details = [f"{name} {value!r}" for name, value in problem.items() if name not in ("kind", "start", "end")]
        said = printable(problem.get("message") or ", ".join(details))
        typer.secho(f"  ! {problem['kind']}{': ' if said else ''}{said}", fg="yellow")


def deliver(rows: Iterable[Row], output: Path | None, given: str, *inputs: str | Path) -> None:
    """Results that have no record. `given` is the key of what each text was made from."""
    if output:
        require_writable(output, *inputs)
        write_rows(output, list(rows))
    elif sys.stdout.isatty():
        for row in rows:
            typer.secho(printable(" ".join(row[given].split())), dim=True)
            typer.echo(f"  {printable(row['text'])}")
            show_problems(row)
    else:
        write_json_lines(sys.stdout, rows)


def note(message: str) -> None:
    typer.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Control characters in users' text are shown, so that the terminal does not obey them."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], text)
