"""`generate`, `parse` and `check`."""

import dataclasses
import re
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import typer

from sayback.checking.problems import ALLOWABLE, allowed_kinds
from sayback.cli import options
from sayback.cli.job import Job
from sayback.cli.options import BatchSize, Beam, Device, LayoutOptions, ModelFolder, Output, Resume, with_layout
from sayback.cli.output import note
from sayback.cli.workers import Call, Stored
from sayback.errors import SaybackError, excerpt
from sayback.settings import BATCH_SIZE

Allow = Annotated[
    list[str] | None,
    typer.Option(metavar="KIND", help=f"Forgive problems of this kind: {', '.join(ALLOWABLE)}. May repeat."),
]


@with_layout
@options.with_describing
def generate(
    writing: options.Describing,
    layout: LayoutOptions,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="[DIR] RECORDS", help="Any model folder; then records, or - for standard input."),
    ],
    import_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a file that the shop imports, which loses no old fact."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let the import file replace texts, whatever they held.")
    ] = False,
    store_view: Annotated[
        str | None, typer.Option(metavar="CODE", help="The Magento store view that the import file is for.")
    ] = None,
    translations: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Shopify's export of translations, for the import file to fill.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="OLD_EXPORT", help="Write only for what is new or has changed since this file."),
    ] = None,
    output: Output = None,
    resume: Resume = False,
    variants: Annotated[int, typer.Option(min=1, help="Up to this many verified wordings for each record.")] = 1,
    allow: Allow = None,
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
        options.refuse_unused(
            "only an import file takes translations", store_view=store_view, translations=translations
        )
    model, records = options.model_and_file(paths, "records")
    stored, call = Stored(model, device, judge, config, writing), Call("generate", keywords | _allowing(allow))
    job = Job(stored, dataclasses.replace(layout(records), since=since), call, output, resume, workers)
    tally = dataclasses.replace(
        job, import_file=import_file, replaces=replace, store_view=store_view, translations=translations
    ).run()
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
    import_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --fill, also write the new values for the shop to import.")
    ] = None,
    output: Output = None,
    resume: Resume = False,
    batch_size: BatchSize = BATCH_SIZE,
    beam: Beam = None,
    workers: options.Workers = None,
    device: Device = None,
    judge: options.Judge = None,
) -> None:
    """Read a record from each text."""
    if import_file and not fill:
        raise SaybackError("an import file holds the values that fill empty attributes", "Give --fill too.")
    chosen = {name: value for name, value in (("fill", fill), ("min_score", min_score)) if value}
    call = Call("parse", {"beam": beam, "batch_size": batch_size} | chosen)
    Job(Stored(model, device, judge), layout(texts), call, output, resume, workers, import_file=import_file).run()


@with_layout
def check(
    layout: LayoutOptions,
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="[DIR] PAIRS", help="Any model folder; then records with texts, or - for standard input."
        ),
    ],
    allow: Allow = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="X", help="From 0 to 1. A higher one gives fewer false alarms, and misses more faults."),
    ] = None,
    problems: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each problem, the surest contradictions first.")
    ] = None,
    fail_under: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE", help="Exit with status 1 only if less than this is verified, such as 95% or 0.95."
        ),
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML, a test for each text.")] = None,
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
    least, moved = (
        _share("1" if fail_under is None else fail_under),
        {} if threshold is None else {"threshold": threshold},
    )
    stored, call = (
        Stored(model, device, judge, config),
        Call("check", {"batch_size": batch_size} | _allowing(allow) | moved),
    )
    tally = Job(stored, layout(pairs, texts, join), call, output, resume, workers, problems, junit=junit).run()
    tally.report()
    if tally.results - tally.flagged < least * tally.results:
        if least < 1:
            note(f"That is less than {fail_under}.")
        raise typer.Exit(1)
    if fail_under and least and not tally.results:
        raise SaybackError("there is no text, so no share of them is verified", "Check what wrote the file.", pairs)


def _allowing(allow: list[str] | None) -> dict[str, Any]:
    allowed_kinds(allow or ())  # refuses an unknown kind before any work
    return {"allow": sorted({*allow})} if allow else {}


def _share(written: str) -> Fraction:
    """An exact share, so that 19 of 20 is not less than 0.95."""
    if number := re.fullmatch(r"\s*(\d+[.,]?\d*|[.,]\d+)\s*(%?)\s*", written):
        share = Fraction(number[1].replace(",", ".")) / (100 if number[2] else 1)
        if share <= 1:
            return share
    raise SaybackError(f"--fail-under is {excerpt(written)}", "Give a share, such as 95% or 0.95.")
