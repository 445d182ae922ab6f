"""The panels of notebook 09: MMI, MPE and MPFE on phone lattices."""

import numpy as np
import pandas as pd

from workbench.discriminative.lattices import Batch, collect
from workbench.discriminative.training import Training
from workbench.experiment.experiment import Experiment
from workbench.experiment.studies import network_costs
from workbench.panels.common import fold_note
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


def networks_panel() -> Panel:
    return Panel("networks", "Word and phone networks compared.", _draw_networks)


def lattice_panel(experiment: Experiment) -> Panel:
    start = studied(experiment).first_pass.starting_point()
    lengths = np.diff(start.references()[0].offsets)
    # It opens on a busy lattice that is short enough to read.
    sizes = np.array([len(lattice) for lattice in start.lattices()])
    first = int((sizes * (lengths <= np.median(lengths))).argmax())
    return Panel(
        "lattice",
        "A training utterance's phone lattice, coloured by the weight of each arc.",
        _draw_lattice,
        settings=("criterion_scale", "boost"),
        controls={
            "number": Slide("utterance", 1, len(lengths), first + 1),
            "name": _criterion_pick(experiment, CRITERIA),
        },
    )


def passes_panel() -> Panel:
    return Panel("passes", "Each criterion's objective and dev WER, by pass.", _draw_passes)


def candidates_panel() -> Panel:
    return Panel("candidates", "The six candidates of each pass, and the winner.", _draw_candidates)


def alternation_panel() -> Panel:
    return Panel("alternation", "Alternating MMI and MPE against each alone.", _draw_alternation)


def occupancies_panel() -> Panel:
    caption = "Each Gaussian's numerator occupancy at the start, under MPE and MPFE."
    return Panel("mpe-and-mpfe", caption, _draw_occupancies)


def tuning_panel(experiment: Experiment) -> Panel:
    return Panel(
        "tuning",
        "The objective, dev WER and expected dev errors at each pass.",
        _draw_tuning,
        settings=("tau", "ebw_e", "criterion_scale", "criterion_passes"),
        controls={"name": _criterion_pick(experiment, (*CRITERIA, "alternating"))},
    )


def _criterion_pick(experiment: Experiment, names: tuple[str, ...]) -> Pick:
    chosen = experiment.parameters.criterion
    return Pick("show", {plots.title(n): n for n in names}, chosen if chosen in names else names[0])


def _trainings(experiment: Experiment, *names: str) -> dict[str, Training]:
    study = studied(experiment)
    return {name: study.replace(criterion=name).discriminative_training() for name in names}


def _draw_networks(experiment: Experiment) -> View:
    study = studied(experiment)
    table = pd.DataFrame(
        network_costs(study.first_pass.starting_point()),
        pd.Index(["words", "phones"], name="network"),
        ["phone arcs", "phone arcs per s of speech", "CPU ms per s of speech"],
    )
    figure, axes = style.subplots(1, 3, height=2.4)
    for ax, unit, title in zip(axes, table, ("Network", "Lattices", "Search"), strict=True):
        bars = ax.bar([0, 1], table[unit], 0.6, color=(style.GREY, style.BLUE))
        ax.bar_label(bars, fmt="{:,.0f}" if table[unit].min() > 20 else "{:.2f}")
        style.name_ticks(ax.xaxis, list(table.index))
        ax.set(title=title, ylabel=unit, ymargin=0.15)
    return View(figure, [description(study)], table=table)


def _draw_lattice(experiment: Experiment, number: int, name: str) -> View:
    start, settings = studied(experiment).first_pass.starting_point(), experiment.parameters
    frames, references = start.references()
    place = min(int(number), len(frames)) - 1
    lattice, reference = start.lattices()[place], references[place]
    batch = Batch(start.model.tying, frames.take([place]), [lattice], [reference])
    weights = batch.weigh(start.model, [name], settings.criterion_scale, settings.boost)[1][name]
    table = plots.arcs_table(lattice, weights, experiment.phones)
    ax = plots.weighted_lattice(table, reference.phone_intervals(experiment.phones))
    links = np.count_nonzero(lattice.phone == NULL)
    note = (
        f"Said: {' '.join(reference.words)}. The lattice has {len(lattice) - links:,} phone"
        f" arcs and {links:,} null links; the heaviest arcs are drawn."
    )
    return View(ax.figure, [note], table=table)


def _draw_passes(experiment: Experiment) -> View:
    trainings = _trainings(experiment, *CRITERIA)
    table = plots.passes_table(trainings)
    figure, axes = style.subplots(2, len(CRITERIA), height=4.8, sharex=True)
    for name, (top, bottom) in zip(CRITERIA, axes.T, strict=True):
        passes = table[table["training"] == name]
        plots.by_pass(passes, plots.OBJECTIVES[name], ax=top).set(
            title=plots.title(name), xlabel=""
        )
        plots.dev_wer(passes, ax=bottom)
    for ax in axes[1, 1:]:
        ax.sharey(axes[1, 0])
    axes[1, 0].autoscale()
    notes = [outcome(name, training) for name, training in trainings.items()]
    return View(figure, notes + fold_note(experiment), table=table)


def _draw_candidates(experiment: Experiment) -> View:
    training = _trainings(experiment, "alternating")["alternating"]
    table = pd.DataFrame(
        {"pass": number, "candidate": name, plots.EXPECTED: expected, "won": name == step.name}
        for number, step in enumerate(training.passes)
        for name, expected in step.candidates.items()
    )
    return View(plots.candidates(table).figure, [outcome("alternating", training)], table=table)


def _draw_alternation(experiment: Experiment) -> View:
    table = plots.passes_table(_trainings(experiment, "mmi", "mpe", "alternating"))
    figure, (left, right) = style.subplots(1, 2)
    plots.by_pass(table, plots.EXPECTED, ax=left)
    plots.dev_wer(table, ax=right)
    style.legend(left)
    return View(figure, fold_note(experiment), table=table)


def _draw_occupancies(experiment: Experiment) -> View:
    start, settings = studied(experiment).first_pass.starting_point(), experiment.parameters
    found = collect(
        start.model, start.batches(), CRITERIA, settings.criterion_scale, settings.boost
    )
    table = pd.DataFrame({name: sides[0, :, 0] for name, sides in found.sums.items()})
    style.legend(ax := plots.occupancies(table))
    passes = plots.passes_table(_trainings(experiment, "mpe", "mpfe"))
    deleted = passes.pivot(index="training", columns="pass", values="words deleted on dev")
    deleted = deleted.rename(plots.title).rename_axis("dev words deleted at pass")
    return View(ax.figure, [deleted], table=table.rename_axis("Gaussian"))


def _draw_tuning(experiment: Experiment, name: str) -> View:
    trainings = _trainings(experiment, name)
    table = plots.passes_table(trainings)
    figure, (left, middle, right) = style.subplots(1, 3)
    plots.by_pass(table, plots.OBJECTIVES["mmi" if name == "alternating" else name], ax=left)
    plots.dev_wer(table, ax=middle)
    plots.by_pass(table, plots.EXPECTED, ax=right)
    left.set_title("Training speakers")
    middle.set_title("Held-out speakers")
    style.legend(left)
    winners = f"Each pass's winner: {'; '.join(map(plots.title, table['winner'][1:]))}."
    notes = [outcome(name, trainings[name]), winners, *fold_note(experiment)]
    return View(figure, notes, table=table)
