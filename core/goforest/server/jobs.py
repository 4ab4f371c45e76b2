"""Long work, in a thread of its own, so that it survives clicks and reloads."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable

from goforest.errors import InputError

NICENESS = 5  # a lower priority than the pages have, so that clicks come first

_log = logging.getLogger(__name__)


class Cancelled(Exception):
    """Ends the work of a job that was cancelled."""


class Job:
    """A visitor's piece of work, and also its Reporter.

    One that `follows` is the next step of a running job. It goes first, so that finished forests do not pile up
    in memory.
    """

    def __init__(self, label: str, visitor: str = "", *, follows: bool = False) -> None:
        self.label, self.visitor, self.follows = label, visitor, follows
        self.group = ""  # whose work it is, if the analysis has several
        self.running = True
        self.cancelled = False
        self.place: int | None = None  # in the queue, from 1, while it waits
        self.error: str | None = None
        self.stage, self.fraction = label, 0.0
        self._since = (time.monotonic(), 0.0)

    def __call__(self, stage: str, done: float, total: float) -> None:
        if self.cancelled:
            raise Cancelled
        fraction = min(done / total, 1.0) if total else 0.0
        if stage != self.stage:
            self._since = (time.monotonic(), fraction)
        self.stage, self.fraction = stage, fraction

    def cancel(self) -> None:
        self.cancelled = True

    def seconds_left(self) -> float | None:
        """For the current stage, at its pace so far."""
        spent, progress = time.monotonic() - self._since[0], self.fraction - self._since[1]
        return spent / progress * (1 - self.fraction) if progress > 0 and spent > 1 else None

    def start(self, work: Callable[["Job"], None]) -> None:
        threading.Thread(target=self._run, args=(work,), name=self.label, daemon=True).start()

    def _run(self, work: Callable[["Job"], None]) -> None:
        if sys.platform == "linux":
            os.nice(NICENESS)  # only on Linux does it leave the other threads alone
        try:
            work(self)
        except Cancelled:
            pass
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "The server ran out of memory. Try fewer trees."
        except OSError as error:
            self.error = f"The server could not use its disk: {error.strerror}."
        except Exception:
            _log.exception("%s failed", self.label)
            self.error = "Something went wrong in GO Forest. The server's log has the details."
        finally:
            self.running = False
