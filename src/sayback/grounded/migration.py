"""Upgrading a grounded model's folder from format 1, which has no statements and no judge, to format 2."""

import json
from collections import Counter
from dataclasses import asdict
from typing import Any

from sayback.grounded.fields.lexicon import label
from sayback.grounded.fields.system import FieldSystem
from sayback.networks.search.strategy import SearchSettings
from sayback.records import ACT, Fact, Record
from sayback.records.fields import field_words
from sayback.records.schema import worded_facts
from sayback.records.statements import Learned
from sayback.text.language import ENGLISH, detect_language
from sayback.text.sentences import SHORT_TEXT
from sayback.text.words import NEGATORS, keys_of


def from_format_1(about: dict[str, Any], files: dict[str, bytes]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Convert a folder's description and files. Statements come from field names until a judge can vet better ones."""
    words, schema = json.loads(files["words.json"]), {} if about.get("triples") else about["schema"]
    if not isinstance(schema, dict):
        raise ValueError("its 'schema' is no table of fields")
    counts = Counter({key: 1000 // rank for rank, key in enumerate(words["vocabulary"], 1)})  # the commonest come first
    learned = Learned(
        language=(ENGLISH if about["style"]["english"] else detect_language(counts)).code,
        subject=next(
            (name for name, field in schema.items() if field["kind"] == "open" and not field["is_list"]), None
        ),
        conversational=schema.get(ACT, {}).get("values", []),
    )
    words = {"whole_up_to": SHORT_TEXT, "pieces": None, "judged": [], "answers": {}} | words
    if questions := words.get("questions"):  # its topics are words less any final "s", and not stems
        questions["topics"] = {_topic(word, name): name for word, name in questions["topics"].items()}
    return about | {"statements": asdict(learned)}, files | {"words.json": json.dumps(words).encode()}


def _topic(word: str, name: str) -> str:
    return ENGLISH.stem(f"{word}s" if f"{word}s" in keys_of(field_words(name)) else word)


def require_consistent(system: FieldSystem) -> None:
    """Raise a ValueError if a field's values are not in the order that the networks were trained on.

    Format 1 has no checksum of its schema. The lexicon has one, and identifies a value by name, whereas the networks
    identify it by index. So if the lexicon reads the generator's words for one value as another, the values have moved.
    """
    schema, reader, subject = system.schema, system.reader, system.learned.subject
    facts = [fact for fact in worded_facts(schema) if fact.value and fact.field != ACT]
    if not (facts and subject and ACT not in schema):
        return
    generator = system.searcher(SearchSettings(), len(facts))
    found = generator.greedy([generator.source(Record((Fact(subject, "x"), fact))) for fact in facts])
    for_and_against: dict[str, int] = Counter()
    for fact, (candidate,) in zip(facts, found, strict=True):
        keys = keys_of(" ".join(candidate.template.literals))
        own, rivals = label(fact), {label(other) for other in facts if other.field == fact.field and other != fact}
        meanings = [names for key in keys if (names := reader.lexicon.wordings.get(key)) and key not in NEGATORS]
        votes = [(own in names) - (not rivals.isdisjoint(names)) for names in meanings]
        denied = rivals.union([own]).intersection(reader.lexicon.negative)
        if schema[fact.field].kind == "flag" and len(denied) == 1 and not NEGATORS.isdisjoint(keys):
            votes.append(1 if own in denied else -1)
        for_and_against[fact.field] += sum(votes)
    if moved := [name for name, balance in for_and_against.items() if balance < 0]:
        raise ValueError(f"in its 'schema', the values of {moved[0]!r} are not in the order that the networks learned")
