"""`sayback.check`, with no model, against people's labels and on model-written prose; and two baselines.

`judge` is the bare judge: a text is faulty if any token's probability of a fault reaches 0.3. `names` flags any number
or capitalised word that the record lacks. `fashion` is 300 products: 100 have a vendor, colour or type changed that
their own words state. The shop's notice is set aside, as under its layout.
"""

import argparse
import gzip
import json
import random
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch

import sayback
from benchmarks import tables
from sayback.checking import windows
from sayback.checking.judge.loading import open_judge
from sayback.checking.tree import RecordTree
from sayback.files.exports.notices import with_notices
from sayback.files.item import Item, Place
from sayback.records.nested import parse_any
from sayback.text.language import ENGLISH, text_language
from sayback.text.markup import strip_markup

_LONG, _PROSE = ("missing", "opinion"), ("missing", "opinion", "repeated")
ALLOWED = {
    "webnlg-en": (),
    "webnlg-ru": (),
    "wikidata": ("missing",),
    **dict.fromkeys(["businesses", "phones", "phones-2025"], _LONG),
    "fashion": ("missing", "opinion", "repeated", "unsupported"),
    **dict.fromkeys(["prose-en", "prose-other", "more-prose-en", "more-prose-other"], _PROSE),
    "edits": (),
}
_CASES = Path(__file__).parent / "cases"
_CHANGED, _UNCHANGED = 100, 200
_BARE_THRESHOLD = 0.3


class Judged(NamedTuple):
    passes: bool
    score: float
    spans: list[tuple[int, int]] | None


def read(name: str, part: str, folder: Path) -> list[dict[str, Any]]:
    if name == "edits" or "prose" in name:
        stem, _, language = name.rpartition("-")
        lines = (_CASES / f"{stem}.{part}.jsonl".lstrip(".")).read_text(encoding="utf-8").splitlines()
        return [row for row in map(json.loads, lines) if (row.get("language", "en") == "en") == (language != "other")]
    path = folder / (
        "catalogues/fashion-products.jsonl.gz" if name == "fashion" else f"faithfulness/{name}.{part}.jsonl.gz"
    )
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    return list(_changed(_without_notices(rows), part)) if name == "fashion" else rows


def _without_notices(products: list[dict[str, Any]]) -> list[dict[str, Any]]:
    items = with_notices((Item(None, product["text"], Place("")) for product in products), lambda _: None)
    return [
        product | {"text": strip_markup(item.text).without(item.notices).text}
        for product, item in zip(products, items, strict=True)
    ]


def _changed(products: list[dict[str, Any]], part: str) -> Iterator[dict[str, Any]]:
    """The two parts take different products. The three fields take turns, as far as the texts state them.

    A new value is another product's, and shares no word with the text, the title or the old value's noun.
    """
    stream, changed, unchanged = random.Random(0), Counter[str](), 0
    stream.shuffle(products)
    for number, product in enumerate(products[part == "test" :: 2]):
        record, text = product["record"], strip_markup(product["text"]).text.casefold()
        stated = [field for field in ("Vendor", "Color", "Type") if _states(text, field, record.get(field))]
        if number % 3 == 0 and stated and changed.total() < _CHANGED:
            field = min(stated, key=changed.__getitem__)
            words = {word.rstrip("s") for word in re.findall(r"\w{3,}", f"{text} {record['Title'].casefold()}")}
            values = sorted({_only(each["record"].get(field)) for each in products} - {""})
            others = [each for each in values if words.isdisjoint(word.rstrip("s") for word in _words(field, each))]
            changed[field] += 1
            record = record | {field: stream.choice(others)}
            yield {"record": record, "text": product["text"], "faithful": False, "changed": field}
        elif number % 3 and unchanged < _UNCHANGED:
            unchanged += 1
            yield {"record": record, "text": product["text"], "faithful": True}


def _only(value: str | list[str] | None) -> str:
    return value if isinstance(value, str) else value[0] if value and len(value) == 1 else ""


def _words(field: str, value: str) -> list[str]:
    """A type, such as "women's tops", is told by its nouns."""
    return re.findall(r"\w{3,}", re.sub(r"^\w+'s ", "", value.casefold()) if field == "Type" else value.casefold())


def _states(text: str, field: str, value: str | list[str] | None) -> bool:
    sought = [word.rstrip("s") for word in _words(field, _only(value))] if field == "Type" else [_only(value)]
    return any(each and re.search(rf"\b{re.escape(each.casefold())}s?\b", text) for each in sought)


def own(name: str, rows: list[dict[str, Any]], threshold: float | None = None) -> list[Judged]:
    results = sayback.check([(row["record"], row["text"]) for row in rows], allow=ALLOWED[name], threshold=threshold)
    return [
        Judged(bool(each.verified), each.score, [(p.start, p.end) for p in each.problems if p.start is not None])
        for each in results
    ]


def bare_judge(name: str, rows: list[dict[str, Any]]) -> Iterator[Judged]:
    for row in rows:
        tree, text = RecordTree(parse_any(row["record"])), strip_markup(row["text"]).text
        judge = open_judge(None, text_language(text, tree.record.strings(), ENGLISH), torch.device("cpu"))
        (answer,) = windows.read(judge, [tree], [text])
        faults = [token.wrong if name == "fashion" else token.fault for token in answer.tokens]
        faults += [] if "missing" in ALLOWED[name] else [1 - stated for stated in answer.stated.values()]
        yield Judged(max(faults, default=0) < _BARE_THRESHOLD, 1 - max(faults, default=0), None)


def names(_: str, rows: list[dict[str, Any]]) -> Iterator[Judged]:
    for row in rows:
        known = set(re.findall(r"[^\W\d_]+|\d+", json.dumps(row["record"], ensure_ascii=False).casefold()))
        found = re.finditer(r"\d+|(?<=[\w,] )[A-Z][^\W\d_]+", row["text"])
        spans = [each.span() for each in found if each[0].casefold() not in known]
        yield Judged(not spans, 1 / (1 + len(spans)), spans)


def scores(rows: list[dict[str, Any]], judged: list[Judged]) -> dict[str, float]:
    """A span counts as found if it overlaps one of the other side's."""
    good, bad = (
        [each for each, row in zip(judged, rows, strict=True) if row["faithful"] is wanted] for wanted in (True, False)
    )
    flagged, caught = (fmean(not each.passes for each in side) for side in (good, bad))
    found = {
        "balanced_accuracy": (1 - flagged + caught) / 2,
        "faulty_caught": caught,
        "faithful_flagged": flagged,
        "auc": fmean((one.score > other.score) + (one.score == other.score) / 2 for one in good for other in bad),
    }
    if any("spans" in row for row in rows) and judged[0].spans is not None:
        marked = [[(span["start"], span["end"]) for span in row["spans"]] for row in rows]
        sides = list(zip(marked, (each.spans for each in judged), strict=True))
        for measure, pairs in (("span_recall", sides), ("span_precision", [pair[::-1] for pair in sides])):
            hits = [any(a < d and c < b for c, d in others) for spans, others in pairs for a, b in spans]
            found[measure] = fmean(hits or [0])
    return {name: round(score, 3) for name, score in found.items()}


def publish(report: tables.Report) -> None:
    columns: tables.Columns = {
        "Texts": ("texts", "{:,}"),
        "Faulty caught": ("faulty_caught", "{:.0%}"),
        "Faithful flagged": ("faithful_flagged", "{:.0%}"),
        "Balanced accuracy": ("balanced_accuracy", "{:.3f}"),
        "AUC": ("auc", "{:.3f}"),
        "Span recall": ("span_recall", "{:.2f}"),
        "Span precision": ("span_precision", "{:.2f}"),
    }
    rows = [
        {"Set and system": tables.label(f"`{name}`, {system}", report["arguments"], threshold=None)}
        | tables.cells(columns, found)
        for name, by_system in report["scores"].items()
        for system, found in by_system.items()
    ]
    tables.publish("thresholds" if report["arguments"].get("threshold") else "faithfulness", rows)


def main() -> None:
    systems = {"sayback": own, "judge": bare_judge, "names": names}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", type=Path, required=True, help="holds faithfulness and catalogues")
    parser.add_argument("--sets", nargs="+", choices=ALLOWED, default=list(ALLOWED))
    parser.add_argument("--systems", nargs="+", choices=systems, default=list(systems))
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--threshold", type=float, help="for sayback, in place of the judge's own")
    parser.add_argument("--sample", type=int, help="score only this many texts of each set")
    tables.add_option(parser)
    arguments = parser.parse_args()

    systems["sayback"] = partial(own, threshold=arguments.threshold)
    found: dict[str, dict[str, Any]] = {name: {} for name in arguments.sets}
    for name in arguments.sets:
        rows = read(name, arguments.score_on, arguments.folder)
        rows = random.Random(0).sample(rows, min(arguments.sample, len(rows))) if arguments.sample else rows
        for system in arguments.systems:
            began, judged = time.monotonic(), list(systems[system](name, rows))
            about = {"texts": len(rows), "seconds": round(time.monotonic() - began)}
            found[name][system] = about | scores(rows, judged)
            print(name, system, found[name][system], file=sys.stderr)
    tables.report(arguments, found, publish)


if __name__ == "__main__":
    main()
