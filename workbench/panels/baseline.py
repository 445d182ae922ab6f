"""The panels of notebook 00: the corpus and the first pass."""

import numpy as np
from scipy.special import softmax

from workbench.experiment.experiment import Experiment
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.panels.common import NO_DEV_LISTS, Clip, first_fold, list_split, utterance_pick
from workbench.panels.panel import Panel, Tick, View
from workbench.plots import errors, speech, style
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.scoring.edits import count_errors
from workbench.segmental.combination import Scores

_TRAINING_STAGES = ("monophone", "triphone", "adapted")
_LISTED, _GRAPHED = 8, 25


def corpus_table(lesson: Lesson) -> None:
    experiment, rows = lesson.experiment, []
    for split in ("train", "dev", "test"):
        utterances = experiment.utterances(split)
        rows.append(
            {
                "set": split,
                "speakers": len({utterance.speaker for utterance in utterances}),
                "utterances": len(utterances),
                "words": sum(len(utterance.words) for utterance in utterances),
                "minutes": round(
                    len(experiment.data.speech(split).frames("mfcc").values) * FRAME_SECONDS / 60, 1
                ),
            }
        )
    notes = [*experiment.data.corpus.notes, *experiment.data.splits.notes]
    if folds := experiment.parameters.folds:
        notes.append(f"This is the first of {folds} folds. Notebook 06 pools them all.")
    lesson.say(markup.table(rows), *notes)


def utterance(lesson: Lesson) -> None:
    Panel(
        "utterance",
        "One dev utterance: its sound, its features, and its words and phones in time.",
        _draw_utterance,
        controls={"index": utterance_pick(lesson.experiment.utterances("dev"))},
    ).show(lesson)


def training_curve(lesson: Lesson) -> None:
    Panel(
        "training-curve",
        "The fit to the training set at each update, as the model grows.",
        _draw_curve,
    ).show(lesson)


def alternatives(lesson: Lesson) -> None:
    experiment = lesson.experiment
    if "dev" in experiment.first_pass.splits:
        wrong = first_fold(experiment).score("hmm", "dev").counts.any(axis=1)
        pick = utterance_pick(experiment.utterances("dev"), int(wrong.argmax()))
    else:
        pick = utterance_pick(experiment.data.speech("test").utterances)
    Panel(
        "lattice",
        "The best paths through one utterance's lattice. Thicker arcs are likelier.",
        _draw_alternatives,
        controls={"index": pick},
    ).show(lesson)


def ladder(lesson: Lesson) -> None:
    Panel(
        "ladder",
        "The dev WER of each first pass, up to the one that is chosen.",
        _draw_ladder,
        settings=("first_pass",),
        controls={"every": Tick("train every kind (slow)")},
    ).show(lesson)


def _draw_utterance(experiment: Experiment, index: int) -> View:
    clip, alignment = (
        Clip(experiment, "dev", index),
        experiment.first_pass.aligned("dev")[1].utterances[index],
    )
    heights = (1.1,) if clip.samples is None else (2, 1.1)
    figure, axes = style.subplots(
        len(heights) + 1, height=1.4 + sum(heights), height_ratios=(*heights, 0.7), sharex=True
    )
    clip.draw(axes[0])
    if clip.samples is not None:
        speech.feature_map(clip.features, ax=axes[1]).set_ylabel("MFCC")
    rows = {
        "words": alignment.word_intervals() if alignment else [],
        "phones": alignment.phone_intervals(experiment.phones) if alignment else [],
    }
    speech.tiers(rows, clip.end, ax=axes[-1])
    for ax in axes[:-1]:
        ax.set_xlabel("")
    return View(figure, [clip.player()] + ["It could not be aligned."] * (alignment is None))


def _draw_curve(experiment: Experiment) -> View:
    if experiment.first_pass.is_imported:
        return View(None, ["The first pass is another recogniser's, so none was trained here."])
    if not (curve := experiment.first_pass.trained().curve):
        return View(None, ["This first pass is an MLP. Notebook 08 follows its training."])
    figure, (left, right) = style.subplots(1, 2, height=2.6)
    updates = np.arange(1, len(curve) + 1)
    left.plot(updates, [step.log_likelihood for step in curve], "o-", markersize=3)
    left.set(xlabel="update", ylabel="log likelihood per frame", title="Fit")
    right.plot(updates, [step.gaussians for step in curve], drawstyle="steps-mid")
    right.set(xlabel="update", ylabel="Gaussians", title="Size", ylim=(0, None))
    return View(figure)


def _draw_alternatives(experiment: Experiment, index: int) -> View:
    split = list_split(experiment)
    entries, clip = (
        experiment.first_pass.n_best(split).lists()[index],
        Clip(experiment, split, index),
    )
    shares = softmax(Scores.of_lists([entries]).totals(experiment.combination("hmm")))
    ax = speech.word_graph(entries[:_GRAPHED], shares[:_GRAPHED], clip.end)
    rows: list[dict] = [
        {
            "rank": rank + 1,
            "words": " ".join(entry.words),
            "acoustic": round(entry.acoustic, 1),
            "language": round(entry.language, 1),
            "share (%)": round(100 * shares[rank], 1),
        }
        for rank, entry in enumerate(entries[:_LISTED])
    ]
    about = f"The list has {len(entries)} word strings."
    if split == "dev":
        said = experiment.utterances(split)[index].words
        counts = count_errors(
            said, [entry.words for entry in entries], experiment.first_pass.same_words
        ).sum(1)
        rows = [row | {"errors": count} for row, count in zip(rows, counts, strict=False)]
        about += f" Said: {' '.join(said)}. The nearest to that is at rank {counts.argmin() + 1}."
    if lattices := experiment.first_pass.alternatives(split).lattices:
        about += f" The whole lattice has {len(lattices[index]):,} arcs."
    return View(ax.figure, [about, markup.table(rows), clip.player()])


def _draw_ladder(experiment: Experiment, every: bool) -> View:
    if "dev" not in experiment.first_pass.splits:
        return View(None, [NO_DEV_LISTS])
    settings, chosen = experiment.parameters, first_fold(experiment)
    name, simpler = str(settings.first_pass), {}
    if experiment.first_pass.is_imported:
        name = "imported lists"
    else:
        below = (
            _TRAINING_STAGES[: _TRAINING_STAGES.index(name)]
            if name in _TRAINING_STAGES
            else _TRAINING_STAGES[:1]
        )
        plain = {"gaussians": "auto", "tied_states": "auto", "criterion": "ml", "tandem": False}
        for kind in (*_TRAINING_STAGES, "mlp") if every else below:
            simpler[kind] = chosen.replace(first_pass=kind, **plain)
        name += "" if settings.criterion == "ml" else f" + {settings.criterion}"
    scores = {label: each.score("hmm", "dev") for label, each in (simpler | {name: chosen}).items()}
    colours = [style.SYSTEM_COLOURS["hmm"] if label == name else style.SKY for label in scores]
    scores[f"oracle of {name}"] = chosen.score("oracle", "dev")
    return View(errors.wer_bars(scores, [*colours, style.SYSTEM_COLOURS["oracle"]]).figure)
