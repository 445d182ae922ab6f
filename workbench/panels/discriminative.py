"""The figures and panels of notebook 09: MMI, MPE and MPFE on phone lattices."""

import numpy as np
from matplotlib.figure import Figure

from workbench.discriminative.lattices import Batch, collect
from workbench.discriminative.training import Training
from workbench.experiment.experiment import Experiment
from workbench.experiment.studies import network_costs
from workbench.notebook.lesson import Lesson
from workbench.panels.panel import Panel, Pick, Slide, View
from workbench.plots import discriminative as plots
from workbench.plots import style
from workbench.records.lattice import NULL
from workbench.search.decoder import STATES

CRITERIA = ("mmi", "mpe", "mpfe")
_GAUSSIANS_PER_STATE = 4


def studied(experiment: Experiment) -> Experiment:
    """Small monophones, which leave much to learn, unless a criterion or a size has been set."""
    settings = experiment.parameters
    has_gmm = settings.first_pass != "mlp" and settings.test_lists == "none"
    if has_gmm and (settings.criterion != "ml" or settings.gaussians != "auto"):
        return experiment
    monophones = experiment.replace(
        first_pass="monophone", test_lists="none", dev_lists="none", tune_on_test=False
    )
    return monophones.replace(gaussians=_GAUSSIANS_PER_STATE * STATES * len(monophones.phones))


def description(experiment: Experiment) -> str:
    model = experiment.first_pass.starting_point().model
    return (
        f"The starting model: first_pass={experiment.parameters.first_pass}, with"
        f" {len(model.tying):,} states and {len(model.scorer):,} Gaussians."
    )


def outcome(name: str, training: Training) -> str:
    start, kept = training.passes[0].dev, training.passes[training.kept].dev
    if not training.kept:
        return f"{plots.title(name)}: no pass beat the starting model's dev WER of {start}."
    return f"{plots.title(name)}: dev WER goes from {start} to {kept}, at pass {training.kept}."


def networks_figure(experiment: Experiment) -> Figure:
    """The word network against the phone network, with the same beams on the same utterances."""
    costs = network_costs(experiment.first_pass.starting_point())
    figure, axes = style.subplots(1, 3, height=2.4)
    titles = ("Network", "Lattices", "Search")
    units = ("phone arcs", "phone arcs per s of speech", "CPU ms per s of speech")
    for ax, values, title, unit in zip(axes, costs.T, titles, units, strict=True):
        bars = ax.bar([0, 1], values, 0.6, color=(style.GREY, style.BLUE))
        ax.bar_label(bars, fmt="{:,.0f}" if values.min() > 20 else "{:.2f}")
        style.name_ticks(ax.xaxis, ["words", "phones"])
        ax.set(title=title, ylabel=unit, ymargin=0.15)
    return figure


def passes_figure(trainings: dict[str, Training]) -> Figure:
    figure, axes = style.subplots(2, len(CRITERIA), height=4.8, sharex=True)
    for name, (top, bottom) in zip(CRITERIA, axes.T, strict=True):
        plots.objective(trainings[name], name, name, ax=top).set(title=plots.title(name), xlabel="")
        plots.dev_wer(trainings[name], name, ax=bottom)
    for ax in axes[1, 1:]:
        ax.sharey(axes[1, 0])
    axes[1, 0].autoscale()
    return figure


def alternation_figure(trainings: dict[str, Training]) -> Figure:
    figure, (left, right) = style.subplots(1, 2)
    for name in ("mmi", "mpe", "alternating"):
        expected = [step.expected_errors for step in trainings[name].passes]
        plots.by_pass(expected, name, "expected word errors on dev", ax=left)
        plots.dev_wer(trainings[name], name, ax=right)
    style.legend(left)
    return figure


def accuracies_figure(experiment: Experiment, trainings: dict[str, Training]) -> Figure:
    """MPE against MPFE: the first pass's occupancies, and dev deletions as training goes on."""
    model, settings = experiment.first_pass.starting_point().model, experiment.parameters
    batches = experiment.first_pass.starting_point().batches()
    sums = collect(model, batches, CRITERIA, settings.criterion_scale, settings.boost).sums
    figure, (left, right) = style.subplots(1, 2)
    plots.occupancies({name: sides[0, :, 0] for name, sides in sums.items()}, ax=left)
    for name in ("mpe", "mpfe"):
        deletions = [step.dev.deletions for step in trainings[name].passes]
        plots.by_pass(deletions, name, "words deleted on dev", ax=right)
    right.set_ylim(bottom=0)
    right.locator_params("y", integer=True)
    left.set_title("Each Gaussian's numerator, at the start")
    right.set_title("Deletions")
    style.legend(left)
    return figure


def one_lattice(lesson: Lesson) -> None:
    experiment = studied(lesson.experiment)
    lengths = np.diff(experiment.first_pass.starting_point().references()[0].offsets)
    # It opens on a busy lattice that is short enough to read.
    sizes = np.array(
        [len(lattice) for lattice in experiment.first_pass.starting_point().lattices()]
    )
    first = int((sizes * (lengths <= np.median(lengths))).argmax())
    Panel(
        "lattice",
        "A training utterance's phone lattice, coloured by the weight of each arc.",
        _draw_lattice,
        settings=("criterion_scale", "boost"),
        controls={
            "number": Slide("utterance", 1, len(lengths), first + 1),
            "name": _criterion_pick(lesson, CRITERIA),
        },
    ).show(lesson)


def tuning(lesson: Lesson) -> None:
    Panel(
        "tuning",
        "The objective, dev WER and expected dev errors at each pass.",
        _draw_tuning,
        settings=("tau", "ebw_e", "criterion_scale", "criterion_passes"),
        controls={"name": _criterion_pick(lesson, (*CRITERIA, "alternating"))},
    ).show(lesson)


def _criterion_pick(lesson: Lesson, names: tuple[str, ...]) -> Pick:
    chosen = lesson.experiment.parameters.criterion
    return Pick("show", {plots.title(n): n for n in names}, chosen if chosen in names else names[0])


def _draw_lattice(experiment: Experiment, number: int, name: str) -> View:
    experiment = studied(experiment)
    (frames, references), settings = (
        experiment.first_pass.starting_point().references(),
        experiment.parameters,
    )
    place = min(int(number), len(frames)) - 1
    model, lattice = (
        experiment.first_pass.starting_point().model,
        experiment.first_pass.starting_point().lattices()[place],
    )
    batch = Batch(model.tying, frames.take([place]), [lattice], [references[place]])
    weights = batch.weigh(model, [name], settings.criterion_scale, settings.boost)[1][name]
    ax = plots.weighted_lattice(lattice, weights, references[place], experiment.phones)
    links = np.count_nonzero(lattice.phone == NULL)
    note = (
        f"Said: {' '.join(references[place].words)}. The lattice has {len(lattice) - links:,} phone"
        f" arcs and {links:,} null links; the heaviest arcs are drawn."
    )
    return View(ax.figure, [note])


def _draw_tuning(experiment: Experiment, name: str) -> View:
    training = studied(experiment).replace(criterion=name).discriminative_training()
    figure, (left, middle, right) = style.subplots(1, 3)
    plots.objective(training, name, "mmi" if name == "alternating" else name, ax=left)
    plots.dev_wer(training, name, ax=middle)
    expected = [step.expected_errors for step in training.passes]
    plots.by_pass(expected, name, "expected word errors on dev", ax=right)
    left.set_title("Training speakers")
    middle.set_title("Held-out speakers")
    style.legend(left)
    winners = "; ".join(plots.title(step.name) for step in training.passes[1:])
    return View(figure, [outcome(name, training), f"Each pass's winner: {winners}."])
