"""Train `grounded` with its default settings on a disjoint split, and measure it with the rule-based checkers."""

import random
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import sayback
from benchmarks import judging, machine, tables
from sayback.corpora.splits import split
from sayback.files.item import Pair
from sayback.files.reading import read_pairs
from sayback.grounded.training.fields.suggestions import suggest
from sayback.records import ACT, Fact, Record
from sayback.records.fields import summarise
from sayback.records.objects import parse_json
from sayback.scoring.alignment import group_pairs
from sayback.scoring.slots import score_records

# Model-written. Those for `dev` are for tuning.
CLAIMS = {
    "dev": (
        "has a terrace|offers good value|is always busy|has friendly staff|serves breakfast|is new|has a nice view"
        "|is a great place to visit|serves coffee|takes bookings|is well known|has a good menu|sells drinks"
    ),
    "test": (
        "has free parking|is open late|has a garden|serves good wine|is very popular|has great service|delivers"
        "|won an award|has live music|is close to the station|serves delicious meals|has a quiet atmosphere"
        "|opened in 1998|is run by Maria|has vegan options|is the best in town"
    ),
}


def opaque_names(records: list[Record]) -> dict[str, str]:
    """From each field's name to one that says nothing: f1, f2 and so on."""
    return {name: f"f{number}" for number, name in enumerate(summarise(records), 1) if name != ACT}


@dataclass
class Trial:
    """A model, and the `names` under which it knows the corpus's fields."""

    model: sayback.Model
    names: dict[str, str]

    def generate(self, records: list[Record]) -> list[sayback.Result]:
        return self.model.generate([renamed(record, self.names) for record in records])

    def check(self, pairs: list[tuple[Record, str]]) -> list[sayback.Result]:
        return self.model.check([(renamed(record, self.names), text) for record, text in pairs])


def renamed(record: Record, names: dict[str, str]) -> Record:
    return Record(tuple(Fact(names.get(fact.field, fact.field), fact.value) for fact in record))


def generation(trial: Trial, corpus: str, pairs: list[Pair], keep: Path | None) -> dict[str, float]:
    records, references = group_pairs(pairs)
    results = trial.generate(records)
    texts = [result.text for result in results]
    judging.keep(keep, results)
    errors = judging.find_errors(corpus, records, texts)
    return judging.judge(corpus, records, texts, references) | judging.verdicts(results, errors)


def parse_f_score(trial: Trial, pairs: list[Pair]) -> float:
    parsed = [parse_json(result.record) for result in trial.model.parse([pair.text for pair in pairs])]
    gold = [trial.model._system.comparable(renamed(pair.record, trial.names)) for pair in pairs]
    return score_records(parsed, gold)["f_score"]


def unseen_names(model: sayback.Model, pairs: list[Pair]) -> dict[str, float]:
    records = judging.with_new_names(group_pairs(pairs)[0])
    texts = [result.text for result in model.generate(records)]
    names = [record["name"] for record in records]
    return {
        "new_name_exact": fmean(name in text for name, text in zip(names, texts, strict=True)),
        "new_name_parsed": fmean(n == r.record.get("name") for n, r in zip(names, model.parse(texts), strict=True)),
    }


def checking(trial: Trial, outputs: list[Path], claims: list[str], sample: int) -> dict[str, float]:
    """`check` on other systems' texts, of which the rule-based checker says which are faulty."""
    pairs = [pair for path in sorted(outputs) for pair in read_pairs(path)]
    records, texts = [pair.record for pair in pairs], [pair.text for pair in pairs]
    faulty = [found.total > 0 for found in judging.find_errors("e2e", records, texts)]
    drawn = random.Random(0).sample(range(len(pairs)), min(sample, len(pairs)))
    pairs, faulty = [pairs[number] for number in drawn], [faulty[number] for number in drawn]
    results = trial.check([pair[:2] for pair in pairs])
    good = [(pair, result) for pair, result, bad in zip(pairs, results, faulty, strict=True) if not bad]
    stream = random.Random(0)
    padded = [(p.record, f"{p.text.rstrip('. ')} and {stream.choice(claims)}.") for p, r in good if r.verified]
    kinds = Counter(kind for _, result in good for kind in {problem.kind for problem in result.problems})
    return {
        "good": len(good),
        "faulty": sum(faulty),
        "faulty_caught": fmean(not result.verified for result, bad in zip(results, faulty, strict=True) if bad),
        "good_flagged": fmean(not result.verified for _, result in good),
        **{f"good_flagged_{kind}": count / len(good) for kind, count in kinds.most_common()},
        "claims_caught": fmean(not result.verified for result in trial.check(padded[: sample // 5])),
    }


def publish(report: tables.Report) -> None:
    label = judging.run_label("`grounded`", report["arguments"], opaque=False, unpaired=None, suggested=None)
    judging.publish_run(label, report)
    if report["arguments"]["outputs"]:
        columns: tables.Columns = {
            "Faulty texts": ("faulty", "{:,}"),
            "Caught": ("faulty_caught", tables.percent),
            "Good texts": ("good", "{:,}"),
            "Flagged": ("good_flagged", tables.percent),
            "Added claims caught": ("claims_caught", tables.percent),
        }
        tables.publish("grounded-checking", [{"Run": label} | tables.cells(columns, report["scores"])])


def main() -> None:
    parser = judging.argument_parser(__doc__)
    parser.add_argument("--unpaired", type=int, help="at most this many unpaired records, and as many texts")
    parser.add_argument("--suggested", type=int, help="this many pairs chosen by `suggest`, in place of --pairs")
    parser.add_argument("--outputs", type=Path, nargs="+", help="other systems' E2E texts, to try `check` on")
    parser.add_argument("--checked", type=int, default=500, help="how many of those, drawn at random")
    parser.add_argument("--opaque", action="store_true", help="name the fields f1, f2 and so on")
    parser.add_argument("--out", type=Path, help="keep the model here")
    arguments = parser.parse_args()

    corpus = judging.read(arguments.corpus, arguments.folder)
    parts, pairs = split(corpus["train"], arguments.pairs, "disjoint", arguments.seed), corpus[arguments.score_on]
    unpaired = parts.records[: arguments.unpaired], parts.texts[: arguments.unpaired]
    taught, scores = [pair[:2] for pair in parts.pairs], {}
    if arguments.suggested:  # the corpus's own records stand in for the person who corrects the sheet
        guessed = suggest(*unpaired, arguments.suggested, arguments.seed).pairs
        corrected = {pair.text: pair.record for pair in corpus["train"]}
        taught = [(corrected[text], text) for _, text in guessed]
        scores["guess_f_score"] = score_records(*([record for record, _ in rows] for rows in (guessed, taught)))[
            "f_score"
        ]
    names = opaque_names([pair.record for pair in corpus["train"]]) if arguments.opaque else {}
    taught = [(renamed(record, names), text) for record, text in taught]
    began = time.monotonic()
    model = sayback.train(taught, [renamed(record, names) for record in unpaired[0]], unpaired[1], seed=arguments.seed)
    scores |= {"seconds": time.monotonic() - began, "peak_gigabytes": machine.peak_gigabytes()}
    if arguments.out:
        model.save(arguments.out)
    trial = Trial(model, names)
    scores |= generation(trial, arguments.corpus, pairs, arguments.texts) | {"f_score": parse_f_score(trial, pairs)}
    if arguments.corpus == "e2e":
        cleaned = judging.read("e2e-cleaned", arguments.folder)[arguments.score_on]
        scores |= {"f_score_cleaned": parse_f_score(trial, cleaned)} | ({} if names else unseen_names(model, pairs))
    if arguments.outputs:
        scores |= checking(trial, arguments.outputs, CLAIMS[arguments.score_on].split("|"), arguments.checked)
    tables.report(arguments, scores, publish)


if __name__ == "__main__":
    main()
