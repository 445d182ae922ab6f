"""The panels of notebook 07: relevance vector machines beside the SVMs."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from workbench.experiment.experiment import Experiment
from workbench.kernels.rvm import train_rvms
from workbench.kernels.svm import train_svms
from workbench.notebook.markup import counted
from workbench.panels.common import NO_DEV_LISTS, by_phone, phone_pick
from workbench.panels.panel import Panel, Slide, View
from workbench.plots import errors, style
from workbench.plots import segments as scatter
from workbench.plots.classifiers import per_phone
from workbench.plots.posteriors import reliability, reliability_table

_KINDS = ("svm", "rvm")
_KIND_COLOURS = [style.SYSTEM_COLOURS[kind] for kind in _KINDS]
_SIDES = {"other phones": style.OUT_OF_CLASS, "this phone": style.IN_CLASS}
_POINTS = 90


def flat_example(experiment: Experiment, phone: int) -> tuple[np.ndarray, np.ndarray]:
    """Some segments of a phone and of others in two dimensions, and which are its own."""
    choice = experiment.replace(ratio_class="1:1").second_pass.choice(phone)
    sides = (choice.positives, np.concatenate([choice.similar, choice.others]))
    own, others = (experiment.segments().rows[rows[:: 1 + len(rows) // _POINTS]] for rows in sides)
    points = np.concatenate([own, others]) @ scatter.plane(own, others)
    points = (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-9)
    return points, np.arange(len(points)) < len(own)


def boundaries_panel(experiment: Experiment) -> Panel:
    return Panel(
        "boundaries",
        "Both machines on one phone and its neighbours, flattened to two dimensions.",
        _draw_boundaries,
        controls={
            "phone": phone_pick(experiment),
            "sharpness": Slide("toy gamma", 0.05, 10, 0.5, 0.05),
        },
    )


def vectors_panel() -> Panel:
    return Panel("vectors", "The vectors that each phone's SVM and RVM keep.", _draw_vectors)


def calibration_panel() -> Panel:
    caption = "How often each classifier's posteriors come true on the dev set."
    return Panel("calibration", caption, _draw_calibration)


def costs_panel(experiment: Experiment) -> Panel:
    return Panel(
        "costs",
        "One phone's two classifiers, trained and timed on this computer.",
        _draw_costs,
        settings=("gamma", "ratio_class"),
        controls={"phone": phone_pick(experiment)},
    )


def word_errors_panel() -> Panel:
    caption = "The dev WER with each kind of classifier, alone and in the hybrid."
    return Panel("word-errors", caption, _draw_word_errors)


def _draw_vectors(experiment: Experiment) -> View:
    kept: dict[str, Any] = {k: experiment.replace(classifier=k).classifiers() for k in _KINDS}
    table = by_phone(experiment, {kind: machines.n_vectors for kind, machines in kept.items()})
    svm, rvm = (len(machines.vectors) for machines in kept.values())
    note = f"Phones share vectors. In all the SVMs keep {svm:,} and the RVMs {rvm:,}."
    return View(per_phone(table, "vectors kept", _KIND_COLOURS).figure, [note], table=table)


def _draw_calibration(experiment: Experiment) -> View:
    svm, rvm = (experiment.replace(classifier=kind) for kind in _KINDS)
    own = svm.segments("dev").phones[:, None] == np.arange(len(svm.phones))
    claims = {
        "svm, with its sigmoid": svm.posteriors("dev"),
        "rvm, with a sigmoid": rvm.posteriors("dev"),
        "rvm, as it comes": expit(rvm.distances("dev")),
    }
    tables = {
        title: reliability_table(claim.ravel(), own.ravel()) for title, claim in claims.items()
    }
    figure, axes = style.subplots(1, 3, sharey=True)
    for ax, (title, table) in zip(axes, tables.items(), strict=True):
        reliability(table, style.SYSTEM_COLOURS[title[:3]], ax=ax).set_title(title)
        ax.label_outer()
    return View(figure, table=pd.concat(tables, names=["classifier"]).droplevel(1))


def _draw_boundaries(experiment: Experiment, phone: int, sharpness: float) -> View:
    if np.count_nonzero(experiment.segments().phones == phone) < 2:
        return View(None, [f"The training speakers hardly say {experiment.phones[phone]}."])
    points, inside = flat_example(experiment, phone)
    groups = {"other phones": points[~inside], "this phone": points[inside]}
    x, y = np.meshgrid(*np.linspace(points.min(axis=0) - 0.3, points.max(axis=0) + 0.3, 60).T)

    figure, axes = style.subplots(1, 2, height=3.7, sharey=True)
    trainers: dict[str, Any] = {"svm": partial(train_svms, penalty=10), "rvm": train_rvms}
    for ax, (kind, train) in zip(axes, trainers.items(), strict=True):
        machine = train(points.astype(np.float32), inside, [True], gamma=sharpness)
        distances = machine.distances(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
        regions = {"levels": (-1e9, 0, 1e9), "colors": (style.OUT_OF_CLASS, style.IN_CLASS)}
        ax.contourf(x, y, distances, alpha=0.13, **regions)
        groups[f"kept by the {kind}"] = machine.vectors
        scatter.scatter(scatter.on_plane(groups), _SIDES, ax=ax)
        ax.set_title(f"{kind}: {counted(len(machine.vectors), 'vector')}")
        ax.plot(*machine.vectors.T, "o", color=style.INK, fillstyle="none", ms=8, label="kept")
        ax.label_outer()
    style.legend(axes[0])
    return View(figure, table=scatter.on_plane(groups))


def _draw_costs(experiment: Experiment, phone: int) -> View:
    rows = [experiment.replace(classifier=k).second_pass.one_phone(phone).costs() for k in _KINDS]
    table = pd.DataFrame(rows, pd.Index(_KINDS, name="classifier"))
    figure, axes = style.subplots(1, 4, height=2.2)
    for ax, name in zip(axes, table, strict=True):
        ax.bar_label(ax.bar((0, 1), table[name].fillna(0), 0.6, color=_KIND_COLOURS))
        style.name_ticks(ax.xaxis, _KINDS)
        ax.set(ylabel=name, ymargin=0.15)
    return View(figure, table=table, resolved={"gamma": experiment.second_pass.gamma()})


def _draw_word_errors(experiment: Experiment) -> View:
    if "dev" not in experiment.first_pass.splits:
        return View(None, [NO_DEV_LISTS])
    scores, colours = {"hmm": experiment.score("hmm", "dev")}, [style.SYSTEM_COLOURS["hmm"]]
    for kind in _KINDS:
        scores[f"{kind} alone"] = experiment.replace(classifier=kind).score(kind, "dev")
        scores[f"hybrid with {kind}"] = experiment.replace(classifier=kind).score("hybrid", "dev")
        colours += [style.SYSTEM_COLOURS[kind], style.SYSTEM_COLOURS["hybrid"]]
    difference = scores["hybrid with rvm"].wer - scores["hybrid with svm"].wer
    note = f"The RVM's hybrid minus the SVM's: {difference:+.1f} points on dev."
    return View(errors.wer_bars(scores, colours).figure, [note], table=errors.wer_table(scores))
