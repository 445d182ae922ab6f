"""Keeping a notebook in step with the others in JupyterLab, and progress under a running cell."""

import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import HTML, DisplayHandle, display

from workbench.notebook import markup
from workbench.notebook.lesson import Lesson
from workbench.notebook.settings_bar import SettingsBar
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
    SettingsBar(lesson).show()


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
