"""`rate create`, `rate serve`, `rate report` and `rate export`."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import typer

from sayback.checking.marking import printable
from sayback.cli.options import AsJson, LayoutOptions, Output, Seed, with_layout
from sayback.cli.output import note
from sayback.cli.serve import Host, Port, listening
from sayback.errors import SaybackError, missing_extra
from sayback.files.streams import ending_of
from sayback.files.writing import require_writable, write_json_lines, write_rows
from sayback.scoring.rating.design import QUESTIONS, draw_samples
from sayback.scoring.rating.study import Study, create_study
from sayback.settings import require_choice

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Have people rate several systems' texts.")

StudyFile = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's SQLite file.")]
_LEVEL = 0.05  # the significance level, as in the paper


@app.command()
@with_layout
def create(
    layout: LayoutOptions,
    study: StudyFile,
    outputs: Annotated[list[str], typer.Argument(metavar="[NAME=]FILE...", help="Each system's texts.")],
    references: Annotated[str, typer.Option(metavar="FILE", help="Records with their reference texts.")],
    items: Annotated[int, typer.Option(min=1, help="Records to sample.")] = 40,
    per_rater: Annotated[int, typer.Option(min=1, help="Records that each rater gets.")] = 10,
    seed: Seed = 0,
) -> None:
    """Sample a study from several systems' outputs. The layout is that of the references."""
    systems = dict(map(_named, outputs))
    if len(systems) < len(outputs):
        raise SaybackError("two systems have the same name", "Name each, as NAME=FILE.")
    samples = draw_samples(systems, layout(references), items, seed)
    create_study(study, samples, per_rater)
    twice = max(2, -(-2 * len(samples) // per_rater))
    note(f"Records in {study}: {len(samples):,}. Each has the texts of: {', '.join(samples[0].texts)}.")
    note(f"With {twice:,} raters, each record is rated about twice. Start it with sayback rate serve.")


@app.command()
def serve(
    study: StudyFile,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    key: Annotated[str | None, typer.Option(help="Admit only those whose link has this key.")] = None,
) -> None:
    """Serve the page on which people rate."""
    opened = Study(study)
    with listening(host, port, key, "rate") as (url, run):
        from sayback.web.rating import create_app

        link = f"{url}/#{quote(key)}" if key else url
        run(partial(create_app, opened), f"Raters open {link} until Ctrl-C.", "can rate. Give --key to require one")


@app.command()
def report(
    study: StudyFile,
    baseline: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the first file's.")] = None,
    as_json: AsJson = False,
) -> None:
    """Give each system's mean ratings, Wilcoxon tests, and the agreement between raters."""
    if not find_spec("scipy"):
        raise missing_extra("a report", "rate")
    from sayback.scoring.rating.report import report as make_report

    opened = Study(study)
    baseline = baseline or opened.systems[1]
    require_choice("system", baseline, tuple(opened.systems))
    found = make_report(opened)
    for line in [json.dumps(found)] if as_json else _table(found, baseline):
        typer.echo(printable(line))


@app.command()
def export(study: StudyFile, output: Output = None) -> None:
    """Write every rating, with its text and record."""
    if not (rows := Study(study).rows()):
        note("Nobody has rated anything yet.")
    if output is None:
        write_json_lines(sys.stdout, rows)
    elif ending_of(output) == ".txt":
        raise SaybackError("a .txt file cannot hold ratings", "Use .csv, .xlsx or .jsonl.", output)
    else:
        require_writable(output, study)
        write_rows(output, rows)


def _named(given: str) -> tuple[str, str]:
    """Split `NAME=FILE` into the system's name and its file. A file given alone is named by its stem."""
    name, _, file = given.partition("=")
    return (name, file) if name and file and not Path(given).exists() else (Path(given.removesuffix(".gz")).stem, given)


def _table(found: dict[str, Any], baseline: str) -> Iterator[str]:
    rows = [["", *(title for title, _ in QUESTIONS.values())]]
    for system, means in found["means"].items():
        tests = found["wilcoxon"][baseline].get(system)
        marks = {q: f"{'†' if tests[q] < _LEVEL else ' '} p={tests[q]:.2g}" if tests else "" for q in QUESTIONS}
        rows.append([system, *(f"{means[q]:.2f}{marks[q]}" for q in QUESTIONS)])
    rows.append(["agreement", *("none" if alpha is None else f"{alpha:.2f}" for alpha in found["agreement"].values())])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    yield ""
    yield f"Raters: {found['raters']:,}. Records: {found['items']:,}."
    yield f"†: p < {_LEVEL}, by Wilcoxon's test against {baseline}."
    yield "Agreement is Krippendorff's ordinal alpha. It needs texts that two people have rated."
