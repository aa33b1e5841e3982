"""Merging concurrent requests into one call of the model, on one thread."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from sayback.files.item import Item
from sayback.results import Result
from sayback.web.replies import Refusal
from sayback.web.tasks import Task, weight


class QueuedJob(NamedTuple):
    task: Task
    items: Sequence[Item]
    weight: int
    outcome: Future[list[Result]]


class Batcher:
    """Runs requests on the model's thread, merging those with the same task into one call.

    It never waits to fill a batch: a batch is whatever arrived while the model was busy with the last one.
    """

    def __init__(self, run: Callable[[Task, Sequence[Item]], list[Result]]) -> None:
        self._run = run
        self._waiting: list[QueuedJob] = []
        self._lock = threading.Lock()
        self._worker = ThreadPoolExecutor(1, "sayback-model")
        self._awaited: set[asyncio.Future[list[Result]]] = set()
        self._has_given_up = False

    def submit(self, task: Task, items: Sequence[Item]) -> Future[list[Result]]:
        job = QueuedJob(task, items, sum(map(weight, items)), Future())
        with self._lock:
            self._waiting.append(job)
        self._worker.submit(self._run_next_batch)  # once for each job; it does nothing if no job is left waiting
        return job.outcome

    def call(self, work: Callable[[], bool]) -> Future[bool]:
        """Run something other than a request on the model's thread."""
        return self._worker.submit(work)

    async def in_chunks(self, task: Task, items: Sequence[Item]) -> AsyncIterator[list[Result]]:
        """Yield the results in order. Each chunk joins the back of the queue, so a long input blocks no one."""
        done = 0
        for chunk in _chunks(items, task.capacity):
            if self._has_given_up:
                raise _stopped(done, len(items))
            outcome = asyncio.wrap_future(self.submit(task, chunk))
            self._awaited.add(outcome)
            try:
                await asyncio.wait([outcome])
            finally:
                self._awaited.remove(outcome)
                outcome.cancel()  # if its client has gone
            if outcome.cancelled():
                raise _stopped(done, len(items))
            yield outcome.result()
            done += len(chunk)

    def give_up(self) -> None:
        """End every `in_chunks` with an error that says how far it came. Call it on the event loop."""
        self._has_given_up = True
        for outcome in self._awaited:
            outcome.cancel()

    def close(self) -> None:
        self._worker.shutdown()

    def _run_next_batch(self) -> None:
        """Answer the oldest job, and with it as many of the same task as fit."""
        batch: list[QueuedJob] = []
        with self._lock:
            waiting, self._waiting, size = self._waiting, [], 0
            for job in waiting:
                if not batch or (job.task == batch[0].task and size + job.weight <= job.task.capacity):
                    batch.append(job)
                    size += job.weight
                else:
                    self._waiting.append(job)
        if wanted := [job for job in batch if job.outcome.set_running_or_notify_cancel()]:
            self._answer(wanted)

    def _answer(self, batch: list[QueuedJob]) -> None:
        try:
            results = self._run(batch[0].task, [item for job in batch for item in job.items])
        except Exception as error:
            if len(batch) == 1:
                batch[0].outcome.set_exception(error)
            else:  # rerun each job alone, so that only the one at fault gets the error
                for job in batch:
                    self._answer([job])
        else:
            for job in batch:
                job.outcome.set_result(results[: len(job.items)])
                results = results[len(job.items) :]


def _chunks(items: Sequence[Item], capacity: int) -> Iterator[Sequence[Item]]:
    """Runs of items whose weight is within `capacity`. An item that is heavier goes alone."""
    start = size = 0
    for at, item_weight in enumerate(map(weight, items)):
        if size and size + item_weight > capacity:
            yield items[start:at]
            start, size = at, 0
        size += item_weight
    if items:
        yield items[start:]


def _stopped(done: int, total: int) -> Refusal:
    cause = f"the service was stopped after {done:,} of {total:,} items"
    return Refusal(503, cause, "Once it is started again, send those that have no result.")
