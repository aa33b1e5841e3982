"""`dialog` on Wizard of Wikipedia, trained on nine tenths of its validation file: replies, recall and speed."""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, median, stdev

import torch

from benchmarks import judging, machine, tables
from sayback import check, dialog
from sayback.corpora.lecture import read_wow
from sayback.dialog.conversations import Exchange, read_conversations
from sayback.dialog.evaluation import score_replies
from sayback.dialog.mapping import JOINED, LAST, plain_query, views_of
from sayback.scoring.overlap import unigram_f1

VARIANTS = {
    "both": {},
    "knowledge": {"utterances": 0},
    "utterances": {"knowledge": 0},
    "neither": {"knowledge": 0, "utterances": 0},
}


class Study:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.corpus = arguments, read_wow(arguments.folder and arguments.folder / "dialog-wow")
        conversations = read_conversations(self.corpus[arguments.score_on], "conversations")
        self.exchanges = [exchange for each in conversations for exchange in each]
        folder = arguments.out / arguments.fetch
        if not (folder / "model.json").exists():  # it is given no sentence that only the test set has
            config = {"dialog": VARIANTS[arguments.fetch]}
            dialog.train(self.corpus["train"], dev=self.corpus["dev"], seed=arguments.seed, config=config).save(folder)
        self.model = dialog.load(folder)

    def sample(self, size: int) -> list[Exchange]:
        return random.Random(0).sample(self.exchanges, min(size, len(self.exchanges)))

    def drafts(self) -> dict[str, float]:
        """The network's own replies. With the lead of `both`, and its standard error, if that has been scored."""
        exchanges, out, part = self.sample(self.arguments.turns), self.arguments.out, self.arguments.score_on
        drafts = self.model.drafts([each.history for each in exchanges], self.model.index(self.corpus["knowledge"]))
        rows = [{"text": d, "f1": unigram_f1(d, e.reply.text)} for d, e in zip(drafts, exchanges, strict=True)]
        (out / f"{self.arguments.fetch}-{part}.json").write_text(json.dumps(rows, indent=1))
        scores = {"f1": fmean(row["f1"] for row in rows)}
        if self.arguments.fetch != "both" and (both := out / f"both-{part}.json").exists():
            gains = [other["f1"] - ours["f1"] for ours, other in zip(rows, json.loads(both.read_text()), strict=True)]
            scores |= {"gain": fmean(gains), "gain_error": stdev(gains) / len(gains) ** 0.5}
        said = Counter(
            word for row in self.corpus["train"] for t in row["turns"][1::2] for word in t["text"].lower().split()
        )
        commonest = " ".join(word for word, _ in said.most_common(20))
        scores["commonest_words_f1"] = fmean(unigram_f1(commonest, each.reply.text) for each in exchanges)
        return scores | {"minutes": self.model.training["seconds"] / 60}

    def replies(self) -> dict[str, float]:
        """As a user gets them: checked."""
        exchanges = self.sample(self.arguments.turns)
        replies = self.model.replies([each.history for each in exchanges], self.model.index(self.corpus["knowledge"]))
        rows = [{"turn": e.history[-1]} | r.to_dict() for r, e in zip(replies, exchanges, strict=True)]
        (self.arguments.out / f"replies-{self.arguments.score_on}.json").write_text(json.dumps(rows, indent=1))
        quoting = fmean(any(each.writer == "quote" for each in reply.sentences) for reply in replies)
        return {name: score or 0 for name, score in score_replies(replies, exchanges).items()} | {"quoting": quoting}

    @torch.no_grad()
    def recall(self) -> dict[str, float]:
        """At 5, over every turn with a gold sentence: by the mapping, and by the frozen encoder in three ways."""
        known, store = (
            [each for each in self.exchanges if each.reply.knowledge],
            self.model.index(self.corpus["knowledge"]),
        )
        views = views_of([each.history for each in known], self.model.encoder)
        queries = {"last_turn": views[:, LAST], "last_four": views[:, JOINED], "their_sum": plain_query(views)}
        hits = {
            name: [
                any(store.items[number].sentence == each.reply.knowledge for number in row)
                for each, row in zip(known, store.nearest(query, 5), strict=True)
            ]
            for name, query in (queries | {"mapping": self.model.network.mappings["knowledge"](views)}).items()
        }
        leads = [ours - other for ours, other in zip(hits["mapping"], hits["their_sum"], strict=True)]
        return {name: fmean(each) for name, each in hits.items()} | {"lead_error": stdev(leads) / len(leads) ** 0.5}

    def speed(self) -> dict[str, float]:
        """The store is filled up to 100,000 with short sentences made from the films corpus's casts."""
        films = [p.record.by_field() for part in judging.read("films", self.arguments.folder).values() for p in part]
        filling = (f"{name} is in {film['title'][0]}." for film in films for name in film.get("cast", ()))
        sentences = list(dict.fromkeys([*(row["text"] for row in self.corpus["knowledge"]), *filling]))[:100_000]
        began = time.monotonic()
        store, seconds = self.model.index(sentences), []
        indexing = time.monotonic() - began
        self.model.reply(["What is jazz?"], store)  # which loads the question-answering models
        check([({"genre": "jazz"}, "It is music.")])  # which loads the judge, as a quote does not
        for exchange in self.sample(30):
            began = time.monotonic()
            self.model.reply(exchange.history, store)
            seconds.append(time.monotonic() - began)
        scores = {"sentences": len(store), "indexing": indexing, "median": median(seconds), "slowest": max(seconds)}
        return scores | {"peak_gigabytes": machine.peak_gigabytes()}


def _of_100(score: float) -> str:
    return f"{100 * score:.1f}"


COLUMNS: dict[str, tables.Columns] = {
    "drafts": {
        "Turns": ("turns", "{:,}"),
        "F1": ("f1", _of_100),
        "Lead of `both`": ("gain", _of_100),
        "Its standard error": ("gain_error", _of_100),
        "The commonest words' F1": ("commonest_words_f1", _of_100),
    },
    "replies": {
        "Turns": ("items", "{:,}"),
        "F1": ("f1", _of_100),
        "Declined": ("declined", tables.percent),
        "With a quote": ("quoting", tables.percent),
    },
    "recall": {
        "The last turn": ("last_turn", "{:.1%}"),
        "The last four": ("last_four", "{:.1%}"),
        "Their sum": ("their_sum", "{:.1%}"),
        "The mapping": ("mapping", "{:.1%}"),
        "Standard error of its lead over the sum": ("lead_error", "{:.1%}"),
    },
    "speed": {
        "Sentences": ("sentences", "{:,}"),
        "Indexing": ("indexing", tables.seconds),
        "Median reply": ("median", "{:.2f} s"),
        "Slowest reply": ("slowest", "{:.2f} s"),
        "Memory": ("peak_gigabytes", "{:.1f} GB"),
    },
}


def publish(report: tables.Report) -> None:
    arguments = report["arguments"]
    measure, scores = arguments["measure"], report["scores"] | {"turns": arguments["turns"]}
    label = tables.label(f"`{arguments['fetch']}`", arguments)
    tables.publish(f"dialog-{measure}", [{"Model": label} | tables.cells(COLUMNS[measure], scores)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=COLUMNS)
    parser.add_argument("--fetch", choices=VARIANTS, default="both", help="the model; trained unless --out holds it")
    parser.add_argument("--turns", type=int, default=1000, help="score the replies on this many random turns")
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--out", type=Path, default=Path("runs/dialog"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    tables.add_option(parser)
    arguments = parser.parse_args()
    arguments.out /= f"seed{arguments.seed}"
    tables.report(arguments, getattr(Study(arguments), arguments.measure)(), publish)


if __name__ == "__main__":
    main()
