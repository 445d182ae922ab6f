import re
from pathlib import Path

import nbformat
import pytest

import workbench.notebook
from workbench.experiment.settings_file import write_settings
from workbench.notebook import Lesson, checks, lesson, screen
from workbench.panels.live import LivePanel
from workbench.plots import export

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def classroom(tmp_path, monkeypatch):
    """A folder of its own, so that no test sees another's choices."""
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "params").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.delenv("WORKBENCH_PARAMS", raising=False)
    return tmp_path


@pytest.fixture
def shown(monkeypatch):
    """Whatever is displayed, in order."""
    found = []
    for module in (lesson, checks, screen):
        monkeypatch.setattr(module, "display", lambda item, **_: found.append(item))
    monkeypatch.setattr(screen.DisplayHandle, "display", lambda *_, **__: None)
    monkeypatch.setattr(screen.DisplayHandle, "update", lambda *_, **__: None)
    return found


@pytest.fixture
def coarse(monkeypatch):
    """Figures are built but not rendered, which is most of their cost."""
    monkeypatch.setattr(export, "png", lambda figure: b"picture")


@pytest.fixture
def run_cells(monkeypatch, shown):
    """Run a notebook's code in this process, on a lesson that the test has made."""

    def run(given: Lesson):
        monkeypatch.setattr(workbench.notebook, "begin", lambda number, namespace: given)
        namespace, before = {}, len(shown)
        for cell in nbformat.read(next(NOTEBOOKS.glob(f"{given.number}_*.ipynb")), 4).cells:
            if cell.cell_type == "code":
                exec(cell.source, namespace)
        page = " ".join(str(getattr(item, "data", "")) for item in shown[before:])
        assert "✓ The package agrees" in page and "✗" not in page
        return re.sub('base64,[^"]*', "", page)

    return run


class Hands:
    """A student's hands on one live panel."""

    def __init__(self, panel):
        self.panel = panel

    def finish(self):
        """A drawing may start another, in this panel or in one that follows it."""
        others = [p for p in self.panel.lesson.watchers.values() if isinstance(p, LivePanel)]
        while working := [p.work for p in others if p.work and not p.work.done()]:
            working[0].result(600)
        return self

    def widget(self, label):
        mains = [setting.main for setting in self.panel.settings.values()]
        return next(w for w in [*mains, *self.panel.controls.values()] if w.description == label)

    def set(self, label, value):
        widget = self.widget(label)
        if value == "auto":
            self.panel.settings[label].auto.value = True
        else:
            setattr(
                widget,
                "label" if value in getattr(widget, "_options_labels", ()) else "value",
                value,
            )
        return self.finish()

    def update(self):
        self.panel.update.click()
        return self.finish()

    @property
    def table(self):
        assert not self.panel.screen.stale, self.panel.message.value
        return self.panel.drawing.view.table

    @property
    def text(self):
        page = self.panel.screen.outputs[1]["data"]["text/html"]
        return " ".join(re.sub("<style.*?</style>|<[^>]*>", " ", page).split())

    def number(self, pattern):
        assert not self.panel.screen.stale, self.panel.message.value
        return float(
            re.search(pattern.replace("#", r"(-?[\d,]+\.?\d*)"), self.text)[1].replace(",", "")
        )


@pytest.fixture
def hands():
    """From a live lesson to its panels by name."""
    return lambda lesson: {
        panel.panel.name: Hands(panel)
        for panel in lesson.watchers.values()
        if isinstance(panel, LivePanel)
    }


@pytest.fixture
def start_from(classroom, monkeypatch):
    """As `workbench lab` does with a params file."""

    def start(settings):
        write_settings(classroom / "start.yaml", settings)
        monkeypatch.setenv("WORKBENCH_PARAMS", str(classroom / "start.yaml"))

    return start
