"""Whether a text states a film's record, and whether it holds a name, number or nationality that the record lacks."""

import re
from collections.abc import Mapping

from benchmarks.checkers.errors import SlotErrors

WORDINGS = {
    "Romance": "romance|romantic",
    "Biography": "biography|biographical|biopic",
    "Animated": "animated|animation",
    "Historical": "historical|history",
    "Satire": "satire|satirical",
    "Sport": "sports?",
    "Sports": "sports?",
    "Science Fiction": "science[ -]fiction|sci-fi",
    "Live Action": "live[ -]action",
    "Martial Arts": "martial[ -]arts",
}
_SENTENCE_STARTS = r"(?:^|(?<=[.!?] ))(?:It|The|A|An|This|Its|In|Starring)\b"


def check(record: Mapping[str, list[str]], text: str) -> SlotErrors:
    """`record` lists each field's values. Whatever else is capitalised, or is a number, is added."""
    missing = []
    rest = text
    spelled = [(field, value) for field in ("title", "cast", "year") for value in record.get(field, ())]
    for field, value in sorted(spelled, key=lambda fact: -len(fact[1])):
        if value not in text:
            missing.append(field)
        rest = rest.replace(value, "_." if value.endswith(".") else "_")
    without_names = rest
    for genre in record.get("genres", ()):
        pattern = re.compile(rf"\b(?:{WORDINGS.get(genre, re.escape(genre))})\b", re.IGNORECASE)
        if not pattern.search(without_names):
            missing.append("genres")
        rest = pattern.sub("_", rest)
    added = re.findall(r"\b(?:[A-Z]|\d)[\w-]*", re.sub(_SENTENCE_STARTS, "", rest))
    return SlotErrors(sum(map(len, record.values())), tuple(missing), tuple(added))
