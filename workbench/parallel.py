"""Spreading independent jobs over the cores, or over a cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCHES = 32
_limit_lock = threading.Lock()
_limit_holders = 0
_limit: Any = None


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """``[function(item) for item in items]`` on all cores.

    Jobs run in threads, since NumPy and the compiled loops release the GIL, unless
    ``joblib.parallel_config`` names another backend. ``LOKY_MAX_CPU_COUNT`` caps the threads.
    """
    jobs = list(items)
    size = max(1, len(jobs) // _BATCHES)
    batches = [jobs[first : first + size] for first in range(0, len(jobs), size)]
    if len(batches) < 2:
        return _run_batch(function, jobs)
    with one_blas_thread():
        done = Parallel(n_jobs=-1, prefer="threads")(
            delayed(_run_batch)(function, batch) for batch in batches
        )
    return [result for batch in done for result in batch]


def _run_batch(function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    with one_blas_thread():
        return [function(item) for item in batch]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep matrix products on one thread, so that no result depends on the number of cores."""
    # The limit belongs to the process: the first thread in sets it and the last one out lifts it.
    global _limit, _limit_holders
    with _limit_lock:
        if _limit_holders == 0:
            _limit = _thread_pools().limit(limits=1, user_api="blas")
        _limit_holders += 1
    try:
        yield
    finally:
        with _limit_lock:
            _limit_holders -= 1
            if _limit_holders == 0:
                _limit.restore_original_limits()


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy brings its own BLAS, which must be loaded to be found)

    return ThreadpoolController()
