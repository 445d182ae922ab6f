import os
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from threadpoolctl import threadpool_info

from workbench.parallel import parallel_map
from workbench.progress import listening
from workbench.scoring.edits import count_errors


def blas_threads(_=None):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@given(st.lists(st.integers(), max_size=200))
def test_results_keep_their_order(items):
    assert parallel_map(str, iter(items)) == [str(item) for item in items]


def test_jobs_start_no_threads_of_their_own_and_the_limit_is_lifted():
    def inner_threads(_):
        return set(parallel_map(lambda _: threading.get_ident(), range(8)))

    parallel_map(str, [1])  # loads SciPy's BLAS
    before = blas_threads()
    assert parallel_map(blas_threads, range(2)) == [{1}, {1}]
    assert all(len(own) == 1 for own in parallel_map(inner_threads, range(8)))
    assert blas_threads() == before


def test_a_listener_sees_progress_and_can_stop_the_work():
    shares, started, gate = [], [], threading.Event()
    with listening(lambda _, done: shares.append(done)):
        parallel_map(str, range(4))
    assert shares == [0.25, 0.5, 0.75, 1]

    def stop(*_):
        threading.Timer(0.3, gate.set).start()
        raise InterruptedError

    def job(item):
        started.append(item)
        return item and gate.wait()

    with pytest.raises(InterruptedError), listening(stop), pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "2")
        parallel_map(job, range(30))
    assert len(started) <= 3


def test_processes_started_after_numba_and_blas_have_run():
    def job(_):
        product = (np.ones((300, 300)) @ np.ones((300, 300)))[0, 0]
        return os.getpid(), product, int(count_errors(("A", "B"), [("A",)]).sum())

    here = job(0)
    with parallel_config(backend="loky"):
        there = parallel_map(job, range(4))
        assert parallel_map(job, range(4), local=True) == [here] * 4
    assert {own[1:] for own in there} == {(300, 1)}
    assert here[0] not in {own[0] for own in there}
