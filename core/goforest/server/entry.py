"""One open analysis: changing it, running its jobs, and keeping its file up to date.

Several servers may use one folder. A server holds an analysis's lock file from its first change or job until all is
saved, and reads the file again if another has written it, so none undoes another's work.
"""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from goforest.analysis import Analysis, load_analysis, save_analysis
from goforest.errors import InputError
from goforest.result import Result
from goforest.server.jobs import Job
from goforest.server.queueing import JobQueue
from goforest.server.shelves import lock_path

SAVING = "saving"
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 1.0, 30.0  # the wait doubles, as a full disk may stay full

Stamp = tuple[int, int, int]

guards: list[Callable[["Entry"], None]] = []
"""Each is called before any change to an entry, and forbids it by raising."""

_log = logging.getLogger(__name__)


def file_stamp(path: Path) -> Stamp | None:
    """What tells one writing of a file from the next. None if there is no file."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


class _Saved(NamedTuple):
    """What the file holds."""

    stamp: Stamp | None
    version: int
    name: str
    groups: list[tuple[str, int, Mapping[str, Result]]]  # each one's name, trees and results

    @classmethod
    def of(cls, stamp: Stamp | None, version: int, analysis: Analysis) -> "_Saved":
        groups = [(name, group.n_trees, group.results) for name, group in analysis.groups.items()]
        return cls(stamp, version, analysis.dataset.name, groups)


class Entry:
    """One analysis as it is now, with its jobs. `stamp` is that of the file it was read from, if any."""

    def __init__(
        self,
        path: Path,
        analysis: Analysis,
        stamp: Stamp | None,
        queue: JobQueue,
        check_room: Callable[[Path], None],
    ) -> None:
        self.id, self.path, self.analysis = path.stem, path, analysis
        self.n_groups = len(analysis.groups)
        self.looked_at: list[int] = []  # the groups' indices, the latest first
        self.jobs: dict[str, Job] = {}
        self.version, self.deleted = 0, False
        self.save_error: str | None = None
        self._saved = _Saved.of(stamp, 0 if stamp else -1, analysis)
        self._queue, self._check_room = queue, check_room
        self._file_lock = FileLock(lock_path(path), blocking=False, thread_local=False)
        self._n_jobs = 0
        self._retry: threading.Timer | None = None
        self._changing, self._saving = threading.RLock(), threading.Lock()

    @property
    def analysis(self) -> Analysis:
        return self._now[0]

    @analysis.setter
    def analysis(self, analysis: Analysis) -> None:
        self._now: tuple[Analysis, dict[int, Analysis]] = (analysis, {})

    @property
    def unsaved(self) -> bool:
        return self.version != self._saved.version

    def turned_to(self, index: int) -> Analysis:
        """The analysis turned to a group. It is kept until the next change, and its rankings with it."""
        analysis, turned = self._now
        if index not in turned:
            turned[index] = analysis.of_group(list(analysis.groups)[index])
        return turned[index]

    def look_at(self, index: int) -> None:
        """Note that a group is on screen."""
        self.looked_at = list(dict.fromkeys([index, *self.looked_at]))

    def job_name(self, name: str, index: int) -> str:
        """What a job of one group is called among `jobs`."""
        return f"{name}@{index}" if self.n_groups > 1 else name

    def unsaved_parts(self) -> list[str]:
        """What the file lacks, in words."""
        now, saved = self.analysis, self._saved
        if saved.stamp is None:
            return ["the whole analysis"]
        parts = []
        for index, group in enumerate(now.groups.values()):
            old_name, n_trees, results = saved.groups[index]
            of_group = f" of {group.group}" if self.n_groups > 1 else ""
            if group.n_trees > n_trees:
                parts.append(f"{group.n_trees - n_trees:,} trees{of_group}")
            for name, result in group.results.items():
                if results.get(name) is not result:
                    job = self.jobs.get(self.job_name(name, index))
                    parts.append(f"the result of “{job.label if job else name + of_group}”")
            if group.group != old_name:
                parts.append(f"the new name of {old_name}")
        if now.dataset.name != saved.name:
            parts.append("its new name")
        return parts or ["its latest change"]

    def running(self) -> dict[str, Job]:
        """The jobs that run or wait."""
        return {name: job for name, job in list(self.jobs.items()) if job.running}

    def refresh(self) -> None:
        """Take up what another server has saved, or that it has deleted the file."""
        with self._changing:
            if not self._file_lock.is_locked:
                self._read_if_changed()

    def check_free(self) -> None:
        """Raise InputError if the analysis cannot be changed now."""
        with self._claimed():
            pass

    def change(self, edit: Callable[[Analysis], Analysis]) -> None:
        self._guard()
        with self._claimed():
            self.analysis = edit(self.analysis)
            self.version += 1

    def save(self) -> None:
        """Write the file. A failure is kept in `save_error`, and the save is tried again until it works."""
        with self._saving:
            with self._changing:
                version, analysis = self.version, self.analysis
                # Another server may have deleted it, and saving would bring it back.
                if self._saved.stamp and self.path.parent.is_dir() and not self.path.exists():
                    self.deleted = True
            try:
                if self.unsaved and not self.deleted:
                    self.path.parent.mkdir(exist_ok=True)
                    save_analysis(analysis, self.path)
                    self._saved = _Saved.of(file_stamp(self.path), version, analysis)
            except Exception as error:
                self._retry_later(error)
            else:
                self.save_error = None
            self._release_if_idle()

    def start_job(self, name: str, label: str, work: Callable[[Job], None], *, follows: bool = False) -> None:
        """Queue `work`, unless a job of this name runs or waits. What it changed is always saved.

        A job that the server has no room for fails at once. One that `follows` is the next step of a running job.
        """

        def work_and_save(job: Job) -> None:
            try:
                with self._queue.turn(job):
                    self._check_room(self.path)  # again, since the jobs before it have taken some
                    work(job)
            finally:
                with self._changing:
                    self._n_jobs -= 1
                self.save()

        self._guard()
        with self._changing:
            if name in self.running():
                return
            job = self.jobs[name] = Job(label, self.path.parent.name, follows=follows)
            try:
                with self._claimed():
                    self._check_room(self.path)
                    self._queue.join(job)
                    self._n_jobs += 1
                    job.start(work_and_save)
            except InputError as error:
                job.error, job.running = str(error), False
            if self.unsaved:
                self.start_saving()

    def start_saving(self, label: str = "Saving the analysis") -> None:
        """Save in the background, outside the queue. A save under way may have missed a change, so this follows it."""
        with self._changing:
            self.jobs[SAVING] = Job(label)
            self.jobs[SAVING].start(lambda _: self.save())

    def change_and_save(self, edit: Callable[[Analysis], Analysis]) -> None:
        """For a change that no job follows."""
        self.change(edit)
        self.start_saving()

    def dismiss(self, name: str) -> None:
        """Forget a job that has failed."""
        self._guard()
        if name not in self.running():
            self.jobs.pop(name, None)

    def discard(self) -> None:
        """Stop its jobs and never save it again, so that its file can be deleted."""
        for job in self.running().values():
            job.cancel()
        with self._saving:
            self.deleted, self.save_error = True, None

    def _guard(self) -> None:
        for guard in guards:
            guard(self)

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        """Keep other threads out, and other servers too until all is saved."""
        with self._changing:
            try:
                if not self._file_lock.is_locked:
                    self._lock_file()
                yield
            finally:
                self._release_if_idle()

    def _lock_file(self) -> None:
        try:
            self._file_lock.acquire()
        except Timeout:
            raise InputError(
                "Another GO Forest server is working on this analysis. Try again when it has finished."
            ) from None
        except OSError as error:
            raise InputError(f"The server cannot write to its analyses folder: {error.strerror}.") from error
        self._read_if_changed()
        if self.deleted:
            raise InputError("This analysis has been deleted.")

    def _release_if_idle(self) -> None:
        with self._changing:
            if not self._n_jobs and (self.deleted or not self.unsaved):
                self._file_lock.release()

    def _read_if_changed(self) -> None:
        if self.unsaved or (stamp := file_stamp(self.path)) == self._saved.stamp:
            return
        if stamp is None:
            self.deleted = True
        else:
            self.analysis = load_analysis(self.path)
            self.version += 1
            self._saved = _Saved.of(stamp, self.version, self.analysis)

    def _retry_later(self, error: Exception) -> None:
        wait = 2 * self._retry.interval if self._retry and self.save_error else FIRST_RETRY_SECONDS
        if self._retry:
            self._retry.cancel()
        if isinstance(error, OSError | InputError):
            self.save_error = str(getattr(error, "strerror", None) or error).rstrip(".")
        else:
            _log.error("Saving failed", exc_info=error)
            self.save_error = "The server's log has the reason"
        self._retry = threading.Timer(min(wait, LAST_RETRY_SECONDS), self.save)
        self._retry.daemon = True
        self._retry.start()
