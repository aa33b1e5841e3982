"""WebNLG from a few pairs: `grounded` with any network, or T5-small fine-tuned on the pairs alone, in both directions.

A record is "seen" if training has all of its properties. The first reference of each record is the one parsed.
The development set has few unseen records, so `--hide` makes some: it gives a share of the properties a new prefix.
"""

import argparse
import random
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean

import sayback
from benchmarks import judging, machine, tables
from sayback.corpora.splits import Split, split
from sayback.records import Fact, Record
from sayback.records.objects import parse_json
from sayback.records.relations import spoken
from sayback.records.statements import Statements
from sayback.scoring.alignment import group_pairs
from sayback.scoring.slots import score_records

_SWAPS = 50
_GROUPS = "seen", "unseen"

# From records and texts to a result for each record, and a record for each text.
Answers = tuple[list[sayback.Result], list[Record]]
Answerer = Callable[[list[Record], list[str]], Answers]


def own(model: sayback.Model) -> Answerer:
    def answer(records: list[Record], texts: list[str]) -> Answers:
        written, read = model.generate(records), model.parse(texts)
        return written, [parse_json(r.record) for r in read]

    return answer


def fine_tuned(parts: Split, minutes: float, learning_rate: float, seed: int) -> Answerer:
    """One network learns both directions. A text is found by a beam of 4, and a record greedily."""
    from benchmarks.peer import Peer

    def line(record: Record) -> str:
        return " ; ".join(f"{fact.subject} | {fact.field} | {fact.value}" for fact in record)

    def unline(written: str) -> Record:
        triples = ([part.strip() for part in triple.split("|")] for triple in written.split(" ; "))
        return Record(tuple(dict.fromkeys(Fact(*each[1:], each[0]) for each in triples if len(each) == 3)))

    peer, ends = Peer(learning_rate, seed, "native"), time.monotonic() + 60 * minutes
    examples = [(f"generate: {line(pair.record)}", pair.text) for pair in parts.pairs]
    examples += [(f"parse: {pair.text}", line(pair.record)) for pair in parts.pairs]
    batches = (batch for _ in count() for batch in peer.batches(examples))
    while time.monotonic() < ends:
        peer.step(next(batches))

    def answer(records: list[Record], texts: list[str]) -> Answers:
        written = peer.translate([f"generate: {line(record)}" for record in records], beam=4)
        return judging.as_results(records, written), list(
            map(unline, peer.translate([f"parse: {text}" for text in texts]))
        )

    return answer


def checking(model: sayback.Model, records: list[Record], texts: list[str]) -> dict[str, float]:
    """`check` on the references, and on those that pass once two of their record's fields have changed places."""
    results = model.check(zip(records, texts, strict=True))
    swapped = []
    for record, result in zip(records, results, strict=True):
        first, *middle, last = record.facts * (1 if len(record) > 1 else 2)
        if result.verified and first.field != last.field:
            facts = replace(first, field=last.field), *middle, replace(last, field=first.field)
            swapped.append((Record(facts), result.text))
    return {
        "references_verified": round(fmean(bool(result.verified) for result in results), 4),
        "swaps_caught": round(fmean(not result.verified for result in model.check(swapped[:_SWAPS])), 4),
    }


def hidden(record: Record, share: float) -> Record:
    """The record with this share of all properties renamed, to names that have the same words."""
    return Record(
        tuple(replace(f, field=f"new:{f.field}") if random.Random(f.field).random() < share else f for f in record)
    )


def scores(rows: list[tuple[Record, list[str], sayback.Result, Record]]) -> dict[str, float]:
    records, references, results, parsed = map(list, zip(*rows, strict=True))
    texts, verified = [result.text for result in results], [result.verified for result in results]
    stated = [
        [any(form.casefold() in text.casefold() for form in (entity, spoken(entity))) for entity in {*r.strings()}]
        for r, text in zip(records, texts, strict=True)
    ]
    found = {
        "records": len(rows),
        "bleu": judging.bleu(texts, references),
        "plain_bleu": judging.bleu(list(map(Statements({}).plain, records)), references),
        "entities": fmean(each for row in stated for each in row),
        **judging.shares(results),
        "verified_without_an_entity": fmean(
            passed and not all(row) for passed, row in zip(verified, stated, strict=True)
        ),
        **score_records(parsed, records),
    }
    return {name: round(score, 4) for name, score in found.items()}


def publish(report: tables.Report) -> None:
    columns: tables.Columns = {
        "Records": ("records", "{:,}"),
        "BLEU": ("bleu", "{:.3f}"),
        "Entities": ("entities", tables.percent),
        "Verified": ("verified", tables.percent),
        "F-score": ("f_score", "{:.3f}"),
    }
    checking_columns: tables.Columns = {
        "Verified texts with a plain statement": ("plain", tables.percent),
        "References verified": ("references_verified", tables.percent),
        "Swaps caught": ("swaps_caught", tables.percent),
    }
    arguments, found = report["arguments"], report["scores"]
    if arguments["network"] == "peer":
        label = tables.label("T5-small", arguments, pairs=500, learning_rate=1e-3)
        found = found | {group: found[group] | {"verified": None} for group in _GROUPS if group in found}
    else:
        label = tables.label("`grounded`", arguments, pairs=500, network="compact", minutes=None, config=None, hide=0)
        tables.publish("webnlg-checking", [{"System": label} | tables.cells(checking_columns, found | found["all"])])
    rows = [
        {"System and records": f"{label}, {group}"} | tables.cells(columns, found | found[group])
        for group in _GROUPS
        if group in found
    ]
    tables.publish("webnlg", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", default="compact", help="any of sayback's, or `peer`")
    parser.add_argument("--minutes", type=float, help="the peer needs this")
    parser.add_argument("--learning-rate", type=float, default=1e-3, help="the peer's")
    parser.add_argument("--config", type=Path)
    parser.add_argument("--pairs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--sample", type=int, help="score only this many records")
    parser.add_argument("--hide", type=float, default=0.0, help="the share of the properties to make unseen")
    parser.add_argument("--model", type=Path, help="keep the model here, or score the one that is here")
    parser.add_argument("--texts", type=Path, help="keep the scored texts in this file")
    tables.add_option(parser)
    arguments = parser.parse_args()

    corpus = judging.read("webnlg", arguments.folder)
    parts, began = split(corpus["train"], arguments.pairs, "disjoint", arguments.seed), time.monotonic()
    is_loaded = arguments.network != "peer" and arguments.model and arguments.model.exists()
    if arguments.network == "peer":
        answer = fine_tuned(parts, arguments.minutes, arguments.learning_rate, arguments.seed)
    elif is_loaded:
        answer = own(model := sayback.load(arguments.model))
    else:
        options = {name: getattr(arguments, name) for name in ("network", "minutes", "seed", "config")}
        model = sayback.train([pair[:2] for pair in parts.pairs], parts.records, parts.texts, **options)
        if arguments.model:
            model.save(arguments.model)
        answer = own(model)
    report = {"peak_gigabytes": machine.peak_gigabytes()}
    if not is_loaded:
        report["training_seconds"] = round(time.monotonic() - began)

    items = list(zip(*group_pairs(corpus[arguments.score_on]), strict=True))
    items = random.Random(0).sample(items, arguments.sample) if arguments.sample else items
    records, references = map(list, zip(*items, strict=True))
    records, began = [hidden(record, arguments.hide) for record in records], time.monotonic()
    answers = answer(records, [texts[0] for texts in references])
    report["answering_seconds"] = round(time.monotonic() - began)
    judging.keep(arguments.texts, answers[0])
    known = {fact.field for record in (*parts.records, *(pair.record for pair in parts.pairs)) for fact in record}
    groups: dict[str, list] = {"all": list(zip(records, references, *answers, strict=True))}
    for row in groups["all"]:
        groups.setdefault("seen" if known.issuperset(fact.field for fact in row[0]) else "unseen", []).append(row)
    report |= {name: scores(rows) for name, rows in groups.items()}
    if arguments.network != "peer":
        report |= checking(model, records, [texts[0] for texts in references])
    tables.report(arguments, report, publish)


if __name__ == "__main__":
    main()
