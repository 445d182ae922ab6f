"""What a panel is: a drawing function, the settings that it offers, and its own controls."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from workbench.experiment.experiment import Experiment
from workbench.notebook.lesson import Lesson


@dataclass(frozen=True)
class View:
    """What a panel shows."""

    figure: Any
    """A matplotlib figure, or None if there is nothing to draw."""
    notes: Sequence[Any] = ()
    """Sentences, tables and players from ``notebook.markup``, shown beneath the figure."""
    resolved: Mapping[str, float] = field(default_factory=dict)
    """The numbers that settings left at auto came to, for their sliders to show."""
    highest: Mapping[str, int] = field(default_factory=dict)
    """New upper ends for the panel's own sliders."""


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
class Panel:
    """A figure with controls. ``draw`` takes the experiment, and a keyword for each control.

    ``settings`` are parameters, whose widgets come from the parameter model and whose values
    travel to the other notebooks. ``controls`` only choose what this panel looks at.
    """

    name: str
    caption: str
    draw: Callable[..., View]
    settings: Sequence[str | Part] = ()
    controls: Mapping[str, Control] = field(default_factory=dict)

    def show(self, lesson: Lesson) -> None:
        """The first view is drawn outside any widget, so an error in it stops the notebook."""
        if lesson.live:
            from workbench.panels.live import LivePanel

            LivePanel(self, lesson).show()
            return
        view = self.draw(lesson.experiment, **{n: c.value for n, c in self.controls.items()})
        if view.figure:
            lesson.show(view.figure, self.name, self.caption)
        if view.notes:
            lesson.say(*view.notes)
