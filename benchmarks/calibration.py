"""The slot error that the E2E checker finds in the challenge's released outputs."""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.checkers import e2e
from benchmarks.checkers.errors import SlotErrors, slot_error
from sayback.files.reading import read_items
from sayback.records.objects import format_json, format_line


def check_system(path: Path, *, show: bool = False) -> list[SlotErrors]:
    items = list(read_items(path, "pairs"))
    records = [format_json(item.record) for item in items]
    names = {field: {record[field] for record in records if field in record} for field in ("name", "near")}
    errors = [e2e.check(record, item.text, names) for record, item in zip(records, items, strict=True)]
    for item, found in zip(items, errors, strict=True):
        if show and found.total:
            print(format_line(item.record), item.text, found, sep="\n  ")
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", type=Path, nargs="+", help="files of records with their texts")
    parser.add_argument("--show", action="store_true", help="print each faulty text")
    arguments = parser.parse_args()
    for path in arguments.outputs:
        errors = check_system(path, show=arguments.show)
        kinds = Counter(kind for text in errors for kind in ("missing", "added", "wrong") for _ in getattr(text, kind))
        print(f"{path.stem:<10} {slot_error(errors):6.2%}", dict(kinds))


if __name__ == "__main__":
    main()
