"""The results of a run so far, kept beside its output so that an interrupted run can go on."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

from sayback.errors import SaybackError
from sayback.files.atomic import replacing
from sayback.files.writing import Row, write_json_lines

FORMAT = 2
_START_AGAIN = "Start again without --resume."


class Spool:
    """JSON Lines: what the run depends on, then a result on each line. Iterating gives the results."""

    def __init__(self, output: Path, identity: Mapping[str, object]) -> None:
        self.path = output.with_name(f"{output.name}.unfinished")
        self._identity = {"format": FORMAT, **identity}
        self.count = 0

    def start(self) -> None:
        with self._writing():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_text(json.dumps(self._identity) + "\n", encoding="utf-8")

    def resume(self, migrate: Callable[[Iterator[Row]], Iterable[Row]]) -> int:
        """How many results there are. A line that a crash left half written is dropped.

        Results of format 1, which had no judge, are replaced by what `migrate` makes of them.
        """
        with self._writing(), self.path.open("rb+") as file:
            saved = _whole(file.readline())
            if saved is None:
                raise SaybackError("the file is damaged", _START_AGAIN, self.path)
            is_old = saved.get("format") == 1
            compared = [name for name in self._identity if not is_old or (name in saved and name != "format")]
            if changed := [name for name in compared if saved.get(name) != self._identity[name]]:
                cause = f"this run differs from the interrupted one in its {' and '.join(changed)}"
                raise SaybackError(cause, _START_AGAIN, self.path)
            end = file.tell()
            while _whole(file.readline()) is not None:
                end, self.count = file.tell(), self.count + 1
            file.truncate(end)
        if is_old:
            with replacing(self.path) as temporary, temporary.open("w", encoding="utf-8", newline="") as new:
                write_json_lines(new, chain([self._identity], migrate(iter(self))))
        return self.count

    def extend(self, rows: Iterable[Row]) -> None:
        with self._writing(), self.path.open("a", encoding="utf-8", newline="", buffering=1) as file:
            for row in rows:
                write_json_lines(file, [row])
                self.count += 1

    def __iter__(self) -> Iterator[Row]:
        count = 0
        with self.path.open("rb") as file:
            for line in islice(file, 1, None):
                count += 1
                if (row := _whole(line)) is None:
                    break
                yield row
        if count != self.count or (count and row is None):
            raise SaybackError("something else has written to this file", "Give each run its own output.", self.path)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SaybackError(f"cannot be written ({error.strerror})", "Choose another place.", self.path) from error


def _whole(line: bytes) -> Row | None:
    try:
        row = json.loads(line)
    except ValueError:
        return None
    return row if isinstance(row, dict) and line.endswith(b"\n") else None
