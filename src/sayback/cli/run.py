"""`generate`, `parse` and `check`."""

from typing import Annotated, Any

import typer

from sayback.cli import options
from sayback.cli.job import Job
from sayback.cli.options import BatchSize, Beam, Device, Layout, ModelFolder, Output, Resume, with_layout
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
    device: Device = None,
) -> None:
    """Write a text for each record."""
    settings: dict[str, Any] = {"variants": variants, "beam": beam, "temperature": temperature, "seed": seed}
    tally = Job(model, device, layout(records), "records", output, resume).run(
        lambda loaded, items: loaded.iter_generate(items, batch_size=batch_size, **settings), settings
    )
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
    device: Device = None,
) -> None:
    """Read a record from each text."""
    Job(model, device, layout(texts), "texts", output, resume).run(
        lambda loaded, items: loaded.iter_parse(items, batch_size=batch_size, beam=beam), {"beam": beam}
    )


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
    device: Device = None,
) -> None:
    """Say whether each text, whoever wrote it, states its record and nothing else."""
    tally = Job(model, device, layout(pairs, texts, join), "pairs", output, resume).run(
        lambda loaded, items: loaded.iter_check(items, batch_size=batch_size), {}
    )
    tally.report()
    if tally.doubtful:
        raise typer.Exit(1)
