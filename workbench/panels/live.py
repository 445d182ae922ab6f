"""A panel at work in JupyterLab. A busy kernel hears no clicks, so it draws in the background."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import ipywidgets as w
from IPython.display import DisplayHandle, display

from workbench.errors import InputError
from workbench.experiment.experiment import Experiment
from workbench.experiment.parameters import settings_read
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson, Picture
from workbench.panels.description import Description, Part, View
from workbench.panels.widgets import SettingWidget, control_value, control_widget
from workbench.parallel import one_blas_thread
from workbench.plots import export
from workbench.progress import listening

_WORKER = ThreadPoolExecutor(1, "panel")
_QUIET_SECONDS = 0.1  # between reports of progress


class _SupersededError(Exception):
    """Ends work that nobody is waiting for any longer."""


class LivePanel:
    def __init__(self, panel: Description, lesson: Lesson) -> None:
        self.panel, self.lesson = panel, lesson
        self.error = ""
        self.work: Future[None] | None = None
        self._turn, self._reported, self._doing = 0, 0.0, ""
        self._lock = threading.RLock()
        self._drawn, self._inputs = lesson.experiment, set[str]()
        self._resolved: dict[str, float] = {}
        self._copy = DisplayHandle()

        self.controls = {name: control_widget(control) for name, control in panel.controls.items()}
        for widget in self.controls.values():
            widget.observe(lambda _: self.redraw(), "value")
        self.settings = {
            setting: SettingWidget(
                _name(setting),
                partial(self._choose, setting),
                fixed=_name(setting) in lesson.explicit,
                text_label=getattr(setting, "label", ""),
            )
            for setting in panel.settings
        }
        self.image = w.Image(layout={"width": "100%", "height": "auto", "margin": "0"})
        self.notes, self.message = w.HTML(), w.HTML(layout={"flex": "1 1 0"})
        self.bar = w.FloatProgress(max=1, layout={"width": "140px", "height": "14px"})
        self.button = w.Button(layout={"width": "84px", "height": "24px"})
        self.button.on_click(lambda b: self.stop() if b.description == "Stop" else self.redraw())
        grid = w.GridBox(
            [*self.controls.values(), *(setting.box for setting in self.settings.values())],
            layout={"grid_template_columns": "repeat(auto-fill, minmax(340px, 1fr))"},
        )
        status = w.HBox(
            [self.message, self.bar, self.button],
            layout={"min_height": "30px", "align_items": "center"},
        )
        self.box = w.VBox([w.HTML(markup.STYLE, layout={"display": "none"}), grid, status])
        self.box.children += (self.image, self.notes)
        self.box.add_class("wb-card").add_class("wb-panel")

    def show(self) -> None:
        self._present(self.lesson.experiment, *self._draw(self.lesson.experiment))
        display(self.box)
        if self.image.value:
            self._copy.display(Picture(bytes(self.image.value), self.panel.caption))
        self.lesson.watchers[self.panel.name] = self.settings_changed

    def redraw(self) -> None:
        """Draw with the controls as they stand. Whatever was being drawn is dropped."""
        with self._lock:
            self._turn += 1
            self._status("Working…", "Stop")
            self.work = _WORKER.submit(self._work, self._turn)

    def stop(self) -> None:
        with self._lock:
            self._turn += 1
            self._status("Stopped. The figure is from before the change.", "Resume")

    def settings_changed(self, names: set[str]) -> None:
        """Follow a choice made anywhere. Many notebooks may be open, so redrawing waits."""
        self._show_settings()
        if matter := sorted(names & self._inputs):
            with self._lock:
                self._turn += 1
                self._status(f"Changed since this was drawn: {', '.join(matter)}.", "Update")

    def _choose(self, setting: str | Part, value: Any) -> None:
        try:
            if isinstance(setting, Part):
                value = setting.write(self.lesson.experiment, self._values(), value)
            self.lesson.choose(**{_name(setting): value})
        except Exception as error:
            self._show_settings()
            self._fail(error, self.button.description)
        else:
            self.redraw()

    def _work(self, turn: int) -> None:
        experiment, listener = self.lesson.experiment, partial(self._report, turn)
        try:
            listener("drawing", 0.0)
            with listening(listener):
                drawn = self._draw(experiment)
            with self._lock:
                listener("", 1.0)
                self._present(experiment, *drawn)
            if self.image.value:
                self._copy.update(Picture(bytes(self.image.value), self.panel.caption))
        except _SupersededError:
            pass
        except Exception as error:
            if turn == self._turn:
                self._take_back_choices(experiment)
                self._fail(error)

    def _take_back_choices(self, failed: Experiment) -> None:
        """A value that breaks this panel would break every other notebook too."""
        before = {n: getattr(self._drawn.parameters, n) for n in map(_name, self.settings)}
        if undo := {n: v for n, v in before.items() if v != getattr(failed.parameters, n)}:
            self.lesson.choose(**undo)

    def _draw(self, experiment: Experiment) -> tuple[View, bytes, set[str]]:
        with settings_read() as inputs, one_blas_thread():
            view = self.panel.draw(experiment, **self._values())
        return view, export.png(view.figure) if view.figure else b"", inputs

    def _present(self, experiment: Experiment, view: View, png: bytes, inputs: set[str]) -> None:
        self._drawn, self._inputs = experiment, inputs | set(map(_name, self.settings))
        self._resolved = dict(view.resolved)
        self.image.value, self.image.layout.display = png, None if png else "none"
        self.notes.value = markup.paragraphs(view.notes)
        self._show_settings()
        self._status(markup.Markup('<i style="opacity:.7">{}</i>').format(self.panel.caption))
        for name, highest in view.highest.items():
            self.controls[name].max = highest

    def _report(self, turn: int, description: str, done: float) -> None:
        with self._lock:
            if turn != self._turn:
                raise _SupersededError
            self._doing = description or self._doing
            if time.monotonic() - self._reported > _QUIET_SECONDS:
                self._reported, self.bar.value = time.monotonic(), done
                self.message.value = markup.text(f"Working: {self._doing}…")

    def _fail(self, error: Exception, button: str = "") -> None:
        problem = (
            str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        )
        self._status(markup.Markup('<span class="wb-error">{}</span>').format(problem), button)
        self.error = problem

    def _status(self, message: str, button: str = "") -> None:
        self.error, self.message.value, self.button.description = "", markup.text(message), button
        self.button.layout.display = None if button else "none"
        self.bar.layout.display = None if button == "Stop" else "none"
        stale = button in ("Update", "Resume")
        self.button.button_style = "primary" if stale else ""
        for widget in (self.image, self.notes):
            (widget.add_class if stale else widget.remove_class)("wb-stale")

    def _show_settings(self) -> None:
        values = self.lesson.experiment.parameters
        for setting, widget in self.settings.items():
            if isinstance(setting, str):
                widget.show(getattr(values, setting), self._resolved.get(setting))
            else:  # reading a part of other settings than those drawn might start long work
                widget.show(setting.read(self._drawn, self._values()))

    def _values(self) -> dict[str, Any]:
        return {name: control_value(widget) for name, widget in self.controls.items()}


def _name(setting: str | Part) -> str:
    return setting.setting if isinstance(setting, Part) else setting
