"""Saving and restoring the reader and the optional tagger, apart from their weights."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from sayback.grounded.fields.lexicon import Lexicon
from sayback.grounded.fields.questions import Questions
from sayback.grounded.fields.reader import EvidenceReader
from sayback.records.schema import Field
from sayback.tagger.network import EncoderNetwork

_TAGGER = "tagger.json"


def stored_parser(
    reader: EvidenceReader, tagger: EncoderNetwork | None
) -> tuple[dict[str, Any], dict[str, Any], dict[str, bytes]]:
    """What the reader and the tagger add to a model folder: to its description, its `words.json` and its files."""
    words = {
        "vocabulary": reader.vocabulary,
        "spellings": reader.spellings,
        "lexicon": asdict(reader.lexicon),
        "questions": asdict(reader.questions),
        "whole_up_to": reader.whole_up_to,
    }
    about = {"schema": {name: asdict(field) for name, field in reader.schema.items()}}
    return about, words, {_TAGGER: tagger.describe()} if tagger else {}


def restored_parser(about: Mapping[str, Any], words: Mapping[str, Any], files: Mapping[str, bytes]) -> dict[str, Any]:
    """The `reader` and `tagger` arguments of a system, from what `stored_parser` saved."""
    schema = {
        name: Field(**field | {key: tuple(field[key]) for key in ("values", "units", "implied_units")})
        for name, field in about["schema"].items()
    }
    reader = EvidenceReader(
        schema,
        words["vocabulary"],
        words["spellings"],
        Questions(**words["questions"]),
        Lexicon(**words["lexicon"]),
        words["whole_up_to"],
    )
    return {"reader": reader, "tagger": EncoderNetwork.restore(files[_TAGGER]) if _TAGGER in files else None}
