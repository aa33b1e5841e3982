"""MASSIVE-AMR: a model against copying the text of the nearest training graph, in each language.

The judges of language and of names read the PENMAN and the texts for themselves, and share nothing with the model.
"""

import argparse
import json
import math
import re
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

from benchmarks import judging, machine, tables
from sayback import amr
from sayback.amr.checking import check
from sayback.amr.graphs import linearise
from sayback.corpora.massive import read_massive
from sayback.files.writing import Row
from sayback.scoring.texts import score_characters


def names(graph: str) -> list[str]:
    return [" ".join(re.findall(r'"([^"]*)"', words)) for words in re.findall(r'/ name((?: :op\d+ "[^"]*")+)', graph)]


class LanguageJudge:
    """Naive Bayes over words, and runs of up to four characters. The graph's names are taken out first."""

    def __init__(self, rows: list[Row]) -> None:
        self.counts: dict[str, Counter[str]] = {}
        for row in rows:
            self.counts.setdefault(row["language"], Counter()).update(self._runs(row["text"]))
        self.totals = {language: counts.total() for language, counts in self.counts.items()}

    def agrees(self, row: Row, text: str) -> bool:
        for name in names(row["graph"]):
            text = text.replace(name, " ")
        runs = self._runs(text)

        def likelihood(language: str) -> float:
            return sum(math.log((self.counts[language][run] + 0.05) / self.totals[language]) for run in runs)

        return max(self.counts, key=likelihood) == row["language"]

    @staticmethod
    def _runs(text: str) -> list[str]:
        text = f" {' '.join(text.split())} "
        runs = [text[start : start + size] for size in (2, 3, 4) for start in range(len(text) - size + 1)]
        return runs + [f"<{word}>" for word in text.split()] * 4


def nearest(train: list[Row], rows: list[Row]) -> list[Row]:
    """By the cosine of TF-IDF vectors of the concepts, roles and constants."""

    def terms(row: Row) -> Counter[str]:
        return Counter(re.findall(r'(?<=/ )[^\s()]+|:[\w-]+|"[^"]*"|(?<= )\d+', row["graph"]))

    frequencies = Counter(term for row in train for term in terms(row))

    def vector(row: Row) -> dict[str, float]:
        weights = {term: n * math.log((len(train) + 1) / (frequencies[term] + 0.5)) for term, n in terms(row).items()}
        return {term: weight / math.hypot(*weights.values()) for term, weight in weights.items()}

    holders: dict[str, list[tuple[int, float]]] = {}
    for number, row in enumerate(train):
        for term, weight in vector(row).items():
            holders.setdefault(term, []).append((number, weight))
    found = []
    for row in rows:
        scores = [0.0] * len(train)
        for term, weight in vector(row).items():
            for number, other in holders.get(term, ()):
                scores[number] += weight * other
        found.append(train[scores.index(max(scores))])
    return found


def with_own_names(neighbour: Row, row: Row) -> str:
    swaps = dict(zip(names(neighbour["graph"]), names(row["graph"]), strict=False))
    pattern = "|".join(map(re.escape, sorted(filter(None, swaps), key=len, reverse=True)))
    return re.sub(pattern, lambda found: swaps[found[0]], neighbour["text"]) if pattern else neighbour["text"]


def keeps_english(row: Row, text: str, judge: LanguageJudge) -> bool:
    """Whether it has a word of a concept that neither its reference nor any unpaired text of its language has."""
    concepts = {*re.findall(r"[a-z]{3,}", " ".join(re.findall(r"/ (\S+)", row["graph"])))}
    kept = concepts.intersection(text.split()).difference(row["text"].split(), *map(str.split, names(row["graph"])))
    return row["language"] != "en" and any(f"<{word}>" not in judge.counts[row["language"]] for word in kept)


def is_flagged(row: Row, text: str) -> bool:
    """By the product's own checks."""
    return bool(check(linearise(row["graph"]), text, row["language"]))


def score(train: list[Row], rows: list[Row], results: list[amr.AmrResult], judge: LanguageJudge) -> dict[str, float]:
    references, texts = [[row["text"]] for row in rows], [result.text for result in results]
    neighbours = nearest(train, rows)
    return {
        "bleu": judging.bleu(texts, references),
        "chrf": score_characters(texts, references)[0],
        "nearest_bleu": judging.bleu([row["text"] for row in neighbours], references),
        "nearest_chrf": score_characters([row["text"] for row in neighbours], references)[0],
        "renamed_nearest_chrf": score_characters(list(map(with_own_names, neighbours, rows)), references)[0],
        "language": fmean(map(judge.agrees, rows, texts)),
        "english": fmean(keeps_english(row, text, judge) for row, text in zip(rows, texts, strict=True)),
        "flagged": fmean(map(is_flagged, rows, texts)),
        "references_flagged": fmean(is_flagged(row, row["text"]) for row in rows),
        "references_language": fmean(judge.agrees(row, row["text"]) for row in rows),
        "names": fmean(name in text for row, text in zip(rows, texts, strict=True) for name in names(row["graph"])),
        "truncated": fmean(any(p.kind == "truncated" for p in result.problems) for result in results),
        "new_concept": fmean(any(p.kind == "unknown-value" for p in result.problems) for result in results),
    }


def publish(report: tables.Report) -> None:
    """A run on the test set has a row for each language. One on the development set is a row of the ablations."""
    columns: tables.Columns = {
        "BLEU": ("bleu", "{:.3f}"),
        "chrF": ("chrf", "{:.3f}"),
        "Nearest's BLEU": ("nearest_bleu", "{:.3f}"),
        "Nearest's chrF": ("nearest_chrf", "{:.3f}"),
        "In the language": ("language", "{:.1%}"),
        "Keeps an English concept": ("english", "{:.1%}"),
    }
    if report["arguments"]["score_on"] == "test":
        rows = [{"Language": key} | tables.cells(columns, each) for key, each in report["scores"].items()]
        tables.publish("amr", rows)
    else:
        config = report["arguments"]["config"]
        settings = ", ".join(f"`{name} = {json.dumps(value)}`" for name, value in config.get("amr", {}).items())
        row = {"Settings": settings or "The defaults", "Steps": str(report["steps"])}
        mean = tables.cells(columns, report["scores"]["mean"])
        scores = {"Development loss": f"{report['dev_loss']:.2f}", "BLEU": mean["BLEU"], "chrF": mean["chrF"]}
        tables.publish("amr-ablations", [row | scores])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--languages", nargs="+", help="train on these alone")
    parser.add_argument("--config", type=json.loads, default={}, help="as JSON")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--model", type=Path, help="keep the model here, or score the one that is here")
    tables.add_option(parser)
    arguments = parser.parse_args()

    folder = arguments.folder and arguments.folder / "amr-massive"
    corpus = read_massive(folder)
    judge = LanguageJudge(corpus["texts"])
    languages = arguments.languages or sorted(judge.counts)

    def own(rows: list[Row], *wanted: str) -> list[Row]:
        return [row for row in rows if row["language"] in wanted]

    began = time.monotonic()
    if arguments.model and arguments.model.exists():
        model = amr.load(arguments.model)
    else:
        pairs, texts, dev = (own(corpus[part], *languages) for part in ("pairs", "texts", "dev"))
        model = amr.train(pairs, None, texts, dev, steps=arguments.steps, seed=arguments.seed, config=arguments.config)
        if arguments.model:
            model.save(arguments.model)
    report = {"seconds": round(time.monotonic() - began), "peak_gigabytes": machine.peak_gigabytes(), **model.training}

    scores = {}
    for language in languages:
        rows = own(corpus[arguments.score_on], language)
        scores[language] = score(own(corpus["pairs"], language), rows, model.generate(rows), judge)
    scores["mean"] = {name: fmean(each[name] for each in scores.values()) for name in scores[languages[0]]}
    report["scores"] = {key: {name: round(n, 4) for name, n in each.items()} for key, each in scores.items()}
    report = {"arguments": vars(arguments), **report, "machine": machine.describe()}
    print(json.dumps(report, default=str))
    if arguments.publish:
        publish(report)


if __name__ == "__main__":
    main()
