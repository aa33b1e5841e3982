"""Results and messages for a person to read."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import typer

from sayback.checking.marking import printable
from sayback.files.exports.import_writer import Imported
from sayback.files.writing import Row, write_json_lines, write_rows
from sayback.records.nested import parse_any
from sayback.records.objects import format_line

_LABELS = {"bleu": "BLEU", "rouge_l": "ROUGE-L", "meteor": "METEOR", "f_score": "F-score"}
_LABELS |= {"rouge_1": "ROUGE-1", "rouge_2": "ROUGE-2", "f1": "F1"}
_FIELDS_SHOWN = 30


class Tally:
    """Counts results and their problems for the closing summary. `flagged` is the number with any problem.

    Each of the `listeners` is given every result too.
    """

    def __init__(self, *listeners: Callable[[Row], None]) -> None:
        self._listeners, self._kinds, self._allowed = listeners, Counter[str](), Counter[str]()
        self.results = self.flagged = self._plain = 0
        self._has_triples = False
        self._by_field: dict[str, Counter[str]] = {}

    def count(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the rows unchanged, counting each."""
        for row in rows:
            self.results += 1
            self.flagged += bool(row["problems"])
            self._plain += "plain" in row.get("writer", "") and not row["problems"]
            self._has_triples |= isinstance(row["record"], list)
            self._kinds.update(problem["kind"] for problem in row["problems"])
            self._allowed.update(problem["kind"] for problem in row.get("allowed", ()))
            for listen in self._listeners:
                listen(row)
            for problem in row["problems"]:
                self._by_field.setdefault(problem.get("field", "(no field)"), Counter())[problem["kind"]] += 1
            yield row

    def report(self) -> None:
        note(f"{self.results - self.flagged:,} of {self.results:,} texts are verified.")
        if self._plain:
            note(f"  {self._plain:,} of them are plain statements, wholly or in part.")
        if self._allowed:
            note(f"Allowed: {_counted(self._allowed)}")
        if self._kinds:
            note(f"Problems: {_counted(self._kinds)}")
        fields = sorted(self._by_field.items(), key=lambda entry: -entry[1].total())
        for name, kinds in fields[:_FIELDS_SHOWN]:
            hint = (
                ". Add --keep to carry it through, or give it a statement."
                if "unknown-field" in kinds and not self._has_triples
                else ""
            )
            note(f"  {name}: {_counted(kinds)}{hint}")
        if rest := fields[_FIELDS_SHOWN:]:
            note(f"  {len(rest):,} more fields: {_counted(sum((kinds for _, kinds in rest), Counter()))}")


def report_import(imported: Imported) -> None:
    note(
        f"{imported.files[0]} updates {imported.written:,} of {imported.products:,} products: {imported.new:,} new, "
        f"{imported.replaced:,} replaced, {imported.left_alone.total():,} left alone."
    )
    _report_rest(imported)
    if imported.fields:
        note(f"It publishes these fields: {', '.join(imported.fields)}.")
    note(f"The texts go into {imported.target}. {imported.sheet} has each before and after.")


def report_filled(imported: Imported) -> None:
    note(
        f"{imported.files[0]} fills {imported.new:,} empty attributes of {imported.updated:,} products"
        + (f": {', '.join(imported.fields)}." if imported.fields else ".")
    )
    _report_rest(imported)
    note(f"{imported.sheet} has each value, with the words that state it.")


def _report_rest(imported: Imported) -> None:
    for reason, count in imported.left_alone.most_common():
        note(f"  {count:,} left alone: {reason}.")
    if further := imported.files[1:]:
        note(f"The shop limits a file's size, so it goes on in {', '.join(map(str, further))}. Import each.")


def _counted(kinds: Counter[str]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())


def show(rows: Iterable[Row], main: str) -> None:
    """Print results for a terminal. `main` is the part that the model made: "text" or "record"."""
    for row in rows:
        record = format_line(parse_any(row["record"]))
        given, made = (record, row["text"]) if main == "text" else (row["text"], record)
        typer.secho(printable(given), dim=True)
        for line in (made, *row.get("variants", ())):
            typer.echo(f"  {printable(line)}")
        if row.get("verified"):
            typer.secho("  verified" + (", plain" if "plain" in row.get("writer", "") else ""), fg="green")
        show_problems(row)


def show_problems(row: Row) -> None:
    for problem in row["problems"]:
        typer.secho(f"  ! {problem['kind']}: {printable(problem['message'])}", fg="yellow")


def deliver_sourced(row: Row, output: Path | None) -> None:
    """Write or show one result of longform or dialog, with its sources."""
    if output:
        write_rows(output, [row])
        if row["problems"]:
            note(f"The text has problems: {', '.join(dict.fromkeys(each['kind'] for each in row['problems']))}.")
    elif sys.stdout.isatty():
        show_sourced(row)
    else:
        write_json_lines(sys.stdout, [row])


def show_sourced(row: Row) -> None:
    typer.echo(printable(row["text"]))
    show_problems(row)
    for source in row["sources"]:
        typer.secho(printable(f"  source, {source['document']}: {source['sentence']}"), fg="green")
    for item in row.get("fetched", ()):
        typer.secho(printable(f"  fetched from {item['source']}, {item['nearness']:.2f}: {item['text']}"), dim=True)


def show_scores(scores: dict[str, Any], as_json: bool) -> None:
    settings = scores["settings"]
    if as_json:
        typer.echo(json.dumps(scores))
        if scores.get("meteor", 0) is None:
            note(f"No METEOR: {settings['meteor']}.")
        return
    for name, value in scores.items():
        if name != "settings":
            figure = "none" if value is None else f"{value:.4f}" if isinstance(value, float) else f"{value:,}"
            typer.echo(f"{_LABELS.get(name, name):<12}{figure:>7}  {settings.get(name, '')}".rstrip())


def note(message: str) -> None:
    """Print a message to standard error."""
    typer.echo(printable(message), err=True)
