"""`demo`."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

import sayback
from sayback.cli.options import Seed
from sayback.cli.output import note, show
from sayback.files.items import read_pairs

_STEPS = 540
_MINUTES = 1.4  # a slow machine stops here, so that the whole demo takes under two
_SHOWN = 4


def demo(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the model in this folder.")] = None,
    steps: Annotated[int, typer.Option(help="Steps to train for.")] = _STEPS,
    seed: Seed = 0,
) -> None:
    """Train on the bundled example, then generate and parse. It needs no download."""
    from sayback.evaluation import evaluate

    note("Learning to describe walking trails, from a small model-written corpus. This takes about a minute.")
    with resources.as_file(resources.files("sayback")) as package:
        corpus = package / "demo"
        model = sayback.train(
            *(corpus / name for name in ("pairs.csv", "records.csv", "texts.txt", "dev.csv")),
            out=out,
            config=corpus / "config.toml",
            steps=steps,
            minutes=_MINUTES,
            seed=seed,
        )
        test = read_pairs(corpus / "test.csv")
    typer.secho("\nRecords that training never saw, turned into text", bold=True)
    show(model.generate([pair.record for pair in test[:_SHOWN]]), "text")
    typer.secho("\nTexts that training never saw, turned into records", bold=True)
    show(model.parse([pair.text for pair in test[-_SHOWN:]]), "record")
    scores = evaluate(model, [(pair.record, pair.text) for pair in test], with_meteor=False)
    typer.echo(
        f"\nOn {scores['items']} held-out records: BLEU {scores['bleu']:.2f} for the texts, "
        f"F-score {scores['f_score']:.2f} for the parses."
    )
    typer.echo("This method does not read its texts back, so each is marked unchecked.")
