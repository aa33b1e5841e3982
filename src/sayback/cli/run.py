"""`generate`, `parse` and `check`."""

from typing import Annotated

import typer

from sayback.cli import options
from sayback.cli.job import Job
from sayback.cli.options import BatchSize, Beam, Device, Layout, ModelFolder, Output, Resume, with_layout
from sayback.cli.workers import Call, Stored
from sayback.settings import BATCH_SIZE


@with_layout
def generate(
    layout: Layout,
    model: ModelFolder,
    records: Annotated[str, typer.Argument(metavar="RECORDS", help="A file of records, or - for standard input.")],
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
    tally = Job(
        Stored(model, device, judge, config), layout(records), Call("generate", keywords), output, resume, workers
    ).run()
    if output:
        tally.report()
    if strict and tally.doubtful:
        raise typer.Exit(1)


@with_layout
def parse(
    layout: Layout,
    model: ModelFolder,
    texts: Annotated[str, typer.Argument(metavar="TEXTS", help="A file of texts, or - for standard input.")],
    output: Output = None,
    resume: Resume = False,
    batch_size: BatchSize = BATCH_SIZE,
    beam: Beam = None,
    workers: options.Workers = None,
    device: Device = None,
) -> None:
    """Read a record from each text."""
    call = Call("parse", {"beam": beam, "batch_size": batch_size})
    Job(Stored(model, device), layout(texts), call, output, resume, workers).run()


@with_layout
def check(
    layout: Layout,
    model: ModelFolder,
    pairs: Annotated[str, typer.Argument(metavar="PAIRS", help="Records with texts, or - for standard input.")],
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
    call = Call("check", {"batch_size": batch_size})
    tally = Job(Stored(model, device, judge, config), layout(pairs, texts, join), call, output, resume, workers).run()
    tally.report()
    if tally.doubtful:
        raise typer.Exit(1)
