"""What a panel is made of: a drawing function, the settings that it offers, and its controls."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from workbench.experiment.experiment import Experiment


@dataclass(frozen=True)
class View:
    """What a panel's drawing function returns: a figure, and the notes beneath it.

    Parameters
    ----------
    figure : matplotlib.figure.Figure or None
        None if there is nothing to draw.
    notes : sequence
        Sentences, and tables and players from ``notebook.markup``.
    resolved : mapping of str to float
        The numbers that settings left at auto came to, for their sliders to show.
    highest : mapping of str to int
        New upper ends for the panel's controls that are sliders.
    """

    figure: Any
    notes: Sequence[Any] = ()
    resolved: Mapping[str, float] = field(default_factory=dict)
    highest: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Pick:
    """One of several values. A mapping gives each a label."""

    label: str
    options: Sequence[Any] | Mapping[str, Any]
    value: Any


@dataclass(frozen=True)
class Slide:
    """A number, or a range if ``value`` is a pair."""

    label: str
    low: float
    high: float
    value: Any
    step: float = 1


@dataclass(frozen=True)
class Tick:
    label: str
    value: bool = False


@dataclass(frozen=True)
class Upload:
    """A file from the user's computer, as its name and its bytes."""

    label: str
    suffixes: Sequence[str]
    value: tuple[str, bytes] | None = None


@dataclass(frozen=True)
class Part:
    """Text that stands for a part of one setting. The panel's other controls say which part."""

    label: str
    setting: str
    read: Callable[[Experiment, Mapping[str, Any]], str]
    write: Callable[[Experiment, Mapping[str, Any], str], Any]
    """Returns the setting's whole new value."""


Control = Pick | Slide | Tick | Upload


@dataclass(frozen=True)
class Description:
    """A ``Panel``'s fields, from which its widgets are built."""

    name: str
    caption: str
    draw: Callable[..., View]
    settings: Sequence[str | Part] = ()
    controls: Mapping[str, Control] = field(default_factory=dict)
