"""`train`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

import sayback
from sayback.cli import options
from sayback.cli.options import LayoutOptions, with_layout
from sayback.cli.output import note
from sayback.files.model_folder import MANIFEST, REPLACEMENT
from sayback.training.distillation import ASKED

_INTERRUPTED = 130  # what a shell expects after Ctrl-C
_DATA = "pairs", "records", "texts", "dev"
_ENDINGS = {
    "converged": "The development loss stopped falling",
    "steps": "The steps are spent",
    "minutes": "The minutes are spent",
    "interrupted": "Interrupted",
}


@with_layout
@options.with_training
@options.with_writing
def train(
    writing: options.Writing,
    training: options.Training,
    layout: LayoutOptions,
    out: options.Out,
    pairs: Annotated[str | None, typer.Option(metavar="FILE", help="Records with their texts.")] = None,
    records: Annotated[str | None, typer.Option(metavar="FILE", help="Records without texts.")] = None,
    texts: Annotated[str | None, typer.Option(metavar="FILE", help="Texts without records.")] = None,
    join: options.Join = None,
    dev: Annotated[str | None, typer.Option(metavar="FILE", help="Pairs to stop on; grounded reports on them.")] = None,
    method: Annotated[str, typer.Option(help="grounded, or the paper's joint or paired.")] = "grounded",
    only: Annotated[str | None, typer.Option(metavar="parse", help="Train the parser, and nothing else.")] = None,
    network: Annotated[
        str | None, typer.Option(help="compact, lstm, transformer, or a pretrained model's hub name or folder.")
    ] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="A,B,G,D", help="Of joint's four losses. By default, 1,0.1,1,0.1.")
    ] = None,
    reward: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Python that defines reward(record, text), for joint.")
    ] = None,
    judge: options.Judge = None,
    writer_texts: Annotated[int, typer.Option(min=1, help="How many records the writer is asked about.")] = ASKED,
) -> None:
    """Learn a generator and a parser."""
    from sayback.joint.training.rewards import read_reward

    data: dict[str, Any] = {
        name: layout(file) for name, file in zip(_DATA, (pairs, records, texts, dev), strict=True) if file
    }
    if join and (file := records or pairs):
        data["records" if records else "pairs"] = layout(file, texts, join)
        del data["texts"]
    model = sayback.train(
        **data,
        out=out,
        method=method,
        only=only,
        judge=judge,
        network=network,
        weights=None if weights is None else _numbers(weights),
        reward=read_reward(reward) if reward else None,
        writer_texts=writer_texts,
        **vars(training),
        **writing.keywords(),
    )
    report_ending(model.training, out)


def report_ending(ending: dict[str, Any], out: Path) -> None:
    """Say why training stopped and where the model is, given its `training`. After Ctrl-C, exit with 130."""
    if os.environ.get("RANK", "0") != "0":  # under torchrun, only the first process reports
        return
    if ending["stopped"] == "interrupted" and (out / REPLACEMENT / MANIFEST).exists():
        note(f"What was in {out} stays there until this run has ended.")
        out = out / REPLACEMENT
    note(
        f"{_ENDINGS[ending['stopped']]} at step {ending['steps']:,}. "
        f"The best model, with a development loss of {ending['dev_loss']:.3f}, is in {out}."
    )
    if ending["stopped"] == "interrupted":
        note("To go on, add --resume to the same command.")
        raise typer.Exit(_INTERRUPTED)


def _numbers(weights: str) -> list[float]:
    try:
        return [float(weight) for weight in weights.split(",")]
    except ValueError:
        raise sayback.SaybackError(f"--weights is {weights!r}", "Give four numbers, like 1,0.1,1,0.1.") from None
