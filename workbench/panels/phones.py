"""The panels of notebook 13: naming segments, and recognising strings of phones."""

import numpy as np

from workbench.experiment.experiment import Experiment
from workbench.experiment.phone_results import classify, confusion_matrix, recognised_pairs
from workbench.notebook.markup import counted
from workbench.panels.panel import Panel, Pick, View
from workbench.plots import errors, style

_CONFUSED = 20


def with_phones(experiment: Experiment) -> Experiment:
    """The same with phones as the units. Whatever was given in words is left out."""
    if experiment.parameters.units == "phones":
        return experiment
    lists = {"test_lists": "none", "dev_lists": "none", "tune_on_test": False}
    return experiment.replace(units="phones", language_model="bigram", equivalent_words=(), **lists)


def confusions_panel() -> Panel:
    return Panel(
        "confusions",
        "The phones that are most often mistaken on the dev set. Right answers are left out.",
        _draw_confusions,
        controls={"task": Pick("task", ("classification", "recognition"), "classification")},
    )


def error_rates_panel() -> Panel:
    return Panel(
        "error-rates",
        "The phone error rate on the dev set, with and without an n-gram of phones.",
        _draw_error_rates,
        settings=("lm_order",),
    )


def _draw_confusions(experiment: Experiment, task: str) -> View:
    study = with_phones(experiment)
    is_given = task == "classification"
    pairs = classify(study, "dev").pairs if is_given else recognised_pairs(study, "hybrid", "dev")
    table = confusion_matrix(pairs)
    wrong = table.mask(np.eye(len(table), dtype=bool) | (table == 0))
    involved = wrong.sum() + wrong.sum(axis=1)
    if not involved.any():
        return View(None, [f"No mistake in {len(pairs):,} pairs."])
    worst = wrong.index.isin(involved[involved > 0].nlargest(_CONFUSED).index)
    shown = wrong.loc[worst, worst]
    ax = style.heat_map(
        shown.to_numpy(float), shown.columns, shown.index, digits=0, ax=style.axes(None, 5)
    )
    ax.set(xlabel="chosen", ylabel="true phone")
    note = f"{counted(int(wrong.sum().sum()), 'mistake')} in {len(pairs):,} pairs."
    return View(ax.figure, [note], table=table)


def _draw_error_rates(experiment: Experiment) -> View:
    study = with_phones(experiment)
    scores = {"hmm, no n-gram": study.replace(language_model="uniform").score("hmm", "dev")}
    scores |= {system: study.score(system, "dev") for system in study.systems}
    ax = errors.wer_bars(scores, [style.SKY, *(style.SYSTEM_COLOURS[s] for s in study.systems)])
    ax.set_xlabel("PER (%), with its 95% interval")
    return View(ax.figure, table=errors.wer_table(scores).rename(columns={errors.WER: "PER (%)"}))
