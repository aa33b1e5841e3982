"""The results of a run so far, kept beside its output so that an interrupted run can be resumed."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from sayback.errors import SaybackError
from sayback.files.atomic import replacing, writing_to
from sayback.files.item import Item
from sayback.files.writing import Row, write_json_lines
from sayback.option_names import option
from sayback.records import Record
from sayback.records.objects import format_json

FORMAT = 2


class Spool:
    """A JSON Lines file, OUTPUT.unfinished, with `identity` and then a result on each line. Iterating gives them.

    `identity` is everything that the results depend on, including the "command". Only an equal run can resume.
    """

    def __init__(self, output: Path, identity: Mapping[str, object]) -> None:
        self._output, self.path = output, output.with_name(f"{output.name}.unfinished")
        self._identity = {"format": FORMAT, **identity}
        self.count = 0

    def start(self) -> None:
        """Begin an empty spool, replacing any earlier one."""
        if self.path.exists():
            with writing_to(self.path), self.path.open("rb") as file:
                if not b'{"format": '.startswith(file.read(11)):
                    raise SaybackError("this file is not sayback's, and would be replaced", "Move it.", self.path)
        self._rewrite(())

    def resume(self, items: Iterable[Item], migrate: Callable[[Iterator[Row]], Iterable[Row]]) -> int:
        """Keep the saved results that match `items`, in order, and return how many there are.

        The file is truncated at the first result that is half written or does not belong to its item. Results that an
        earlier version of the checks gave, with whichever judge, are replaced by what `migrate` makes of them.
        """
        start_again = f"Start again without {option('resume', True)}."
        with writing_to(self.path), self.path.open("rb+") as file:
            saved = _parse_line(file.readline())
            if saved is None:
                raise SaybackError("the file is damaged", start_again, self.path)
            is_old = saved.get("format") == 1 or saved.get("checks") != self._identity.get("checks")
            kept = saved.keys() - {"checks", "judge", *(["format"] if saved.get("format") == 1 else [])}
            compared = [name for name in self._identity if not is_old or name in kept]
            if changed := [name for name in compared if saved.get(name) != self._identity[name]]:
                cause = f"this run differs from the interrupted one in its {' and '.join(changed)}"
                raise SaybackError(cause, start_again, self.path)
            end = file.tell()
            for item in items:
                if not self._is_result_of(_parse_line(file.readline()), item):
                    break
                end, self.count = file.tell(), self.count + 1
            file.truncate(end)
        if is_old:
            self._rewrite(migrate(iter(self)))
        return self.count

    def _is_result_of(self, row: Row | None, item: Item) -> bool:
        command = self._identity["command"]
        given: dict[str, object] = {} if command == "generate" else {"text": item.text or ""}
        given |= {} if command == "parse" else {"record": format_json(item.record or Record())}
        if (
            row is None
            or not {"record", "text", "problems"} <= row.keys()
            or ("verified" in row) == (command == "parse")
        ):
            return False
        if isinstance(record := row["record"], dict) and not (item.record and item.record.nested):
            row = {**row, "record": {field: value for field, value in record.items() if value is not None}}
        return row.get("kept", {}) == item.kept and all(row[key] == part for key, part in given.items())

    def _rewrite(self, rows: Iterable[Row]) -> None:
        """Replace the file with these results. It takes the output's permissions, since it holds the same data."""
        with (
            replacing(self.path, like=self._output) as temporary,
            temporary.open("w", encoding="utf-8", newline="") as file,
        ):
            write_json_lines(file, chain([self._identity], rows))

    def extend(self, rows: Iterable[Row]) -> None:
        with writing_to(self.path), self.path.open("a", encoding="utf-8", newline="", buffering=1) as file:
            for row in rows:
                write_json_lines(file, [row])
                self.count += 1

    def __iter__(self) -> Iterator[Row]:
        count = 0
        with self.path.open("rb") as file:
            for line in islice(file, 1, None):
                count += 1
                if (row := _parse_line(line)) is None:
                    break
                yield row
        if count != self.count or (count and row is None):
            raise SaybackError("something else has written to this file", "Give each run its own output.", self.path)


def _parse_line(line: bytes) -> Row | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) and line.endswith(b"\n") else None
