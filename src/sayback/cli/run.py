"""`generate`, `parse` and `check`."""

from pathlib import Path
from typing import Annotated

import typer

from sayback.checking.problems import ALLOWABLE, allowed_kinds
from sayback.cli import options
from sayback.cli.job import Job
from sayback.cli.options import BatchSize, Beam, Device, LayoutOptions, ModelFolder, Output, Resume, with_layout
from sayback.cli.workers import Call, Stored
from sayback.settings import BATCH_SIZE


@with_layout
@options.with_writing
def generate(
    writing: options.Writing,
    layout: LayoutOptions,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="[DIR] RECORDS", help="Any model folder; then records, or - for standard input."),
    ],
    import_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a file that the shop imports, to fill empty descriptions."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let the import file replace descriptions, whatever they held.")
    ] = False,
    output: Output = None,
    resume: Resume = False,
    variants: Annotated[int, typer.Option(min=1, help="Up to this many verified wordings for each record.")] = 1,
    batch_size: BatchSize = BATCH_SIZE,
    beam: Beam = None,
    temperature: Annotated[float | None, typer.Option(help="Above 0, sample in place of searching.")] = None,
    seed: Annotated[int | None, typer.Option(help="For sampling.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with status 1 if a text is not verified.")] = False,
    workers: options.Workers = None,
    device: Device = None,
    judge: options.Judge = None,
    config: options.Statements = None,
) -> None:
    """Write a text for each record."""
    keywords = {"variants": variants, "beam": beam, "temperature": temperature, "seed": seed, "batch_size": batch_size}
    if not import_file:
        options.refuse_unused("only an import file replaces descriptions", replace=replace or None)
    model, records = options.model_and_file(paths, "records")
    stored, call = Stored(model, device, judge, config, writing), Call("generate", keywords)
    tally = Job(stored, layout(records), call, output, resume, workers, import_file=import_file, replaces=replace).run()
    if output or import_file:
        tally.report()
    if strict and tally.flagged:
        raise typer.Exit(1)


@with_layout
def parse(
    layout: LayoutOptions,
    model: ModelFolder,
    texts: Annotated[str, typer.Argument(metavar="TEXTS", help="A file of texts, or - for standard input.")],
    fill: Annotated[
        bool, typer.Option("--fill", help="TEXTS has records too: fill their empty cells, and list disagreements.")
    ] = False,
    min_score: Annotated[float, typer.Option(metavar="X", help="Drop values that score less, from 0 to 1.")] = 0.0,
    output: Output = None,
    resume: Resume = False,
    batch_size: BatchSize = BATCH_SIZE,
    beam: Beam = None,
    workers: options.Workers = None,
    device: Device = None,
) -> None:
    """Read a record from each text."""
    chosen = {name: value for name, value in (("fill", fill), ("min_score", min_score)) if value}
    call = Call("parse", {"beam": beam, "batch_size": batch_size} | chosen)
    Job(Stored(model, device), layout(texts), call, output, resume, workers).run()


@with_layout
def check(
    layout: LayoutOptions,
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="[DIR] PAIRS", help="Any model folder; then records with texts, or - for standard input."
        ),
    ],
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help=f"Forgive problems of this kind: {', '.join(ALLOWABLE)}. May repeat."),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="X", help="From 0 to 1. A higher one gives fewer false alarms, and misses more faults."),
    ] = None,
    problems: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each problem, the surest contradictions first.")
    ] = None,
    texts: options.JoinedTexts = None,
    join: options.Join = None,
    output: Output = None,
    resume: Resume = False,
    batch_size: BatchSize = BATCH_SIZE,
    workers: options.Workers = None,
    device: Device = None,
    judge: options.Judge = None,
    config: options.Statements = None,
) -> None:
    """Say whether each text, whoever wrote it, states its record and nothing else."""
    model, pairs = options.model_and_file(paths, "pairs")
    allowed_kinds(allow or ())  # refuses an unknown kind before any work
    chosen = {"allow": sorted({*allow}) if allow else None, "threshold": threshold}
    call = Call(
        "check", {"batch_size": batch_size} | {name: value for name, value in chosen.items() if value is not None}
    )
    stored = Stored(model, device, judge, config)
    tally = Job(stored, layout(pairs, texts, join), call, output, resume, workers, problems).run()
    tally.report()
    if tally.flagged:
        raise typer.Exit(1)
