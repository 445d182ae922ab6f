"""The panels of notebook 05: the second pass, from its weights to a recording of one's own."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from workbench.errors import InputError
from workbench.experiment.experiment import Experiment
from workbench.formats.audio import AUDIO_SUFFIXES, audio_info, read_audio
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.panels import common
from workbench.panels.common import NO_DEV_LISTS, Clip, first_fold, list_split, utterance_pick
from workbench.panels.panel import Panel, Pick, Upload, View
from workbench.plots import errors, speech, style
from workbench.progress import steps
from workbench.segmental.scorer import priors_of

_WEIGHTS = ("acoustic_scale", "classifier_weight", "duration_weight", "word_penalty")
_NO_CURVE = "nothing (quick)"
_AROUND = np.linspace(-8, 8, 33)
_CURVES_ACROSS = 5
_LISTED, _DRAWN = 8, 5
_WORST_LOG_POSTERIOR = -8
_LONGEST_UPLOAD_SECONDS = 60


def weights(lesson: Lesson) -> None:
    Panel(
        "weights",
        "The hybrid's dev WER as each weight, or the length of the lists, moves alone.",
        partial(_draw_weights, lesson),
        settings=(*_WEIGHTS, "mlp_weight", "n_best", "segmentation"),
    ).show(lesson)


def one_list(lesson: Lesson) -> None:
    fold = first_fold(lesson.experiment)
    pick = utterance_pick(fold.data.speech("test").utterances)
    if "dev" in fold.first_pass.splits:
        before, after = (
            fold.score(system, "dev").counts.sum(axis=1) for system in ("hmm", "hybrid")
        )
        pick = utterance_pick(fold.utterances("dev"), int((before - after).argmax()))
    Panel(
        "list",
        "One utterance's best hypotheses after rescoring, with each phone's log posterior.",
        _draw_list,
        controls={"index": pick},
    ).show(lesson)


def end_to_end(lesson: Lesson) -> None:
    curves = (_NO_CURVE, "ratio", "gamma", "penalty", "segmentation")
    Panel(
        "systems",
        "Each system's dev WER, with every classifier retrained for these settings.",
        partial(_draw_end_to_end, lesson),
        settings=("ratio", "gamma", "penalty", "classifier"),
        controls={"against": Pick("plot against", curves, _NO_CURVE)},
    ).show(lesson)


def own_recording(lesson: Lesson) -> None:
    Panel(
        "recording",
        "What both passes make of a recording of your own.",
        _draw_recording,
        controls={"upload": Upload("Upload a recording", AUDIO_SUFFIXES)},
    ).show(lesson)


def _draw_weights(lesson: Lesson, experiment: Experiment) -> View:
    fold = first_fold(experiment)
    combination = fold.combination("hybrid")
    chosen = ", ".join(f"{name}={value:.3g}" for name, value in combination.weights.items())
    notes = [f"In use: {chosen}, duration_power={combination.duration_power}."]
    if "dev" not in fold.first_pass.splits:
        return View(None, [NO_DEV_LISTS, *notes], combination.weights)
    scores, wrong = fold.second_pass.list_scores("dev"), fold.first_pass.list_errors("dev")
    first_pass, hybrid, oracle = (
        fold.score(system, "dev") for system in ("hmm", "hybrid", "oracle")
    )
    percent = 100 / max(hybrid.total_words, 1)

    drawn = [name for name in combination.weights if name in scores.columns]
    priors = priors_of(fold.second_pass.scorers("dev"), fold.first_pass.weights())
    typical = {"acoustic_scale": 0.05} | {
        name: prior.start or 0.1 for name, prior in priors.items()
    }
    typical["classifier_weight"] = 0.1**combination.duration_power
    down = 1 + len(drawn) // _CURVES_ACROSS
    figure, places = style.subplots(
        down, -(-(len(drawn) + 1) // down), height=0.6 + 2.4 * down, sharey=True
    )
    axes = list(places.flat)
    if len(axes) > len(drawn) + 1:
        axes.pop().remove()
    for ax, name in zip(axes, drawn, strict=False):
        now = combination.weights[name]
        grid = np.linspace(0, 3 * max(now, typical[name]), 31) if name in typical else _AROUND + now
        grid = np.union1d(grid, now)
        winners = (scores.winners(combination.with_weights(**{name: value})) for value in grid)
        _curve(ax, name, grid, [percent * wrong[rows].sum() for rows in winners], now)
    longest, everyone = int(np.diff(scores.offsets).max()), np.arange(len(scores.offsets) - 1)
    lengths = np.unique(np.geomspace(1, longest, 14).round().astype(int))
    cuts = [scores.take(everyone, length) for length in lengths]
    rates = [percent * wrong[rows[cut.winners(combination)]].sum() for cut, rows in cuts]
    _curve(axes[-1], "n_best", lengths, rates, longest)
    best = [
        percent * np.minimum.reduceat(wrong[rows], cut.offsets[:-1]).sum() for cut, rows in cuts
    ]
    axes[-1].plot(lengths, best, "--", color=style.SYSTEM_COLOURS["oracle"], label="oracle")
    for ax in axes:
        ax.axhline(first_pass.wer, ls="--", color=style.SYSTEM_COLOURS["hmm"], label="first pass")
    for ax in axes[:-1]:
        ax.axhline(oracle.wer, ls="--", color=style.SYSTEM_COLOURS["oracle"], label="oracle")
    axes[0].set(ylabel="dev WER (%)", ylim=(0, 1 + 1.6 * max(first_pass.wer, hybrid.wer)))
    style.legend(axes[0])

    lesson.history(fold)
    notes.insert(0, f"Hybrid: {hybrid}. First pass: {first_pass}.")
    if fold.parameters.rescoring == "lattice" or fold.parameters.consensus:
        notes.append(
            "The curves take each list's best entry, so they may differ a little from this."
        )
    return View(figure, notes, combination.weights)


def _curve(ax: Axes, name: str, values: np.ndarray, rates: list[float], now: float) -> None:
    colour = style.SYSTEM_COLOURS["hybrid"]
    ax.plot(values, rates, color=colour, label="hybrid")
    ax.plot(now, np.interp(now, values, rates), "o", color=colour, markersize=7, label="in use")
    ax.set_xlabel(name)
    ax.locator_params(nbins=4)


def _draw_list(experiment: Experiment, index: int) -> View:
    split = list_split(experiment)
    entries, clip = (
        experiment.first_pass.n_best(split).lists()[index],
        Clip(experiment, split, index),
    )
    scores, rows = experiment.second_pass.list_scores(split).take(np.array([index]))
    combination = experiment.combination("hybrid")
    totals = scores.totals(combination)
    order = np.argsort(-totals, kind="stable").tolist()

    def best(count: int) -> list[int]:
        """The first few after rescoring, and always the first pass's favourite."""
        return order[:count] if 0 in order[:count] else [*order[: count - 1], 0]

    drawn = {f"{order.index(n) + 1} (was {n + 1})": entries[n] for n in best(_DRAWN)}
    spans = [np.empty((0, 2), np.int32)] * len(experiment.first_pass.n_best(split).lists())
    spans[index] = np.concatenate([entry.segments[:, 1:3] for entry in drawn.values()])
    pool = experiment.second_pass.pool(refit=experiment.first_pass.refits(split))
    table, places = pool.span_posteriors(experiment.first_pass.alternatives(split).speech, spans)
    phones = np.concatenate([entry.phones for entry in drawn.values()])
    ends = np.cumsum([len(entry.phones) for entry in drawn.values()])
    logs = np.split(table[places, phones], ends)

    shades = ListedColormap(colormaps["Oranges"](np.linspace(0.7, 0, 64)))
    scale = ScalarMappable(Normalize(_WORST_LOG_POSTERIOR, 0), shades)
    figure, ax = style.subplots(height=1.3 + 0.32 * len(drawn))
    tiers = {name: entry.phone_intervals(experiment.phones) for name, entry in drawn.items()}
    colours = {name: scale.to_rgba(row) for name, row in zip(drawn, logs, strict=False)}
    speech.tiers(tiers, clip.end, colours, ax=ax).set_ylabel("rank")
    figure.colorbar(scale, ax=ax, label="log posterior", pad=0.01, aspect=14)

    scorers = [name for name in scores.columns if name.endswith("_weight")]
    others = {
        n.removesuffix("_weight").replace("_", " "): scores.column(n, combination) for n in scorers
    }
    listed = [
        {
            "rank": order.index(n) + 1,
            "was": n + 1,
            "words": " ".join(entries[n].words),
            "acoustic": round(entries[n].acoustic, 1),
            **{label: round(column[n], 1) for label, column in others.items()},
            "language": round(entries[n].language, 1),
            "total": round(totals[n], 1),
        }
        | ({"errors": experiment.first_pass.list_errors(split)[rows[n]]} if split == "dev" else {})
        for n in best(_LISTED)
    ]
    notes = [markup.table(listed), clip.player()]
    if split == "dev":
        notes.insert(0, f"Said: {' '.join(experiment.utterances(split)[index].words)}")
    if experiment.parameters.segmentation == "first_pass":
        notes.append("The figure has each hypothesis's own segments; the totals use the first's.")
    return View(figure, notes)


def _draw_end_to_end(lesson: Lesson, experiment: Experiment, against: str) -> View:
    if "dev" not in experiment.first_pass.splits:
        return View(None, [NO_DEV_LISTS])
    fold = first_fold(experiment)
    gamma, (first_pass, alone, hybrid, oracle) = fold.second_pass.gamma(), fold.systems
    if against == _NO_CURVE:
        ax = errors.wer_bars({system: fold.score(system, "dev") for system in fold.systems})
    else:
        values: list = {
            "ratio": ["1", "1:1", "1:1:1", "3:4:3", "1:2:1", "1:1:1:1:1"],
            "gamma": [float(f"{gamma * factor:.2g}") for factor in (0.1, 0.3, 1, 3, 10)],
            "penalty": [0.1, 1, 10, 100],
            "segmentation": ["hypothesis", "first_pass"],
        }[against]  # type: ignore[assignment]
        lists = {"rescoring": "list"} if against == "segmentation" else {}
        curves: dict[str, list] = {system: [] for system in (first_pass, oracle, alone, hybrid)}
        for value in steps(values, against):
            point = fold.replace(**{against: value}, **lists)
            lesson.history(point)
            for system, curve in curves.items():
                curve.append(point.score(system, "dev"))
        ax = errors.wer_curve(values, curves)
        ax.set_xlabel(against)
        style.legend(ax)
    lesson.history(fold)
    return View(ax.figure, resolved={"gamma": gamma})


def _draw_recording(experiment: Experiment, upload: tuple[str, bytes] | None) -> View:
    if upload is None:
        words = experiment.lexicon().words
        known = " ".join(words[:120]) + (" and more" if words[120:] else "")
        return View(None, [f"The recogniser knows these words and no others: {known}."])
    from workbench.experiment.recogniser import Recogniser

    (name, content), rate = upload, experiment.data.sample_rate
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload.wav")  # the format is told from the content
        path.write_bytes(content)
        try:
            if audio_info(path).seconds > _LONGEST_UPLOAD_SECONDS:
                raise InputError(f"{name} is over {_LONGEST_UPLOAD_SECONDS} s. Use a shorter one.")
            samples = read_audio(path, rate)
            # Without the refit, these are the models that the panels above have already trained.
            heard = Recogniser.of(experiment.replace(refit=False)).transcribe(path)[0]
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    shown = samples[: round(common.LONGEST_SECONDS * rate)]
    passes = {"first pass": heard.first_pass, "hybrid": heard.hybrid}
    figure, (top, bottom) = style.subplots(2, height_ratios=(2, 1), sharex=True)
    speech.spectrogram(shown, rate, ax=top).set(xlabel="", title=name)
    tiers = {label: decision.best.word_intervals() for label, decision in passes.items()}
    tiers["its phones"] = heard.hybrid.best.phone_intervals(experiment.phones)
    speech.tiers(tiers, max(len(shown), 1) / rate, ax=bottom)
    rows = [
        {"pass": label, "words": " ".join(decision.words)} for label, decision in passes.items()
    ]
    return View(figure, [markup.table(rows), markup.player(samples, rate)])
