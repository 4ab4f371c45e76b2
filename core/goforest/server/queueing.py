"""The queue of long jobs. A few run at once, and visitors take turns."""

import itertools
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from goforest.errors import InputError
from goforest.server.jobs import Cancelled, Job

MAX_WAITING = 100
MAX_WAITING_EACH = 20


class JobQueue:
    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._slots_each = max(slots - 1, 1)  # so one visitor's long jobs leave a slot for the others
        self._waiting: list[Job] = []
        self._following: set[Job] = set()
        self._visitors: dict[Job, str] = {}  # of the jobs that wait or run
        self._last_turn: dict[str, int] = {}
        self._turns, self._closed = itertools.count(1), False
        self._changed = threading.Condition()

    def check_room(self, visitor: str) -> None:
        with self._changed:
            if sum(self._visitors[job] == visitor for job in self._waiting) >= MAX_WAITING_EACH:
                raise InputError(
                    f"You have {MAX_WAITING_EACH} jobs in the queue. Let some finish, or cancel them, and try again."
                )
            if len(self._waiting) >= MAX_WAITING:
                raise InputError(f"The server has {MAX_WAITING} jobs in its queue. Try again later.")

    def join(self, job: Job, visitor: str, *, follows: bool = False) -> None:
        """Queue a job, which must then take its `turn`. One that `follows` a running job comes next."""
        with self._changed:
            if not follows:
                self.check_room(visitor)
            if self._closed:
                job.cancel()
            self._visitors[job] = visitor
            self._waiting.append(job)
            if follows:  # it shares its forerunner's turn, so that finished forests do not pile up in memory
                self._following.add(job)
            self._deal()

    @contextmanager
    def turn(self, job: Job) -> Iterator[None]:
        """Wait for a slot, and hold it. Raises Cancelled if the job is cancelled first."""
        try:
            with self._changed:
                while job.place and not job.cancelled:
                    self._changed.wait(0.2)  # nothing announces a cancellation
            if job.cancelled:
                raise Cancelled
            yield
        finally:
            with self._changed:
                del self._visitors[job]
                self._following.discard(job)
                if job in self._waiting:
                    self._waiting.remove(job)
                self._deal()

    def close(self) -> None:
        """Cancel every job, and any that comes later."""
        with self._changed:
            self._closed = True
            for job in self._visitors:
                job.cancel()

    def _deal(self) -> None:
        """Fill the free slots, and tell the other jobs their places."""
        running = Counter(visitor for job, visitor in self._visitors.items() if job not in self._waiting)
        for job in self._in_order(running):
            visitor = self._visitors[job]
            if running.total() < self._slots and running[visitor] < self._slots_each:
                self._waiting.remove(job)
                running[visitor] += 1
                job.place, self._last_turn[visitor] = None, next(self._turns)
        for place, job in enumerate(self._in_order(running), 1):
            job.place = place
        self._last_turn = {v: turn for v, turn in self._last_turn.items() if v in self._visitors.values()}
        self._changed.notify_all()

    def _in_order(self, running: Counter[str]) -> list[Job]:
        """First the job with the fewest of its visitor's ahead of it; among equals, whoever's turn is longest ago."""
        ahead, keys = running.copy(), {}
        for job in self._waiting:
            visitor = self._visitors[job]
            keys[job] = (job not in self._following, ahead[visitor], self._last_turn.get(visitor, 0))
            ahead[visitor] += 1
        return sorted(self._waiting, key=keys.__getitem__)
