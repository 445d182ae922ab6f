"""The panels of notebook 12: two first passes, adapted to each other and combined."""

import pandas as pd

from workbench.experiment.experiment import Experiment
from workbench.panels.common import first_fold, fold_note
from workbench.panels.panel import Panel, View
from workbench.plots import errors, style

_STEP_COLOURS = {"alone": style.GREY, "cross-adapted": style.SKY, "combined": style.BLUE}


def with_branches(experiment: Experiment) -> Experiment:
    """The same with Gaussians and a second branch, which is PLP unless one is set."""
    settings = experiment.parameters
    other = "plp" if settings.front_end == "mfcc" else "mfcc"
    return first_fold(experiment).replace(
        first_pass="monophone" if settings.first_pass == "mlp" else settings.first_pass,
        second_branch=other if settings.second_branch == "none" else settings.second_branch,
        test_lists="none",
        dev_lists="none",
        tune_on_test=False,
    )


def overlap_panel() -> Panel:
    return Panel("overlap", "Which dev utterances each branch gets wrong by itself.", _draw_overlap)


def branches_panel() -> Panel:
    return Panel(
        "branches",
        "The dev WER of each branch alone and cross-adapted, and of the two combined.",
        _draw_branches,
        settings=("mllr",),
    )


def _draw_overlap(experiment: Experiment) -> View:
    scores = with_branches(experiment).first_pass.branch_scores("dev")
    wrong = {name: s.counts.any(axis=1) for (name, step), s in scores.items() if step == "alone"}
    (one, first), (other, second) = wrong.items()
    kinds = {
        "both wrong": first & second,
        f"only {one} wrong": first & ~second,
        f"only {other} wrong": second & ~first,
    }
    counts = pd.Series({kind: chosen.sum() for kind, chosen in kinds.items()}, name="utterances")
    ax = errors.commonest(counts, len(counts), ax=style.axes(None, 1.7))
    ax.set_xlabel("utterances")
    notes = [f"Right in both: {(~first & ~second).sum():,} of {first.size:,}."]
    return View(
        ax.figure, notes + fold_note(experiment), table=counts.rename_axis("kind").to_frame()
    )


def _draw_branches(experiment: Experiment) -> View:
    found = with_branches(experiment).first_pass.branch_scores("dev")
    scores = {f"{name}, {step}": score for (name, step), score in found.items()}
    ax = errors.wer_bars(scores, [_STEP_COLOURS[step] for _, step in found])
    return View(ax.figure, fold_note(experiment), table=errors.wer_table(scores))
