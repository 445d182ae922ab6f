"""The panels of notebook 08: embedded training, round by round."""

from workbench.experiment.acoustic import MlpSettings
from workbench.experiment.experiment import Experiment
from workbench.experiment.studies import round_scores, spoilt_rounds
from workbench.hmm.alignment import Aligned
from workbench.hmm.embedded import disagreement
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.panels.common import Clip, first_fold, utterance_pick
from workbench.panels.panel import Panel, Slide, View
from workbench.plots import errors, speech, style
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.scoring.wer import Score

_FRAME_MS = round(1000 * FRAME_SECONDS)
_SPOILING = {
    "shift": Slide("shift (ms)", 0, 60, 30, _FRAME_MS),
    "share": Slide("respelt (%)", 0, 100, 30, 10),
}


def with_mlp(experiment: Experiment) -> Experiment:
    """The same experiment with an MLP first pass, whatever its own first pass is."""
    trained = {"test_lists": "none", "dev_lists": "none", "tune_on_test": False}
    return first_fold(experiment).replace(first_pass="mlp", criterion="ml", tandem=False, **trained)


def rounds(lesson: Lesson) -> None:
    Panel(
        "rounds",
        "What each round of training and realigning changes.",
        _draw_rounds,
        settings=("mlp_start", "mlp_rounds"),
    ).show(lesson)


def repair(lesson: Lesson) -> None:
    Panel(
        "repair",
        "How far the labels are from the GMM's after each round, from three kinds of start.",
        _draw_repair,
        controls=_SPOILING,
    ).show(lesson)


def one_utterance(lesson: Lesson) -> None:
    last = lesson.experiment.parameters.mlp_rounds
    Panel(
        "utterance",
        "One training utterance's phone labels after a chosen round, from the spoilt start.",
        _draw_utterance,
        controls={
            "index": utterance_pick(lesson.experiment.utterances("train")),
            "number": Slide("round", 0, last, last),
            **_SPOILING,
        },
    ).show(lesson)


def _dev_scores(mlp: Experiment) -> list[Score]:
    first_pass, data = mlp.first_pass, mlp.data
    searching = first_pass.search(), first_pass.weights(), data.held_out("dev")
    return round_scores(
        data.training_set(), mlp.embedded_rounds(), *searching, first_pass.same_words
    )


def _spoilt_rounds(mlp: Experiment, early: int, late: int, percent: int) -> list[Aligned]:
    return spoilt_rounds(
        mlp.data.training_set(),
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
    errors.wer_curve(numbers, {"MLP": _dev_scores(mlp)}, ax=axes[3])
    gmm = mlp.replace(first_pass="monophone").score("hmm", "dev")
    axes[3].axhline(gmm.wer, color=style.GREY, linestyle="--", label="monophone GMM")
    for ax in axes:
        ax.set_xlabel("round")
    style.legend(axes[3])
    lone = []
    if all(len(variants) == 1 for variants in mlp.lexicon().pronunciations.values()):
        lone = ["Every word of this lexicon has one pronunciation, so none can switch."]
    return View(figure, [f"Last round: {_dev_scores(mlp)[-1]}. Monophone GMM: {gmm}.", *lone])


def _draw_repair(experiment: Experiment, shift: int, share: int) -> View:
    mlp = _from_gmm(experiment)
    clean = mlp.first_pass.embedded_start()[0]
    runs = {
        "unspoilt": ((0, 0, 0), style.BLUE),
        "all late": ((shift, shift, share), style.ORANGE),
        "some early, some late": ((-shift, shift, share), style.RED),
    }
    figure, (left, right) = style.subplots(1, 2, height=3)
    rows = []
    for label, (spoiling, colour) in runs.items():
        labellings = _spoilt_rounds(mlp, *spoiling)
        frames, words = zip(*(disagreement(clean, labels) for labels in labellings), strict=True)
        left.plot([100 * part for part in frames], "o-", color=colour, label=label, clip_on=False)
        right.plot(words, "o-", color=colour, label=label, clip_on=False)
        rows.append(
            {
                "start": label,
                "frames with another phone": f"{frames[0]:.1%} → {frames[-1]:.1%}",
                "words spelt another way": f"{words[0]:,} → {words[-1]:,}",
            }
        )
    left.set(title="Boundaries", ylabel="frames with another phone (%)")
    right.set(title="Pronunciations", ylabel="words spelt another way")
    for ax in (left, right):
        style.name_ticks(ax.xaxis, ["start", *range(1, len(frames))])
        ax.set(xlabel="round", ylim=(0, max(1, ax.get_ylim()[1])))
        ax.grid(axis="y")
    style.legend(left)
    return View(figure, [markup.table(rows)])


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
    top.vlines(ends, *top.get_ylim(), style.RED, linewidth=0.9, label="_boundaries")
    speech.tiers(tiers, clip.end, {f"round {number}": "#F9DCC4"}, ax=bottom)
    return View(figure, [clip.player()], highest={"number": len(labellings) - 1})
