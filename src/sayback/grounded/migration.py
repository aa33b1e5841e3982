"""A grounded model of format 1, as format 2 has it. Format 1 had no statements and no judge."""

import json
from collections import Counter
from dataclasses import asdict
from typing import Any

from sayback.records import ACT
from sayback.records.statements import Learned
from sayback.text.language import ENGLISH, detect_language
from sayback.text.words import SHORT_TEXT


def from_format_1(about: dict[str, Any], files: dict[str, bytes]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Its statements come from its fields' names, until a judge is there to vet better ones."""
    words, schema = json.loads(files["words.json"]), about.get("schema") or {}
    counts = Counter({key: 1000 // rank for rank, key in enumerate(words["vocabulary"], 1)})  # the commonest come first
    learned = Learned(
        language=(ENGLISH if about["style"]["english"] else detect_language(counts)).code,
        subject=next(
            (name for name, field in schema.items() if field["kind"] == "open" and not field["is_list"]), None
        ),
        conversational=schema.get(ACT, {}).get("values", []),
    )
    words = {"whole_up_to": SHORT_TEXT, "pieces": None, "judged": [], "answers": {}} | words
    return about | {"statements": asdict(learned)}, files | {"words.json": json.dumps(words).encode()}
