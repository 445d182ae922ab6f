"""What a panel is made of: a drawing function, the settings that it offers, and its controls."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from workbench.experiment.experiment import Experiment
from workbench.experiment.parameters import settings_read
from workbench.parallel import one_blas_thread


@dataclass(frozen=True)
class View:
    """What a panel's drawing function returns: a figure, and the notes beneath it.

    Parameters
    ----------
    figure : matplotlib.figure.Figure or None
        None if there is nothing to draw.
    notes : sequence
        Sentences, pandas tables, and players from ``notebook.markup``.
    table : pandas.DataFrame, optional
        The numbers that the figure shows, which a run saves beside it.
    resolved : mapping of str to float
        The numbers that settings left at auto came to, for their sliders to show.
    highest : mapping of str to int
        New upper ends for the panel's controls that are sliders.
    cells : sequence of sequence of mapping
        For a heat map that takes clicks: the settings that each cell chooses, by row from the top.
    """

    figure: Any
    notes: Sequence[Any] = ()
    _: KW_ONLY
    table: Any = None
    resolved: Mapping[str, float] = field(default_factory=dict)
    highest: Mapping[str, int] = field(default_factory=dict)
    cells: Sequence[Sequence[Mapping[str, Any]]] = ()


@dataclass(frozen=True, eq=False)
class Pick:
    """One of several values. A mapping gives each a label."""

    label: str
    options: Sequence[Any] | Mapping[str, Any]
    value: Any

    @property
    def labels(self) -> dict[Any, str]:
        if isinstance(self.options, Mapping):
            return {value: label for label, value in self.options.items()}
        return {value: str(value) for value in self.options}


@dataclass(frozen=True, eq=False)
class Slide:
    """A number, or a range if ``value`` is a pair."""

    label: str
    low: float
    high: float
    value: Any
    step: float = 1


@dataclass(frozen=True, eq=False)
class Tick:
    label: str
    value: bool = False


class Recording(NamedTuple):
    name: str
    size: int
    content: bytes
    """Empty if ``size`` is past the limit."""

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False)
class Record:
    """Speech from the user's microphone, or from a file of theirs."""

    label: str
    most_seconds: int
    most_bytes: int
    value: Recording | None = None


@dataclass(frozen=True)
class Part:
    """Text that stands for a part of one setting. The panel's other controls say which part."""

    label: str
    setting: str
    read: Callable[[Experiment, Mapping[str, Any]], str]
    write: Callable[[Experiment, Mapping[str, Any], str], Any]
    """Returns the setting's whole new value."""


Control = Pick | Slide | Tick | Record


@dataclass(frozen=True)
class Description:
    """A ``Panel``'s fields, from which its widgets are built."""

    name: str
    caption: str
    draw: Callable[..., View]
    settings: Sequence[str | Part] = ()
    controls: Mapping[str, Control] = field(default_factory=dict)
    follows: Sequence[str] = ()

    def view(self, experiment: Experiment, controls: Mapping[str, Any]) -> tuple[View, set[str]]:
        """What it draws, and the settings that the drawing read."""
        with settings_read() as read, one_blas_thread():
            view = self.draw(experiment, **controls)
        if view.figure and "add_reference" in read and experiment.parameters.add_reference:
            view.figure.suptitle("Diagnostic: the truth was added to each list")
        return view, read
