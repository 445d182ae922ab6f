"""A panel at work in JupyterLab. A busy kernel hears no clicks, so it draws in the background.

A panel has what its widgets ask for, and its last drawing. It is bright only while they agree.
"""

import time
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import ipywidgets as w
from IPython.core.getipython import get_ipython

from workbench.errors import InputError
from workbench.experiment.parameters import settings_read
from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.notebook.screen import Screen
from workbench.panels.description import Description, Part
from workbench.panels.drawing import Drawing, setting_name
from workbench.panels.widgets import SettingWidget, control_widget
from workbench.progress import listening, step

_WORKERS = ThreadPoolExecutor(2, "panel")  # a slow panel does not hold up a quick one
_QUIET_SECONDS = 0.1  # between reports of progress
_BUTTON = {"width": "84px", "height": "24px", "flex": "0 0 auto"}


class _SupersededError(Exception):
    """Ends work that nobody is waiting for any longer."""


class LivePanel:
    drawing: Drawing

    def __init__(self, panel: Description, lesson: Lesson) -> None:
        self.panel, self.lesson = panel, lesson
        self.asked: dict[str, Any] = {}
        """Settings moved here. One that cannot be drawn would break every other notebook too."""
        self.error = ""
        self.work: Future[None] | None = None
        self._turn, self._busy, self._reported = 0, False, 0.0
        with settings_read() as self._corpus_settings:
            _ = lesson.experiment.data
        self._opened_on = lesson.experiment.parameters

        self.controls = {name: control_widget(control) for name, control in panel.controls.items()}
        self.settings = {
            setting: SettingWidget(
                setting_name(setting),
                partial(self._setting_moved, setting),
                text_label=getattr(setting, "label", ""),
            )
            for setting in panel.settings
        }
        self.screen, self.message = Screen(), w.HTML(layout={"flex": "1 1 0"})
        self.screen.on_msg(lambda _, place, __: self._clicked(**place))
        self.bar = w.FloatProgress(max=1, layout={"width": "140px", "height": "14px"})
        # They stand at opposite ends, so that a double click on one never meets the other.
        self.update = w.Button(description="Update", button_style="primary", layout=_BUTTON)
        self.stop = w.Button(description="Stop", layout=_BUTTON)
        self.update.on_click(lambda _: self._ask({}))
        self.stop.on_click(lambda _: self._stop())
        grid = w.GridBox(
            [*self.controls.values(), *(setting.box for setting in self.settings.values())],
            layout={"grid_template_columns": "repeat(auto-fill, minmax(340px, 1fr))"},
        )
        status = w.HBox(
            [self.update, self.message, self.bar, self.stop],
            layout={"min_height": "30px", "align_items": "center"},
        )
        self.box = w.VBox([grid, status, self.screen]).add_class("wb-panel")

    def show(self) -> None:
        drawing = Drawing.of(self.panel, self.lesson.experiment, self._controls())
        with self.lesson.lock:
            self._present(drawing)
            self.screen.display_in(self.box)
            for widget in self.controls.values():
                widget.observe(self._control_moved, "value")
            self.lesson.watch(f"{_cell_id()} {self.panel.name}", self)

    def close(self) -> None:
        self._turn += 1
        for widget in self.controls.values():
            widget.unobserve(self._control_moved, "value")
        self.screen.close()

    def settings_changed(self) -> None:
        """Follow a choice made anywhere. Many notebooks may be open, so most redrawing waits."""
        if self._busy:
            return
        self.asked, self.error = {}, ""
        changed = self.drawing.outdated_by(self.lesson.experiment)
        if changed and set(changed).issubset(self.panel.follows):
            self._ask({})
        else:
            self._show_state()

    def _control_moved(self, _: Any) -> None:
        self._ask({})

    def _setting_moved(self, setting: str | Part, value: Any) -> None:
        if isinstance(setting, Part):
            value = setting.write(self.lesson.experiment, self._controls(), value)
        self._ask({setting_name(setting): value})

    def _clicked(self, x: float, y: float) -> None:
        if settings := self.drawing.cell_at(x, y):
            self._ask(settings)

    def _ask(self, settings: Mapping[str, Any]) -> None:
        """Draw with the widgets as they stand. Whatever was being drawn is dropped."""
        with self.lesson.lock:
            self.asked = ({} if self.error else self.asked) | dict(settings)
            self._turn += 1
            self.error, self._busy = "", not self._other_corpus()
            if self._busy:
                self.work = _WORKERS.submit(self._work, self._turn, self.asked, self._controls())
            self._show_state()

    def _stop(self) -> None:
        with self.lesson.lock:
            self._turn += 1
            self._busy = False
            self._show_state()

    def _work(self, turn: int, asked: dict[str, Any], controls: dict[str, Any]) -> None:
        report = partial(self._report, turn)
        try:
            with listening(report), step("drawing"):
                drawing = Drawing.of(self.panel, self.lesson.trying(**asked), controls)
            with self.lesson.lock:
                report("", 1.0)
                self.lesson.choose(**asked)
                self._present(drawing)
        except _SupersededError:
            pass
        except Exception as error:
            with self.lesson.lock:
                if turn == self._turn:
                    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
                    self.error, self._busy = f"{kind}{error}", False
                    self._show_state()

    def _report(self, turn: int, description: str, done: float) -> None:
        with self.lesson.lock:
            if turn != self._turn:
                raise _SupersededError
            if time.monotonic() - self._reported > _QUIET_SECONDS:
                self._reported, self.bar.value = time.monotonic(), done
                if description:
                    self.message.value = markup.text(f"Working: {description}…")

    def _present(self, drawing: Drawing) -> None:
        self.drawing, self._busy = drawing, False
        self.screen.show(drawing.notes(self.lesson.start), drawing.png, self.panel.caption)
        self.screen.clickable = bool(drawing.grid)
        self.settings_changed()
        for name, highest in drawing.view.highest.items():
            self.controls[name].max = highest

    def _show_state(self) -> None:
        changed = sorted({*self.drawing.outdated_by(self.lesson.experiment), *self.asked})
        moved = self._controls() != self.drawing.controls
        waiting = bool(changed or moved) and not (self._busy or self.error)
        message = "Working…" if self._busy else markup.error(self.error) if self.error else ""
        if other := self._other_corpus():
            message, waiting = f"Changed: {', '.join(other)}. Run the cells again.", False
        elif waiting:
            message = f"Changed since this was drawn: {', '.join(changed) or 'a control'}."
        self.message.value, self.screen.stale = markup.text(message), bool(message)
        for widget, shown in (
            (self.update, waiting),
            (self.bar, self._busy),
            (self.stop, self._busy),
        ):
            widget.layout.display = None if shown else "none"
        for setting, widget in self.settings.items():
            widget.lock(setting_name(setting) in self.lesson.explicit)
            if setting_name(setting) in self.asked:
                continue
            if isinstance(setting, str):
                value = getattr(self.lesson.experiment.parameters, setting)
                widget.show(value, self.drawing.view.resolved.get(setting))
            else:  # reading a part of other settings than those drawn might start long work
                widget.show(setting.read(self.drawing.experiment, self.drawing.controls))

    def _other_corpus(self) -> list[str]:
        """The controls list one corpus's phones and utterances, and mean nothing for another."""
        now = self.lesson.experiment.parameters
        return [
            n for n, v in self._opened_on if n in self._corpus_settings and v != getattr(now, n)
        ]

    def _controls(self) -> dict[str, Any]:
        return {name: widget.value for name, widget in self.controls.items()}


def _cell_id() -> str:
    """A cell that is run again replaces its panels, and a copy of it has its own."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent().get("metadata", {}).get("cellId", "") if kernel else ""
