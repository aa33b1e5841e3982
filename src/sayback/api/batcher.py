"""Merging the calls that arrive together into one, on one thread."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, NamedTuple, TypeVar

Task = TypeVar("Task")
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


class _Job(NamedTuple):
    task: Any
    items: Sequence[Any]
    share: float
    outcomes: Future[Any]


class Batcher(Generic[Task, Item, Outcome]):
    """Calls `run(task, items)` on a thread of its own, with the items of several jobs whose tasks are equal.

    It never waits to fill a batch: a batch is whatever arrived while the thread was busy with the last one.
    """

    def __init__(self, run: Callable[[Task, Sequence[Item]], list[Outcome]]) -> None:
        self._run = run
        self._start()

    def _start(self) -> None:
        self._waiting, self._lock = deque[_Job](), threading.Lock()
        self._worker, self._process = ThreadPoolExecutor(1, "sayback-model"), os.getpid()

    def queue(self, task: Task, items: Sequence[Item], share: float) -> Future[list[Outcome]]:
        """Add a job, which fills this `share` of a batch. Cancelling its future drops it, if it has not begun."""
        if self._process != os.getpid():  # no thread survives a fork, as of a web server's workers
            self._start()
        job = _Job(task, items, share, Future())
        with self._lock:
            self._waiting.append(job)
        self._worker.submit(self._run_next_batch)  # once for each job; it does nothing if no job is left waiting
        return job.outcomes

    def call(self, work: Callable[[], Any]) -> Future[Any]:
        """Run other work on the thread."""
        return self._worker.submit(work)

    def close(self) -> None:
        self._worker.shutdown()

    def _run_next_batch(self) -> None:
        """Answer the oldest job, and with it as many of the same task as fit."""
        batch, passed_over, filled = list[_Job](), list[_Job](), 0.0
        with self._lock:
            while self._waiting and filled < 1:
                job = self._waiting.popleft()
                if not batch or (job.task == batch[0].task and filled + job.share <= 1 + 1e-9):
                    batch.append(job)
                    filled += job.share
                else:
                    passed_over.append(job)
            self._waiting.extendleft(reversed(passed_over))
        if wanted := [job for job in batch if job.outcomes.set_running_or_notify_cancel()]:
            self._answer(wanted)

    def _answer(self, batch: list[_Job]) -> None:
        try:
            outcomes = self._run(batch[0].task, [item for job in batch for item in job.items])
        except Exception as error:
            if len(batch) == 1:
                batch[0].outcomes.set_exception(error)
            else:  # rerun each job alone, so that only the one at fault gets the error
                for job in batch:
                    self._answer([job])
        else:
            for job in batch:
                job.outcomes.set_result(outcomes[: len(job.items)])
                outcomes = outcomes[len(job.items) :]
