"""The steps that notebook 00 takes by hand: one window's MFCCs, and Viterbi's trellis."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from workbench.plots import style

_FAR_BEHIND = -100


def mfcc_table(
    windowed: np.ndarray,
    rate: int,
    power: np.ndarray,
    log_energies: np.ndarray,
    cepstra: np.ndarray,
) -> pd.DataFrame:
    """A row for each point of each step, with the names of its two axes."""
    steps = {
        ("time (ms)", "windowed sample"): (1000 * np.arange(len(windowed)) / rate, windowed),
        ("frequency (kHz)", "power (dB)"): (
            np.linspace(0, rate / 2000, len(power)),
            10 * np.log10(power + 1),
        ),
        ("mel filter", "log energy"): (np.arange(len(log_energies)) + 1, log_energies),
        ("coefficient", "MFCC"): (np.arange(len(cepstra)), cepstra),
    }
    return pd.concat(
        pd.DataFrame({"x axis": across, "x": x, "y axis": up, "y": y})
        for (across, up), (x, y) in steps.items()
    )


def curves(table: pd.DataFrame) -> Figure:
    """The steps of an ``mfcc_table``, side by side."""
    steps = table.groupby(["x axis", "y axis"], sort=False)
    figure, axes = style.subplots(1, len(steps), height=2.2)
    for ax, ((across, up), step) in zip(axes, steps, strict=True):
        ax.plot(step["x"], step["y"], "o-" if len(step) < 50 else "-", linewidth=0.9, markersize=3)
        ax.set(xlabel=across, ylabel=up)
        ax.locator_params(nbins=4, integer=True)
    return figure


def trellis_table(best: np.ndarray, phones: Sequence[str]) -> pd.DataFrame:
    """Viterbi's scores, with a row for each frame and three columns for each phone."""
    states = [f"{phone} {state}" for phone in phones for state in (1, 2, 3)]
    return pd.DataFrame(best, columns=states).rename_axis("frame")


def trellis(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each cell of a ``trellis_table`` is shaded by how far it is behind its frame's best."""
    ax, behind = style.axes(ax), table.sub(table.max(axis=1), axis=0).to_numpy().T
    shades: dict = {"vmin": 1.1 * _FAR_BEHIND, "vmax": -0.6 * _FAR_BEHIND}  # pale, for lines on top
    image = ax.imshow(behind, style.HEAT, aspect="auto", origin="lower", **shades)
    bar = ax.figure.colorbar(image, ax=ax, label="log score behind the best", pad=0.01)
    bar.ax.set_ylim(_FAR_BEHIND, 0)
    style.name_ticks(ax.yaxis, list(table))
    ax.set(xlabel="frame", ylabel="state")
    ax.locator_params("x", integer=True)
    return ax
