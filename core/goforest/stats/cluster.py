"""joblib's Dask backend, made to outlast its workers. Importing this module needs Dask."""

import pickle
import warnings
from typing import Any

from distributed import Client, KilledWorker
from distributed.client import ClosedClientError, FutureCancelledError
from distributed.comm import CommClosedError
from joblib._dask import DaskDistributedBackend

from goforest.errors import InputError

CONNECT_SECONDS = 10
LOST = (FutureCancelledError, ClosedClientError, CommClosedError, KilledWorker)


class Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """At least 2: with fewer threads in the cluster, joblib would run the tasks here, or give up."""
        return max(2, sum(self.client.nthreads().values()))


def send(client: Client, shared: Any) -> Any:
    """Send data as a task. The scheduler keeps a task, whereas scattered data is lost with its workers."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(pickle.loads, pickle.dumps(shared), pure=False)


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
