"""What the benchmarks of `grounded` and its peer share: the split of a corpus, and the judging of texts."""

import argparse
import json
import random
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import tables
from benchmarks.checkers import e2e, films, viggo
from benchmarks.checkers.errors import SlotErrors, slot_error
from sayback.corpora.downloads import CORPORA, corpus_files
from sayback.files.item import Pair
from sayback.records import Record
from sayback.records.objects import format_json
from sayback.results import Result
from sayback.scoring.texts import score_texts

FOLDERS = {"films": "wikipedia-movies"}
_TITLES = {"e2e": "E2E", "viggo": "ViGGO", "films": "Films"}
# Model-written.
NEW_NAMES = ["Łódź Żurek", "Ember & Oak", "The Salty Heron", "Nonna Pia", "Phở Đức", "Quill", "Bistro 22", "Two Spoons"]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", choices=("e2e", "viggo", "films"))
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--texts", type=Path, help="keep the scored texts in this file")
    tables.add_option(parser)
    return parser


def read(name: str, folder: Path | None) -> dict[str, list[Pair]]:
    parts = CORPORA[name].read(corpus_files(name, folder and folder / FOLDERS.get(name, name)))
    return dict(zip(("train", "dev", "test"), parts, strict=True))


def find_errors(corpus: str, records: list[Record], texts: list[str]) -> list[SlotErrors]:
    def known(*fields: str) -> dict[str, set[str]]:
        return {field: {f.value for record in records for f in record if f.field == field} for field in fields}

    pairs = zip(records, texts, strict=True)
    if corpus == "films":
        return [films.check(record.by_field(), text) for record, text in pairs]
    if corpus == "viggo":
        names = known("name", "developer")
        return [viggo.check(record.by_field(), text, names) for record, text in pairs]
    names = known("name", "near")
    return [e2e.check(format_json(record), text, names) for record, text in pairs]


def judge(corpus: str, records: list[Record], texts: list[str], references: list[list[str]]) -> dict[str, float]:
    errors = find_errors(corpus, records, texts)
    scores = {
        "bleu": bleu(texts, references),
        "slot_error": slot_error(errors),
        "commonest_wording": max(Counter(map(_blanked, records, texts)).values()) / len(texts),
    }
    if corpus == "films":
        scores["states_all"] = fmean(not found.missing for found in errors)
        scores["adds_a_name"] = fmean(bool(found.added) for found in errors)
    return scores


def shares(results: list[Result]) -> dict[str, float]:
    """`plain` is the share of the verified texts that are plain statements, wholly or in part."""
    verified = [result for result in results if result.verified]
    return {
        "verified": len(verified) / len(results),
        "plain": sum(result.writer != "model" for result in verified) / max(1, len(verified)),
        "wholly_plain": sum(result.writer == "plain" for result in verified) / max(1, len(verified)),
    }


def verdicts(results: list[Result], errors: list[SlotErrors]) -> dict[str, float]:
    verified = [found for found, result in zip(errors, results, strict=True) if result.verified]
    return shares(results) | {"wrongly_verified": sum(found.total > 0 for found in verified) / max(1, len(verified))}


def bleu(texts: list[str], references: list[list[str]]) -> float:
    return score_texts(texts, references, with_meteor=False)["bleu"]


def with_new_names(records: list[Record]) -> list[dict[str, str]]:
    stream = random.Random(0)
    return [format_json(record) | {"name": stream.choice(NEW_NAMES)} for record in records]


def keep(path: Path | None, results: list[Result]) -> None:
    if path:
        rows = (json.dumps(result.to_dict(), ensure_ascii=False) + "\n" for result in results)
        path.write_text("".join(rows), encoding="utf-8")


def as_results(records: list[Record], texts: list[str]) -> list[Result]:
    """The texts of another system, which nothing verifies."""
    pairs = zip(records, texts, strict=True)
    return [Result(record=format_json(record), text=text, verified=False) for record, text in pairs]


def run_label(system: str, arguments: Mapping[str, Any], **usual: object) -> str:
    name = f"{_TITLES[arguments['corpus']]}, {system}, {arguments['pairs']:,} pairs"
    return tables.label(name, arguments, **usual)


def publish_run(label: str, report: tables.Report) -> None:
    """Write the rows of the tables that `grounded` and its peer share."""
    columns: tables.Columns = {
        "BLEU": ("bleu", "{:.3f}"),
        "Slot error": ("slot_error", tables.fine_percent),
        "Verified": ("verified", tables.fine_percent),
        "Wrongly verified": ("wrongly_verified", tables.percent),
        "Plain": ("plain", tables.percent),
        "Commonest wording": ("commonest_wording", "{:.1%}"),
        "Parse F-score": ("f_score", "{:.3f}"),
    }
    e2e_columns: tables.Columns = {
        "Parse F-score, cleaned": ("f_score_cleaned", "{:.3f}"),
        "New names written": ("new_name_exact", tables.percent),
        "New names parsed": ("new_name_parsed", tables.percent),
        "Training": ("seconds", tables.seconds),
        "Memory": ("peak_gigabytes", "{:.1f} GB"),
    }
    tables.publish("grounded", [{"Run": label} | tables.cells(columns, report["scores"])])
    if report["arguments"]["corpus"] == "e2e":
        is_alone = report["machine"].get("threads") == report["machine"].get("cores")  # or its time means little
        scores = {name: score for name, score in report["scores"].items() if is_alone or name != "seconds"}
        tables.publish("grounded-e2e", [{"Run": label} | tables.cells(e2e_columns, scores)])


def _blanked(record: Record, text: str) -> str:
    text = text.lower()
    values = {item for fact in record for item in (fact.value.lower(), *fact.value.lower().split(", ")) if item}
    for value in sorted(values, key=lambda value: (-len(value), value)):
        text = text.replace(value, "_")
    return text
