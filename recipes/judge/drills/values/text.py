"""Draw a record on one to three topics, and join the clauses about it into a marked text."""

import re
from random import Random

from recipes.judge.drills.values.amounts import amount_clauses
from recipes.judge.drills.values.dates import date_clauses
from recipes.judge.drills.values.flags import flag_clauses
from recipes.judge.drills.values.hours import hours_clauses
from recipes.judge.drills.values.marks import SUBJECT, Marker
from recipes.judge.drills.values.record import DraftRecord
from recipes.judge.drills.values.words import Spec, vocabulary

_WRITERS = {"hours": hours_clauses, "flags": flag_clauses, "amounts": amount_clauses, "dates": date_clauses}
_WEIGHTS = {"hours": 30, "flags": 30, "amounts": 25, "dates": 15}


def draw_record_and_text(marker: Marker) -> tuple[dict[str, object], str]:
    rng = marker.rng
    [topic_count] = rng.choices((1, 2, 3), (72, 21, 7))
    topics = list(dict.fromkeys(rng.choices(list(_WEIGHTS), list(_WEIGHTS.values()), k=topic_count)))
    domain = rng.choice([domain for domain in vocabulary()["domains"].values() if set(topics) <= domain.keys()])
    name_ending, noun = rng.choice(domain["kinds"])
    record = DraftRecord(domain, noun, rng)

    name = wrong_name = _draw_name(domain, name_ending, rng)
    name_path = record.put(rng.choice(("name", "name", "name", "title")), value=name)
    if rng.random() < 0.4:
        record.put(rng.choice(("type", "category")), value=noun)
    while wrong_name == name:
        wrong_name = _draw_name(domain, name_ending, rng)
    marked_name = f"{'the ' if 'article' in domain else ''}[[{name}|{name_path}|!{wrong_name}]]"

    clause_counts = {
        1: [rng.choice((1, 2, 2, 3, 3, 4, 5))],
        2: [rng.randint(1, 3), rng.randint(1, 2)],
        3: [rng.randint(1, 2), rng.randint(1, 2), 1],
    }[len(topics)]
    clauses = []
    for topic, count in zip(topics, clause_counts, strict=True):
        clauses += _WRITERS[topic](record, count, marker)
    return record.fields, _compose(clauses, marked_name, noun, "place" in domain, rng)


def _draw_name(domain: Spec, ending: str, rng: Random) -> str:
    words = vocabulary()
    if "numbered" in domain:
        return f"{ending} {rng.choice(('#', 'A-', 'PO-', 'WX'))}{rng.randint(1000, 99999)}"
    middle = []
    if "place" in domain and rng.random() < 0.4:
        middle.append(rng.choice(words["second_names"]))
    if "article" in domain and domain is not words["domains"]["event"] and rng.random() < 0.6:
        middle.append(f"{rng.choice('AGNSXZ')}{rng.randint(2, 90)}")  # a model number
    return " ".join([rng.choice(words["names"]), *middle, ending])


def _compose(clauses: list[str], marked_name: str, noun: str, is_place: bool, rng: Random) -> str:
    """The clauses as sentences, of which the first gives the name."""
    sentences: list[str] = []
    while clauses:
        sentence = clauses.pop(0)
        if clauses and sentence.count("[[") == clauses[0].count("[[") == 1 and rng.random() < 0.35:
            sentence = _conjoined(sentence, clauses.pop(0))
        if sentence.startswith(SUBJECT):
            subject = rng.choice(("it", "it", f"the {noun}", f"this {noun}")) if sentences else marked_name
            sentence = subject + sentence.removeprefix(SUBJECT)
        elif not sentences:
            sentence = f"{'at' if is_place else rng.choice(('for', 'with'))} {marked_name}, {sentence}"
        if sentences and rng.random() >= 0.85:
            sentence = rng.choice(vocabulary()["openers"]) + sentence
        sentences.append(_with_full_stop(_capitalised(sentence)))
    return " ".join(sentences)


def _conjoined(first: str, second: str) -> str:
    if not second.startswith(SUBJECT):
        return f"{first}, and {second}"
    return first + (" and" if first.startswith(SUBJECT) else ", and it") + second.removeprefix(SUBJECT)


def _capitalised(sentence: str) -> str:
    """The sentence with a capital first. If it starts with a mark, each wording in the mark gets one."""
    if not sentence.startswith("[["):
        return sentence[0].upper() + sentence[1:]
    mark, rest = sentence.split("]]", 1)
    return re.sub(r"(^\[\[|\|[=!?])([a-z])", lambda match: match[1] + match[2].upper(), mark) + "]]" + rest


def _with_full_stop(sentence: str) -> str:
    """If a wording in the last mark ends in "p.m.", the stop goes inside the mark, so that it is never doubled."""
    last_mark = re.search(r"\[\[([^\[]*)\]\]$", sentence)
    if not last_mark or not any(part.endswith(".") for part in last_mark[1].split("|")):
        return f"{sentence}."
    words, paths, *alternatives = last_mark[1].split("|")
    words, *alternatives = (wording.removesuffix(".") + "." for wording in (words, *alternatives))
    return f"{sentence[: last_mark.start()]}[[{'|'.join([words, paths, *alternatives])}]]"
