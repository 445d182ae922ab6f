"""Discriminative training on AN4: cross-validated errors, or the CPU time of its two main steps.

python benchmarks/discriminative.py errors [NAME=VALUE]... [--only ROW...]
python benchmarks/discriminative.py speed
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

from workbench import Experiment
from workbench.discriminative.lattices import batches, collect, phone_lattices
from workbench.discriminative.network import Unigram
from workbench.parallel import one_blas_thread
from workbench.scoring.wer import paired_test

SMALL = {"corpus": "an4", "folds": 5, "refit": False, "gaussians": 408}
ROWS: dict[str, dict[str, Any]] = {
    "ml": {"criterion": "ml"},
    "mmi": {"criterion": "mmi"},
    "mmi-unboosted": {"criterion": "mmi", "boost": 0},
    "mpe": {"criterion": "mpe"},
    "mpfe": {"criterion": "mpfe"},
    "alternating": {"criterion": "alternating"},
    "mce-gpd": {"criterion": "mce", "mce_optimiser": "gpd"},
    "mce-quickprop": {"criterion": "mce", "mce_optimiser": "quickprop"},
}


def errors(settings: dict[str, str], rows: list[str]) -> None:
    experiment = Experiment(**SMALL | settings)
    baseline = experiment.score("hmm")
    print(f"{experiment}: {baseline.total_words} words")
    print(f"{'':14} errors    WER  fewer       p  pass kept in each fold")
    for row in rows:
        trained = experiment.replace(**ROWS[row])
        score, kept = trained.score("hmm"), []
        if row != "ml":
            kept = [fold.discriminative_training().kept for fold in trained.folds()]
        print(
            f"{row:14} {score.errors:6} {score.wer:5.1f}% {1 - score.errors / baseline.errors:6.0%}"
            f" {paired_test(baseline, score).p_value:7.2g} ",
            *kept,
            flush=True,
        )


def speed() -> tuple[float, float]:
    """CPU seconds for the lattices, with their marking, and for one pass."""
    experiment = Experiment(corpus="an4", first_pass="triphone", tied_states=420, gaussians=4000)
    start = experiment.first_pass.starting_point(refit=True)
    model, (frames, references) = start.model, start.references()
    settings = experiment.parameters
    print(f"{len(frames)} utterances, {len(model.tying)} states, {len(model.scorer)} Gaussians")

    seconds = []

    def timed(what: str, work: Callable[[], Any]) -> Any:
        with one_blas_thread():
            work()  # compiles
            started = time.process_time()
            result = work()
        seconds.append(time.process_time() - started)
        print(f"{seconds[-1]:6.2f} CPU s  {what}")
        return result

    unigram = Unigram.estimate(experiment.lexicon(), references)
    lattices = timed(
        "phone network and denominator lattices",
        lambda: phone_lattices(model, unigram, frames, references),
    )
    training = timed(
        "marking their arcs, once", lambda: batches(model.tying, frames, lattices, references)
    )
    timed(
        "one pass for ML, MMI, MPE and MPFE",
        lambda: collect(model, training, ["mpe", "mpfe"], settings.criterion_scale, settings.boost),
    )
    print(f"{sum(map(len, lattices)) / len(frames.values):6.2f} arcs a frame")
    return seconds[0] + seconds[1], seconds[2]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["errors", "speed"])
    parser.add_argument("settings", nargs="*", metavar="NAME=VALUE")
    parser.add_argument("--only", nargs="+", choices=list(ROWS), default=list(ROWS))
    arguments = parser.parse_args()
    if arguments.mode == "speed":
        speed()
    else:
        errors(dict(pair.split("=", 1) for pair in arguments.settings), arguments.only)
