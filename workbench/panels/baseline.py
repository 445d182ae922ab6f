"""The tables and panels of notebook 00: the corpus and the first pass."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from workbench.experiment.experiment import Experiment
from workbench.notebook import markup
from workbench.panels.common import NO_DEV_LISTS, Clip, first_fold, list_split, utterance_pick
from workbench.panels.panel import Panel, Tick, View
from workbench.plots import errors, speech, style
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.scoring.edits import count_errors
from workbench.segmental.combination import Scores

_TRAINING_STAGES = ("monophone", "triphone", "adapted")
_LISTED, _GRAPHED = 8, 25


def sets_table(experiment: Experiment) -> pd.DataFrame:
    rows = {}
    for split in ("train", "dev", "test"):
        utterances, frames = (
            experiment.utterances(split),
            experiment.data.speech(split).frames("mfcc"),
        )
        rows[split] = {
            "speakers": len({utterance.speaker for utterance in utterances}),
            "utterances": len(utterances),
            "words": sum(len(utterance.words) for utterance in utterances),
            "minutes": round(len(frames.values) * FRAME_SECONDS / 60, 1),
        }
    return pd.DataFrame.from_dict(rows, "index")


def corpus_notes(experiment: Experiment) -> list[str]:
    words = markup.counted(len(experiment.lexicon().words), "word")
    notes = [f"The lexicon spells {words} with {len(experiment.phones)} phones."]
    notes += [*experiment.data.corpus.notes, *experiment.data.splits.notes]
    if folds := experiment.parameters.folds:
        notes.append(f"This is the first of {folds} folds. A WER pools all, unless it says not.")
    return notes


def utterance_panel(experiment: Experiment) -> Panel:
    return Panel(
        "utterance",
        "One dev utterance: its sound, its features, and its words and phones in time.",
        _draw_utterance,
        controls={"index": utterance_pick(experiment.utterances("dev"))},
    )


def training_panel() -> Panel:
    caption = "The fit to the training set at each update, as the model grows."
    return Panel("training-curve", caption, _draw_curve)


def lattice_panel(experiment: Experiment) -> Panel:
    if "dev" in experiment.first_pass.splits:
        wrong = first_fold(experiment).score("hmm", "dev").counts.sum(axis=1)
        pick = utterance_pick(experiment.utterances("dev"), int((wrong > 0).argmax()), wrong)
    else:
        pick = utterance_pick(experiment.data.speech("test").utterances)
    return Panel(
        "lattice",
        "The best paths through one utterance's lattice. Thicker arcs are likelier.",
        _draw_alternatives,
        controls={"index": pick},
    )


def first_passes_panel() -> Panel:
    return Panel(
        "first-passes",
        "The dev WER of each first pass, up to the one that is chosen.",
        _draw_first_passes,
        settings=("first_pass",),
        controls={"every": Tick("train every kind (slow)")},
    )


def _draw_utterance(experiment: Experiment, index: int) -> View:
    clip = Clip(experiment, "dev", index)
    alignment = experiment.first_pass.aligned("dev")[1].utterances[index]
    heights = (1.1,) if clip.samples is None else (2, 1.1)
    figure, axes = style.subplots(
        len(heights) + 1, height=1.4 + sum(heights), height_ratios=(*heights, 0.7), sharex=True
    )
    clip.draw(axes[0])
    if clip.samples is not None:
        speech.feature_map(clip.features, ax=axes[1]).set_ylabel("MFCC")
    table = speech.interval_table(
        {
            "words": alignment.word_intervals() if alignment else [],
            "phones": alignment.phone_intervals(experiment.phones) if alignment else [],
        }
    )
    speech.tiers(table, (0, clip.end), ax=axes[-1])
    for ax in axes[:-1]:
        ax.set_xlabel("")
    notes = clip.notes() + ["It could not be aligned."] * (alignment is None)
    return View(figure, notes, table=table)


def _draw_curve(experiment: Experiment) -> View:
    if experiment.first_pass.is_imported:
        return View(None, ["The first pass is another recogniser's, so none was trained here."])
    if not (curve := experiment.first_pass.trained().curve):
        return View(None, ["This first pass is an MLP. Notebook 08 follows its training."])
    table = pd.DataFrame(
        [(step.log_likelihood, step.gaussians) for step in curve],
        pd.RangeIndex(1, len(curve) + 1, name="update"),
        ["log likelihood per frame", "Gaussians"],
    )
    figure, axes = style.subplots(1, 2, height=2.6)
    for ax, column, title in zip(axes, table, ("Fit", "Size"), strict=True):
        ax.plot(table[column], "o-", markersize=3)
        ax.set(xlabel="update", ylabel=column, title=title)
    axes[1].set_ylim(bottom=0)
    return View(figure, table=table)


def _draw_alternatives(experiment: Experiment, index: int) -> View:
    split = list_split(experiment)
    entries = experiment.first_pass.n_best(split).lists()[index]
    clip = Clip(experiment, split, index)
    shares = softmax(Scores.of_lists([entries]).totals(experiment.combination("hmm")))
    arcs = speech.word_arcs(entries[:_GRAPHED], shares[:_GRAPHED])
    listed = pd.DataFrame(
        {
            "rank": np.arange(len(entries)) + 1,
            "words": [" ".join(entry.words) for entry in entries],
            "acoustic": [entry.acoustic for entry in entries],
            "language": [entry.language for entry in entries],
            "share (%)": 100 * shares,
        }
    ).round(1)
    about, shown = (
        f"The list has {markup.counted(len(entries), 'word string')}.",
        listed.index < _LISTED,
    )
    if split == "dev":
        said, same = experiment.utterances(split)[index].words, experiment.first_pass.same_words
        listed["errors"] = count_errors(said, [entry.words for entry in entries], same).sum(axis=1)
        nearest = listed["errors"].argmin()
        shown[nearest] = True
        truth = "It is not in the list, and the nearest" if listed["errors"].min() else "That"
        about += f" Said: {' '.join(said)}. {truth} is at rank {nearest + 1}."
    if lattices := experiment.first_pass.alternatives(split).lattices:
        about += f" The whole lattice has {markup.counted(len(lattices[index]), 'arc')}."
    figure = speech.word_graph(arcs, clip.end).figure
    return View(figure, [about, listed[shown], *clip.notes()], table=arcs)


def _draw_first_passes(experiment: Experiment, every: bool) -> View:
    if "dev" not in experiment.first_pass.splits:
        return View(None, [NO_DEV_LISTS])
    settings, simpler = experiment.parameters, {}
    name = "imported lists" if experiment.first_pass.is_imported else str(settings.first_pass)
    if not experiment.first_pass.is_imported:
        below = _TRAINING_STAGES[: _TRAINING_STAGES.index(name) if name != "mlp" else 1]
        plain = {"gaussians": "auto", "tied_states": "auto", "criterion": "ml", "tandem": False}
        plain |= {"second_branch": "none", "mllr": False}
        for kind in (*_TRAINING_STAGES, "mlp") if every else below:
            simpler[kind] = experiment.replace(first_pass=kind, **plain)
        name += "" if settings.criterion == "ml" else f" + {settings.criterion}"
    systems = simpler | {name: experiment}
    scores = {label: system.score("hmm", "dev") for label, system in systems.items()}
    colours = [style.SYSTEM_COLOURS["hmm"] if label == name else style.SKY for label in scores]
    scores[f"oracle of {name}"] = experiment.score("oracle", "dev")
    ax = errors.wer_bars(scores, [*colours, style.SYSTEM_COLOURS["oracle"]])
    return View(ax.figure, table=errors.wer_table(scores))
