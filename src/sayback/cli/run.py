"""`generate`, `parse` and `check`."""

from typing import Annotated

import typer

import sayback
from sayback.cli import options
from sayback.cli.options import BatchSize, Beam, Device, ModelFolder, Output
from sayback.cli.output import deliver, summarise_problems
from sayback.files.writing import require_writable
from sayback.folder import MANIFEST
from sayback.settings import BATCH_SIZE


def generate(
    model: ModelFolder,
    records: Annotated[str, typer.Argument(metavar="RECORDS", help="A file of records, or - for standard input.")],
    output: Output = None,
    variants: Annotated[int, typer.Option(min=1, help="Up to this many verified wordings for each record.")] = 1,
    batch_size: BatchSize = BATCH_SIZE,
    beam: Beam = None,
    temperature: Annotated[float | None, typer.Option(help="Above 0, sample in place of searching.")] = None,
    seed: Annotated[int | None, typer.Option(help="For sampling.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with status 1 if a text is not verified.")] = False,
    text_column: options.TextColumn = None,
    keep: options.Keep = None,
    empty: options.Empty = None,
    list_separator: options.ListSeparator = None,
    encoding: options.Encoding = None,
    device: Device = None,
) -> None:
    """Write a text for each record."""
    described = options.layout(text_column, keep, empty, list_separator, encoding)
    if output:
        require_writable(output, records, model / MANIFEST)
    results = sayback.load(model, device=device).generate(
        described(records), variants=variants, batch_size=batch_size, beam=beam, temperature=temperature, seed=seed
    )
    deliver(results, output, "text")
    if strict and not all(result.verified for result in results):
        raise typer.Exit(1)


def parse(
    model: ModelFolder,
    texts: Annotated[str, typer.Argument(metavar="TEXTS", help="A file of texts, or - for standard input.")],
    output: Output = None,
    batch_size: BatchSize = BATCH_SIZE,
    beam: Beam = None,
    text_column: options.TextColumn = None,
    keep: options.Keep = None,
    empty: options.Empty = None,
    list_separator: options.ListSeparator = None,
    encoding: options.Encoding = None,
    device: Device = None,
) -> None:
    """Read a record from each text."""
    described = options.layout(text_column, keep, empty, list_separator, encoding)
    if output:
        require_writable(output, texts, model / MANIFEST)
    deliver(
        sayback.load(model, device=device).parse(described(texts), batch_size=batch_size, beam=beam), output, "record"
    )


def check(
    model: ModelFolder,
    pairs: Annotated[str, typer.Argument(metavar="PAIRS", help="Records with texts, or - for standard input.")],
    output: Output = None,
    batch_size: BatchSize = BATCH_SIZE,
    text_column: options.TextColumn = None,
    keep: options.Keep = None,
    empty: options.Empty = None,
    list_separator: options.ListSeparator = None,
    encoding: options.Encoding = None,
    device: Device = None,
) -> None:
    """Say whether each text, whoever wrote it, states its record and nothing else."""
    described = options.layout(text_column, keep, empty, list_separator, encoding)
    if output:
        require_writable(output, pairs, model / MANIFEST)
    results = sayback.load(model, device=device).check(described(pairs), batch_size=batch_size)
    deliver(results, output, "text")
    summarise_problems(results)
    if not all(result.verified for result in results):
        raise typer.Exit(1)
