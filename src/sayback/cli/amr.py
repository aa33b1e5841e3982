"""`amr train`, `amr generate` and `amr evaluate`."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from sayback.checking.marking import printable
from sayback.cli import options
from sayback.cli.options import AsJson, Beam, Device, ModelFolder, Output
from sayback.cli.output import note, show_problems
from sayback.cli.train import report_ending
from sayback.files.atomic import exclusive
from sayback.files.input import Input
from sayback.files.writing import Row, require_writable, write_json_lines, write_rows

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Write AMR graphs out in many languages.")


@app.command()
@options.with_training
def train(
    training: options.Training,
    out: options.Out,
    pairs: Annotated[str, typer.Option(metavar="FILE", help="Graphs, each with a text and its language.")],
    graphs: Annotated[str | None, typer.Option(metavar="FILE", help="Graphs without texts.")] = None,
    texts: Annotated[str | None, typer.Option(metavar="FILE", help="Texts, each with its language.")] = None,
    dev: Annotated[str | None, typer.Option(metavar="FILE", help="Pairs to stop on.")] = None,
    encoding: options.Encoding = None,
) -> None:
    """Learn one model for all the languages of the pairs."""
    from sayback import amr

    model = amr.train(
        Input(pairs, encoding=encoding),
        *(Input(file, encoding=encoding) if file else None for file in (graphs, texts, dev)),
        out=out,
        **vars(training),
    )
    report_ending(model.training, out)


@app.command()
def generate(
    model: ModelFolder,
    graphs: Annotated[str, typer.Argument(metavar="GRAPHS", help="A file of graphs, or - for standard input.")],
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Such as de. By default, the one that each item names.")
    ] = None,
    output: Output = None,
    beam: Beam = None,
    device: Device = None,
    encoding: options.Encoding = None,
) -> None:
    """Write a text for each graph."""
    from sayback import amr

    results = amr.load(model, device=device).iter_generate(Input(graphs, encoding=encoding), language, beam=beam)
    rows = _counted(result.to_dict() for result in results)
    if output:
        require_writable(output, graphs)
        with exclusive(output):
            write_rows(output, list(rows))
    elif sys.stdout.isatty():
        for row in rows:
            typer.secho(printable(" ".join(row["graph"].split())), dim=True)
            typer.echo(f"  {printable(row['text'])}")
            show_problems(row)
    else:
        write_json_lines(sys.stdout, rows)


def _counted(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the rows, then report how many graphs got no text, and why the first of them did not."""
    total, failed, first = 0, 0, ""
    for row in rows:
        total, failed = total + 1, failed + (not row["text"])
        if not (first or row["text"]):
            first = row["problems"][-1]["message"]
        yield row
    if failed or not total:
        note(f"{failed:,} of {total:,} graphs got no text. {first}" if total else "There are no graphs.")


@app.command()
def evaluate(
    model: ModelFolder,
    pairs: Annotated[str, typer.Argument(metavar="PAIRS", help="Graphs, each with a reference and its language.")],
    as_json: AsJson = False,
    beam: Beam = None,
    device: Device = None,
    encoding: options.Encoding = None,
) -> None:
    """Score a model in each language."""
    from sayback import amr

    scores = amr.evaluate(amr.load(model, device=device), Input(pairs, encoding=encoding), beam=beam)
    if as_json:
        typer.echo(json.dumps(scores))
        return
    typer.echo(f"{'':<8}{'BLEU':>8}{'chrF':>8}{'items':>8}")
    for name, row in (*scores["languages"].items(), ("mean", scores)):
        failed = f"  {row['failed']:,} got no text" if row.get("failed") else ""
        typer.echo(f"{name!s:<8}{row['bleu']:>8.4f}{row['chrf']:>8.4f}{row['items']:>8,}{failed}")
    for name, signature in scores["settings"].items():
        note(f"{name}: {signature}")
