"""Making a shop's import file from an uploaded export and the descriptions that were changed on the page."""

import io
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from sayback.errors import SaybackError
from sayback.files.exports import import_file
from sayback.files.input import Input
from sayback.files.revising.changes import Change
from sayback.files.streams import ending_of
from sayback.records.nested import parse_any
from sayback.web import transfers

Part = Literal["import", "changes"]  # the file for the shop, or the sheet of each description before and after


class Import(NamedTuple):
    content: bytes
    ending: str  # ".csv", or ".zip" for several such files
    summary: list[str]  # sentences on what it holds


def require(content: bytes, layout: Input) -> None:
    """Refuse an export of which no import file can be made."""
    with _on_disk(content, layout) as (export, target):
        import_file.require_importable(export, target, replace=True)


def write(changes: Sequence[Change], content: bytes, layout: Input, part: Part) -> Import:
    """The import that sets the descriptions which `changes`, one for each product, give a text for."""
    items, _ = transfers.read_upload(content, layout, None, parse_any)
    if len(items) != len(changes):
        cause = f"there are {len(changes):,} changes for {len(items):,} products"
        raise SaybackError(cause, "Give one for each.", layout.data)
    if any(change.values or change.record or change.notes for change in changes):
        raise SaybackError("an import file holds only descriptions", "Give each product a text, or nothing.")
    rows = [
        {
            "kept": item.kept,
            "text": change.text or item.text,
            "verified": bool(change.text),
            "by_hand": not change.verdict.get("writer"),
        }
        for item, change in zip(items, changes, strict=True)
    ]
    caveats: list[str] = []
    with _on_disk(content, layout) as (export, target):
        made = import_file.write_import(export, rows, target, replace=True, warn=caveats.append)
        summary = [
            f"Descriptions: {made.new:,} new, {made.replaced:,} replaced, {made.left_alone.total():,} left alone."
        ]
        if made.written < sum(bool(change.text) for change in changes):
            summary += [f"For {count:,}, {reason}." for reason, count in made.left_alone.items()]
        files = made.files if part == "import" else [made.sheet]
        if not files[1:]:
            return Import(files[0].read_bytes(), ".csv", summary + caveats)
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for file in files:
                archive.write(file, file.name)
    advice = f"One file would be too large for the shop, so unpack these {len(files)} and import each."
    return Import(packed.getvalue(), ".zip", [*summary, *caveats, advice])


@contextmanager
def _on_disk(content: bytes, layout: Input) -> Iterator[tuple[Input, Path]]:
    """The export as a temporary file, and a path for its import. Errors name the upload, and neither of those."""
    name = str(layout.data)
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, f"export{ending_of(name)}{'.gz' if name.lower().endswith('.gz') else ''}")
        export.write_bytes(content)
        try:
            yield replace(layout, data=export), Path(folder, "import.csv")
        except SaybackError as error:
            raise SaybackError(error.cause, error.remedy, name, error.line) from None
