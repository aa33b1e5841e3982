"""Train `grounded` with its default settings on a disjoint split, and measure it with the rule-based checkers."""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import sayback
from benchmarks import machine
from benchmarks.checkers import e2e, films
from benchmarks.checkers.errors import SlotErrors, slot_error
from sayback.files.corpora import CORPORA, corpus_files
from sayback.files.items import Pair, read_items
from sayback.files.splits import split
from sayback.metrics.alignment import group_pairs
from sayback.metrics.slots import score_records
from sayback.metrics.texts import score_texts
from sayback.records import Record
from sayback.records.objects import format_json, parse_json

FOLDERS = {"films": "wikipedia-movies"}
# Model-written, as are the claims below.
NEW_NAMES = ["Łódź Żurek", "Ember & Oak", "The Salty Heron", "Nonna Pia", "Phở Đức", "Quill", "Bistro 22", "Two Spoons"]
CLAIMS = [
    "has free parking",
    "is open late",
    "has a garden",
    "serves good wine",
    "is very popular",
    "has great service",
]


def read(name: str, folder: Path | None) -> list[list[Pair]]:
    return CORPORA[name].read(corpus_files(name, folder and folder / FOLDERS.get(name, name)))


def e2e_errors(records: list[Record], texts: list[str]) -> list[SlotErrors]:
    plain = [format_json(record) for record in records]
    names = {field: {record[field] for record in plain if field in record} for field in ("name", "near")}
    return [e2e.check(record, text, names) for record, text in zip(plain, texts, strict=True)]


def generation(model: sayback.Model, corpus: str, pairs: list[Pair]) -> dict[str, float]:
    records, references = group_pairs(pairs)
    system = model._system
    written = system.write(records, system.config.search, 64, 1)
    texts = [made.text for made in written]
    wordings = Counter(blanked(record, text) for record, text in zip(records, texts, strict=True))
    scores = {
        "bleu": score_texts(texts, references, with_meteor=False)["bleu"],
        "verified": fmean(not made.problems for made in written),
        "in_groups": fmean(made.in_groups for made in written),
        "commonest_wording": max(wordings.values()) / len(texts),
    }
    if corpus == "e2e":
        errors = e2e_errors(records, texts)
        scores["slot_error"] = slot_error(errors)
    elif corpus == "films":
        errors = [films.check(record.by_field(), text) for record, text in zip(records, texts, strict=True)]
        scores["states_all"] = fmean(not found.missing for found in errors)
        scores["adds_a_name"] = fmean(bool(found.added) for found in errors)
    else:
        return scores
    verified = [found for found, made in zip(errors, written, strict=True) if not made.problems]
    return scores | {"wrongly_verified": fmean(found.total > 0 for found in verified)}


def blanked(record: Record, text: str) -> str:
    text = text.lower()
    for value in sorted((fact.value.lower() for fact in record if fact.value), key=len, reverse=True):
        text = text.replace(value, "_")
    return text


def parse_f_score(model: sayback.Model, pairs: list[Pair]) -> float:
    parsed = [parse_json(result.record) for result in model.parse([pair.text for pair in pairs])]
    return score_records(parsed, [model._system.comparable(pair.record) for pair in pairs])["f_score"]


def unseen_names(model: sayback.Model, pairs: list[Pair]) -> dict[str, float]:
    stream = random.Random(0)
    records = [format_json(record) | {"name": stream.choice(NEW_NAMES)} for record in group_pairs(pairs)[0]]
    texts = [result.text for result in model.generate(records)]
    names = [record["name"] for record in records]
    return {
        "new_name_exact": fmean(name in text for name, text in zip(names, texts, strict=True)),
        "new_name_parsed": fmean(n == r.record.get("name") for n, r in zip(names, model.parse(texts), strict=True)),
    }


def checking(model: sayback.Model, outputs: Path) -> dict[str, float]:
    """`check` on the released systems' outputs, of which the rule-based checker says which are faulty."""
    items = [item for path in sorted(outputs.glob("*.tsv")) for item in read_items(path, "pairs")]
    records, texts = [item.record for item in items], [item.text for item in items]
    faulty = [found.total > 0 for found in e2e_errors(records, texts)]
    flagged = [not result.verified for result in model.check(zip(records, texts, strict=True))]
    stream = random.Random(0)
    passed = [item for item, bad, flag in zip(items, faulty, flagged, strict=True) if not (bad or flag)]
    padded = [(item.record, f"{item.text.rstrip('. ')} and {stream.choice(CLAIMS)}.") for item in passed]
    return {
        "faulty_caught": fmean(flag for bad, flag in zip(faulty, flagged, strict=True) if bad),
        "good_flagged": fmean(flag for bad, flag in zip(faulty, flagged, strict=True) if not bad),
        "claims_caught": fmean(not result.verified for result in model.check(padded)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("e2e", "viggo", "films"))
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--loose", type=int, help="at most this many unpaired records, and as many texts")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--outputs", type=Path, help="the E2E challenge's released outputs, to try `check` on")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--out", type=Path, help="keep the model here")
    arguments = parser.parse_args()
    which = 2 if arguments.score_on == "test" else 1

    corpus = read(arguments.corpus, arguments.folder)
    parts = split(corpus[0], arguments.pairs, "disjoint", arguments.seed)
    loose = parts.records[: arguments.loose], parts.texts[: arguments.loose]
    began = time.monotonic()
    model = sayback.train([pair[:2] for pair in parts.pairs], *loose, seed=arguments.seed)
    scores = {"seconds": time.monotonic() - began, "peak_gigabytes": machine.peak_gigabytes()}
    if arguments.out:
        model.save(arguments.out)
    scores |= generation(model, arguments.corpus, corpus[which]) | {"f_score": parse_f_score(model, corpus[which])}
    if arguments.corpus == "e2e":
        scores["f_score_cleaned"] = parse_f_score(model, read("e2e-cleaned", arguments.folder)[which])
        scores |= unseen_names(model, corpus[which])
    if arguments.outputs:
        scores |= checking(model, arguments.outputs)
    rounded = {name: round(score, 4) for name, score in scores.items()}
    print(json.dumps({"arguments": vars(arguments), "scores": rounded, "machine": machine.describe()}, default=str))


if __name__ == "__main__":
    main()
