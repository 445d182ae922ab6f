"""The panels of notebook 03: one phone's classifier, retrained as its settings move."""

from itertools import product

import numpy as np
from matplotlib.axes import Axes

from workbench.experiment.classifiers import SEGMENTAL
from workbench.experiment.experiment import Experiment
from workbench.experiment.stages import stage
from workbench.kernels.expansion import KernelExpansion
from workbench.notebook.lesson import Lesson
from workbench.panels.common import phone_pick, segment_counts
from workbench.panels.panel import Panel, Tick, View
from workbench.plots import classifiers as plots
from workbench.plots import style
from workbench.progress import steps
from workbench.scoring.detection import equal_error_rate

_GAMMA_FACTORS = (0.1, 0.3, 1, 3, 10)
_PENALTIES = (100, 10, 1, 0.1)
_QUICK_RATIO = "1:3"
_OWN_SETTINGS = "Your own classifier has its own settings: gamma and penalty do not reach it."


def vectors_figure(experiment: Experiment) -> Axes:
    """How many training segments each phone has, and how many vectors its classifier keeps."""
    counts, trained = segment_counts(experiment), experiment.classifiers()
    series = {"the phone's own segments": (counts, style.IN_CLASS)}
    if isinstance(trained, KernelExpansion):
        series["vectors kept, from any phone"] = (trained.n_vectors, style.INK)
    return plots.per_phone(experiment.phones, series, "segments")


def one_classifier(lesson: Lesson) -> None:
    Panel(
        "distances",
        "One phone's distances on its training segments and on held-out speakers.",
        _draw_classifier,
        settings=("classifier", "gamma", "penalty"),
        controls={"phone": phone_pick(lesson.experiment)},
    ).show(lesson)


def grid_search(lesson: Lesson) -> None:
    Panel(
        "gamma-by-penalty",
        "One phone's equal error rate on held-out speakers, for each gamma and penalty.",
        _draw_grid,
        controls={"phone": phone_pick(lesson.experiment), "full": Tick("all negatives (slower)")},
    ).show(lesson)


@stage("panels", *SEGMENTAL)
def _retrained(experiment: Experiment, phone: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distances of the phone's training rows, of the dev set, and of the vectors kept."""
    trained = experiment.train_classifiers([phone])
    chosen = experiment.segments().rows[experiment.choice(phone).rows]
    vectors = trained.vectors if isinstance(trained, KernelExpansion) else chosen[:0]
    tables = (chosen, experiment.segments("dev").rows, vectors)
    train, dev, kept = (trained.distances(t)[:, 0] if len(t) else np.empty(0) for t in tables)
    return train, dev, kept


def _draw_classifier(experiment: Experiment, phone: int) -> View:
    train, dev, kept = _retrained(experiment, phone)
    own_train = experiment.segments().phones[experiment.choice(phone).rows] == phone
    own_dev = experiment.segments("dev").phones == phone
    name, kind = experiment.phones[phone], experiment.systems[1]

    figure, (left, middle, right) = style.subplots(1, 3, width_ratios=(4, 4, 3))
    edges = plots.bins_for(train, dev)
    for ax, distances, own in ((left, train, own_train), (middle, dev, own_dev)):
        plots.distance_histograms(distances, own, edges, margins=kind == "svm", ax=ax)
    if len(kept):
        left.plot(kept, 0 * kept, "|", color=style.INK, markersize=9, alpha=0.4, label="vectors")
    plots.det_curve(dev, own_dev, ax=right)
    left.set_title(f"{name}: training speakers")
    middle.set_title(f"{name}: held-out speakers")
    right.set_title("Held-out DET curve")
    style.legend(left)

    notes = [
        f"Trained on {own_train.sum():,} segments of {name} and {(~own_train).sum():,} others"
        + (f", keeping {len(kept):,} vectors." if len(kept) else ".")
        + f" On the wrong side of the boundary: {((train > 0) != own_train).sum():,} in training"
        f" and {((dev > 0) != own_dev).sum():,} of {len(dev):,} held out."
        + (
            f" Held-out equal error rate: {equal_error_rate(dev, own_dev):.1f}%."
            if own_dev.any()
            else f" The held-out speakers never say {name}."
        )
    ]
    if kind != "svm":
        notes.append("An RVM has no penalty." if kind == "rvm" else _OWN_SETTINGS)
    return View(figure, notes, {"gamma": experiment.kernel_gamma()})


@stage("panels", "scoring", *SEGMENTAL)
def _error_rates(experiment: Experiment, phone: int) -> np.ndarray:
    """(penalties, gammas) around ``kernel_gamma()``. An RVM has one row."""
    dev, gamma = experiment.segments("dev"), experiment.kernel_gamma()
    penalties = _PENALTIES if experiment.systems[1] == "svm" else _PENALTIES[:1]
    rates = []
    for penalty, factor in steps(list(product(penalties, _GAMMA_FACTORS)), "gamma by penalty"):
        trained = experiment.replace(gamma=gamma * factor, penalty=penalty).train_classifiers(
            [phone]
        )
        rates.append(equal_error_rate(trained.distances(dev.rows)[:, 0], dev.phones == phone))
    return np.reshape(rates, (len(penalties), -1))


def _draw_grid(experiment: Experiment, phone: int, full: bool) -> View:
    if experiment.systems[1] == "custom":
        return View(None, [_OWN_SETTINGS])
    centre = experiment.replace(
        gamma="auto", penalty=1, ratio_class="all" if full else _QUICK_RATIO
    )
    rates = _error_rates(centre, phone)
    gammas = [f"{centre.kernel_gamma() * factor:.2g}" for factor in _GAMMA_FACTORS]
    ax = style.heat_map(rates, gammas, _PENALTIES if len(rates) > 1 else ["none"])
    ax.set_title(f"{experiment.phones[phone]}: held-out equal error rate (%), paler is better")
    ax.set(xlabel="gamma (the middle column is auto)", ylabel="penalty")
    return View(
        ax.figure, [f"Each cell is trained with ratio_class={centre.parameters.ratio_class}."]
    )
