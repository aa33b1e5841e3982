"""`evaluate` and `score`."""

from typing import Annotated, Any

import typer

import sayback
from sayback.cli.options import (
    AsJson,
    BatchSize,
    Beam,
    Device,
    Join,
    JoinedTexts,
    Judge,
    LayoutOptions,
    Meteor,
    ModelFolder,
    with_layout,
)
from sayback.cli.output import show_scores
from sayback.errors import SaybackError
from sayback.files.input import Input
from sayback.files.reading import read_items, read_records
from sayback.files.streams import name_of
from sayback.records import Record
from sayback.records.objects import parse_output
from sayback.scoring import slots
from sayback.scoring.alignment import align
from sayback.settings import BATCH_SIZE


@with_layout
def evaluate(
    layout: LayoutOptions,
    model: ModelFolder,
    pairs: Annotated[str, typer.Argument(metavar="PAIRS", help="Records with their reference texts.")],
    texts: JoinedTexts = None,
    join: Join = None,
    as_json: AsJson = False,
    meteor: Meteor = True,
    batch_size: BatchSize = BATCH_SIZE,
    beam: Beam = None,
    device: Device = None,
    judge: Judge = None,
) -> None:
    """Score a model in both directions."""
    from sayback.api import evaluation

    source, loaded = layout(pairs, texts, join), sayback.load(model, device=device, judge=judge)
    show_scores(evaluation.evaluate(loaded, source, batch_size=batch_size, beam=beam, with_meteor=meteor), as_json)


@with_layout
def score(
    layout: LayoutOptions,
    outputs: Annotated[str, typer.Argument(metavar="OUTPUTS", help="Texts, with their records or in order.")],
    references: Annotated[str, typer.Argument(metavar="REFERENCES", help="Pairs, or texts alone.")],
    as_json: AsJson = False,
    meteor: Meteor = True,
    by_slot: Annotated[bool, typer.Option("--slots", help="Score parsed records, row by row, not texts.")] = False,
) -> None:
    """Score any system's outputs. No model is needed. The layout is that of the references."""
    from sayback.scoring.texts import score_texts

    try:
        if by_slot:
            scores = _score_slots(outputs, layout(references))
        else:
            aligned = align(
                list(read_items(outputs, "texts", parse=parse_output)), list(read_items(layout(references), "texts"))
            )
            scores = score_texts(*aligned, with_meteor=meteor)
    except SaybackError as error:
        raise error.at(f"{name_of(outputs)} against {name_of(references)}") from None
    show_scores(scores, as_json)


def _score_slots(outputs: str, references: Input) -> dict[str, Any]:
    predicted = [item.record or Record() for item in read_items(outputs, "records", parse=parse_output)]
    gold = read_records(references)
    if len(predicted) != len(gold):
        raise SaybackError(f"there are {len(predicted):,} records against {len(gold):,}", "Give one for each row.")
    return {**slots.score_records(predicted, gold), "items": len(gold), "settings": {"f_score": slots.SETTINGS}}
