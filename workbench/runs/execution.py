"""A run's executed notebooks and their figures, made afresh or taken from the cache."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from contextvars import copy_context
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed

from workbench.experiment import stages
from workbench.experiment.cache import MISSING, Cache
from workbench.experiment.experiment import Experiment
from workbench.experiment.keys import digest
from workbench.progress import report, step
from workbench.runs.notebooks import NotebookError, is_unedited
from workbench.sources import whole_package
lazy from workbench.runs.kernel import Kernel

_AT_ONCE = 2
_STEP = "running the notebooks"


def execute_all(
    notebooks: Sequence[Path], run: Path, experiment: Experiment, settings: Mapping[str, Any]
) -> None:
    """Put executed copies in ``run/notebooks``, and their figures in ``run/figures``.

    The main sequence as it is shipped depends on the experiment alone, so it is cached, and shares
    kernels. Any other notebook may read or change anything, and is executed by itself.
    """
    for folder in ("notebooks", "figures"):
        (run / folder).mkdir()
    inputs = _inputs(experiment, settings)
    keys = {path: digest(inputs, path.read_bytes()) for path in notebooks if is_unedited(path)}
    wanted = [path for path in notebooks if not (path in keys and _restore(keys[path], run))]
    if wanted:
        stages.release_memory()  # the kernels load their own copies
        _execute(wanted, run, settings)
    # Another notebook's figures could not be told from theirs.
    if inputs and keys.keys() >= set(wanted) and not whole_package().edits():
        for path in wanted:
            _keep(keys[path], run, path)


def _inputs(experiment: Experiment, settings: Mapping[str, Any]) -> str:
    """A digest of all that the main sequence shows. Empty if no other process could match it."""
    parts: list[Any] = [whole_package().digest, repr(settings), experiment.notes()]
    parts += [metadata.version(library) for library in ("matplotlib", "pandas", "scikit-learn")]
    for fold in experiment.folds():
        first_pass, second_pass = fold.first_pass, fold.second_pass
        parts += [first_pass.aligned_training_set(), first_pass.held_out("dev")]
        for split in first_pass.splits:
            parts += [first_pass.held_out(split), first_pass.alternatives(split)]
            parts += [second_pass.build(split), first_pass.same_words]
    key = stages.call_key(*parts)
    return key.digest if key.lasting else ""


@step(_STEP)
def _execute(notebooks: Sequence[Path], run: Path, settings: Mapping[str, Any]) -> None:
    waiting, failures, finished = iter(notebooks), list[NotebookError](), count(1)
    context = copy_context()

    def work_through() -> None:
        with Kernel(run / "figures") as shared:
            while not failures and (source := next(waiting, None)):
                own = nullcontext(shared) if is_unedited(source) else Kernel(run / "figures")
                try:
                    with own as kernel:
                        kernel.execute(source, run / "notebooks" / source.name, settings)
                except NotebookError as failure:
                    failures.append(failure)  # raised once the other kernel has finished writing
                context.copy().run(report, next(finished) / len(notebooks))

    workers = min(_AT_ONCE, cpu_count())
    try:
        Parallel(workers, backend="threading")(delayed(work_through)() for _ in range(workers))
    finally:
        list(waiting)  # after an interrupt, no more are begun
    if failures:
        raise failures[0]


def _keep(key: str, run: Path, source: Path) -> None:
    figures = (run / "figures").glob(f"{source.name[:2]}-*")
    paths = [run / "notebooks" / source.name, *sorted(figures, key=lambda p: p.stat().st_mtime_ns)]
    files = {p.relative_to(run).as_posix(): np.frombuffer(p.read_bytes(), np.uint8) for p in paths}
    Cache().put(_STEP, key, files)


def _restore(key: str, run: Path) -> bool:
    if (files := Cache().get(_STEP, key)) is MISSING:
        return False
    now = time.time()
    for number, (name, content) in enumerate(files.items()):
        (run / name).write_bytes(content.tobytes())
        os.utime(run / name, (now, now + number - len(files)))  # the report's order
    return True
