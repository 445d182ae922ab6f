"""A notebook's experiment, the settings in force, and how it shows its results."""

import itertools
import os
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from IPython.display import HTML, display
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from pandas import DataFrame

from workbench.errors import InputError
from workbench.experiment.experiment import Experiment
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import read_settings, write_settings
from workbench.notebook import markup
from workbench.notebook.choices import Shared
lazy from workbench.plots import export

SETTINGS_HEADING = "# Settings"
PIXELS = 900
_MOST_TRIED = 200


class Watcher(Protocol):
    """Something on screen that shows the settings, or follows from them."""

    def settings_changed(self) -> None: ...

    def close(self) -> None: ...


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
        self.params_file = os.environ.get("WORKBENCH_PARAMS") if live else None
        self.lock = threading.RLock()
        """Held while the settings, or anything that shows them, change."""
        self.watchers: dict[str, Watcher] = {}
        self.open(explicit)

    def open(self, explicit: Mapping[str, Any]) -> None:
        """Start again from these values, and read the params file and the corpus afresh."""
        explicit = {name: value for name, value in explicit.items() if value is not None}
        base = read_settings(Path(self.params_file)) if self.params_file else {}
        with self.lock:
            self.experiment = self._unchosen = Experiment(**base | explicit)
            self.base, self.explicit = base, explicit
            self.chosen: dict[str, Any] = {}
            self.conflict = ""
            """Why the choices are not in use, if they cannot go with this notebook's own values."""
            if self.live:
                self._choices, self._tried = Shared("choices", base), Shared("tried", base)
                self._take_up(self._read_choices())

    @property
    def start(self) -> Parameters:
        """The params file's settings, and defaults for the rest."""
        return Parameters.of(self.base)

    @property
    def settings(self) -> dict[str, Any]:
        """The corpus, and whatever else differs from its default."""
        defaults, values = Parameters(), self.experiment.parameters
        return {"corpus": values.corpus} | {n: v for n, v in values if v != getattr(defaults, n)}

    def watch(self, place: str, watcher: Watcher) -> None:
        """It replaces whatever stood in this place."""
        if old := self.watchers.pop(place, None):
            old.close()
        self.watchers[place] = watcher

    def trying(self, **values: Any) -> Experiment:
        """The experiment that these choices would give."""
        if fixed := sorted(values.keys() & self.explicit):
            raise InputError(
                f"{fixed[0]} is set in this notebook's settings cell. Change it there."
            )
        return self.experiment.replace(**values) if values else self.experiment

    def choose(self, **values: Any) -> None:
        """Change settings for every notebook of this folder. A bad value changes nothing."""
        with self.lock:
            checked, start = self.trying(**values).parameters, self.start
            new = {name: getattr(checked, name) for name in values}
            undone = {name for name in values if new[name] == getattr(start, name)}
            self._choices.change(
                lambda old: {n: v for n, v in (old | new).items() if n not in undone}
            )
            self.catch_up()

    def forget_choices(self) -> None:
        with self.lock:
            self._choices.change(lambda _: {})
            self._take_up({})

    def catch_up(self) -> None:
        """Take up the choices as they now stand, whichever notebook made them."""
        with self.lock:
            if (chosen := self._read_choices()) != self.chosen:
                self._take_up(chosen)

    def _read_choices(self) -> dict[str, Any]:
        return {n: v for n, v in self._choices.read().items() if n not in self.explicit}

    def _take_up(self, chosen: dict[str, Any]) -> None:
        self.chosen = chosen
        try:
            self.experiment, self.conflict = self._unchosen.replace(**chosen), ""
        except InputError as error:
            self.experiment, self.conflict = self._unchosen, str(error)
        for watcher in list(self.watchers.values()):
            watcher.settings_changed()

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
        start = self.start
        changes = {n: v for n, v in experiment.parameters if v != getattr(start, n)}
        label = markup.settings_text(changes) or "the starting settings"
        entry = {label: {s: experiment.score(s, "dev").summary() for s in ("hmm", "hybrid")}}
        if not self.live:
            return entry
        self._tried.change(lambda old: dict(list((old | entry).items())[-_MOST_TRIED:]))
        return self._tried.read()

    def show(
        self, drawn: Axes | Figure, name: str, caption: str, table: DataFrame | None = None
    ) -> None:
        """Show a figure, and save it in the folder that ``WORKBENCH_FIGURES`` may name.

        Parameters
        ----------
        drawn : Axes or Figure
        name : str
            The file is ``NUMBER-NAME.svg``.
        caption : str
            The picture's alternative text, and its caption in the report.
        table : pandas.DataFrame, optional
            The numbers that it shows, which are saved as ``NUMBER-NAME.csv``.
        """
        figure: Any = drawn.figure
        display(Picture(export.png(figure), caption))
        if folder := os.environ.get("WORKBENCH_FIGURES"):
            export.save(figure, Path(folder, f"{self.number}-{name}.svg"), caption, table)

    def say(self, *notes: Any) -> None:
        """Show sentences, pandas tables, or pieces of ``markup``."""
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
        return self.png, {"width": PIXELS, "alt": self.caption}
