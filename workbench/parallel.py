"""Spreading independent jobs over the cores, or over a cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

from workbench.progress import report

_BATCHES = 32
_limit_lock = threading.Lock()
_limit_holders = 0
_limit = ExitStack()


def parallel_map[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], *, local: bool = False
) -> list[Result]:
    """``[function(item) for item in items]`` on all cores.

    Jobs run in threads, since NumPy and the compiled loops release the GIL, unless
    ``joblib.parallel_config`` names another backend. ``local`` keeps them in threads even so, for
    work that is quicker done than sent. ``LOKY_MAX_CPU_COUNT`` caps the threads.
    """
    jobs = list(items)
    backend = get_active_backend(prefer="threads", require="sharedmem" if local else None)[0]
    workers, here = backend.effective_n_jobs(-1), getattr(backend, "supports_sharedmem", False)
    # Every batch that goes elsewhere takes a copy of all that the function refers to.
    size = max(1, len(jobs) // (_BATCHES if here else 2 * workers))
    batches = [jobs[first : first + size] for first in range(0, len(jobs), size)]
    work, results = partial(_run_batch, function), []
    with one_blas_thread(), ExitStack() as stack:
        if len(batches) < 2:
            return [function(job) for job in jobs]
        if workers == 1:
            done: Iterable[list[Result]] = map(work, batches)
        elif here:  # joblib's threads are polled every 10 ms, which is as long as many a job takes
            threads = ThreadPoolExecutor(workers)
            stack.callback(threads.shutdown, cancel_futures=True)
            done = threads.map(work, batches)
        else:
            done = Parallel(-1, backend, batch_size=1)(map(delayed(work), batches))
        for batch in done:
            results += batch
            report(len(results) / len(jobs))
    return results


def _run_batch[Item, Result](function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    with one_blas_thread(), parallel_config(backend="sequential"):  # the cores are all taken
        return [function(item) for item in batch]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep matrix products on one thread, so that no result depends on the number of cores."""
    # The limit belongs to the process: the first thread in sets it and the last one out lifts it.
    global _limit_holders
    with _limit_lock:
        if _limit_holders == 0:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _limit_holders += 1
    try:
        yield
    finally:
        with _limit_lock:
            _limit_holders -= 1
            if _limit_holders == 0:
                _limit.close()


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy brings its own BLAS, which must be loaded to be found)

    return ThreadpoolController()
