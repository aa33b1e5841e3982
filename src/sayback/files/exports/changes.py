"""The sheet of changes, which stands beside an import file and has each cell before and after the import."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from sayback import limits
from sayback.errors import SaybackError
from sayback.files.cells import unguard
from sayback.files.exports.descriptions import gist

COLUMNS = ("change", "reason", "before", "after")  # its last columns. Its first is the product's id
NEW, REPLACED, LEFT_ALONE = "new", "replaced", "left alone"
IMPORTED_BEFORE = "the product has not changed, but for the text that an earlier import gave it"  # a reason
ENCODING = "utf-8-sig"
_MARK = "changes"


def beside(path: Path, mark: str = _MARK) -> Path:
    """Where an import file's sheet goes, or the file with another `mark` in its name."""
    return path.with_name(f"{path.stem}.{mark}{path.suffix}")


def require_replaceable(sheet: Path) -> None:
    """Refuse to replace a file with a sheet of changes, unless it is such a sheet."""
    if sheet.is_file() and not _is_sheet(sheet):
        cause = "the import's sheet of changes would replace this file, which is no such sheet"
        raise SaybackError(cause, "Move it, or name another import file.", sheet)


def sheets_beside(files: Iterable[Path]) -> set[Path]:
    """What may be sheets of changes in these files' folders."""
    return {sheet for file in files for sheet in file.absolute().parent.glob(f"*.{_MARK}.[cC][sS][vV]")}


def imported_texts(sheet: Path) -> Iterator[bytes]:
    """The key of each text that a sheet shows to be from an import. A file that is no readable sheet has none."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    with suppress(OSError, ValueError, csv.Error):
        if sheet.is_file() and _is_sheet(sheet):
            with sheet.open(encoding=ENCODING, newline="") as file:
                for *ids, change, reason, _, after in filter(None, csv.reader(file)):
                    if change in (NEW, REPLACED) or reason == IMPORTED_BEFORE:
                        yield key_of(unguard(next(filter(None, ids), "")), unguard(after))


def key_of(product_id: str, text: str) -> bytes:
    """A checksum of a product's text, which survives the trip through the shop."""
    return blake2b(ascii((product_id, gist(text))).encode(), digest_size=16).digest()


def _is_sheet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline().rstrip().endswith(",".join(COLUMNS).encode())
