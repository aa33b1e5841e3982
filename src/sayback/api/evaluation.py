"""Scoring a model's generation and parsing against reference pairs."""

from statistics import fmean
from typing import Any

from sayback.api.checking import split_known
from sayback.api.model import Model
from sayback.files.reading import Source, read_pairs, with_stored_layout
from sayback.joint.system import SequenceSystem
from sayback.records.objects import parse_json
from sayback.scoring import slots
from sayback.scoring.alignment import group_pairs
from sayback.scoring.texts import score_texts
from sayback.settings import BATCH_SIZE


def evaluate(
    model: Model, pairs: Source, *, batch_size: int = BATCH_SIZE, beam: int | None = None, with_meteor: bool = True
) -> dict[str, Any]:
    """Score the model on `pairs`. It generates once for each distinct record, and parses every text.

    The texts of `paired` and `joint` are scored raw, as in the paper. `checked_bleu` is that of what `generate` gives.
    """
    rows = read_pairs(with_stored_layout(pairs, model.layout))
    records, references = group_pairs(rows)
    generated = model.generate(records, batch_size=batch_size, beam=beam)
    parsed = model.parse([row.text for row in rows], batch_size=batch_size, beam=beam)
    system = model._trained("be evaluated")
    gold = [system.comparable(row.record) for row in rows]
    texts, checked = [result.text for result in generated], {}
    if isinstance(system, SequenceSystem):
        checked = {"checked_bleu": score_texts(texts, references, with_meteor=False)["bleu"]}
        known, _ = split_known(system, records, to_write=True)
        texts = [text for text, _ in system.best_texts(known, model._search(batch_size, beam=beam), batch_size)]
    scores = score_texts(texts, references, with_meteor=with_meteor)
    settings = scores.pop("settings") | {"f_score": slots.SETTINGS, "beam": beam or model.config["search"]["beam"]}
    return {
        **scores,
        **slots.score_records([parse_json(result.record) for result in parsed], gold),
        "verified": fmean(bool(result.verified) for result in generated),
        **checked,
        "settings": settings,
    }
