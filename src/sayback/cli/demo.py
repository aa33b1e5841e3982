"""`demo`."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

import sayback
from sayback.cli.options import Judge, Seed
from sayback.cli.output import note, show
from sayback.files.reading import read_pairs
from sayback.results import Result

_STEPS = 500
_MINUTES = 1.4  # a slow machine stops here, so that the whole demo takes under four minutes
_SHOWN = 3


def demo(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the model in this folder.")] = None,
    seed: Seed = 0,
    judge: Judge = None,
) -> None:
    """Train on the bundled example, then generate, parse and check."""
    note("Learning to describe walking trails, from a small model-written corpus. This takes two or three minutes.")
    with resources.as_file(resources.files("sayback")) as package:
        corpus = package / "demo"
        files = (corpus / name for name in ("pairs.csv", "records.csv", "texts.txt"))
        model = sayback.train(*files, out=out, steps=_STEPS, minutes=_MINUTES, seed=seed, judge=judge)
        test = read_pairs(corpus / "test.csv")
        checked = model.check(corpus / "drafts.csv")
    generated = model.generate([pair.record for pair in test])
    typer.secho("\nRecords with names that training never saw, turned into text", bold=True)
    _show(generated[:_SHOWN], "text")
    typer.secho("\nTexts that training never saw, turned into records", bold=True)
    _show(model.parse([pair.text for pair in test[-_SHOWN:]]), "record")
    typer.secho("\nTexts from elsewhere, checked against their records", bold=True)
    _show(checked, "text")
    typer.echo(f"\n{sum(bool(result.verified) for result in generated)} of {len(test)} generated texts are verified.")


def _show(results: list[Result], main: str) -> None:
    show(map(Result.to_dict, results), main)
