"""The analyses that are open. They belong to the server, not to a browser tab, and each change is saved."""

import functools
import gc
import logging
import threading
import time
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from goforest.analysis import Analysis, load_analysis
from goforest.errors import InputError
from goforest.server.capacity import Capacity, memory_of
from goforest.server.entry import Entry, file_stamp
from goforest.server.queueing import JobQueue
from goforest.server.shelves import Shelves, lock_path

KEEP_OPEN, KEEP_BYTES = 8, 2 * 2**30  # of idle analyses, so that going back to one needs no loading
STOP_SECONDS = 20  # for jobs to notice that they are cancelled, and to save

_log = logging.getLogger(__name__)


class Store:
    def __init__(self) -> None:
        self.shelves, self.capacity = Shelves(), Capacity()
        self.shelves.sweep()
        self.queue = JobQueue(self.capacity.jobs)
        self._open: OrderedDict[str, Entry] = OrderedDict()
        # A closed analysis that a page still holds must not be opened a second time.
        self._alive: WeakValueDictionary[str, Entry] = WeakValueDictionary()
        self._lock, self._loading = threading.Lock(), threading.Lock()
        # `atexit` is too late: by then Python has shut the thread pools that training and saving use.
        threading._register_atexit(self.close)  # type: ignore[attr-defined]

    def add(self, analysis: Analysis, browser_key: str) -> Entry:
        """Open a new analysis, which the caller saves or starts a job on. Raises InputError if there is no room."""
        shelf = self.shelves.shelf(browser_key)
        self.queue.check_room(shelf.name)
        self._check_room(shelf / "new")
        try:
            path = self.shelves.new_path(browser_key)
        except OSError as error:
            raise InputError(f"The server cannot keep a new analysis: {error.strerror}.") from error
        return self._remember(Entry(path, analysis, None, self.queue, self._check_room))

    def get(self, analysis_id: str) -> Entry | None:
        """The analysis with this ID, as its file has it. Raises InputError if that is damaged, or has no room."""
        if entry := self._alive.get(analysis_id) or self._load(analysis_id):
            entry.refresh()
            if not entry.deleted:
                return self._remember(entry)
            self._forget(analysis_id)
        return None

    def already_open(self, analysis_id: str) -> Entry | None:
        return self._alive.get(analysis_id)

    def entries(self) -> list[Entry]:
        """All that are in memory."""
        with self._lock:
            return list(self._alive.values())

    def delete(self, analysis_id: str, browser_key: str) -> None:
        """Delete an analysis if this browser lists it."""
        for path in self.shelves.paths(browser_key):
            if path.stem == analysis_id:
                with self._loading:
                    if entry := self._forget(analysis_id):
                        entry.discard()
                    path.unlink(missing_ok=True)
                with suppress(OSError):  # Windows keeps a file that is open
                    lock_path(path).unlink()

    def close(self) -> None:
        """Stop the jobs, and save all that they have shown."""
        self.queue.close()
        for entry in self.entries():
            entry.save()
        deadline = time.monotonic() + STOP_SECONDS
        while any(entry.running() for entry in self.entries()) and time.monotonic() < deadline:
            time.sleep(0.02)
        for entry in self.entries():
            if entry.save_error:
                _log.error("%s could not be saved: %s", entry.path, entry.save_error)

    def _load(self, analysis_id: str) -> Entry | None:
        with self._loading:
            if entry := self._alive.get(analysis_id):
                return entry
            if (path := self.shelves.find(analysis_id)) is None:
                return None
            self._check_memory(path)
            stamp = file_stamp(path)
            return self._remember(Entry(path, load_analysis(path), stamp, self.queue, self._check_room))

    def _check_room(self, path: Path) -> None:
        """Refuse new work on the analysis at `path` if the disk or the memory is at its limit."""
        if not self.shelves.is_owners(path.parent):
            self.capacity.check_disk(path.parent)
        self._check_memory(path)

    def _check_memory(self, path: Path) -> None:
        def others() -> int:
            return memory_of(entry.analysis for entry in self.entries() if entry.path != path)

        self._close_idle(keep=KEEP_OPEN)
        if others() > self.capacity.memory:
            self._close_idle(keep=0)
            gc.collect()
            self.capacity.check_memory(others())

    def _forget(self, analysis_id: str) -> Entry | None:
        with self._lock:
            self._open.pop(analysis_id, None)
            return self._alive.pop(analysis_id, None)

    def _remember(self, entry: Entry) -> Entry:
        with self._lock:
            self._open[entry.id] = self._alive[entry.id] = entry
            self._open.move_to_end(entry.id)
        self._close_idle(keep=KEEP_OPEN, spare=entry)
        return entry

    def _close_idle(self, keep: int, spare: Entry | None = None) -> None:
        """Close the saved, idle analyses that were used longest ago."""
        with self._lock:
            for oldest in list(self._open.values()):
                used = memory_of(entry.analysis for entry in self._open.values())
                if len(self._open) <= keep and used <= KEEP_BYTES:
                    break
                if oldest is not spare and not oldest.unsaved and not oldest.running():
                    del self._open[oldest.id]


_making = threading.Lock()
_make_store = functools.cache(Store)


def store() -> Store:
    with _making:
        return _make_store()
