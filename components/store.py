"""The analyses that are open. They belong to the server, not to a browser tab, and each change is saved."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from weakref import WeakValueDictionary

from components.jobs import Job
from goforest.analysis import Analysis, load_analysis, save_analysis
from goforest.result import Result
from goforest.shelves import Shelves

SAVING = "saving"
KEEP_OPEN = 8
KEEP_BYTES = 2 * 2**30


class Entry:
    """One analysis as it is now, with its jobs."""

    def __init__(self, path: Path, analysis: Analysis, *, saved: bool) -> None:
        self.id, self.path, self.analysis = path.stem, path, analysis
        self.jobs: dict[str, Job] = {}
        self.version, self._saved_version, self.deleted = 0, 0 if saved else -1, False
        self._changing, self._saving = threading.RLock(), threading.Lock()

    @property
    def unsaved(self) -> bool:
        return self.version != self._saved_version

    def running(self) -> dict[str, Job]:
        return {name: job for name, job in list(self.jobs.items()) if job.running}

    def change(self, edit: Callable[[Analysis], Analysis]) -> None:
        with self._changing:
            self.analysis = edit(self.analysis)
            self.version += 1

    def save(self) -> None:
        with self._saving:
            version = self.version
            if self.unsaved and not self.deleted:
                save_analysis(self.analysis, self.path)
                self._saved_version = version

    def keep(self, name: str, result: Result) -> None:
        """Add a result and save."""
        self.change(lambda analysis: analysis.with_result(name, result))
        self.save()

    def start_job(self, name: str, label: str, work: Callable[[Job], None]) -> None:
        """Run `work` in the background, unless a job of this name is running. What it changed is always saved."""

        def work_and_save(job: Job) -> None:
            try:
                work(job)
            finally:
                self.save()

        with self._changing:
            if name not in self.running():
                self.jobs[name] = Job(label)
                self.jobs[name].start(work_and_save)

    def start_saving(self, label: str = "Saving the analysis") -> None:
        """Save in the background. A save that is under way may have missed a change, so this one queues behind it."""
        with self._changing:
            self.jobs[SAVING] = Job(label)
            self.jobs[SAVING].start(lambda _: self.save(), holds_exit=True)

    def change_and_save(self, edit: Callable[[Analysis], Analysis]) -> None:
        """For a change that no job follows."""
        self.change(edit)
        self.start_saving()

    def compute(self, name: str, label: str, function: Callable[[Analysis, Job], Result]) -> None:
        """Start a job that keeps function(analysis, report) as the result `name`."""

        def work(job: Job) -> None:
            before = self.analysis
            result = function(before, job)
            self.change(lambda now: now.with_result(name, result, computed_on=before))

        self.start_job(name, label, work)

    def dismiss(self, name: str) -> None:
        """Forget a job that has failed."""
        if name not in self.running():
            self.jobs.pop(name, None)

    def delete(self) -> None:
        for job in self.running().values():
            job.cancel()
        with self._saving:
            self.deleted = True
            self.path.unlink(missing_ok=True)


class Store:
    def __init__(self) -> None:
        self.shelves = Shelves()
        self.shelves.sweep()
        self._open: OrderedDict[str, Entry] = OrderedDict()
        # Closed ones too, while a page has them.
        self._alive: WeakValueDictionary[str, Entry] = WeakValueDictionary()
        self._lock, self._loading = threading.Lock(), threading.Lock()

    def add(self, analysis: Analysis, browser_key: str) -> Entry:
        """Open a new analysis. The caller saves it, or starts a job on it."""
        return self._remember(Entry(self.shelves.new_path(browser_key), analysis, saved=False))

    def get(self, analysis_id: str) -> Entry | None:
        """The analysis with this ID, opened from its file if need be. Raises InputError if that is damaged."""
        if entry := self._alive.get(analysis_id):
            return self._remember(entry)
        with self._loading:
            if entry := self._alive.get(analysis_id):
                return self._remember(entry)
            path = self.shelves.find(analysis_id)
            return self._remember(Entry(path, load_analysis(path), saved=True)) if path else None

    def already_open(self, analysis_id: str) -> Entry | None:
        return self._alive.get(analysis_id)

    def delete(self, analysis_id: str, browser_key: str) -> None:
        """Delete an analysis if it is on this browser's shelf."""
        for path in self.shelves.paths(browser_key):
            if path.stem == analysis_id:
                with self._loading, self._lock:
                    entry = self._alive.pop(analysis_id, None)
                    self._open.pop(analysis_id, None)
                if entry:
                    entry.delete()
                path.unlink(missing_ok=True)

    def _remember(self, entry: Entry) -> Entry:
        """Note the use of an entry, and close the saved, idle ones that were used longest ago."""
        with self._lock:
            self._open[entry.id] = self._alive[entry.id] = entry
            self._open.move_to_end(entry.id)
            for oldest in list(self._open.values())[:-1]:
                forests = (other.analysis.trees for other in self._open.values())
                if (
                    len(self._open) <= KEEP_OPEN
                    and sum(trees.nbytes for trees in forests if trees) <= KEEP_BYTES
                ):
                    break
                if not oldest.unsaved and not oldest.running():
                    del self._open[oldest.id]
        return entry


_making = threading.Lock()
_make_store = functools.cache(Store)


def store() -> Store:
    with _making:
        return _make_store()
