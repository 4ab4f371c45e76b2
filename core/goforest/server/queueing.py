"""The queue of long jobs. A few run at once, and visitors take turns."""

import itertools
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from goforest.errors import InputError
from goforest.server.jobs import Cancelled, Job

MAX_WAITING = 100  # each waiting job holds a thread and an analysis
MAX_WAITING_EACH = 20  # enough for every measure and test at once


class JobQueue:
    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._slots_each = max(slots - 1, 1)  # so one visitor's long jobs leave a slot for the others
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._last_turn: dict[str, int] = {}
        self._turns, self._closed = itertools.count(1), False
        self._changed = threading.Condition()

    def check_room(self, visitor: str) -> None:
        with self._changed:
            if sum(job.visitor == visitor for job in self._waiting) >= MAX_WAITING_EACH:
                raise InputError(
                    f"You have {MAX_WAITING_EACH} jobs in the queue. Let some finish, or cancel them, and try again."
                )
            if len(self._waiting) >= MAX_WAITING:
                raise InputError(f"The server has {MAX_WAITING} jobs in its queue. Try again later.")

    def join(self, job: Job) -> None:
        """Queue a job, which must then take its `turn`."""
        with self._changed:
            if not job.follows:
                self.check_room(job.visitor)
            if self._closed:
                job.cancel()
            self._waiting.append(job)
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
                (self._waiting if job.place else self._running).remove(job)
                self._deal()

    def close(self) -> None:
        """Cancel every job, and any that comes later."""
        with self._changed:
            self._closed = True
            for job in self._waiting + self._running:
                job.cancel()

    def _deal(self) -> None:
        """Fill the free slots, and tell the other jobs their places."""
        for job in self._in_order():
            its_visitors = sum(other.visitor == job.visitor for other in self._running)
            if len(self._running) < self._slots and its_visitors < self._slots_each:
                self._waiting.remove(job)
                self._running.append(job)
                job.place, self._last_turn[job.visitor] = None, next(self._turns)
        for place, job in enumerate(self._in_order(), 1):
            job.place = place
        present = {job.visitor for job in self._waiting + self._running}
        self._last_turn = {visitor: turn for visitor, turn in self._last_turn.items() if visitor in present}
        self._changed.notify_all()

    def _in_order(self) -> list[Job]:
        """A job's next step, then the job with the fewest of its visitor's ahead of it, then who has waited longest."""
        ahead, keys = Counter(job.visitor for job in self._running), {}
        for job in self._waiting:
            keys[job] = (not job.follows, ahead[job.visitor], self._last_turn.get(job.visitor, 0))
            ahead[job.visitor] += 1
        return sorted(self._waiting, key=keys.__getitem__)
