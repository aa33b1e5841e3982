"""The service's requests as jobs for the model's thread, in chunks, so that a long one blocks no other."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import Future

from sayback.api import batcher
from sayback.files.item import Item
from sayback.results import Result
from sayback.web.replies import Refusal
from sayback.web.tasks import Task, weight


class Batcher(batcher.Batcher[Task, Item, Result]):
    def __init__(self, run: Callable[[Task, Sequence[Item]], list[Result]]) -> None:
        super().__init__(run)
        self._awaited: set[asyncio.Future[list[Result]]] = set()
        self._has_given_up = False

    def submit(self, task: Task, items: Sequence[Item]) -> Future[list[Result]]:
        return self.queue(task, items, sum(map(weight, items)) / task.capacity)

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
