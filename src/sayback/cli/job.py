"""Running `generate`, `parse` or `check` over a file of any size.

The input is validated first and then streamed. A run that writes to a file can be resumed.
"""

import hashlib
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import sayback
from sayback.cli.junit import JunitReport
from sayback.cli.output import Tally, note, report_filled, report_import, show
from sayback.cli.workers import Call, Stored, load_for_bulk, share
from sayback.files.atomic import exclusive
from sayback.files.exports import changes
from sayback.files.exports.import_attributes import AttributeImport
from sayback.files.exports.import_file import TextImport
from sayback.files.input import Input
from sayback.files.item import Item, content
from sayback.files.model_folder import MANIFEST, fingerprint
from sayback.files.problem_sheet import COLUMNS, ProblemSheet
from sayback.files.reading import for_use, read_items
from sayback.files.row_parsing import SHAPES
from sayback.files.spool import Spool
from sayback.files.streams import STANDARD_INPUT, ending_of
from sayback.files.writing import Row, require_writable, write_json_lines, write_rows
from sayback.settings import BATCH_SIZE

_FEWEST_FOR_WORKERS = 10_000  # the fewest items for which workers are started, as each takes seconds to start
_MOST_WORKERS = 8  # unless more are asked for


@dataclass
class Job:
    """One run of a command over its input, and the files that it writes."""

    stored: Stored
    source: Input
    call: Call
    output: Path | None
    resume: bool
    workers: int | None
    problems: Path | None = None  # where to write a sheet with a row for each problem
    import_file: Path | None = None  # where to write the verified texts, or the filled values, for a shop to import
    replaces: bool = False  # whether that file may replace texts
    store_view: str | None = None  # this and `translations` are as for `TextImport`
    translations: Path | None = None
    junit: Path | None = None  # where to write a report for a CI service

    def run(self) -> Tally:
        """Check and lock the output files, process the input, and return the counts of the results."""
        files = [str(file) for file in (self.source.data, self.source.texts, self.source.since) if file is not None]
        if (since := self.source.since) is not None and not Path(str(since)).is_file():
            raise sayback.SaybackError("there is no such file", "Give the earlier export's path.", since)
        can_reread = all(file != STANDARD_INPUT and Path(file).is_file() for file in files)
        if self.resume and not (self.output and can_reread):
            raise sayback.SaybackError("only a run from a file to a file can go on", "Name the input, and give -o.")
        outputs = [path for path in (self.output, self.problems, self.import_file, self.junit) if path]
        outputs += [changes.beside(self.import_file)] if self.import_file else []
        settings = self.stored.folder and self.stored.folder / MANIFEST, self.stored.config, self.stored.writing.writer
        others = [file for file in (*settings, self.translations) if file]
        if len({path.resolve() for path in outputs}) < len(outputs):
            raise sayback.SaybackError("two outputs would go to one file", "Name two.", outputs[0])
        with ExitStack() as locks:
            for path in outputs:
                endings = [".xml"] if path is self.junit else []
                require_writable(path, *files, *others, endings=endings)
                locks.enter_context(exclusive(path))
            self._sheet = locks.enter_context(closing(ProblemSheet())) if self.problems else None
            self._report = locks.enter_context(closing(JunitReport(Path(files[0]).name))) if self.junit else None
            return self._run(list(map(Path, files)) if can_reread else [], locks)

    def _run(self, files: list[Path], stack: ExitStack) -> Tally:
        """Process the input and write each output. `files` are the input's paths, or empty if it cannot be reread."""
        from sayback.api.tasks import record_parser, use_by

        version, stamps = self.stored.folder and fingerprint(self.stored.folder), _stamps(files)
        model, tally = load_for_bulk(self.stored), Tally(*(sink.add for sink in (self._sheet, self._report) if sink))
        self._parse = record_parser(self.call.method, model.writer_settings)
        source = self.source.with_stored_layout(model.layout, model.schema)
        if self.call.method == "generate":
            wanted = model.wanted._replace(import_file=self.import_file)
            self.source = for_use(source, use_by(model.writer_settings), wanted=wanted)
        else:
            self.source = for_use(source, "examined")
        write_import = self._open_import(self.import_file, stack) if self.import_file else None
        total, checksum = self._scan_input() if files else (None, None)
        rows = self._prepare(model, total)
        main = "record" if self.call.method == "parse" else "text"
        if self.output:
            settings = {name: value for name, value in self.call.keywords.items() if name != "batch_size"}
            identity = {"model": version, "input": checksum, "command": self.call.method, "options": settings}
            if self.call.method != "parse":
                checks, *_, judge = model.checked_by.split("|", 2)
                identity |= {"checks": checks, "judge": judge, "statements": model.config["fields"]}
            elif self.call.keywords.get("fill") and self.stored.judge:
                identity["options"] = settings | {"judge": self.stored.judge}
            if model.writer_settings.identity:
                identity |= {"writer": model.writer_settings.identity}
            spool = Spool(self.output, identity)
            self._fill_spool(spool, model, rows, total)
            if _stamps(files) != stamps and self._scan_input() != (spool.count, checksum):
                raise sayback.SaybackError("the input changed during the run", "Run the command again.", files[0])
            write_rows(self.output, spool, main)
            deque(tally.count(spool), maxlen=0)  # exhausts the iterator, which fills the tally
            if ending_of(self.output) == ".txt" and tally.flagged:
                state = "are unverified" if main == "text" else "have problems"
                counted = f"{tally.flagged:,} of {tally.results:,} lines"
                note(f"{self.output}: {counted} {state}, and a .txt file cannot say which.")
            if write_import:
                write_import(spool)
        elif write_import:
            write_import(tally.count(rows(0)))
        elif sys.stdout.isatty():
            show(tally.count(rows(0)), main)
        else:
            write_json_lines(sys.stdout, tally.count(rows(0)))
            sys.stdout.flush()
        if self.problems and self._sheet:
            write_rows(self.problems, self._sheet, "message", more=COLUMNS)
        if self.junit and self._report:
            self._report.write(self.junit)
        if self.output:
            spool.path.unlink()
        return tally

    def _open_import(self, path: Path, stack: ExitStack) -> Callable[[Iterable[Row]], None]:
        """Refuse an import that cannot be made, or return the function that writes it from the results."""
        if self.call.method == "parse":
            attributes = AttributeImport(self.source, path, stack)
            return lambda rows: report_filled(attributes.write(rows))
        from sayback.grounded.writer import MIXED, MODEL
        from sayback.writing.plain import PLAIN

        texts = TextImport(
            self.source,
            path,
            stack,
            replace=self.replaces,
            fallbacks=(PLAIN, MODEL, MIXED) if self.stored.writing.writer else (),
            store_view=self.store_view,
            translations=self.translations,
        )
        return lambda rows: report_import(texts.write(rows))

    def _items(self) -> Iterator[Item]:
        shape = SHAPES["check" if self.call.keywords.get("fill") else self.call.method]
        return read_items(self.source, shape, parse=self._parse)

    def _prepare(self, model: "sayback.Model", total: int | None) -> Callable[[int], Iterator[Row]]:
        """Choose the number of workers. Return a function that skips the first N items and yields the rest's rows."""
        import torch

        from sayback.devices import pick_device
        from sayback.parsing.spelling import sample_cells

        self.call.on(model, iter(()))  # refuses a wrong option now
        is_large = (total or 0) >= _FEWEST_FOR_WORKERS and pick_device(self.stored.device).type == "cpu"
        workers = self.workers or (
            min(torch.get_num_threads(), _MOST_WORKERS) if is_large and not model.writer_settings.writer else 1
        )

        def rows(done: int) -> Iterator[Row]:
            call, items = self.call, self._items()
            if call.keywords.get("fill"):  # every worker, and a resumed run, must spell by the same cells
                cells, items = sample_cells(items)
                call = Call(call.method, {**call.keywords, "cells": cells})
            items = islice(items, done, None)
            return call.on(model, items) if workers == 1 else share(self.stored, call, items, workers)

        return rows

    def _checked_again(self, model: "sayback.Model", rows: Iterator[Row]) -> Iterator[Row]:
        """Recheck the rows of a spool that an earlier version of the checks left.

        A generated text that no longer passes is written again. So is one that `check` cannot judge: a rewritten text
        rests on the old one too, and a short one may leave facts out.
        """
        if self.call.method == "parse":
            yield from rows
            return
        items, wanted = self._items(), self.source.wanted
        if self.call.method == "check" or wanted.rewrite or wanted.max_chars:
            yield from self.call.on(model, (item for _, item in zip(rows, items, strict=False)))
            return
        while done := list(islice(rows, BATCH_SIZE)):
            given = [replace(item, text=row["text"]) for row, item in zip(done, items, strict=False)]
            checked = [result.to_dict() for result in model.check(given, allow=self.call.keywords.get("allow"))]
            stays = [row["verified"] and "variants" not in old for row, old in zip(checked, done, strict=True)]
            again = self.call.on(model, (item for item, kept in zip(given, stays, strict=True) if not kept))
            for row, old, kept in zip(checked, done, stays, strict=True):
                yield row | {"writer": old.get("writer", "model")} if kept else next(again)

    def _scan_input(self) -> tuple[int, str]:
        """Read the whole input, and return its number of items and its checksum.

        Reading is quick, and this way a bad last row is refused before any work is done.
        """
        count, digest = 0, hashlib.sha256()
        for item in self._items():
            count += 1
            digest.update(content(item) + ascii(item.kept).encode())
            if self.source.wanted.rewrite:
                digest.update(ascii(item.notices).encode())
            if item.record and (item.record.nested or not self.stored.folder):  # paths and nulls affect its result
                digest.update(ascii((item.record.nested, item.record.unknown)).encode())
        return count, digest.hexdigest()

    def _fill_spool(
        self, spool: Spool, model: "sayback.Model", rows: Callable[[int], Iterator[Row]], total: int | None
    ) -> None:
        """Append the results to the spool, after those of an interrupted run if this one resumes it."""
        from rich.console import Console
        from rich.progress import track

        done = 0
        if self.resume and spool.path.exists():
            items = self._items() if self.call.method == "parse" else model.unread.set_aside(self._items())
            done = spool.resume(items, partial(self._checked_again, model))
            note(f"Going on after {done:,} of {total:,} items.")
        else:
            was_there = spool.path.exists()
            spool.start()
            if self.resume or was_there:
                note("No interrupted run is there to go on with." if self.resume else f"Discarding {spool.path}.")
        console = Console(stderr=True)
        try:
            spool.extend(
                track(rows(done), "", total, done, console=console, transient=True, disable=not console.is_terminal)
            )
        except BaseException as error:
            if total is None:  # the input cannot be reread, so the run cannot be resumed
                spool.path.unlink(missing_ok=True)
            elif isinstance(error, KeyboardInterrupt):
                note("Interrupted. To go on, add --resume to the same command.")
            raise


def _stamps(files: list[Path]) -> list[tuple[int, int] | None]:
    return [(file.stat().st_mtime_ns, file.stat().st_size) if file.exists() else None for file in files]
