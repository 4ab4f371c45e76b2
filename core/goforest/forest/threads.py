"""Sharing trees out to threads."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from joblib import effective_n_jobs

BATCH = 25

Progress = Callable[[int], None]
"""Told how many more trees are done. It stops the work by raising."""

T = TypeVar("T")


def in_batches(
    work: Callable[[int, int], T], n_trees: int, n_jobs: int | None, progress: Progress | None = None
) -> Iterator[T]:
    """Yield work(first, last) for consecutive batches of trees, in order.

    Batches do not depend on the number of threads, so neither does a floating-point sum over them.
    Only a few results wait to be taken at a time.
    """
    n_threads = effective_n_jobs(n_jobs)
    if n_threads == 1:
        for first in range(0, n_trees, BATCH):
            yield work(first, min(first + BATCH, n_trees))
            if progress:
                progress(min(BATCH, n_trees - first))
        return
    running: deque[tuple[int, Future[T]]] = deque()
    with ThreadPoolExecutor(n_threads) as pool:
        for first in range(0, n_trees, BATCH):
            last = min(first + BATCH, n_trees)
            running.append((last - first, pool.submit(work, first, last)))
            while len(running) > (2 * n_threads if last < n_trees else 0):
                size, future = running.popleft()
                yield future.result()
                if progress:
                    progress(size)
