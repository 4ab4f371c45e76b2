"""Keeping the answers of finished tasks on disk, so that an interrupted run goes on where it stopped."""

import functools
import shutil
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import joblib
import numpy as np

import goforest
from goforest.io.writing import write_whole
from goforest.result import Reporter
from goforest.stats.parallel import run_tasks

KEPT_DAYS = 30  # after which an interrupted run is taken to be given up

_finished: ContextVar[list["Checkpoint"] | None] = ContextVar("finished", default=None)


@contextmanager
def keeping_checkpoints() -> Iterator[None]:
    """Discard finished runs' answers only once this block, which saves their results, has ended well."""
    finished: list[Checkpoint] = []
    token = _finished.set(finished)
    try:
        yield
    finally:
        _finished.reset(token)
    for checkpoint in finished:
        checkpoint.discard()


class Checkpoint:
    """The answers that belong to one `identity`: everything that they depend on, besides their task.

    They lie in a folder of their own under `parent`. Without a parent, nothing is kept.
    """

    def __init__(self, parent: Path | None, identity: Any) -> None:
        self.folder = parent / f"run-{joblib.hash((goforest.__version__, identity))}" if parent else None
        for old in parent.glob("run-*") if parent else ():
            with suppress(FileNotFoundError):
                if old.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                    shutil.rmtree(old, ignore_errors=True)

    def run(
        self,
        function: Callable[[Any, Any], np.ndarray],
        shared: Any,
        tasks: Sequence[tuple[int, ...]],
        *,
        name: str,
        n_jobs: int | None,
        report: Reporter,
        stage: str,
    ) -> Generator[np.ndarray, None, None]:
        """As `run_tasks`, but a task whose answer was kept under this `name` is not run again."""
        files = ["-".join(map(str, [name, *task])) + ".npy" for task in tasks]
        kept = [self._read(file) for file in files]
        missing = [task for task, answer in zip(tasks, kept, strict=True) if answer is None]
        if len(missing) < len(tasks):
            stage += f" (resumed with {len(tasks) - len(missing)} of {len(tasks)} done)"
        fresh = run_tasks(function, shared, missing, n_jobs=n_jobs, report=report, stage=stage)
        with closing(fresh):
            for file, answer in zip(files, kept, strict=True):
                yield self._write(file, next(fresh)) if answer is None else answer
            next(fresh, None)  # for its last report

    def discard(self) -> None:
        if (finished := _finished.get()) is not None:
            finished.append(self)
        elif self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)

    def _read(self, file: str) -> np.ndarray | None:
        try:
            return np.load(self.folder / file, allow_pickle=False) if self.folder else None
        except (OSError, ValueError, EOFError):
            return None

    def _write(self, file: str, answer: np.ndarray) -> np.ndarray:
        if self.folder:
            with suppress(FileNotFoundError):  # an identical run has just finished, and discarded the folder
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_whole(self.folder, {file: functools.partial(np.save, arr=answer)})
        return answer
