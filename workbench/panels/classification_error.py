"""The panels of notebook 10: minimum classification error."""

import pandas as pd
from matplotlib.axes import Axes

from workbench.experiment.discriminative import MceSettings
from workbench.experiment.experiment import Experiment
from workbench.panels.common import fold_note
from workbench.panels.discriminative import description, outcome, studied
from workbench.panels.panel import Panel, View
from workbench.plots import discriminative as plots
from workbench.plots import style

_LOSS, _WRONG = plots.OBJECTIVES["mce"], plots.OBJECTIVES["wrong"]


def loss_panel() -> Panel:
    return Panel("loss", "The smoothed loss beside the true count of wrong utterances.", _draw_loss)


def measure_panel() -> Panel:
    caption = "The histogram of d, before and after training, under the sigmoid."
    return Panel("measure", caption, _draw_measures)


def optimisers_panel() -> Panel:
    return Panel("optimisers", "GPD and Quickprop.", _draw_optimisers)


def tuning_panel() -> Panel:
    return Panel(
        "tuning",
        "The loss, the measure d and dev WER under MCE.",
        _draw_tuning,
        settings=("mce_optimiser", "mce_alpha", "mce_eta", "mce_step", "criterion_passes"),
    )


def _study(experiment: Experiment) -> Experiment:
    return studied(experiment).replace(criterion="mce")


def _draw_loss(experiment: Experiment, ax: Axes | None = None) -> View:
    study = _study(experiment)
    table = plots.passes_table({study.parameters.mce_optimiser: study.discriminative_training()})
    ax = plots.by_pass(table, _LOSS, ax=ax)
    ax.lines[0].set_label("smoothed loss")
    ax.plot(table[_WRONG], "s--", color=style.INK, label=_WRONG)
    ax.set(ylabel="training utterances", ylim=(0, None))
    style.legend(ax)
    return View(ax.figure, [description(study)], table=table)


def _draw_measures(experiment: Experiment, ax: Axes | None = None) -> View:
    study = _study(experiment)
    start, settings = study.first_pass.starting_point(), study.parameters.pick(MceSettings)
    loss, groups = settings.loss, start.competitor_groups(settings.seed)
    models = {"starting model": start.model, "model kept": study.discriminative_training().model}
    table = pd.DataFrame({name: loss.survey(model, groups)[0] for name, model in models.items()})
    style.legend(ax := plots.measures(table, loss, ax=ax))
    losses = loss.of(table["starting model"].to_numpy())
    steep = ((losses > 0.1) & (losses < 0.9)).sum()
    note = f"At the start, {steep:,} of {len(table):,} utterances have a loss from 0.1 to 0.9."
    return View(ax.figure, [note], table=table.add_prefix("d, "))


def _draw_optimisers(experiment: Experiment) -> View:
    trainings = {
        name: _study(experiment).replace(mce_optimiser=name).discriminative_training()
        for name in ("gpd", "quickprop")
    }
    table = plots.passes_table(trainings)
    figure, (left, right) = style.subplots(1, 2)
    plots.by_pass(table, _LOSS, ax=left).set_title("Training speakers")
    plots.dev_wer(table, ax=right).set_title("Held-out speakers")
    style.legend(left)
    notes = [outcome(name, training) for name, training in trainings.items()]
    return View(figure, notes + fold_note(experiment), table=table)


def _draw_tuning(experiment: Experiment) -> View:
    figure, (left, middle, right) = style.subplots(1, 3, width_ratios=(3, 4, 3))
    table, steep = _draw_loss(experiment, left).table, _draw_measures(experiment, middle).notes
    plots.dev_wer(table, ax=right).lines[0].set_label("")
    style.legend(left)
    gain = outcome(
        experiment.parameters.mce_optimiser, _study(experiment).discriminative_training()
    )
    return View(figure, [gain, *steep, *fold_note(experiment)], table=table)
