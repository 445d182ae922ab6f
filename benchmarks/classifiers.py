"""The SVM beside scikit-learn's and any scikit-learn-intelex's, on a corpus's segments.

    python benchmarks/classifiers.py [CORPUS] [--phones N] [--set NAME=VALUE]... [--rvm]

The table has 118 columns unless --set changes it, as with context=5 and scaling=speaker.
"""

import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated, Any

import numpy as np
import sklearn.svm
import typer
from joblib import Parallel, cpu_count, delayed
from tables import print_header, print_row

from workbench import Experiment
from workbench.kernels.rvm import train_rvms
from workbench.kernels.svm import train_svms

SCORED = 8270  # the distinct segments in 50-best lists for AN4's test set
# scikit-learn needs a phone for each core. Intel's extension has threads of its own.
PEERS = {"scikit-learn": (sklearn.svm.SVC, -1)}
if find_spec("sklearnex"):
    PEERS["scikit-learn-intelex"] = import_module("sklearnex.svm").SVC, 1


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the least time of up to three tries that begin within three seconds."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 3:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def compare(
    title: str, rows: np.ndarray, labels: np.ndarray, phones: list[int], **settings: Any
) -> None:
    subsets, scored = settings.get("subsets", {}), rows[:SCORED]

    def fit(kind: type, phone: int) -> Any:
        own = subsets.get(phone, slice(None))
        peer = kind(gamma=settings["gamma"], C=settings["penalty"])
        return peer.fit(rows[own], labels[own] == phone)

    def run_peer(kind: type, jobs: int) -> tuple[float, float, np.ndarray]:
        spread = Parallel(jobs, prefer="threads" if jobs != 1 else None)
        kind().fit(rows[:20], np.arange(20) % 2)  # loads its libraries
        fitted, training = timed(lambda: spread(delayed(fit)(kind, phone) for phone in phones))
        found, scoring = timed(lambda: spread(delayed(m.decision_function)(scored) for m in fitted))
        return training, scoring, np.column_stack(found)

    machines, training = timed(lambda: train_svms(rows, labels, phones, **settings))
    distances, scoring = timed(lambda: machines.distances(scored))
    print_row(title, "workbench", training, 1, scoring, 1, "")
    for name, peer in PEERS.items():
        fitting, deciding, found = run_peer(*peer)
        times = fitting, fitting / training, deciding, deciding / scoring
        print_row("", name, *times, f"{np.abs(found - distances).max():.4f}")


def main(
    corpus: Annotated[str, typer.Argument()] = "an4",
    phones: Annotated[int, typer.Option(min=0, help="How many, common to rare. 0 is all.")] = 0,
    changes: Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE")] = None,
    rvm: Annotated[bool, typer.Option(help="Time the RVMs too.")] = False,
) -> None:
    settings = {"corpus": corpus, "context": 0, "scaling": "minmax", "ratio_class": "1:1"}
    experiment = Experiment(**settings | dict(change.split("=", 1) for change in changes or ()))
    examples = experiment.second_pass.examples(refit=True)
    rows, labels = examples.table().rows, examples.table().phones
    counts = np.bincount(labels)
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    groups = np.array_split(ranked, min(phones or len(ranked), len(ranked)))
    chosen = [int(own[len(own) // 2]) for own in groups]
    gamma, penalty = examples.gamma(experiment.parameters.gamma), experiment.parameters.penalty
    print(
        f"{len(chosen)} phones, {len(rows):,} segments of {rows.shape[1]} numbers, "
        f"gamma {gamma:.3g}, penalty {penalty:g}, {cpu_count()} cores. "
        f"{len(rows[:SCORED]):,} segments are scored."
    )
    print_header("Task", "Program", "Train, s", "Ratio", "Score, s", "Ratio", "Largest difference")
    on_table = partial(compare, rows=rows, labels=labels, gamma=gamma, penalty=penalty)
    subsets = {
        phone: examples.choice(phone, experiment.second_pass.selection).rows for phone in chosen
    }
    train_svms(rows[:3000], labels[:3000], chosen, gamma=gamma, penalty=penalty)  # compiles
    on_table("all negatives", phones=chosen)
    if not phones:
        on_table(experiment.parameters.ratio_class, phones=chosen, subsets=subsets)
        on_table("one common phone", phones=chosen[:1])
    if rvm:
        print_header("Machine", "Train, s", "Vectors", "Distinct vectors")
        for name, train in (("SVM", partial(train_svms, penalty=penalty)), ("RVM", train_rvms)):
            machines, seconds = timed(partial(train, rows, labels, chosen, gamma=gamma))
            print_row(name, seconds, machines.n_vectors.sum(), len(machines.vectors))


if __name__ == "__main__":
    typer.run(main)
