"""Where results go: a file, a pipe or a terminal."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import typer

from sayback.files.rows import ending_of
from sayback.files.writing import write_json_lines, write_rows
from sayback.records.objects import format_line, parse_json
from sayback.results import Result


def deliver(results: Sequence[Result], output: Path | None, main: str) -> None:
    """`main` is the part that the model made: "text" or "record"."""
    rows = [result.to_dict() for result in results]
    if output is not None:
        write_rows(output, rows, main)
        doubtful = sum(bool(result.problems) for result in results)
        if ending_of(output) == ".txt" and doubtful:
            state = "are unverified" if main == "text" else "have problems"
            note(f"{output}: {doubtful:,} of {len(rows):,} lines {state}, and a .txt file cannot say which.")
    elif sys.stdout.isatty():
        show(results, main)
    else:
        write_json_lines(sys.stdout, rows)


def show(results: Sequence[Result], main: str) -> None:
    for result in results:
        record = format_line(parse_json(result.record))
        given, made = (record, result.text) if main == "text" else (result.text, record)
        typer.secho(printable(given), dim=True)
        typer.echo(f"  {printable(made)}")
        for variant in result.variants or ():
            typer.echo(f"  {printable(variant)}")
        if result.verified:
            typer.secho("  verified", fg="green")
        for problem in result.to_dict()["problems"]:
            kind = problem.pop("kind")
            details = ", ".join(f"{name} {value!r}" for name, value in problem.items() if name not in ("start", "end"))
            typer.secho(f"  ! {kind}{': ' if details else ''}{details}", fg="yellow")


def summarise_problems(results: Sequence[Result]) -> None:
    note(f"{sum(bool(result.verified) for result in results):,} of {len(results):,} texts are verified.")
    by_field: dict[str, Counter[str]] = {}
    for result in results:
        for problem in result.problems:
            by_field.setdefault(problem.field or "(no field)", Counter())[problem.kind] += 1
    for name, kinds in sorted(by_field.items(), key=lambda entry: -entry[1].total()):
        note(f"  {name}: {', '.join(f'{count:,} {kind}' for kind, count in kinds.most_common())}")


def note(message: str) -> None:
    typer.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Control characters in users' text are shown, so that the terminal does not obey them."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], text)
