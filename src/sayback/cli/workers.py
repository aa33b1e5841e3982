"""Splitting a large input among processes. Threads would not help, as much of the work holds the GIL."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import sayback
from sayback.cli.options import Writing
from sayback.files.item import Item
from sayback.files.writing import Row
from sayback.option_names import as_flag, formatting_options

_CHUNK = 1024  # items sent to a worker at a time
_JUDGED_CHUNK = 64  # the same for `check`, where each item needs the slow judge


class Stored(NamedTuple):
    """How to load a model in any process: its folder, if there is one, and the keywords of `load`."""

    folder: Path | None
    device: str | None = None
    judge: str | None = None
    config: Path | None = None
    writing: Writing = Writing()

    def load(self) -> "sayback.Model":
        load = sayback.Model.untrained if self.folder is None else partial(sayback.load, self.folder)
        return load(device=self.device, judge=self.judge, config=self.config, **self.writing.keywords())


class Call(NamedTuple):
    """The name of a method of `Model`, and the keywords to call it with."""

    method: str
    keywords: Mapping[str, Any]

    def on(self, model: "sayback.Model", items: Iterator[Item]) -> Iterator[Row]:
        return (result.to_dict() for result in getattr(model, f"iter_{self.method}")(items, **self.keywords))


def share(stored: Stored, call: Call, items: Iterator[Item], workers: int) -> Iterator[Row]:
    """Run the call in worker processes, and yield the results in order. It reads ahead only to keep them busy."""
    pending: deque[Future[list[Row]]] = deque()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start)
    try:
        while chunk := list(islice(items, _JUDGED_CHUNK if call.method == "check" else _CHUNK)):
            pending.append(pool.submit(_work, stored, call, chunk))
            if len(pending) > 2 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor:
        remedy = "Go on with fewer --workers, and with --resume if the results go to a file."
        raise sayback.SaybackError("a worker process was killed, perhaps for lack of memory", remedy) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(stored: Stored, call: Call, items: list[Item]) -> list[Row]:
    with formatting_options(as_flag):
        return list(call.on(_load(stored), iter(items)))


@cache
def _load(stored: Stored) -> "sayback.Model":
    import torch

    torch.set_num_threads(1)
    return load_for_bulk(stored)


def load_for_bulk(stored: Stored) -> "sayback.Model":
    """Load the model, and tune the whole process for a long run. Use it only in a process with no other job.

    Untuned, the garbage collector would scan all of PyTorch's objects, and each chunk, many times.
    """
    gc.set_threshold(0)  # no collection while it loads
    try:
        from sayback.devices import limit_kernel_cache

        limit_kernel_cache()
        return stored.load()
    finally:
        gc.freeze()
        gc.set_threshold(200_000)
