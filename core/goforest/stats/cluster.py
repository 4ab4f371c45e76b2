"""Running tasks on a Dask cluster, in a way that outlasts its workers. Importing this module needs Dask."""

import pickle
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import Any

from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError, FutureCancelledError
from distributed.comm import CommClosedError

from goforest.errors import InputError

CONNECT_SECONDS = 10
AHEAD = 1000  # tasks handed in at a time: enough to fill a large cluster, and few enough for its scheduler
LOST = (FutureCancelledError, ClosedClientError, CommClosedError, KilledWorker)


def run_there(
    client: Client, function: Callable[..., Any], shared: Any, tasks: Iterable[Any]
) -> Generator[Any, None, None]:
    """Yield function(shared, task) for each task, in order."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # The data go as a task, which the scheduler keeps. Scattered data would be lost with their workers.
        sent = client.submit(pickle.loads, pickle.dumps(shared), pure=False)
    waiting: deque[Future[Any]] = deque()
    try:
        for task in tasks:
            waiting.append(client.submit(function, sent, task, pure=False))
            if len(waiting) == AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        waiting.clear()  # Dask cancels a task once nothing refers to its future


def connect(address: str) -> Client:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None


def check_workers(client: Client, address: str) -> None:
    def installed_version() -> str:  # nested, so that it reaches a worker that cannot import this module
        from importlib.metadata import distributions

        return next((found.version for found in distributions(name="goforest")), "none")

    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The scheduler at {address} has no workers. Start one: dask worker {address}"
        ) from None
    for worker, version in client.run(installed_version).items():
        if version != installed_version():
            raise InputError(
                f"The worker at {worker} needs goforest {installed_version()}, and has {version}. "
                "Install the same version on every machine."
            )
