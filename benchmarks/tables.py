"""Writing a benchmark's figures into docs/results, where a comment such as <!-- amr --> stands before each table."""

import argparse
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

PAGES = Path(__file__).parents[1] / "docs" / "results"

Row = Mapping[str, str]  # from each column's heading to its cell


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--publish", action="store_true", help="write the figures into their table in docs/results")


def markdown(rows: Sequence[Row]) -> list[str]:
    return [_line(rows[0]), f"{'|---' * len(rows[0])}|", *(_line(row.values()) for row in rows)]


def publish(name: str, rows: Sequence[Row]) -> None:
    """Each row replaces the one with the same first cell, or is added. Other rows stay, if the columns are the same."""
    table = re.compile(rf"(?<=<!-- {re.escape(name)} -->\n)(?:\|.*\n)*")
    for page in PAGES.glob("*.md"):
        if found := table.search(text := page.read_text(encoding="utf-8")):
            old, new = found[0].splitlines(), markdown(rows)
            kept = old[2:] if old[:1] == new[:1] else []
            merged = {line.split("|")[1]: line for line in (*kept, *new[2:])}
            lines = "".join(f"{line}\n" for line in (*new[:2], *merged.values()))
            page.write_text(text[: found.start()] + lines + text[found.end() :], encoding="utf-8")
            return
    raise SystemExit(f"No page in {PAGES} has <!-- {name} -->.")


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
