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
from sayback.longform.drafting import draft_answers
from sayback.longform.evaluation import score_answers
from sayback.longform.quoting import select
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
from sayback.writing.cited import QUOTE
from sayback.writing.instruction import INSTRUCTION
from sayback.writing.settings import WriterSettings

_BUDGETS = 500, 2000  # tokens, for `coverage`
_WRITER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_INSTRUCTED = 20  # the first topics, which the instruction model writes about
_READ = 100  # sentences, which are sampled for reading
_CPU = torch.device("cpu")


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
    source = batch([Encoded(ids, [1] * len(ids), [1] * len(ids))], _CPU)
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
    """Train, unless --out holds the model already, and score."""
    folder, taught = arguments.out / arguments.source, topics(arguments, "train")
    if not (folder / "model.json").exists():
        config = {"longform": {"source": arguments.source}}
        longform.train(taught, topics(arguments, "dev"), seed=arguments.seed, config=config).save(folder)
    model, scored = longform.load(folder), topics(arguments, arguments.score_on)
    drafts = [model.draft(topic) for topic in scored]
    checker = source_checker(None, _CPU)
    answers = [compose(select(t, _CPU), draft, "model", checker, None) for t, draft in zip(scored, drafts, strict=True)]
    scores = _scored(arguments, arguments.source, answers, scored) | _rouge("draft", drafts, scored)
    return scores | {"minutes": model.training["seconds"] / 60, "steps": model.training["steps"]}


def quote(arguments: argparse.Namespace) -> dict[str, float]:
    """With no model."""
    scored, checker = topics(arguments, arguments.score_on), source_checker(None, _CPU)
    selections = [select(topic, _CPU) for topic in scored]
    answers = [compose(selection, "", "", checker, None) for selection in selections]
    citable = [list(map(spelling, selection.citable)) for selection in selections]
    return (_scored(arguments, "quote", answers, scored) | _against_tf_idf(arguments, answers, scored)) | {
        "enough_to_quote": fmean(len(" ".join(each).split()) >= 40 for each in citable),
        "oracle_rouge_l": fmean(map(_oracle, citable, (topic.text for topic in scored))),
    }


def instruct(arguments: argparse.Namespace) -> dict[str, float]:
    """With the local instruction model, as `longform.generate` does it, but with all the topics in one batch."""
    scored, checker = topics(arguments, arguments.score_on)[:_INSTRUCTED], source_checker(None, _CPU)
    selections = [select(topic, _CPU) for topic in scored]
    drafts = draft_answers(selections, WriterSettings(writer=_WRITER).chat(_CPU), checker)
    answers = [compose(*pair, INSTRUCTION, checker, None) for pair in zip(selections, drafts, strict=True)]
    quotes = [compose(selection, "", "", checker, None).text for selection in selections]
    scores = _scored(arguments, "instruct", answers, scored) | _against_tf_idf(arguments, answers, scored)
    return scores | _rouge("draft", drafts, scored) | _rouge("quotes", quotes, scored)


def _against_tf_idf(
    arguments: argparse.Namespace, answers: list[longform.Answer], scored: list[Topic]
) -> dict[str, float]:
    """The scores of lines by TF-IDF, up to the median lead's length. And ROUGE-L where the answer is not empty."""
    taught = read_wikigenbench(_folder(arguments, "long-wikigenbench"))["train"]
    length = int(median(len(row["text"].split()) for row in taught))
    extracts = [" ".join(" ".join(by_tf_idf(topic)).split()[:length]) for topic in scored]
    answered = [at for at, each in enumerate(answers) if each.text]
    return _rouge("extractive", extracts, scored) | {
        "answered_rouge_l": fmean(rouge(answers[at].text, scored[at].text)["rouge_l"] for at in answered),
        "extractive_answered_rouge_l": fmean(rouge(extracts[at], scored[at].text)["rouge_l"] for at in answered),
    }


def _rouge(prefix: str, texts: list[str], scored: list[Topic]) -> dict[str, float]:
    scores = [rouge(text, topic.text) for text, topic in zip(texts, scored, strict=True)]
    return {f"{prefix}_{name}": fmean(each[name] for each in scores) for name in scores[0]}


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
    sentences = [
        {"query": each.query} | sentence
        for each in answers
        for sentence in each.to_dict()["sentences"]
        if (sentence["writer"] == QUOTE) == (name == "quote")
    ]
    sample = random.Random(arguments.seed).sample(sentences, min(_READ, len(sentences)))
    lines = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in sample)
    (arguments.out / f"{name}-{arguments.score_on}-to-read.jsonl").write_text(lines, "utf-8")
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
    """ELI5's ten questions, with no model."""
    asked, checker = read_eli5(_folder(arguments, "long-eli5-sample"))["test"], source_checker(None, _CPU)
    answers = [compose(select(topic, _CPU), "", "", checker, None) for topic in read_topics(asked, "questions")]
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
_LEAD_COLUMNS: tables.Columns = {
    **_TEXT_COLUMNS,
    "ROUGE-L where there is an answer": ("answered_rouge_l", "{:.3f}"),
    "Verified, with 40 words or more": ("verified_and_long", tables.percent),
    "With an invented name or number": ("invented", tables.percent),
    "With a sentence repeated": ("repeating", tables.percent),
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
    "leads": ("System", _LEAD_COLUMNS),
    "instructed": ("System", _LEAD_COLUMNS),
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
        case "quote":
            add("leads", "No model: quotes", scores)
            add("leads", "Lines by TF-IDF", under("extractive_"))
            add("quotable", "WikiGenBench", scores)
        case "instruct":
            add("instructed", "`--writer`", scores)
            add("instructed", "Its drafts, with their failed sentences", under("draft_"))
            add("instructed", "No model: quotes", under("quotes_"))
            add("instructed", "Lines by TF-IDF", under("extractive_"))
        case "answer":
            add("eli5", "No model: quotes", scores)


def main() -> None:
    measures = {measure.__name__: measure for measure in (build, encode, coverage, write, quote, instruct, answer)}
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
