"""The public corpora of `longform` and `dialog`."""

import json
import random
import re
from pathlib import Path
from typing import Any

from sayback.corpora.archives import members
from sayback.corpora.downloads import CorpusFile, fetch
from sayback.errors import SaybackError
from sayback.files.reading import read_rows
from sayback.files.writing import Row
from sayback.text.sentences import split_prose

WIKIGENBENCH = (
    "WikiGenBench, by Zhang et al. (2024), which states no licence. Its articles are under CC BY-SA, "
    "and its scraped pages remain their publishers' copyright."
)
ELI5 = "The ten public examples of ELI5, by Fan et al. (2019). Their documents are from third parties' web pages."
WOW = "Wizard of Wikipedia, by Dinan et al. (2019), as reduced by Madotto et al. (2021). Its facts are under CC BY-SA."

_RAW = "https://raw.githubusercontent.com"
_ARCHIVE = "https://github.com/zhzihao/WikiGenBench/archive/aecded550348b565a122534b348128b8cf40ca49.tar.gz"
_ELI5 = f"{_RAW}/facebookresearch/ELI5/019c00eb0a2c9bc9758ed575462f599ad9bbbc29/data_creation/processed_data/"
_ELI5_FILE = CorpusFile("examples_qda_long.json", "4b62bb599dd083c65955cede0e5356d048c8198de60c12e3ae2beff9a1ec78b5")
_WOW = f"{_RAW}/andreamad8/FSB/a81593590189fa5ad1cc37c5857f974effd9750a/data/wow/"
_WOW_FILES = (
    CorpusFile("valid.json", "6f6b4ff3398c0159fe446cb9e57cfe20aa6c39fc6c17e7e9a1095d020a3bea69"),
    CorpusFile("test.json", "1824c06a2327b76df041ad1e3035051ff78f1cf30c88b8eb1b7b9139c2cdc922"),
)
_LEAD_WORDS = 150
_LARGEST_FILE = 4 << 20  # bytes; the published figures leave out the topics with a larger one


def read_wikigenbench(folder: Path | None) -> dict[str, list[Row]]:
    """Rows of a title, its search results and its article's lead, by split. A topic's id alone decides its split."""
    path = fetch("wikigenbench", "", CorpusFile("wikigenbench.tar.gz", None, _ARCHIVE), folder)
    files: dict[str, dict[str, Any]] = {"google": {}, "wiki": {}}
    for found, file in members(path, r"(?:^|/)(google|wiki)/(\d+)\.json$"):
        if len(content := file.read(_LARGEST_FILE)) < _LARGEST_FILE:
            files[found[1]][found[2]] = json.loads(content)
    parts: dict[str, list[Row]] = {"train": [], "dev": [], "test": []}
    for topic in sorted(files["google"].keys() & files["wiki"].keys()):
        pages = (
            page for page in files["google"][topic] if page["text"].strip() and not page["text"].startswith("%PDF")
        )
        documents, article = [{"name": page["link"], "text": page["text"]} for page in pages], files["wiki"][topic]
        draw = random.Random(topic).random()
        if documents and (lead := _lead(article)):
            row = {"id": topic, "query": article["key"].replace("_", " "), "documents": documents, "text": lead}
            parts["train" if draw < 0.7 else "dev" if draw < 0.82 else "test"].append(row)
    if not all(parts.values()):
        raise SaybackError("this is not WikiGenBench", "Delete it, and fetch it again.", path)
    return parts


def _lead(article: dict[str, Any]) -> str:
    """What precedes the first heading, up to the sentence that reaches `_LEAD_WORDS`."""
    headings = {heading.replace("_", " ") for heading in article["outlines"]}
    words: list[str] = []
    for line in article["text"].splitlines():
        if line.strip() in headings:
            break
        for sentence in split_prose(re.sub(r"\[\d+\]", "", line)):
            if len(words) < _LEAD_WORDS:
                words += sentence.split()
    return " ".join(words)


def read_eli5(folder: Path | None) -> dict[str, list[Row]]:
    rows: list[Any] = [row for _, row in read_rows(fetch("eli5", f"{_ELI5}public_examples/", _ELI5_FILE, folder))]
    return {
        "test": [
            {
                "id": row["id"],
                "query": _detokenised(row["question"].replace("--T--", "")),
                "documents": [{"text": _detokenised(part)} for part in row["document"].split("<P>") if part.strip()],
                "text": _detokenised(row["answer"]),
            }
            for row in rows
        ]
    }


def _detokenised(text: str) -> str:
    """
    >>> _detokenised("It is n't ( quite ) Ann 's , is it ?")
    "It isn't (quite) Ann's, is it?"
    """
    return re.sub(r" (?=[.,;:?!)”]|n['’]t\b|['’](?:[sdm]|re|ve|ll)\b)|(?<=[(“]) ", "", " ".join(text.split()))


def read_wow(folder: Path | None) -> dict[str, list[Row]]:
    """Wizard of Wikipedia's conversations by split, and under `knowledge` every gold sentence.

    A tenth of its validation file is used for development, and the rest for training.
    """
    valid, test = (
        [_conversation(row) for _, row in read_rows(fetch("wow", _WOW, file, folder))] for file in _WOW_FILES
    )
    sentences = {turn["knowledge"] for row in valid + test for turn in row["turns"] if "knowledge" in turn}
    return {
        "train": [row for number, row in enumerate(valid) if number % 10],
        "dev": valid[::10],
        "test": test,
        "knowledge": [{"text": sentence} for sentence in sorted(sentences)],
    }


def _conversation(row: Any) -> Row:
    turns: list[dict[str, str]] = []
    for gold, (asked, reply) in zip(row["meta"], row["dialogue"], strict=True):
        turns += [{"text": asked}, {"text": reply} | ({"knowledge": " ".join(gold[0].split())} if gold else {})]
    return {"turns": turns}
