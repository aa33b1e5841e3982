"""A model's run over a file of any size: checked first, streamed, and resumable when it writes a file."""

import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rich.console import Console
from rich.progress import track

import sayback
from sayback.cli.output import Tally, note, show
from sayback.files.input import Input
from sayback.files.item import Item, content
from sayback.files.items import read_items
from sayback.files.rows import STANDARD_INPUT, ending_of
from sayback.files.spool import Spool
from sayback.files.understanding import Shape
from sayback.files.writing import Row, require_writable, write_json_lines, write_rows
from sayback.folder import MANIFEST, fingerprint
from sayback.results import Result

Work = Callable[["sayback.Model", Iterable[Item]], Iterator[Result]]


@dataclass
class Job:
    folder: Path
    device: str | None
    source: Input
    shape: Shape
    output: Path | None
    resume: bool

    def run(self, work: Work, settings: Mapping[str, object]) -> Tally:
        """`settings` are all else that the results depend on."""
        files = [str(file) for file in (self.source.data, self.source.texts) if file is not None]
        can_reread = all(file != STANDARD_INPUT and Path(file).is_file() for file in files)
        if self.output:
            require_writable(self.output, *files, self.folder / MANIFEST)
        if self.resume and not (self.output and can_reread):
            raise sayback.SaybackError("only a run from a file to a file can go on", "Name the input, and give -o.")
        version = fingerprint(self.folder)
        total, checksum = self._survey() if can_reread else (None, None)
        model, tally = sayback.load(self.folder, device=self.device), Tally()
        main = "record" if self.shape == "texts" else "text"

        def rows(done: int = 0) -> Iterator[Row]:
            items = read_items(self.source, self.shape)
            return (result.to_dict() for result in work(model, islice(items, done, None)))

        if self.output:
            spool = Spool(self.output, {"model": version, "input": checksum, "options": {"of": self.shape, **settings}})
            self._fill(spool, rows, total)
            write_rows(self.output, spool, main)
            for _ in tally.count(spool):
                pass
            spool.path.unlink()
            if ending_of(self.output) == ".txt" and tally.doubtful:
                state = "are unverified" if main == "text" else "have problems"
                counted = f"{tally.doubtful:,} of {tally.results:,} lines"
                note(f"{self.output}: {counted} {state}, and a .txt file cannot say which.")
        elif sys.stdout.isatty():
            show(tally.count(rows()), main)
        else:
            write_json_lines(sys.stdout, tally.count(rows()))
            sys.stdout.flush()
        return tally

    def _survey(self) -> tuple[int, str]:
        """Reading is quick, so a bad last row is refused before the first is worked on."""
        count, digest = 0, hashlib.sha256()
        for item in read_items(self.source, self.shape):
            count += 1
            digest.update(content(item) + ascii(item.kept).encode())
        return count, digest.hexdigest()

    def _fill(self, spool: Spool, rows: Callable[[int], Iterator[Row]], total: int | None) -> None:
        done = 0
        if self.resume and spool.path.exists():
            done = spool.resume()
            note(f"Going on after {done:,} of {total:,} items.")
        else:
            if self.resume or spool.path.exists():
                note("No interrupted run is there to go on with." if self.resume else f"Discarding {spool.path}.")
            spool.start()
        console = Console(stderr=True)
        try:
            spool.extend(
                track(rows(done), "", total, done, console=console, transient=True, disable=not console.is_terminal)
            )
        except BaseException as error:
            if total is None or (isinstance(error, sayback.SaybackError) and not spool.count):
                spool.path.unlink(missing_ok=True)
            elif isinstance(error, KeyboardInterrupt):
                note("Interrupted. To go on, add --resume to the same command.")
            raise
