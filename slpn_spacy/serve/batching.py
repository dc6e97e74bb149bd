"""Many requests into batches, such that a large one holds up no small one."""

import asyncio
import heapq
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import NamedTuple

from ..bulk.input_rows import InputRow
from .limits import BACKLOG, LONG_TEXT

TEXT = "text"
_CHARACTERS_PER_BATCH = 4000
"""Enough to share a call's fixed cost, and little for a newcomer to wait for."""
_CHARACTERS_PER_TEXT = 20
"""What a text costs, however short it is."""

Annotate = Callable[[Sequence[InputRow]], list[bytes]]


class QueueFull(Exception):
    pass


class _Waiting(NamedTuple):
    turn: int
    arrival: int
    cost: int
    row: InputRow
    answer: asyncio.Future[bytes]


class Lane:
    """One thread's queue. No batch waits to fill: it is what came while the last one ran.

    Requests share the thread equally, by characters. A text's turn is the turn that was being
    served when it came, plus the cost of its request's texts up to and including itself.
    """

    def __init__(self, annotate: Annotate) -> None:
        self._annotate = annotate
        self._thread = ThreadPoolExecutor(1)
        self._waiting: list[_Waiting] = []
        self._arrivals = count()
        self._turn = 0
        self._working: asyncio.Task[None] | None = None

    def submit(self, rows: Sequence[InputRow]) -> dict[int, asyncio.Future[bytes]]:
        """Each row's answer, by its number. One that is cancelled in time costs no work."""
        loop, turn = asyncio.get_running_loop(), self._turn
        answers = {row.number: loop.create_future() for row in rows}
        for row in rows:
            cost = len(row.fields[TEXT]) + _CHARACTERS_PER_TEXT
            turn += cost
            entry = _Waiting(turn, next(self._arrivals), cost, row, answers[row.number])
            heapq.heappush(self._waiting, entry)
        if rows and (self._working is None or self._working.done()):
            self._working = loop.create_task(self._work())
        return answers

    def drop_cancelled(self) -> None:
        self._waiting = sorted(entry for entry in self._waiting if not entry.answer.done())

    def _next_batch(self) -> list[_Waiting]:
        batch: list[_Waiting] = []
        room = _CHARACTERS_PER_BATCH
        while self._waiting and (not batch or self._waiting[0].cost <= room):
            batch.append(entry := heapq.heappop(self._waiting))
            self._turn = entry.turn
            room -= entry.cost
        return batch

    async def _work(self) -> None:
        while batch := self._next_batch():
            job = self._thread.submit(self._annotate, [entry.row for entry in batch])
            await asyncio.wait([lines := asyncio.wrap_future(job)])
            for index, entry in enumerate(batch):
                if entry.answer.done():
                    continue
                if error := lines.exception():
                    entry.answer.set_exception(error)
                else:
                    entry.answer.set_result(lines.result()[index])


class Batcher:
    """A text cannot be paused once begun, so long ones have a lane of their own."""

    def __init__(self, short: Annotate, long: Annotate, max_requests: int) -> None:
        self._short, self._long = Lane(short), Lane(long)
        self._max_requests = max_requests
        self._characters = 0
        self.requests = 0

    async def annotate(self, texts: Sequence[str]) -> list[bytes]:
        """Each text's row as JSON, in order."""
        size = sum(map(len, texts))
        if self.requests >= self._max_requests:
            raise QueueFull(f"The queue is at its limit of {self._max_requests:,} requests.")
        if size > LONG_TEXT and self._characters > BACKLOG:
            raise QueueFull(f"The queue is over its limit of {BACKLOG:,} characters.")
        rows = [InputRow(number, {TEXT: text}) for number, text in enumerate(texts, 1)]
        answers = self._short.submit([row for row in rows if len(row.fields[TEXT]) <= LONG_TEXT])
        answers |= self._long.submit([row for row in rows if len(row.fields[TEXT]) > LONG_TEXT])
        self.requests += 1
        self._characters += size
        try:
            return [await answers[row.number] for row in rows]
        except BaseException:
            for answer in answers.values():
                answer.cancel()
            self._short.drop_cancelled()
            self._long.drop_cancelled()
            raise
        finally:
            self.requests -= 1
            self._characters -= size
