"""A notebook's experiment, the settings in force, and how it shows its results."""

import itertools
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from IPython.display import HTML, display

from workbench.errors import InputError
from workbench.experiment.experiment import Experiment
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import read_settings, write_settings
from workbench.notebook import markup
from workbench.notebook.choices import Shared

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SETTINGS_HEADING = "# Settings"
_PIXELS = 900
_MOST_TRIED = 200


class Lesson:
    """One notebook's ``experiment``, and the means to show its figures, tables and notes.

    An explicit value wins, then a choice made in a panel, then the params file that ``workbench
    lab`` was given.

    Parameters
    ----------
    number : str
        The notebook's number, such as "03", which starts the names of its saved figures.
    explicit : mapping
        Settings by name. Those that are None are ignored.
    live : bool
        Whether panels have widgets. A lesson that is not live has its explicit values alone.
    """

    def __init__(self, number: str, explicit: Mapping[str, Any], *, live: bool = False) -> None:
        self.number, self.live = number, live
        self.explicit = {name: value for name, value in explicit.items() if value is not None}
        self.params_file = os.environ.get("WORKBENCH_PARAMS") if live else None
        self.base = read_settings(Path(self.params_file)) if self.params_file else {}
        self.experiment = Experiment(**self.base | self.explicit)
        self.chosen: dict[str, Any] = {}
        self.conflict = ""
        """Why the choices are not in use, if they cannot go with this notebook's own values."""
        self.watchers: dict[str, Callable[[set[str]], None]] = {}
        """Each is called with the names of the settings that have changed."""
        self._start = self.experiment
        self._lock = threading.RLock()
        if live:
            self._choices, self._tried = Shared("choices", self.base), Shared("tried", self.base)
            self.catch_up()

    @property
    def settings(self) -> dict[str, Any]:
        """The corpus, and whatever else differs from its default."""
        defaults, values = Parameters(), self.experiment.parameters
        return {"corpus": values.corpus} | {n: v for n, v in values if v != getattr(defaults, n)}

    def choose(self, **values: Any) -> None:
        """Change settings for every notebook of this folder. A bad value changes nothing."""
        with self._lock:
            checked = self.experiment.replace(**values).parameters
            start = Parameters.of(self.base)
            new = {name: getattr(checked, name) for name in values}
            undone = {name for name in values if new[name] == getattr(start, name)}
            self._choices.change(
                lambda old: {n: v for n, v in (old | new).items() if n not in undone}
            )
            self.catch_up()

    def forget_choices(self) -> None:
        self._choices.change(lambda _: {})
        self.catch_up()

    def catch_up(self) -> None:
        """Take up the choices as they now stand, whichever notebook made them."""
        with self._lock:
            chosen = {n: v for n, v in self._choices.read().items() if n not in self.explicit}
            if chosen == self.chosen:
                return
            before, self.chosen = self.experiment.parameters, chosen
            try:
                self.experiment, self.conflict = self._start.replace(**chosen), ""
            except InputError as error:
                self.experiment, self.conflict = self._start, str(error)
            changed = {n for n, value in self.experiment.parameters if value != getattr(before, n)}
            for watcher in list(self.watchers.values()):
                watcher(changed)

    def save(self) -> Path:
        """Write the settings to a new params file, for ``workbench run``."""
        beside = Path.cwd().parent / "params"
        folder = beside if beside.is_dir() else Path.cwd()
        paths = (folder / f"chosen-{number}.yaml" for number in itertools.count(1))
        path = next(path for path in paths if not path.exists())
        write_settings(path, self.settings)
        return path

    def history(self, experiment: Experiment) -> dict[str, dict[str, Any]]:
        """Add these settings to those tried, and return each one's dev figures, oldest first."""
        start = Parameters.of(self.base) if self.live else Parameters()
        changes = {n: v for n, v in experiment.parameters if v != getattr(start, n)}
        label = markup.settings_text(changes) or "the starting settings"
        entry = {label: {s: experiment.score(s, "dev").summary() for s in ("hmm", "hybrid")}}
        if not self.live:
            return entry
        self._tried.change(lambda old: dict(list((old | entry).items())[-_MOST_TRIED:]))
        return self._tried.read()

    def show(self, drawn: "Axes | Figure", name: str, caption: str) -> None:
        """Show a figure, and save it in the folder that ``WORKBENCH_FIGURES`` may name.

        Parameters
        ----------
        drawn : Axes or Figure
        name : str
            The files are ``NUMBER-NAME.svg``, and a CSV of the same name with the numbers.
        caption : str
            The picture's alternative text, and its caption in the report.
        """
        from workbench.plots import export

        figure: Any = drawn.figure
        display(Picture(export.png(figure), caption))
        if folder := os.environ.get("WORKBENCH_FIGURES"):
            export.save(figure, Path(folder, f"{self.number}-{name}.svg"), caption)

    def say(self, *notes: Any) -> None:
        """Show sentences, or pieces of ``markup``."""
        display(HTML(markup.paragraphs(notes)))

    def table(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self.say(markup.table(rows))


@dataclass(frozen=True)
class Picture:
    """A PNG that Jupyter shows at the common width."""

    png: bytes
    caption: str

    def __repr__(self) -> str:
        return self.caption

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        return self.png, {"width": _PIXELS, "alt": self.caption}
