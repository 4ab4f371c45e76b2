"""Long work, in a thread of its own, so that it survives clicks and reloads."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable

from goforest.errors import InputError

_log = logging.getLogger(__name__)


class Cancelled(Exception):
    pass


class Job:
    """A job is also the Reporter of its work."""

    def __init__(self, label: str) -> None:
        self.label = label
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

    def refuse(self, reason: str) -> None:
        self.error, self.running = reason, False

    def start(self, work: Callable[["Job"], None]) -> None:
        threading.Thread(target=self._run, args=(work,), name=self.label, daemon=True).start()

    def _run(self, work: Callable[["Job"], None]) -> None:
        if sys.platform == "linux":
            os.nice(5)  # there it holds for this thread and its children alone, so clicks come first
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
