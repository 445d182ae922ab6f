"""The SVM and the RVM beside scikit-learn and fastrvm on Deterding's vowels, on all cores.

    python benchmarks/vowels.py [CSV] [--limit SECONDS]

CSV has the columns split, speaker, vowel and x1 to x10, and is by default vowels/deterding.csv
under WORKBENCH_DATA. Gamma is chosen by leaving out each training speaker in turn, and a peer
takes the gamma of the machine above it. fastrvm is left out unless it is installed.
"""

import multiprocessing
import os
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer
from joblib import parallel_config
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
lazy from fastrvm import RVC

from workbench import RVM, SVM

GAMMAS = [0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0]


def table(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return frame.filter(regex=r"^x\d+$").to_numpy(), frame["vowel"].to_numpy(str)


def mean_vectors(model: Any) -> float:
    if isinstance(model, OneVsRestClassifier):
        return float(np.mean([len(own.support_) for own in model.estimators_]))
    return float(np.mean(model.n_vectors_ if isinstance(model, SVM | RVM) else model.n_relevance_))


def measure(model: Any, train: pd.DataFrame, test: pd.DataFrame) -> str:
    """Test errors, vectors per class, and the least time of up to three fits."""
    times: list[float] = []
    with parallel_config(backend="threading"):
        while len(times) < 3 and sum(times) < 5:
            start = time.perf_counter()
            model.fit(*table(train))
            times.append(time.perf_counter() - start)
        rows, labels = table(test)
        wrong = model.predict(rows) != labels
    return f"{wrong.sum()} ({wrong.mean():.1%}) | {mean_vectors(model):.1f} | {min(times):.3f}"


def measure_within(limit: float, *arguments: Any) -> str:
    """The same in a process that can be ended, since fastrvm may never return."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(measure, arguments).get(limit)
        except multiprocessing.TimeoutError:
            return f"| | not done in {limit:g}"


def main(
    csv: Annotated[Path | None, typer.Argument()] = None,
    limit: Annotated[float, typer.Option(help="Seconds allowed to fastrvm.")] = 60,
) -> None:
    frame = pd.read_csv(csv or Path(os.environ["WORKBENCH_DATA"], "vowels", "deterding.csv"))
    train, test = (frame[frame["split"] == split] for split in ("train", "test"))

    def tuned(model: Any) -> Any:
        search = GridSearchCV(model, {"gamma": GAMMAS}, cv=LeaveOneGroupOut())
        return search.fit(*table(train), groups=train["speaker"]).best_estimator_

    svm, rvm = tuned(SVM()), tuned(RVM())
    libsvm = OneVsRestClassifier(SVC(gamma=svm.gamma, C=svm.penalty), n_jobs=-1)
    print(f"| Classifier | Gamma | Errors in {len(test)} | Vectors a class | Train, s |")
    print("|---|---|---|---|---|")
    print(f"| workbench.SVM | {svm.gamma:g} | {measure(svm, train, test)} |")
    print(f"| scikit-learn SVC | {svm.gamma:g} | {measure(libsvm, train, test)} |")
    # fastrvm may stall at the chosen gamma, so both also run at one where it finishes.
    for gamma in dict.fromkeys([rvm.gamma, 0.1]):
        print(f"| workbench.RVM | {gamma:g} | {measure(RVM(gamma), train, test)} |")
        if find_spec("fastrvm"):
            peer = RVC(gamma=gamma, fit_intercept=True, n_jobs=-1)
            print(f"| fastrvm | {gamma:g} | {measure_within(limit, peer, train, test)} |")


if __name__ == "__main__":
    typer.run(main)
