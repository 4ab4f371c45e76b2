"""Sharing work out to threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from joblib import effective_n_jobs

BATCH = 25  # trees in a task: enough to repay starting it, few enough for progress to show

Progress = Callable[[int], None]
"""Told how many more trees are done. It stops the work by raising."""

T = TypeVar("T")


def in_batches(
    work: Callable[[int, int], T], n_trees: int, n_jobs: int | None, progress: Progress | None = None
) -> Iterator[T]:
    """Yield work(first, last) for consecutive batches of trees, in order.

    Batches do not depend on the number of threads, so neither does a floating-point sum over them.
    """
    batches = ((first, min(first + BATCH, n_trees)) for first in range(0, n_trees, BATCH))
    return in_order(((last - first, partial(work, first, last)) for first, last in batches), n_jobs, progress)


def in_order(
    tasks: Iterable[tuple[int, Callable[[], T]]], n_jobs: int | None, progress: Progress | None
) -> Iterator[T]:
    """Yield the results of tasks, each given with its worth in trees. Only a few wait to be taken at a time."""
    n_threads = effective_n_jobs(n_jobs)
    for n_trees, result in tasks if n_threads == 1 else _started(tasks, n_threads):
        yield result()
        if progress:
            progress(n_trees)


def _started(
    tasks: Iterable[tuple[int, Callable[[], T]]], n_threads: int
) -> Iterator[tuple[int, Callable[[], T]]]:
    running: deque[tuple[int, Callable[[], T]]] = deque()
    pool = ThreadPoolExecutor(n_threads)
    try:
        for n_trees, task in tasks:
            running.append((n_trees, pool.submit(task).result))
            if len(running) > 2 * n_threads:
                yield running.popleft()
        while running:
            yield running.popleft()
    finally:
        pool.shutdown(cancel_futures=True)
