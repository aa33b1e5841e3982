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


class _Line:
    """The jobs that are waiting, with their `lock`, and the thread that does them."""

    def __init__(self) -> None:
        self.waiting, self.lock = deque[_Job](), threading.Lock()
        self.worker, self.turn = ThreadPoolExecutor(1, "sayback-model"), threading.Lock()


class Batcher(Generic[Task, Item, Outcome]):
    """Calls `run(task, items)` on a thread of its own, with the items of several jobs whose tasks are equal.

    It never waits to fill a batch: a batch is whatever arrived while the thread was busy with the last one.
    """

    def __init__(self, run: Callable[[Task, Sequence[Item]], list[Outcome]]) -> None:
        self._run, self._is_closed = run, False
        self._by_process: dict[int, _Line] = {}

    @property
    def _line(self) -> _Line:
        """Each process has its own, since no thread survives a fork, as of a web server's workers."""
        return self._by_process.get(os.getpid()) or self._by_process.setdefault(os.getpid(), _Line())

    def queue(self, task: Task, items: Sequence[Item], share: float) -> Future[list[Outcome]]:
        """Add a job, which fills this `share` of a batch. Cancelling its future drops it, if it has not begun."""
        job = _Job(task, items, share, Future())
        with self._line.lock:
            self._line.waiting.append(job)
        self.call(self._run_next_batch)  # once for each job; it does nothing if no job is left waiting
        return job.outcomes

    def call(self, work: Callable[[], Any]) -> Future[Any]:
        """Run other work on the thread.

        Once the main thread has ended, an executor takes no more work. Threads that go on then do their own, in turn.
        """

        def in_turn() -> Any:
            with self._line.turn:
                return work()

        try:
            return self._line.worker.submit(in_turn)
        except RuntimeError:
            if self._is_closed:
                raise
        outcome = Future[Any]()
        outcome.set_result(in_turn())
        return outcome

    def close(self) -> None:
        self._is_closed = True
        self._line.worker.shutdown()

    def _run_next_batch(self) -> None:
        """Answer the oldest job, and with it as many of the same task as fit."""
        batch, passed_over, filled = list[_Job](), list[_Job](), 0.0
        with (line := self._line).lock:
            while line.waiting and filled < 1:
                job = line.waiting.popleft()
                if not batch or (job.task == batch[0].task and filled + job.share <= 1 + 1e-9):
                    batch.append(job)
                    filled += job.share
                else:
                    passed_over.append(job)
            line.waiting.extendleft(reversed(passed_over))
        if wanted := [job for job in batch if job.outcomes.set_running_or_notify_cancel()]:
            self._answer(wanted)

    def _answer(self, batch: list[_Job]) -> None:
        try:
            outcomes = self._run(batch[0].task, [item for job in batch for item in job.items])
        except BaseException as error:  # a panic in a Rust library is no Exception, and its caller must not wait on
            if len(batch) == 1:
                batch[0].outcomes.set_exception(error)
            else:  # rerun each job alone, so that only the one at fault gets the error
                for job in batch:
                    self._answer([job])
        else:
            for job in batch:
                job.outcomes.set_result(outcomes[: len(job.items)])
                outcomes = outcomes[len(job.items) :]
