"""Writing a benchmark's figures into docs/results, where a comment such as <!-- amr --> stands before each table.

A report is the JSON object that a benchmark prints last. The benchmark's `publish(report)` writes it into its tables.
To do that with a saved report: `python -m benchmarks.tables dialog drafts.json`.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks import machine

PAGES = Path(__file__).parents[1] / "docs" / "results"

Row = Mapping[str, str]  # from each column's heading to its cell
Report = Mapping[str, Any]  # has "arguments", "scores" and "machine"
# From each column's heading to its score's name and format, which is a template for `str.format` or a function.
Columns = Mapping[str, tuple[str, str | Callable[[float], str]]]

_USUAL = {"seed": 0, "score_on": "test"}


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--publish", action="store_true", help="write the figures into their table in docs/results")


def report(arguments: argparse.Namespace, scores: Mapping[str, Any], publisher: Callable[[Report], None]) -> None:
    """Print the run's report. With --publish, also pass it to `publisher`, just as it would be read from a file."""
    made = {"arguments": vars(arguments), "scores": _rounded(scores), "machine": machine.describe()}
    print(printed := json.dumps(made, default=str), flush=True)
    if arguments.publish:
        publisher(json.loads(printed))


def label(name: str, arguments: Mapping[str, Any], **usual: object) -> str:
    """A row's first cell: `name`, and each option that is not at its `usual` value, so such a run gets its own row.

    The usual seed is 0, and the usual part is the test set.

    >>> label("E2E", {"seed": 1, "score_on": "test", "opaque": True}, opaque=False)
    'E2E, `--opaque`, `--seed 1`'
    """
    parts = [name]
    for option, value in (usual | _USUAL).items():
        if (given := arguments.get(option, value)) != value:
            flag = f"--{option.replace('_', '-')}"
            parts.append(f"`{flag}`" if given is True else f"`{flag} {given}`")
    return ", ".join(parts)


def cells(columns: Columns, scores: Mapping[str, Any]) -> dict[str, str]:
    """Format a score for each column. The cell of a score that the run lacks is empty."""
    row = dict.fromkeys(columns, "")
    for heading, (name, form) in columns.items():
        if (score := scores.get(name)) is not None:
            row[heading] = form.format(score) if isinstance(form, str) else form(score)
    return row


def percent(share: float) -> str:
    """In whole percents, but in tenths near either end.

    >>> [percent(share) for share in (0, 0.007, 0.384, 0.996, 1)]
    ['0%', '0.7%', '38%', '99.6%', '100%']
    """
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def fine_percent(share: float) -> str:
    """To three significant digits."""
    return f"{100 * share:.3g}%"


def seconds(duration: float) -> str:
    return f"{duration:.1f} s" if duration < 10 else f"{duration:,.0f} s"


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


def _rounded(scores: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _rounded(each) if isinstance(each, Mapping) else round(each, 4) for name, each in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description="Write saved reports into their tables in docs/results.")
    parser.add_argument("benchmark", help="the module that printed them, such as dialog")
    parser.add_argument("files", type=Path, nargs="+", help="each has a report as its last line")
    arguments = parser.parse_args()
    benchmark = import_module(f"benchmarks.{arguments.benchmark}")
    for file in arguments.files:
        benchmark.publish(json.loads(file.read_bytes().splitlines()[-1]))


if __name__ == "__main__":
    main()
