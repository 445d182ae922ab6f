"""The panels of notebook 03: one phone's classifier, retrained as its settings move."""

from itertools import product

import numpy as np
import pandas as pd

from workbench.experiment.experiment import Experiment
from workbench.experiment.studies import OnePhone
from workbench.notebook.markup import counted
from workbench.panels.panel import Panel, Pick, View
from workbench.parallel import parallel_map
from workbench.plots import classifiers as plots
from workbench.plots import style
from workbench.scoring.detection import equal_error_rate
from workbench.scoring.histograms import bins_for

_GAMMA_FACTORS = (0.03, 0.1, 0.3, 3)  # at 10 every segment is a vector, which is slow
_PENALTIES = (10.0, 1.0, 0.1)
_OWN_SETTINGS = "Your own classifier has its own settings: gamma and penalty do not reach it."


def classifier_panel(phone: Pick) -> Panel:
    return Panel(
        "distances",
        "One phone's distances on its training segments and on held-out speakers.",
        _draw_classifier,
        settings=("gamma", "penalty", "classifier", "kernel"),
        controls={"phone": phone},
        follows=("gamma", "penalty"),
    )


def grid_panel(phone: Pick) -> Panel:
    return Panel(
        "gamma-by-penalty",
        "One phone's equal error rate on held-out speakers, for each gamma and penalty.",
        _draw_grid,
        controls={"phone": phone},
        follows=("gamma", "penalty"),
    )


def _draw_classifier(experiment: Experiment, phone: int) -> View:
    train, dev, kept = experiment.second_pass.one_phone(phone).distances()
    in_train = experiment.segments().phones[experiment.second_pass.choice(phone).rows] == phone
    in_dev = experiment.segments("dev").phones == phone
    name, kind = experiment.phones[phone], experiment.systems[1]
    tables = {
        "training": pd.DataFrame({"distance": train, "own": in_train}),
        "held-out": pd.DataFrame({"distance": dev, "own": in_dev}),
    }

    figure, axes = style.subplots(1, 3, width_ratios=(4, 4, 3))
    for ax, (speakers, table) in zip(axes, tables.items(), strict=False):
        plots.distance_histograms(table, bins_for(train, dev), margins=kind == "svm", ax=ax)
        ax.set_title(f"{name}: {speakers} speakers")
    if len(kept):
        axes[0].plot(kept, 0 * kept, "|", color=style.INK, ms=9, alpha=0.4, label="vectors")
    plots.det_curve(tables["held-out"], ax=axes[2]).set_title("Held-out DET curve")
    style.legend(axes[0])

    trained = f"Trained on {counted(in_train.sum(), 'segment')} of {name}"
    trained += f" and {counted((~in_train).sum(), 'other')}"
    trained += f", keeping {counted(len(kept), 'vector')}." if len(kept) else "."
    rate = f"The held-out speakers never say {name}."
    if in_dev.any():
        rate = f"Held-out equal error rate: {equal_error_rate(dev, in_dev):.2f}%."
    mistakes = pd.DataFrame(
        {
            "speakers": speakers,
            "own segments": table["own"].sum(),
            "misses": (table["own"] & (table["distance"] <= 0)).sum(),
            "other segments": (~table["own"]).sum(),
            "false alarms": (~table["own"] & (table["distance"] > 0)).sum(),
        }
        for speakers, table in tables.items()
    )
    notes = [f"{trained} {rate}", mistakes]
    if kind != "svm":
        notes.append("An RVM has no penalty." if kind == "rvm" else _OWN_SETTINGS)
    whole = pd.concat(tables, names=["speakers"]).droplevel(1)
    return View(figure, notes, table=whole, resolved={"gamma": experiment.second_pass.gamma()})


def _draw_grid(experiment: Experiment, phone: int) -> View:
    """The present setting gets a row and a column of its own, if the grid lacks them."""
    if experiment.systems[1] == "custom":
        return View(None, [_OWN_SETTINGS])
    now, auto = experiment.parameters, experiment.second_pass.examples().auto_gamma()
    usual = {*(float(f"{auto * factor:.2g}") for factor in _GAMMA_FACTORS), "auto", now.gamma}
    gammas = sorted(usual, key=lambda gamma: auto if isinstance(gamma, str) else gamma)
    is_svm = experiment.systems[1] == "svm"
    penalties = sorted({*(_PENALTIES if is_svm else ()), now.penalty}, reverse=True)
    cells = [[{"gamma": g, "penalty": p} for g in gammas] for p in penalties]

    trials = [
        experiment.replace(**cell).second_pass.one_phone(phone) for row in cells for cell in row
    ]
    rates = np.array(parallel_map(OnePhone.error_rate, trials, local=True))
    table = pd.DataFrame(product(penalties, gammas), columns=["penalty", "gamma"])
    table["equal error rate (%)"] = rates

    columns = [f"auto ({auto:.2g})" if gamma == "auto" else f"{gamma:g}" for gamma in gammas]
    rows = [f"{penalty:g}" if is_svm else "none" for penalty in penalties]
    ax = style.heat_map(rates.reshape(len(rows), -1), columns, rows, digits=2)
    style.frame_cell(ax, gammas.index(now.gamma), penalties.index(now.penalty))
    ax.set_title(f"{experiment.phones[phone]}: held-out equal error rate (%), paler is better")
    ax.set(xlabel="gamma", ylabel="penalty")
    notes = ["The frame marks the present setting."]
    used, chosen = len(trials[0].trial_rows()), len(experiment.second_pass.choice(phone).rows)
    if used < chosen:
        notes.append(
            f"For speed, these machines learn from {used:,} of the {chosen:,} segments."
            " With them all, expect fewer errors, and the best setting may move."
        )
    return View(ax.figure, notes, table=table, cells=cells)
