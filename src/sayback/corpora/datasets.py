"""Writing the files of a data set from a named corpus, or from a user's own pairs."""

from collections.abc import Callable
from pathlib import Path

from sayback.corpora import lecture, massive
from sayback.corpora.downloads import CORPORA, corpus_files
from sayback.corpora.splits import HELD_OUT_SHARE, split, three_ways
from sayback.errors import SaybackError
from sayback.files.input import Input
from sayback.files.item import Pair
from sayback.files.reading import read_pairs
from sayback.files.streams import STANDARD_INPUT
from sayback.files.writing import Row, require_writable, write_rows
from sayback.records.objects import format_json

# The corpora of `amr`, `longform` and `dialog`, each with its credit and its reader. They do not go through `split`.
_WHOLE: dict[str, tuple[str, Callable[[Path | None], dict[str, list[Row]]]]] = {
    massive.NAME: (massive.CREDIT, massive.read_massive),
    "wikigenbench": (lecture.WIKIGENBENCH, lecture.read_wikigenbench),
    "eli5-sample": (lecture.ELI5, lecture.read_eli5),
    "wow": (lecture.WOW, lecture.read_wow),
}
CREDITS = {name: corpus.credit for name, corpus in CORPORA.items()} | {name: whole[0] for name, whole in _WHOLE.items()}
DEFAULT_PAIRS = 100


def write_dataset(
    source: Input,
    out: Path,
    *,
    folder: Path | None = None,
    pairs: int | None = None,
    seed: int = 0,
    kind: str = "disjoint",
    similar: bool = False,
) -> dict[Path, int]:
    """Write a data set's files, and return how many rows each has.

    Args:
        source: A corpus's name, or a file of pairs.
        out: The folder to write to.
        folder: A folder that already holds the corpus's files, to use instead of downloading them.
        pairs: How many training rows stay paired. By default, up to `DEFAULT_PAIRS`.
        seed: Seeds the random choice of rows.
        kind: How the other training rows are unpaired. See `splits.split`.
        similar: Keep the pairs whose texts are most like their values, instead of random ones.
    """
    if (name := str(source.data)) in _WHOLE:
        if pairs is not None or similar:
            raise SaybackError(f"{name} keeps all of its pairs", "Leave out --pairs and --similar.")
        named = _WHOLE[name][1](folder)
    else:
        train, dev, test = _read(source, folder, seed)
        parts = split(train, min(DEFAULT_PAIRS, len(train)) if pairs is None else pairs, kind, seed, similar=similar)
        named = {
            "pairs": _rows(parts.pairs),
            "records": [{"record": format_json(record)} for record in parts.records],
            "texts": [{"text": text} for text in parts.texts],
            "dev": _rows(dev),
            "test": _rows(test),
        }
    files = {out / f"{name}.jsonl": rows for name, rows in named.items()}
    for path in files:
        require_writable(path, str(source.data), str(source.texts))
    present = [path for path in files if path.exists()]
    is_earlier_split = len(present) == len(files) > 1
    if present and not is_earlier_split:
        raise SaybackError("this file would be replaced", "Move it, or choose another folder.", present[0])
    for path, rows in files.items():
        write_rows(path, rows)
    return {path: len(rows) for path, rows in files.items()}


def _read(source: Input, folder: Path | None, seed: int) -> list[list[Pair]]:
    name_or_file = str(source.data)
    if name_or_file in CORPORA:
        return CORPORA[name_or_file].read(corpus_files(name_or_file, folder))
    if folder is not None or not (name_or_file == STANDARD_INPUT or Path(name_or_file).is_file()):
        remedy = f"Give one of {', '.join(CREDITS)}, or a file of pairs without --from."
        raise SaybackError(f"there is no corpus{'' if folder else ' or file'} of that name", remedy, name_or_file)
    train, dev, test = three_ways(read_pairs(source), seed)
    if not test:
        remedy = f"Give at least {2 / HELD_OUT_SHARE:.0f} distinct records, or train on the file as it is."
        raise SaybackError("there are too few records to hold any out", remedy, name_or_file)
    return [train, dev, test]


def _rows(pairs: list[Pair]) -> list[Row]:
    return [{"record": format_json(pair.record), "text": pair.text} for pair in pairs]
