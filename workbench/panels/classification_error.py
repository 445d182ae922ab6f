"""The figures and panel of notebook 10: minimum classification error."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.discriminative.training import Training
from workbench.experiment.discriminative import MceSettings
from workbench.experiment.experiment import Experiment
from workbench.notebook.lesson import Lesson
from workbench.panels.discriminative import outcome, studied
from workbench.panels.panel import Panel, View
from workbench.plots import discriminative as plots
from workbench.plots import style


def loss_figure(experiment: Experiment, *, ax: Axes | None = None) -> Axes:
    """The smoothed loss beside the count that it stands for."""
    training = experiment.discriminative_training()
    ax = plots.objective(training, experiment.parameters.mce_optimiser, "mce", ax=ax)
    ax.lines[0].set_label("smoothed loss")
    wrong = [step.objectives["wrong"] for step in training.passes]
    ax.plot(wrong, "s--", color=style.INK, label="won by a rival")
    ax.set(ylabel="training utterances", ylim=(0, None))
    style.legend(ax)
    return ax


def measures_figure(experiment: Experiment, *, ax: Axes | None = None) -> Axes:
    start, settings = (
        experiment.first_pass.starting_point(),
        experiment.parameters.pick(MceSettings),
    )
    loss, groups = settings.loss, start.competitor_groups(settings.seed)
    models = {
        "starting model": start.model,
        "model kept": experiment.discriminative_training().model,
    }
    ax = plots.measures(
        {n: loss.survey(model, groups)[0] for n, model in models.items()}, loss, ax=ax
    )
    style.legend(ax)
    return ax


def optimisers_figure(trainings: dict[str, Training]) -> Figure:
    figure, (left, right) = style.subplots(1, 2)
    for name, training in trainings.items():
        plots.objective(training, name, "mce", ax=left)
        plots.dev_wer(training, name, ax=right)
    left.set_title("Training speakers")
    right.set_title("Held-out speakers")
    style.legend(left)
    return figure


def tuning(lesson: Lesson) -> None:
    Panel(
        "tuning",
        "The loss, the measure d and dev WER under MCE.",
        _draw_tuning,
        settings=("mce_optimiser", "mce_alpha", "mce_eta", "mce_step", "criterion_passes"),
    ).show(lesson)


def _draw_tuning(experiment: Experiment) -> View:
    experiment = studied(experiment).replace(criterion="mce")
    training, name = experiment.discriminative_training(), experiment.parameters.mce_optimiser
    figure, (left, middle, right) = style.subplots(1, 3, width_ratios=(3, 4, 3))
    loss_figure(experiment, ax=left)
    measures_figure(experiment, ax=middle)
    plots.dev_wer(training, name, ax=right).lines[0].set_label("_dev")
    style.legend(left)
    return View(figure, [outcome(name, training)])
