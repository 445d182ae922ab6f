"""Handing work to a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, nullcontext
from typing import Any

from joblib import ParallelBackendBase, parallel_config

from workbench.errors import InputError
from workbench.experiment.stages import library_versions
from workbench.sources import whole_package

# Its advice is for those who write Dask programs, and comes with every batch of utterances.
warnings.filterwarnings("ignore", "Sending large graph")


def source_version() -> tuple[str, tuple[str, ...]]:
    return whole_package().digest, library_versions()


@contextmanager
def connect(address: str | None) -> Iterator[Any]:
    """A client of the scheduler at this address, or None with no address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask. Run: pip install distributed") from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {address}: {error}. Give the address that `dask scheduler` prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=300)
        except TimeoutError:
            raise InputError(f"{address} has no workers. Run: dask worker {address}") from None
        # Other code would give other numbers without a word.
        versions = client.run(source_version, on_error="return")
        if others := [worker for worker, own in versions.items() if own != source_version()]:
            raise InputError(
                f"The worker {others[0]} does not have this workbench's code and library versions."
                " Install the same on every worker, and restart them."
            )
        try:
            yield client
        except (KilledWorker, CancelledError) as error:
            raise ConnectionError(f"The cluster at {address} gave up: {error}") from None


@contextmanager
def spread_over(address: str | None) -> Iterator[None]:
    """Send per-phone and per-utterance work to the cluster, if there is one."""
    with connect(address) as client, parallel_config(_Backend(client)) if client else nullcontext():
        yield


class _Backend(ParallelBackendBase):
    """joblib's own Dask backend waits for ever once a task or the scheduler is lost."""

    supports_retrieve_callback = True
    default_n_jobs = -1

    def __init__(self, client: Any) -> None:
        super().__init__()
        self._client, self._executor = client, client.get_executor(pure=False)

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, sum(self._client.nthreads().values()))  # with 1, joblib keeps the work here

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future[Any]:
        future = self._executor.submit(func)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future[Any]) -> Any:
        return out.result()
