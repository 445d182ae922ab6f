"""What surrounds the panels in JupyterLab: the settings bar, and progress under a running cell."""

import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import ipywidgets as w
from IPython.core.getipython import get_ipython
from IPython.display import HTML, DisplayHandle, display
from markupsafe import Markup

from workbench.errors import InputError
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import SETTING_NAMES
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.progress import listening

_POLL_SECONDS = 0.5
_PROGRESS_DELAY_SECONDS = 0.5
_attached = ExitStack()


def attach(lesson: Lesson, namespace: dict[str, Any]) -> None:
    """Keep the bar, the panels and the notebook's ``experiment`` in step with all notebooks."""
    _attached.close()  # the cell is being run again
    cells, closed = _Cells(lesson, namespace), threading.Event()
    events = get_ipython().events  # type: ignore[union-attr]
    for event, hook in (("pre_run_cell", cells.before), ("post_run_cell", cells.after)):
        events.register(event, hook)
        _attached.callback(events.unregister, event, hook)
    _attached.callback(cells.after)
    _attached.callback(closed.set)

    def follow() -> None:
        while not closed.wait(_POLL_SECONDS):
            with suppress(OSError):
                lesson.catch_up()

    threading.Thread(target=follow, daemon=True).start()
    display(SettingsBar(lesson).box)


class SettingsBar:
    """The settings in force and where each comes from, with buttons to save and to forget."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.summary, self.message = w.HTML(layout={"flex": "1 1 0"}), w.HTML()
        self.everything = w.HTML()
        wide = {"width": "auto", "flex": "0 0 auto"}
        self.save = w.Button(description="Save as params file", icon="save", layout=wide)
        self.forget = w.Button(description="Forget choices", icon="undo", layout=wide)
        self.save.on_click(self._save)
        self.forget.on_click(lambda _: lesson.forget_choices())
        top = w.HBox([self.summary, self.forget, self.save], layout={"align_items": "center"})
        style = w.HTML(markup.STYLE, layout={"display": "none"})
        self.box = w.VBox([style, top, self.message, self.everything]).add_class("wb-card")
        lesson.watchers["settings bar"] = self._show
        self._show(set())

    def _show(self, changed: set[str]) -> None:
        lesson = self.lesson
        values = {name: getattr(lesson.experiment.parameters, name) for name in SETTING_NAMES}
        sources = {
            Path(lesson.params_file or "").name: lesson.base.keys() - lesson.chosen,
            "Chosen in panels": lesson.chosen.keys() if not lesson.conflict else set(),
            "Set in this notebook": lesson.explicit.keys(),
        }
        left, lines = dict(values), []
        for source, names in reversed(sources.items()):
            if settings := {name: left.pop(name) for name in list(left) if name in names}:
                lines.append(Markup("<b>{}:</b> ").format(source) + markup.settings_text(settings))
        if "corpus" in left:
            lines.append(Markup("<b>Defaults:</b> corpus={}").format(values["corpus"]))
        self.summary.value = Markup("<br>").join(reversed(lines))
        self.forget.disabled = not lesson.chosen
        if lesson.conflict:
            self._tell(f"The panels' choices are not in use. {lesson.conflict}")
        else:
            self._tell("Run the cells again to update what is outside a panel." * bool(changed), "")
        fields = Parameters.model_fields
        rows = [
            {"setting": name, "value": markup.value_text(value), "": fields[name].description}
            for name, value in values.items()
        ]
        details = Markup(
            '<details><summary style="cursor:pointer">All settings</summary>{}</details>'
        )
        self.everything.value = details.format(markup.table(rows))

    def _save(self, _: w.Button) -> None:
        try:
            saved = Markup("Saved. To reproduce it: <code>workbench run &quot;{}&quot;</code>")
            self._tell(saved.format(self.lesson.save()), "")
        except (InputError, OSError) as error:
            self._tell(f"Not saved. {error}")

    def _tell(self, message: str, look: str = "wb-error") -> None:
        self.message.value = Markup('<span class="{}">{}</span>').format(look, message)
        self.message.layout.display = None if message else "none"


class _Cells:
    """Runs before and after every cell."""

    def __init__(self, lesson: Lesson, namespace: dict[str, Any]) -> None:
        self._lesson, self._namespace, self._given = lesson, namespace, lesson.experiment
        self._listening, self._due = ExitStack(), 0.0
        self._line: DisplayHandle | None = None
        self._doing = ""

    def before(self, *_: Any) -> None:
        self._lesson.catch_up()
        if self._namespace.get("experiment") is self._given:  # and not one of the user's own
            self._namespace["experiment"] = self._given = self._lesson.experiment
        self._due = time.monotonic() + _PROGRESS_DELAY_SECONDS
        self._listening.enter_context(listening(self._report))

    def after(self, *_: Any) -> None:
        self._listening.close()
        if self._line:
            self._line.update(HTML(""))
        self._line = None

    def _report(self, description: str, done: float) -> None:
        self._doing = description or self._doing
        if time.monotonic() > self._due:
            self._due = time.monotonic() + _PROGRESS_DELAY_SECONDS / 2
            line = HTML(f'<progress value="{done:.2f}"></progress> {markup.text(self._doing)}…')
            if self._line:
                self._line.update(line)
            else:
                self._line = display(line, display_id=True)
