"""The panels of notebook 03: one phone's classifier, retrained as its settings move."""

from matplotlib.axes import Axes

from workbench.experiment.experiment import Experiment
from workbench.kernels.expansion import KernelExpansion
from workbench.notebook.lesson import Lesson
from workbench.panels.common import phone_pick, segment_counts
from workbench.panels.panel import Panel, Tick, View
from workbench.plots import classifiers as plots
from workbench.plots import style
from workbench.scoring.detection import equal_error_rate
from workbench.scoring.histograms import bins_for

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


def _draw_classifier(experiment: Experiment, phone: int) -> View:
    train, dev, kept = experiment.second_pass.one_phone(phone).distances()
    in_train = experiment.segments().phones[experiment.second_pass.choice(phone).rows] == phone
    in_dev = experiment.segments("dev").phones == phone
    name, kind = experiment.phones[phone], experiment.systems[1]

    figure, (left, middle, right) = style.subplots(1, 3, width_ratios=(4, 4, 3))
    edges = bins_for(train, dev)
    for ax, distances, in_class in ((left, train, in_train), (middle, dev, in_dev)):
        plots.distance_histograms(distances, in_class, edges, margins=kind == "svm", ax=ax)
    if len(kept):
        left.plot(kept, 0 * kept, "|", color=style.INK, markersize=9, alpha=0.4, label="vectors")
    plots.det_curve(dev, in_dev, ax=right)
    left.set_title(f"{name}: training speakers")
    middle.set_title(f"{name}: held-out speakers")
    right.set_title("Held-out DET curve")
    style.legend(left)

    notes = [
        f"Trained on {in_train.sum():,} segments of {name} and {(~in_train).sum():,} others"
        + (f", keeping {len(kept):,} vectors." if len(kept) else ".")
        + f" On the wrong side of the boundary: {((train > 0) != in_train).sum():,} in training"
        f" and {((dev > 0) != in_dev).sum():,} of {len(dev):,} held out."
        + (
            f" Held-out equal error rate: {equal_error_rate(dev, in_dev):.1f}%."
            if in_dev.any()
            else f" The held-out speakers never say {name}."
        )
    ]
    if kind != "svm":
        notes.append("An RVM has no penalty." if kind == "rvm" else _OWN_SETTINGS)
    return View(figure, notes, {"gamma": experiment.second_pass.gamma()})


def _draw_grid(experiment: Experiment, phone: int, full: bool) -> View:
    if experiment.systems[1] == "custom":
        return View(None, [_OWN_SETTINGS])
    centre = experiment.replace(
        gamma="auto", penalty=1, ratio_class="all" if full else _QUICK_RATIO
    )
    gammas = tuple(centre.second_pass.gamma() * factor for factor in _GAMMA_FACTORS)
    penalties = _PENALTIES if centre.systems[1] == "svm" else _PENALTIES[:1]
    rates = centre.second_pass.one_phone(phone).error_rates(penalties, gammas)
    ax = style.heat_map(
        rates, [f"{gamma:.2g}" for gamma in gammas], _PENALTIES if len(rates) > 1 else ["none"]
    )
    ax.set_title(f"{experiment.phones[phone]}: held-out equal error rate (%), paler is better")
    ax.set(xlabel="gamma (the middle column is auto)", ylabel="penalty")
    return View(
        ax.figure, [f"Each cell is trained with ratio_class={centre.parameters.ratio_class}."]
    )
