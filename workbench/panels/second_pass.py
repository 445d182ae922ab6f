"""The panels of notebook 05: one list, the weights, and settings followed through to words."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from workbench.experiment.experiment import Experiment
from workbench.notebook import examples
from workbench.notebook.lesson import Lesson
from workbench.panels.common import NO_DEV_LISTS, Clip, first_fold, list_split, utterance_pick
from workbench.panels.panel import Panel, Pick, View
from workbench.plots import errors, speech, style
from workbench.progress import in_turn
from workbench.segmental.scorer import priors_of

_WEIGHTS = ("acoustic_scale", "classifier_weight", "duration_weight", "word_penalty")
_NO_CURVE = "nothing (quick)"
_AROUND = np.linspace(-8, 8, 33)
_CURVES_ACROSS = 4
_LISTED, _DRAWN = 8, 5
_WORST_LOG_POSTERIOR = -8


def list_panel(experiment: Experiment) -> Panel:
    split = list_split(experiment)
    utterances = experiment.utterances(split)
    if split == "test":
        utterances = experiment.data.speech(split).utterances  # without their words
    return Panel(
        "list",
        "One utterance's best hypotheses after rescoring, with each phone's log posterior.",
        _draw_list,
        controls={"index": utterance_pick(utterances, examples.most_improved(experiment))},
    )


def weights_panel(lesson: Lesson) -> Panel:
    return Panel(
        "weights",
        "The hybrid's dev WER as each weight moves alone.",
        partial(_draw_weights, lesson),
        settings=(*_WEIGHTS, "mlp_weight", "segmentation"),
    )


def systems_panel(lesson: Lesson) -> Panel:
    curves = (_NO_CURVE, "ratio", "gamma", "penalty", "segmentation")
    return Panel(
        "systems",
        "Each system's dev WER, with every classifier retrained for these settings.",
        partial(_draw_systems, lesson),
        settings=("ratio", "gamma", "penalty", "classifier"),
        controls={"against": Pick("plot against", curves, _NO_CURVE)},
    )


def _weight_curves(fold: Experiment) -> pd.DataFrame:
    """The WER of the lists' best entries, as each weight takes a range of values."""
    combination, scores = fold.combination("hybrid"), fold.second_pass.list_scores("dev")
    wrong, words = fold.first_pass.list_errors("dev"), fold.score("hmm", "dev").total_words
    priors = priors_of(fold.second_pass.scorers("dev"), fold.first_pass.weights())
    typical = {name: prior.start or 0.1 for name, prior in priors.items()}
    typical |= {"acoustic_scale": 0.05, "classifier_weight": 0.1**combination.duration_power}
    rows = []
    for name, now in combination.weights.items():
        grid = np.linspace(0, 3 * max(now, typical[name]), 31) if name in typical else _AROUND + now
        for value in np.union1d(grid, now) if name in scores.columns else ():
            winners = scores.winners(combination.with_weights(**{name: value}))
            rows.append((name, value, value == now, 100 * wrong[winners].sum() / max(words, 1)))
    return pd.DataFrame(rows, columns=["weight", "value", "in use", errors.WER])


def _draw_weights(lesson: Lesson, experiment: Experiment) -> View:
    fold = first_fold(experiment)
    combination = fold.combination("hybrid")
    chosen = ", ".join(f"{name}={value:.3g}" for name, value in combination.weights.items())
    notes = [f"In use: {chosen}, duration_power={combination.duration_power}."]
    if "dev" not in fold.first_pass.splits:
        return View(None, [NO_DEV_LISTS, *notes], resolved=combination.weights)
    table, colours = _weight_curves(fold), style.SYSTEM_COLOURS
    curves = table.groupby("weight", sort=False)
    down = -(-len(curves) // _CURVES_ACROSS)
    figure, axes = style.subplots(
        down, -(-len(curves) // down), height=0.6 + 2.4 * down, sharey=True, squeeze=False
    )
    for ax in axes.flat[len(curves) :]:
        ax.remove()
    first_pass, hybrid, oracle = (fold.score(s, "dev").wer for s in ("hmm", "hybrid", "oracle"))
    for ax, (name, curve) in zip(axes.flat, curves, strict=False):
        now = curve[curve["in use"]]
        ax.plot(curve["value"], curve[errors.WER], color=colours["hybrid"], label="hybrid")
        ax.plot(now["value"], now[errors.WER], "o", color=colours["hybrid"], ms=7, label="in use")
        ax.axhline(first_pass, linestyle="--", color=colours["hmm"], label="first pass")
        ax.axhline(oracle, linestyle="--", color=colours["oracle"], label="oracle")
        ax.set_xlabel(name)
        ax.locator_params(nbins=4)
    unit = "first fold's dev WER (%)" if experiment.parameters.folds else "dev WER (%)"
    axes[0, 0].set(ylabel=unit, ylim=(0, 1 + 1.6 * max(first_pass, hybrid)))
    style.legend(axes[0, 0])

    lesson.history(experiment)
    after, before = (experiment.score(system, "dev") for system in ("hybrid", "hmm"))
    notes.insert(0, f"Hybrid: {after}. First pass: {before}.")
    if fold.second_pass.whole_lattices or fold.parameters.consensus:
        notes.append("The curves take each list's best entry, so they may differ from this.")
    return View(figure, notes, table=table, resolved=combination.weights)


def _draw_list(experiment: Experiment, index: int) -> View:
    split = list_split(experiment)
    lists, clip = experiment.first_pass.n_best(split).lists(), Clip(experiment, split, index)
    scores, rows = experiment.second_pass.list_scores(split).take(np.array([index]))
    entries, combination = lists[index], experiment.combination("hybrid")
    totals = scores.totals(combination)
    order = np.argsort(-totals, kind="stable").tolist()

    def best(count: int) -> list[int]:
        """The first few after rescoring, and always the first pass's favourite."""
        return order[:count] if 0 in order[:count] else [*order[: count - 1], 0]

    drawn = {f"{order.index(n) + 1} (was {n + 1})": entries[n] for n in best(_DRAWN)}
    spans = [np.empty((0, 2), np.int32)] * len(lists)
    spans[index] = np.concatenate([entry.segments[:, 1:3] for entry in drawn.values()])
    pool = experiment.second_pass.pool(refit=experiment.first_pass.refits(split))
    logs, places = pool.span_posteriors(experiment.first_pass.alternatives(split).speech, spans)
    table = speech.interval_table(
        {n: e.phone_intervals(experiment.phones) for n, e in drawn.items()}
    )
    table["log posterior"] = logs[places, np.concatenate([e.phones for e in drawn.values()])]

    shades = ListedColormap(colormaps["Oranges"](np.linspace(0.7, 0, 64)))
    scale = ScalarMappable(Normalize(_WORST_LOG_POSTERIOR, 0), shades)
    figure, ax = style.subplots(height=1.3 + 0.32 * len(drawn))
    colours = scale.to_rgba(table["log posterior"].to_numpy())
    speech.tiers(table, (0, clip.end), colours, ax=ax).set_ylabel("rank")
    figure.colorbar(scale, ax=ax, label="log posterior", pad=0.01, aspect=14)

    listed = pd.DataFrame({"rank": np.argsort(order) + 1, "was": np.arange(len(entries)) + 1})
    listed["words"] = [" ".join(entry.words) for entry in entries]
    for name in scores.columns:
        if name != "word_penalty":
            listed[name.rpartition("_")[0].replace("_", " ")] = scores.column(name, combination)
    listed["language"], listed["total"] = scores.language, totals
    notes: list[Any] = []
    if split == "dev":
        listed["errors"] = experiment.first_pass.list_errors(split)[rows]
        notes.append(f"Said: {' '.join(experiment.utterances(split)[index].words)}")
    notes += [listed.loc[best(_LISTED)].round(1), *clip.notes()]
    if experiment.parameters.segmentation == "first_pass":
        notes.append("The figure has each hypothesis's own segments; the totals use the first's.")
    return View(figure, notes, table=table.rename(columns={"tier": "rank", "label": "phone"}))


def _draw_systems(lesson: Lesson, experiment: Experiment, against: str) -> View:
    if "dev" not in experiment.first_pass.splits:
        return View(None, [NO_DEV_LISTS])
    gamma, (first_pass, alone, hybrid, oracle) = experiment.second_pass.gamma(), experiment.systems
    if against == _NO_CURVE:
        scores = {system: experiment.score(system, "dev") for system in experiment.systems}
        ax, table = errors.wer_bars(scores), errors.wer_table(scores)
    else:
        grids: dict[str, list] = {
            "ratio": ["1", "1:1", "1:1:1", "3:4:3", "1:2:1", "1:1:1:1:1"],
            "gamma": [float(f"{gamma * factor:.2g}") for factor in (0.1, 0.3, 1, 3, 10)],
            "penalty": [0.1, 1, 10, 100],
            "segmentation": ["hypothesis", "first_pass"],
        }
        lists, tables = {"rescoring": "list"} if against == "segmentation" else {}, []
        for value in in_turn(grids[against]):
            point = experiment.replace(**{against: value}, **lists)
            lesson.history(point)
            scores = {s: point.score(s, "dev") for s in (first_pass, oracle, alone, hybrid)}
            tables.append(errors.wer_table(scores).assign(**{against: value}))
        table = pd.concat(tables)
        style.legend(ax := errors.wer_curves(table, against))
    lesson.history(experiment)
    return View(ax.figure, table=table, resolved={"gamma": gamma})
