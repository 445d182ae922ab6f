"""The figures and panels of notebook 07: relevance vector machines beside the SVMs."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import expit

from workbench.experiment.experiment import Experiment
from workbench.kernels.rvm import train_rvms
from workbench.kernels.svm import train_svms
from workbench.notebook.lesson import Lesson
from workbench.panels.common import NO_DEV_LISTS, first_fold, phone_pick
from workbench.panels.panel import Panel, Slide, View
from workbench.plots import errors, style
from workbench.plots import segments as scatter
from workbench.plots.classifiers import per_phone
from workbench.plots.posteriors import reliability

_KINDS = ("svm", "rvm")
_POINTS = 90


def flat_example(lesson: Lesson) -> None:
    Panel(
        "boundaries",
        "Both machines on one phone and its neighbours, flattened to two dimensions.",
        _draw_boundaries,
        controls={
            "phone": phone_pick(lesson.experiment),
            "sharpness": Slide("toy gamma", 0.05, 3, 0.5, 0.05),
        },
    ).show(lesson)


def vectors_figure(svm: Experiment, rvm: Experiment) -> Axes:
    kept: dict[str, Any] = {"svm": svm.classifiers(), "rvm": rvm.classifiers()}
    series = {
        f"{kind}: {len(machines.vectors):,} distinct vectors": (
            machines.n_vectors,
            style.SYSTEM_COLOURS[kind],
        )
        for kind, machines in kept.items()
    }
    return per_phone(svm.phones, series, "vectors kept")


def calibration_figure(svm: Experiment, rvm: Experiment) -> Axes:
    """The reliability of every phone's posterior for every dev segment."""
    in_class = svm.segments("dev").phones[:, None] == np.arange(len(svm.phones))
    claims = {
        "svm, with its sigmoid": (svm.posteriors("dev").ravel(), style.SYSTEM_COLOURS["svm"]),
        "rvm, with a sigmoid": (rvm.posteriors("dev").ravel(), style.SYSTEM_COLOURS["rvm"]),
        "rvm, as it comes": (expit(rvm.distances("dev")).ravel(), style.SYSTEM_COLOURS["rvm"]),
    }
    figure, axes = style.subplots(1, 3, sharey=True)
    for ax, (title, claim) in zip(axes, claims.items(), strict=True):
        reliability({"_": claim}, in_class.ravel(), ax=ax).set_title(title)
        ax.label_outer()
    return figure.axes[0]


def costs(lesson: Lesson) -> None:
    Panel(
        "costs",
        "One phone's two classifiers, trained and timed on this computer.",
        _draw_costs,
        settings=("gamma", "ratio_class"),
        controls={"phone": phone_pick(lesson.experiment)},
    ).show(lesson)


def word_errors(lesson: Lesson) -> None:
    Panel(
        "word-errors",
        "The dev WER with each kind of classifier, alone and in the hybrid.",
        _draw_word_errors,
    ).show(lesson)


def _draw_boundaries(experiment: Experiment, phone: int, sharpness: float) -> View:
    choice = experiment.replace(ratio_class="1:1").second_pass.choice(phone)
    if len(choice.positives) < 2:
        return View(None, [f"The training speakers hardly say {experiment.phones[phone]}."])
    sides = (choice.positives, np.concatenate([choice.similar, choice.others]))
    in_class, others = (
        experiment.segments().rows[rows[:: 1 + len(rows) // _POINTS]] for rows in sides
    )
    points = np.concatenate([in_class, others]) @ scatter.plane(in_class, others)
    points = (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-9)
    inside = np.arange(len(points)) < len(in_class)
    x, y = np.meshgrid(*np.linspace(points.min(axis=0) - 0.3, points.max(axis=0) + 0.3, 60).T)

    figure, axes = style.subplots(1, 2, height=3.7, sharey=True)
    trainers: dict[str, Any] = {"svm": partial(train_svms, penalty=10), "rvm": train_rvms}
    for ax, (kind, train) in zip(axes, trainers.items(), strict=True):
        machine = train(points.astype(np.float32), inside, [True], gamma=sharpness)
        distances = machine.distances(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
        regions = {"levels": (-1e9, 0, 1e9), "colors": (style.OUT_OF_CLASS, style.IN_CLASS)}
        ax.contourf(x, y, distances, alpha=0.13, **regions)
        groups = {
            "other phones": (points[~inside], style.OUT_OF_CLASS),
            "this phone": (points[inside], style.IN_CLASS),
        }
        scatter.scatter(groups, ax=ax).set_title(f"{kind}: {len(machine.vectors)} vectors")
        ax.plot(*machine.vectors.T, "o", color=style.INK, fillstyle="none", ms=8, label="kept")
        ax.label_outer()
    style.legend(axes[0])
    return View(figure)


def _draw_costs(experiment: Experiment, phone: int) -> View:
    rows = [experiment.replace(classifier=k).second_pass.one_phone(phone).costs() for k in _KINDS]
    figure, axes = style.subplots(1, 4, height=2.2)
    for ax, name in zip(axes, rows[0], strict=True):
        heights = np.nan_to_num([row[name] for row in rows])
        ax.bar_label(ax.bar((0, 1), heights, 0.6, color=[style.SYSTEM_COLOURS[k] for k in _KINDS]))
        style.name_ticks(ax.xaxis, _KINDS)
        ax.set(ylabel=name, ymargin=0.15)
    return View(figure, resolved={"gamma": experiment.second_pass.gamma()})


def _draw_word_errors(experiment: Experiment) -> View:
    if "dev" not in experiment.first_pass.splits:
        return View(None, [NO_DEV_LISTS])
    fold = first_fold(experiment)
    scores, colours = {"hmm": fold.score("hmm", "dev")}, [style.SYSTEM_COLOURS["hmm"]]
    for kind in _KINDS:
        scores[f"{kind} alone"] = fold.replace(classifier=kind).score(kind, "dev")
        scores[f"hybrid with {kind}"] = fold.replace(classifier=kind).score("hybrid", "dev")
        colours += [style.SYSTEM_COLOURS[kind], style.SYSTEM_COLOURS["hybrid"]]
    difference = scores["hybrid with rvm"].wer - scores["hybrid with svm"].wer
    note = f"The RVM's hybrid minus the SVM's: {difference:+.1f} points on dev."
    return View(errors.wer_bars(scores, colours).figure, [note])
