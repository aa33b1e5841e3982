"""Writing an import file and its sheet of changes, whatever the import sets.

An import overwrites the columns that it has, even with blanks, and leaves the others alone. So the file has as few
columns as the shop allows, and does not reset any stock or price that has changed since the export.
"""

import csv
import io
import json
import logging
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.atomic import in_temporary_folder, replacing
from sayback.files.cells import guard
from sayback.files.exports import changes
from sayback.files.exports.layout import Layout, Row

Warn = Callable[[str], None]

_log = logging.getLogger(__name__)


@dataclass
class Imported:
    """What was written, and what an import will do. The counts are of texts, or of attributes."""

    files: list[Path]  # to import: more than one where the shop limits a file's size
    sheet: Path  # each cell before and after
    target: str = ""  # where texts go, for a person
    updated: int = 0  # products
    new: int = 0
    replaced: int = 0
    left_alone: Counter[str] = field(default_factory=Counter)  # by the reason
    fields: list[str] = field(default_factory=list)  # that the imported texts were written from, or that are filled

    @property
    def written(self) -> int:
        return self.new + self.replaced

    @property
    def products(self) -> int:
        """In an import of texts, all those of the export."""
        return self.written + self.left_alone.total()

    def count(self, change: str, reason: str | None) -> None:
        self.new += change == changes.NEW
        self.replaced += change == changes.REPLACED
        self.left_alone.update([reason] if reason else [])


class ImportWriter:
    """Gathers an import's rows. Get one from `writing_import`."""

    def __init__(self, layout: Layout, imported: Imported, spool: IO[str], sheet: IO[str]) -> None:
        self._layout, self._spool, self._sheet = layout, spool, csv.writer(sheet)
        self.imported, self.caveats = imported, Counter[str]()
        self.copied = {name: layout.header[name] for name in layout.present([*layout.own_ids, *layout.carried])}
        self.changed: dict[str, str] = {}  # like `copied`, each column as it is compared, and as it is written

    def add(self, lines: Sequence[tuple[Row, Mapping[str, str]]]) -> None:
        """Add one product's rows, each with the cells to change in it. Its other cells stay as they are."""
        for row, cells in lines:
            self.copied |= {
                name: self._layout.header[name] for name in self._layout.present(self._layout.needs_too(row))
            }
            self.changed |= {columns.plain(column): column for column in cells}
        stored = [(row.filled, {columns.plain(name): cell for name, cell in cells.items()}) for row, cells in lines]
        with in_temporary_folder():
            self._spool.write(json.dumps([lines[0][0].place, stored]) + "\n")
        self.imported.updated += 1

    def note(self, cells: Iterable[str]) -> None:
        """Add a row to the sheet of changes."""
        self._sheet.writerow(map(guard, cells))

    def write(self, path: Path, stack: ExitStack) -> None:
        """Write files of the size that the shop takes. Each has the header, and only whole products."""
        layout, files = self._layout, self.imported.files
        names = {name: column for name, column in self.copied.items() if name not in self.changed} | self.changed
        # A column that is there for one product's sake must leave the others' values as they are.
        repeated = names if layout.blank_erases else self.copied
        header, limit = self._encoded([list(names.values())]), layout.largest_import

        def start(path: Path) -> IO[bytes]:
            files.append(path)
            file = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
            file.write(header)
            return file

        file = start(path)
        with in_temporary_folder():
            self._spool.seek(0)
        for place, lines in map(json.loads, self._spool):
            content = self._encoded(
                [new.get(name, old.get(name, "") if name in repeated else "") for name in names] for old, new in lines
            )
            if limit and len(header) + len(content) > limit:
                cause = f"the product alone takes more than the {limit:,} bytes that {layout.shop} imports"
                raise SaybackError(cause, "Take it out of the export.", *place)
            if limit and file.tell() + len(content) > limit:
                file.flush()  # a full disk must show before any file is put in place
                file = start(changes.beside(path, f"part{len(files) + 1}"))
            file.write(content)
        file.flush()

    def _encoded(self, lines: Iterable[Sequence[str]]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self._layout.separator, lineterminator="\n").writerows(lines)
        return text.getvalue().encode()


@contextmanager
def writing_import(path: Path, layout: Layout, about: Sequence[str], warn: Warn | None) -> Iterator[ImportWriter]:
    """Yield a writer, and write its files once the block has succeeded. None is changed unless all can be written.

    `about` are the sheet's first columns. `warn` is told the caveats, which by default are logged.
    """
    imported = Imported([], changes.beside(path))
    with ExitStack() as stack:
        with in_temporary_folder():
            spool = stack.enter_context(tempfile.TemporaryFile("w+", encoding="ascii"))
        temporary = stack.enter_context(replacing(imported.sheet))
        sheet = stack.enter_context(temporary.open("w", encoding=changes.ENCODING, newline=""))
        writer = ImportWriter(layout, imported, spool, sheet)
        writer.note([*about, *changes.COLUMNS])
        yield writer
        sheet.flush()
        writer.write(path, stack)
    for caveat, products in writer.caveats.items():
        if warn:
            warn(f"{products:,} of its products {caveat}.")
        else:
            _log.warning("%s: %s of its products %s.", path, f"{products:,}", caveat)
