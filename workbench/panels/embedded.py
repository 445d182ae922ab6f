"""The panels of notebook 08: embedded training, round by round."""

import pandas as pd

from workbench.experiment.acoustic import MlpSettings
from workbench.experiment.experiment import Experiment
from workbench.experiment.studies import round_scores, spoilt_rounds
from workbench.hmm.alignment import Aligned
from workbench.hmm.embedded import disagreement
from workbench.panels.common import Clip, first_fold, fold_note, utterance_pick
from workbench.panels.panel import Panel, Slide, View
from workbench.plots import errors, speech, style
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.scoring.wer import Score

_FRAME_MS = round(1000 * FRAME_SECONDS)


def with_mlp(experiment: Experiment) -> Experiment:
    """The same experiment with an MLP first pass, whatever its own first pass is."""
    trained = {"test_lists": "none", "dev_lists": "none", "tune_on_test": False}
    trained |= {"second_branch": "none", "mllr": False}
    return first_fold(experiment).replace(first_pass="mlp", criterion="ml", tandem=False, **trained)


def rounds_panel() -> Panel:
    return Panel(
        "rounds",
        "What each round of training and realigning changes.",
        _draw_rounds,
        settings=("mlp_start", "mlp_rounds"),
    )


def spoiling() -> dict[str, Slide]:
    """The controls that say how the labels are spoilt."""
    shift = Slide("shift (ms)", 0, 60, 30, _FRAME_MS)
    return {"shift": shift, "share": Slide("respelt (%)", 0, 100, 30, 10)}


def repair_panel(spoiling: dict[str, Slide]) -> Panel:
    caption = "How far the labels are from the GMM's after each round, from three kinds of start."
    return Panel("repair", caption, _draw_repair, controls=spoiling)


def labels_panel(experiment: Experiment, spoiling: dict[str, Slide]) -> Panel:
    last = experiment.parameters.mlp_rounds
    return Panel(
        "utterance",
        "One training utterance's phone labels after a chosen round, from the spoilt start.",
        _draw_utterance,
        controls={
            "index": utterance_pick(experiment.utterances("train")),
            "number": Slide("round", 0, last, last),
            **spoiling,
        },
    )


def _dev_scores(mlp: Experiment) -> list[Score]:
    first_pass = mlp.first_pass
    searching = first_pass.search(), first_pass.weights(), first_pass.held_out("dev")
    return round_scores(
        first_pass.training_set(), mlp.embedded_rounds(), *searching, first_pass.same_words
    )


def _spoilt_rounds(mlp: Experiment, early: int, late: int, percent: int) -> list[Aligned]:
    return spoilt_rounds(
        mlp.first_pass.training_set(),
        *mlp.first_pass.embedded_start(),
        mlp.parameters.pick(MlpSettings),
        shifts=(early // _FRAME_MS, late // _FRAME_MS),
        share=percent / 100,
    )


def _from_gmm(experiment: Experiment) -> Experiment:
    """Spoiling needs good labels to begin with."""
    start = "triphone" if experiment.parameters.mlp_start == "triphone" else "monophone"
    return with_mlp(experiment).replace(mlp_start=start)


def _draw_rounds(experiment: Experiment) -> View:
    mlp = with_mlp(experiment)
    history = mlp.embedded_rounds()
    numbers = range(1, len(history) + 1)
    curves: dict[str, list] = {
        "frame accuracy (%)": [100 * each.frame_accuracy for each in history],
        "labels changed (% of frames)": [100 * each.labels_changed for each in history],
        "pronunciations switched": [each.pronunciations_switched for each in history],
    }
    figure, axes = style.subplots(1, 4, height=2.8)
    for ax, (label, values) in zip(axes, curves.items(), strict=False):
        ax.plot(range(len(values)), values, "o-", clip_on=False)
        ax.set(ylabel=label, ylim=(0, max(1, 1.1 * max(values))))
        ax.grid(axis="y")
        style.name_ticks(ax.xaxis, numbers)
    table = errors.wer_table(dict(zip(numbers, _dev_scores(mlp), strict=True)), "round")
    errors.wer_curves(table.assign(system="MLP"), "round", ax=axes[3])
    gmm = mlp.replace(first_pass="monophone").score("hmm", "dev")
    axes[3].axhline(gmm.wer, color=style.GREY, linestyle="--", label="monophone GMM")
    for ax in axes:
        ax.set_xlabel("round")
    style.legend(axes[3])
    notes = [f"Last round: {_dev_scores(mlp)[-1]}. Monophone GMM: {gmm}.", *fold_note(mlp)]
    if all(len(variants) == 1 for variants in mlp.lexicon().pronunciations.values()):
        notes.append("Every word of this lexicon has one pronunciation, so none can switch.")
    return View(figure, notes, table=table.assign(**curves))


def _draw_repair(experiment: Experiment, shift: int, share: int) -> View:
    mlp = _from_gmm(experiment)
    clean = mlp.first_pass.embedded_start()[0]
    runs = {
        "unspoilt": ((0, 0, 0), "o-", style.GREY),
        "all late": ((shift, shift, share), "s-", style.ORANGE),
        "some early, some late": ((-shift, shift, share), "D-", style.BLUE),
    }
    measures = {"Boundaries": "frames with another phone (%)", "Pronunciations": "words respelt"}
    rows = [
        (start, number, round(100 * frames, 1), words)
        for start, (spoiling, _, _) in runs.items()
        for number, labels in enumerate(_spoilt_rounds(mlp, *spoiling))
        for frames, words in [disagreement(clean, labels)]
    ]
    table = pd.DataFrame(rows, columns=["start", "round", *measures.values()])
    figure, axes = style.subplots(1, 2, height=3)
    for ax, (title, column) in zip(axes, measures.items(), strict=True):
        for start, (_, line, colour) in runs.items():
            values = table.loc[table["start"] == start, column].to_numpy()
            ax.plot(values, line, color=colour, label=start, clip_on=False)
        style.name_ticks(ax.xaxis, ["start", *range(1, len(values))])
        ax.set(title=title, xlabel="round", ylabel=column, ylim=(0, max(1, ax.get_ylim()[1])))
        ax.grid(axis="y")
    style.legend(axes[0])
    changes = table.groupby("start", sort=False)[list(measures.values())].agg(
        lambda values: f"{values.iloc[0]:,} → {values.iloc[-1]:,}"
    )
    return View(figure, [changes], table=table)


def _draw_utterance(
    experiment: Experiment, index: int, number: int, shift: int, share: int
) -> View:
    mlp = _from_gmm(experiment)
    labellings, clip = _spoilt_rounds(mlp, -shift, shift, share), Clip(mlp, "train", index)
    number = min(number, len(labellings) - 1)
    shown = {"GMM": mlp.first_pass.embedded_start()[0], f"round {number}": labellings[number]}
    tiers = {
        name: found.phone_intervals(mlp.phones) if (found := labels.utterances[index]) else []
        for name, labels in (shown | {"spoilt start": labellings[0]}).items()
    }
    figure, (top, bottom) = style.subplots(2, height=3.6, height_ratios=(2, 1), sharex=True)
    clip.draw(top)
    top.set_xlabel("")
    ends = [interval.end for interval in tiers[f"round {number}"]]
    top.vlines(ends, *top.get_ylim(), style.RED, linewidth=0.9)
    table = speech.interval_table(tiers)
    colours = ["#F9DCC4" if tier == f"round {number}" else speech.PALE for tier in table["tier"]]
    speech.tiers(table, (0, clip.end), colours, ax=bottom)
    return View(figure, clip.notes(), table=table, highest={"number": len(labellings) - 1})
