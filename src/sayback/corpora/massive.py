"""MASSIVE-AMR: English graphs, each with its utterance in the languages of the EU that MASSIVE has."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sayback.amr.extra import library
from sayback.amr.graphs import name_of, parse_tree
from sayback.corpora.archives import members
from sayback.corpora.downloads import CorpusFile, fetch
from sayback.files.reading import read_rows
from sayback.files.writing import Row

NAME = "massive-amr"
CREDIT = (
    "MASSIVE-AMR, by Regan, Wein, Baker and Monti (2024), under CC BY-NC 4.0, which allows no commercial use; "
    "with MASSIVE, by FitzGerald et al. (2023), under CC BY 4.0."
)
_LOCALES = "da-DK|de-DE|el-GR|en-US|es-ES|fi-FI|fr-FR|hu-HU|it-IT|lv-LV|nl-NL|pl-PL|pt-PT|ro-RO|sl-SL|sv-SE"
_URL = "https://raw.githubusercontent.com/amazon-science/MASSIVE-AMR/c78c48e86d1bb6e05c8162cd6c14b04132f74f38/data/"
_GRAPHS = CorpusFile("massive_amr.jsonl", "e1fa9da446a19fa7790e49e294c7527757ef503b69a80940bcdb904fb59dab76")
_ARCHIVE = "amazon-massive-dataset-1.1.tar.gz"
_TEXTS = CorpusFile(_ARCHIVE, None, f"https://amazon-massive-nlu-dataset.s3.amazonaws.com/{_ARCHIVE}")
_SLOT = re.compile(r"\[(\w+) : ([^]]*)]")


def read_massive(folder: Path | None) -> dict[str, list[Row]]:
    """The rows of `pairs`, `dev` and `test`, and as `texts` the training utterances that have no graph."""
    library("penman")
    graphs = {row["id"]: row for row in _rows(fetch(NAME, _URL, _GRAPHS, folder))}
    parts: dict[str, list[Row]] = {"pairs": [], "texts": [], "dev": [], "test": []}
    for locale, utterances in sorted(_utterances(folder)):
        for row in utterances:
            said = {"language": locale[:2], "text": row["utt"]}
            if english := graphs.get(row["id"]):
                graph = localise(english["raw_amr"], english["annot_utt"], row["annot_utt"])
                parts[row["partition"].replace("train", "pairs")].append({"id": row["id"], "graph": graph, **said})
            elif row["partition"] == "train":
                parts["texts"].append(said)
    return parts


def localise(graph: str, english: str, local: str) -> str:
    """Replace the names in an English AMR graph with those of a translated utterance.

    MASSIVE's translators were free to replace a name. `english` and `local` are the two utterances with their slot
    annotations, and each name in the graph becomes the value of the same slot in `local`.

    >>> localise('(c / city :name (n / name :op1 "york"))', "map of [place : york]", "karte von [place : bad ems]")
    '(c / city :name (n / name :op1 "bad" :op2 "ems"))'
    """
    tree = parse_tree(graph)
    names = [(name, node[1]) for node in tree.nodes() if (name := name_of(node))]
    before, after = _SLOT.findall(english), _SLOT.findall(local)
    kept = [slot for slot in before if slot in after]
    for kind in {kind for kind, _ in before}:
        old, new = ([slot[1] for slot in slots if slot[0] == kind and slot not in kept] for slots in (before, after))
        if len(old) != len(new):
            continue
        for value, replacement in zip(old, new, strict=True):
            inside = [(name, edges) for name, edges in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", value)]
            if len(inside) == 1 and inside[0][0] not in replacement.split() and replacement.strip():
                quoted = (json.dumps(word, ensure_ascii=False) for word in replacement.split())
                inside[0][1][:] = [("/", "name"), *((f":op{n}", word) for n, word in enumerate(quoted, 1))]
    return str(library("penman").format(tree, indent=None))


def _utterances(folder: Path | None) -> Iterator[tuple[str, list[Any]]]:
    """Each locale's rows: from a folder `massive` with a file for each locale, or else from the published archive."""
    if folder and (folder / "massive").is_dir():
        for path in (folder / "massive").iterdir():
            if re.fullmatch(rf"({_LOCALES})\.jsonl(\.gz)?", path.name):
                yield path.name, _rows(path)
    else:
        for found, file in members(fetch(NAME, _URL, _TEXTS, folder), rf"data/({_LOCALES})\.jsonl$"):
            yield found[1], list(map(json.loads, file))


def _rows(path: Path) -> list[Any]:
    return [row for _, row in read_rows(path)]
