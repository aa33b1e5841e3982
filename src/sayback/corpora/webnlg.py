"""WebNLG's English release 3.0, from an archive of its folder."""

from pathlib import Path

from sayback.corpora.archives import members
from sayback.errors import SaybackError
from sayback.files.item import Pair
from sayback.files.reading import read_pairs
from sayback.files.webnlg import read_entries

# The test set is that of the challenge's generation task.
_FILES = r"release_v3\.0/en/(train|dev|test(?=/rdf-to-text-generation-test-data-with-refs))/.*\.xml$"
_TEXTS = {"train": 35_426, "dev": 4_464, "test": 5_150}


def read_webnlg(paths: list[Path]) -> list[list[Pair]]:
    """Training, development and test pairs. The archive has no stable checksum, so its texts are counted instead."""
    files = {
        found[0]: (found[1], read_pairs(read_entries(file), found[0])) for found, file in members(paths[0], _FILES)
    }
    parts = [[pair for name in sorted(files) if files[name][0] == part for pair in files[name][1]] for part in _TEXTS]
    if list(map(len, parts)) != list(_TEXTS.values()):
        raise SaybackError("this is not WebNLG's English release 3.0", "Delete it, and fetch it again.", paths[0])
    return parts
