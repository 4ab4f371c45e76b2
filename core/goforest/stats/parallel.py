"""Running many independent forests, on threads or on a Dask cluster."""

import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from joblib import Parallel, delayed

from goforest.errors import InputError
from goforest.result import Reporter, silent

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Answer = TypeVar("Answer")

_client: ContextVar[Any] = ContextVar("client", default=None)
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def run_tasks(
    function: Callable[[Shared, Task], Answer],
    shared: Shared,
    tasks: Sequence[Task],
    *,
    n_jobs: int | None = -1,
    report: Reporter = silent,
    stage: str = "Growing forests",
) -> Generator[Answer, None, None]:
    """Yield function(shared, task) for each task, in order: on `n_jobs` threads, or inside `on_cluster` there.

    Parameters
    ----------
    function : callable
        It is defined at the top of a module, uses one thread, leaves `shared` as it is, and takes its seed from its
        arguments. Its answer then does not depend on where it runs.
    shared : object
        What all tasks need. It is sent to a cluster once.
    tasks : sequence
        What differs between them.
    n_jobs : int, default=-1
        Threads; -1 for all cores.
    report : callable, optional
        Called with the stage, the tasks done and their number. No task starts once it has raised or the generator
        is closed.
    stage : str, optional
        What `report` is told is being done.

    Yields
    ------
    object
        Each task's answer.

    Examples
    --------
    >>> list(run_tasks(pow, 2, range(5)))
    [1, 2, 4, 8, 16]
    """
    report(stage, 0, len(tasks))
    client, abandoned = _client.get(), threading.Event()
    if client is None:
        calls = (delayed(_run_here)(abandoned, function, shared, task) for task in tasks)
        answers = Parallel(n_jobs, backend="threading", return_as="generator", batch_size=1)(calls)
    else:
        from goforest.stats.cluster import run_there

        answers = run_there(client, function, shared, tasks)
    try:
        for done, answer in enumerate(answers, 1):
            yield answer
            report(stage, done, len(tasks))
    finally:
        abandoned.set()
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # joblib's, on unused answers
            answers.close()


def stop_if_abandoned(*_progress: object) -> None:
    """End the running task if nobody waits for its answer. Tasks pass this as their `progress` or Reporter."""
    abandoned = _abandoned.get()
    if abandoned is not None and abandoned.is_set():
        raise CancelledError


def _run_here(abandoned: threading.Event, function: Callable[..., Answer], *arguments: Any) -> Answer:
    token = _abandoned.set(abandoned)
    try:
        return function(*arguments)
    finally:
        _abandoned.reset(token)


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Run the evaluations, refitting tests and simulations inside this block on a Dask cluster.

    Results equal those of a local run.

    Parameters
    ----------
    address : str
        The scheduler's, such as tcp://127.0.0.1:8786. Each worker needs the same version of goforest.

    Returns
    -------
    context manager
        It connects on entry, and raises `InputError` if the cluster cannot be used or is lost.

    Examples
    --------
    >>> from distributed import LocalCluster
    >>> here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    >>> cluster = LocalCluster(n_workers=1, processes=False, **here)
    >>> with cluster, on_cluster(cluster.scheduler_address):
    ...     list(run_tasks(pow, 2, range(3)))
    [1, 2, 4]
    """
    try:
        from goforest.stats import cluster
    except ImportError:
        raise InputError(
            "Using a cluster needs Dask. Install goforest with its extra, goforest[cluster]."
        ) from None
    client = cluster.connect(address)
    token = _client.set(client)
    try:
        with client:
            cluster.check_workers(client, address)
            yield
    except cluster.LOST as error:
        raise InputError(
            f"The cluster at {address} was lost, or its workers keep dying. See its logs, then run this again."
        ) from error
    finally:
        _client.reset(token)
