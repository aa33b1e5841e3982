"""`longform` on WikiGenBench's search results: building a graph, encoding, coverage, and the written leads."""

import argparse
import json
import math
import pickle
import random
import re
import time
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import fmean, median

import torch
from spacy.lang.en.stop_words import STOP_WORDS

from benchmarks import machine, tables
from sayback import longform
from sayback.checking.cited import source_checker, spelling
from sayback.corpora.lecture import read_eli5, read_wikigenbench
from sayback.longform.answering import compose
from sayback.longform.attention import long_attentions
from sayback.longform.documents import Document
from sayback.longform.evaluation import score_answers
from sayback.longform.quoting import passages_of
from sayback.longform.settings import LongformSettings
from sayback.longform.tokens import FEATURES, Encoded, batch, pieces_of
from sayback.longform.topics import Topic, read_topics
from sayback.networks.attention import Attention
from sayback.networks.embedding import GatedEmbedding
from sayback.networks.origin import Origin
from sayback.networks.t5 import t5_settings
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.transformer import Transformer
from sayback.scoring.overlap import rouge
from sayback.settings import FLAN

_BUDGETS = 500, 2000  # tokens, for `coverage`


def topics(arguments: argparse.Namespace, part: str) -> list[Topic]:
    """Parsed once, and kept under --out. Delete them after a change to the extraction."""
    kept = arguments.out / f"{part}.pickle"
    if not kept.exists():
        read = read_topics(read_wikigenbench(_folder(arguments, "long-wikigenbench"))[part], part)
        _ = [topic.sentences for topic in read]
        kept.write_bytes(pickle.dumps(read))
    return pickle.loads(kept.read_bytes())


def _folder(arguments: argparse.Namespace, name: str) -> Path | None:
    return arguments.folder and arguments.folder / name


def build(arguments: argparse.Namespace) -> dict[str, float]:
    """One graph from 200,000 pooled words, whose query is every title. And 100 edges of the topics' own graphs."""
    rows = read_wikigenbench(_folder(arguments, "long-wikigenbench"))
    documents, titles, words = [], [], 0
    for row in rows["test"] + rows["dev"]:
        if words < 200_000:
            documents += [Document(**document) for document in row["documents"]]
            words += sum(len(document["text"].split()) for document in row["documents"])
            titles.append(row["query"])
    began = time.monotonic()
    graph = longform.graph(", ".join(titles), documents)
    scores = {"words": words, "seconds": time.monotonic() - began, "peak_gigabytes": machine.peak_gigabytes()}
    edges = [edge for topic in topics(arguments, arguments.score_on) for edge in topic.graph.to_dict()["edges"]]
    sample = random.Random(arguments.seed).sample(edges, 100)
    (arguments.out / "triples.json").write_text(json.dumps(sample, ensure_ascii=False, indent=1), encoding="utf-8")
    return scores | {"nodes": len(graph.nodes), "edges": len(graph.edges)}


@torch.inference_mode()
def encode(arguments: argparse.Namespace) -> dict[str, float]:
    """10,000 tokens, to the decoder's first state. The long attention goes first, since peak memory only grows."""
    sizes, scores = t5_settings(Origin.fetch(FLAN).model), {}
    ids = random.Random(arguments.seed).choices(range(10, 32_000), k=10_000)
    source = batch([Encoded(ids, [1] * len(ids), [1] * len(ids))], torch.device("cpu"))
    for name, attentions in (("long", long_attentions), ("full", lambda *_: Attention)):
        network = Transformer(32_300, sizes, FEATURES, attentions, GatedEmbedding).eval()
        began = time.monotonic()
        network.encode(source)
        scores |= {f"{name}_seconds": time.monotonic() - began, f"{name}_gigabytes": machine.peak_gigabytes()}
    return scores


def by_tf_idf(topic: Topic) -> list[str]:
    """The distinct sentences, by their cosine with the query."""
    sentences = list(dict.fromkeys(sentence.text for _, each in topic.sentences for sentence in each))
    counts = [Counter(_content_words(sentence)) for sentence in sentences]
    having, query = Counter(word for each in counts for word in each), set(_content_words(topic.query))

    def cosine(at: int) -> float:
        vector = {word: count * math.log(1 + len(counts) / having[word]) for word, count in counts[at].items()}
        shared = sum(vector[word] * math.log(1 + len(counts) / having[word]) for word in query & vector.keys())
        return shared / (math.hypot(*vector.values()) or 1)

    return [sentences[at] for at in sorted(range(len(sentences)), key=cosine, reverse=True)]


def _content_words(text: str) -> list[str]:
    """By spaCy's list of stop words, which the graph does not use."""
    return [word for word in re.findall(r"\w+", text.lower()) if word not in STOP_WORDS]


def coverage(arguments: argparse.Namespace) -> dict[str, float]:
    """The share of a reference's distinct content words that the input has."""
    tokenizer, kept = PretrainedTokenizer(Origin.fetch(FLAN).pieces_json, ()), {}
    for topic in topics(arguments, arguments.score_on):
        selected = Topic(topic.query, [Document("", " ".join(by_tf_idf(topic)))])
        inputs = {"documents": " ".join(document.text for document in topic.documents)}
        for budget in _BUDGETS:
            ways = ("graph", topic, "graph"), ("first", topic, "truncated"), ("tf_idf", selected, "truncated")
            for name, read, source in ways:
                pieces = pieces_of(read, tokenizer, LongformSettings(budget, source))
                inputs[f"{name}_{budget}"] = "".join(piece.text for piece in pieces)
        wanted = set(_content_words(topic.text))
        for name, text in inputs.items():
            kept.setdefault(name, []).append(len(wanted.intersection(_content_words(text))) / len(wanted))
    return {name: fmean(shares) for name, shares in kept.items()}


def write(arguments: argparse.Namespace) -> dict[str, float]:
    """Train, unless --out holds the model already, and score. The extractive baseline has the median lead's length."""
    folder, taught = arguments.out / arguments.source, topics(arguments, "train")
    if not (folder / "model.json").exists():
        config = {"longform": {"source": arguments.source}}
        longform.train(taught, topics(arguments, "dev"), seed=arguments.seed, config=config).save(folder)
    model, scored = longform.load(folder), topics(arguments, arguments.score_on)
    drafts = [model.draft(topic) for topic in scored]
    checker = source_checker(None, torch.device("cpu"))
    answers = [compose(topic, draft, "model", checker, None) for topic, draft in zip(scored, drafts, strict=True)]
    scores = _scored(arguments, arguments.source, answers, scored)
    raw = [rouge(draft, topic.text) for draft, topic in zip(drafts, scored, strict=True)]
    scores |= {f"draft_{name}": fmean(each[name] for each in raw) for name in raw[0]}
    length = int(median(len(topic.text.split()) for topic in taught))
    extracts = [rouge(" ".join(" ".join(by_tf_idf(topic)).split()[:length]), topic.text) for topic in scored]
    scores |= {f"extractive_{name}": fmean(each[name] for each in extracts) for name in extracts[0]}
    return scores | {"minutes": model.training["seconds"] / 60, "steps": model.training["steps"]}


def quote(arguments: argparse.Namespace) -> dict[str, float]:
    """With no model."""
    scored, checker = topics(arguments, arguments.score_on), source_checker(None, torch.device("cpu"))
    scores = _scored(arguments, "quote", [compose(topic, "", "", checker, None) for topic in scored], scored)
    quotable = [[spelling(each) for each in passages_of(topic)] for topic in scored]
    return scores | {
        "enough_to_quote": fmean(len(" ".join(each).split()) >= 40 for each in quotable),
        "oracle_rouge_l": fmean(map(_oracle, quotable, (topic.text for topic in scored))),
    }


def _oracle(passages: list[str], reference: str) -> float:
    """The ROUGE-L of quotes that are chosen greedily, with the reference in sight."""

    def score(chosen: list[str]) -> float:
        return rouge(" ".join(chosen), reference)["rouge_l"]

    left, chosen = sorted(passages, key=lambda each: -score([each]))[:30], []
    while left and score([*chosen, best := max(left, key=lambda each: score([*chosen, each]))]) > score(chosen):
        chosen.append(left.pop(left.index(best)))
    return score(chosen)


def _scored(
    arguments: argparse.Namespace, name: str, answers: list[longform.Answer], scored: list[Topic]
) -> dict[str, float]:
    """`invented` is by a search of the documents for each word with a capital or a digit, apart from the product's."""
    _keep(arguments.out / f"{name}-{arguments.score_on}.jsonl", answers)
    invented = []
    for answer, topic in zip(answers, scored, strict=True):
        documents = " ".join(document.text for document in topic.documents).casefold()
        words = re.findall(r"\b[A-Z]\w+|\d+", answer.text)
        invented.append(any(word.casefold() not in documents and word.lower() not in STOP_WORDS for word in words))
    return score_answers(answers, [topic.text for topic in scored]) | {
        "verified_and_long": fmean(each.verified and len(each.text.split()) >= 40 for each in answers),
        "invented": fmean(invented),
        "repeating": fmean(map(_repeats_itself, answers)),
    }


def _repeats_itself(answer: longform.Answer) -> bool:
    """Whether some sentence has four fifths of its content words in one earlier sentence."""
    said = [set(_content_words(sentence.text)) for sentence in answer.sentences]
    return any(later and len(later & earlier) >= 0.8 * len(later) for earlier, later in combinations(said, 2))


def answer(arguments: argparse.Namespace) -> dict[str, float]:
    """ELI5's ten questions, with the model that `write` left."""
    model, asked = longform.load(arguments.out / "graph"), read_eli5(_folder(arguments, "long-eli5-sample"))["test"]
    answers = [model.write(topic) for topic in read_topics(asked, "questions")]
    _keep(arguments.out / "eli5.jsonl", answers)
    return score_answers(answers, [row["text"] for row in asked])


def _keep(path: Path, answers: list[longform.Answer]) -> None:
    path.write_text("".join(json.dumps(each.to_dict(), ensure_ascii=False) + "\n" for each in answers), "utf-8")


_TEXT_COLUMNS: tables.Columns = {
    "ROUGE-1": ("rouge_1", "{:.3f}"),
    "ROUGE-2": ("rouge_2", "{:.3f}"),
    "ROUGE-L": ("rouge_l", "{:.3f}"),
    "Verified": ("verified", tables.percent),
    "Sentences quoted": ("quoted", tables.percent),
}
# For each table, the heading of its first column, and its other columns.
TABLES: dict[str, tuple[str, tables.Columns]] = {
    "build": (
        "Input",
        {
            "Words": ("words", "{:,}"),
            "Nodes": ("nodes", "{:,}"),
            "Edges": ("edges", "{:,}"),
            "Time": ("seconds", tables.seconds),
            "Memory": ("peak_gigabytes", "{:.1f} GB"),
        },
    ),
    "encode": ("Attention", {"Time": ("seconds", tables.seconds), "Memory": ("gigabytes", "{:.1f} GB")}),
    "coverage": (
        "Budget",
        {
            "The graph": ("graph", "{:.1%}"),
            "Sentences by TF-IDF": ("tf_idf", "{:.1%}"),
            "The first tokens": ("first", "{:.1%}"),
            "All the documents": ("documents", "{:.1%}"),
        },
    ),
    "leads": (
        "System",
        {
            **_TEXT_COLUMNS,
            "Verified, with 40 words or more": ("verified_and_long", tables.percent),
            "With an invented name or number": ("invented", tables.percent),
            "With a sentence repeated": ("repeating", tables.percent),
        },
    ),
    "quotable": (
        "Topics",
        {
            "With 40 words to quote": ("enough_to_quote", tables.percent),
            "The oracle's ROUGE-L": ("oracle_rouge_l", "{:.3f}"),
        },
    ),
    "eli5": ("System", _TEXT_COLUMNS),
}


def publish(report: tables.Report) -> None:
    arguments, scores = report["arguments"], report["scores"]

    def add(table: str, name: str, found: dict[str, float], **usual: object) -> None:
        heading, columns = TABLES[table]
        row = {heading: tables.label(name, arguments, **usual)} | tables.cells(columns, found)
        tables.publish(f"longform-{table}", [row])

    def under(prefix: str) -> dict[str, float]:
        return {name.removeprefix(prefix): score for name, score in scores.items() if name.startswith(prefix)}

    match arguments["measure"]:
        case "build":
            add("build", "Pooled topics", scores)
        case "encode":
            add("encode", "Long", under("long_"))
            add("encode", "Full", under("full_"))
        case "coverage":
            for budget in _BUDGETS:
                found = {name.removesuffix(f"_{budget}"): score for name, score in scores.items()}
                add("coverage", f"{budget:,} tokens", found)
        case "write":
            add("leads", "The trained model", scores, source="graph")
            add("leads", "The trained model's drafts, unchecked", under("draft_"), source="graph")
            add("leads", "Lines by TF-IDF", under("extractive_"))
        case "quote":
            add("leads", "No model: quotes", scores)
            add("quotable", "WikiGenBench", scores)
        case "answer":
            add("eli5", "The trained model", scores)


def main() -> None:
    measures = {measure.__name__: measure for measure in (build, encode, coverage, write, quote, answer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--source", choices=("graph", "truncated"), default="graph")
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--out", type=Path, default=Path("runs/longform"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    tables.add_option(parser)
    arguments = parser.parse_args()
    arguments.out /= f"seed{arguments.seed}"
    arguments.out.mkdir(parents=True, exist_ok=True)
    tables.report(arguments, measures[arguments.measure](arguments), publish)


if __name__ == "__main__":
    main()
