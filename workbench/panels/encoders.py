"""The panels of notebook 11: classifiers on a pretrained encoder's layers."""

import numpy as np
import pandas as pd

from workbench.experiment.experiment import Experiment
from workbench.experiment.parameters import DEFAULT_ENCODER
from workbench.panels.common import NO_DEV_LISTS, phone_pick
from workbench.panels.panel import Panel, View
from workbench.plots import errors, style
from workbench.plots.classifiers import distance_histograms
from workbench.scoring.histograms import bins_for, overlap

_ACROSS = 4
_NAMED = "segments named rightly (%)"


def with_encoder(experiment: Experiment) -> Experiment:
    """The same first pass on MFCCs, and classifiers on the encoder that is set or the default."""
    name = experiment.parameters.encoder_name or DEFAULT_ENCODER
    return _without_encoder(experiment).replace(encoder=name)


def histograms_panel(experiment: Experiment) -> Panel:
    return Panel(
        "histograms",
        "One phone's held-out distances on each kind of features, and how far they overlap.",
        _draw_histograms,
        controls={"phone": phone_pick(with_encoder(experiment))},
    )


def layers_panel() -> Panel:
    caption = "How often the largest distance names a held-out segment's own phone."
    return Panel("layers", caption, _draw_layers)


def word_errors_panel() -> Panel:
    return Panel(
        "word-errors",
        "The dev WER of one first pass, rescored by classifiers on its features or the encoder's.",
        _draw_word_errors,
        settings=("encoder_layers", "encoder_dimensions"),
    )


def _without_encoder(experiment: Experiment) -> Experiment:
    return experiment.replace(encoder="none", front_end="mfcc", second_branch="none")


def _distances(experiment: Experiment) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    found = with_encoder(experiment).second_pass.layer_distances()
    layers = {f"layer {number}": distances for number, distances in found.layers.items()}
    return found.phones, {"MFCCs": found.first_pass} | layers


def _draw_histograms(experiment: Experiment, phone: int) -> View:
    labels, distances = _distances(experiment)
    own, down = labels == phone, -(-len(distances) // _ACROSS)
    tables = {n: pd.DataFrame({"distance": d[:, phone], "own": own}) for n, d in distances.items()}
    table = pd.concat(tables, names=["features"]).droplevel(1).reset_index()
    figure, axes = style.subplots(
        down, -(-len(distances) // down), height=0.6 + 1.9 * down, sharex=True, squeeze=False
    )
    for ax, (name, segments) in zip(axes.flat, tables.items(), strict=False):
        distance_histograms(segments, bins_for(table["distance"].to_numpy()), ax=ax)
        shared = f"{overlap(segments['distance'].to_numpy(), own):.1f}%" if own.any() else "unheard"
        ax.set(title=f"{name}: {shared}", yticks=[])
        ax.label_outer()
    for ax in axes.flat[len(tables) :]:
        ax.remove()
    style.legend(axes[0, 0])
    return View(figure, table=table)


def _draw_layers(experiment: Experiment) -> View:
    labels, distances = _distances(experiment)
    named = [100 * (each.argmax(axis=1) == labels).mean() for each in distances.values()]
    table = pd.DataFrame({"features": distances.keys(), _NAMED: named}).round(2)
    ax = style.axes(None, 2.8)
    ax.axhline(named[0], color=style.GREY, linestyle="--", label="MFCCs")
    ax.plot(named[1:], "o-", color=style.SYSTEM_COLOURS["svm"], label="the encoder")
    style.name_ticks(ax.xaxis, range(len(named) - 1))
    ax.set(xlabel="layer", ylabel=_NAMED)
    ax.grid(axis="y")
    style.legend(ax)
    return View(ax.figure, [f"There are {len(labels):,} held-out segments."], table=table)


def _draw_word_errors(experiment: Experiment) -> View:
    if "dev" not in experiment.first_pass.splits:
        return View(None, [NO_DEV_LISTS])
    plain, encoded = _without_encoder(experiment), with_encoder(experiment)
    systems = {
        "first pass": (plain, "hmm"),
        "hybrid on MFCCs": (plain, "hybrid"),
        "hybrid on the encoder": (encoded, "hybrid"),
        "oracle": (plain, "oracle"),
    }
    scores = {name: each.score(system, "dev") for name, (each, system) in systems.items()}
    colours = [style.SYSTEM_COLOURS[system] for _, system in systems.values()]
    return View(errors.wer_bars(scores, colours).figure, table=errors.wer_table(scores))
