"""One finished view of a panel, with everything that it was drawn from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from markupsafe import Markup
from matplotlib.transforms import Bbox

from workbench.experiment.experiment import Experiment
from workbench.experiment.parameters import Parameters
from workbench.notebook import markup
from workbench.panels.description import Description, Part, Pick, View
from workbench.plots import export


@dataclass(frozen=True, eq=False)
class Drawing:
    panel: Description
    experiment: Experiment
    controls: Mapping[str, Any]
    inputs: tuple[str, ...]
    """The settings that it read, and those that its panel offers."""
    view: View
    png: bytes
    grid: Bbox | None
    """Where the view's ``cells`` lie, in fractions of the figure."""

    @classmethod
    def of(cls, panel: Description, experiment: Experiment, controls: Mapping[str, Any]) -> Self:
        view, read = panel.view(experiment, controls)
        read.update(map(setting_name, panel.settings))
        inputs = tuple(name for name in Parameters.model_fields if name in read)
        png = export.png(view.figure) if view.figure else b""
        grid = view.figure.axes[0].get_position() if view.cells else None
        return cls(panel, experiment, controls, inputs, replace(view, figure=None), png, grid)

    def outdated_by(self, experiment: Experiment) -> list[str]:
        """The settings that matter to it, and that this experiment has otherwise."""
        then, now = self.experiment.parameters, experiment.parameters
        return [name for name in self.inputs if getattr(then, name) != getattr(now, name)]

    def cell_at(self, x: float, y: float) -> Mapping[str, Any]:
        """The settings that a click here chooses, if any."""
        if not self.grid or not self.grid.fully_contains(x, y):
            return {}
        row = self.view.cells[int(len(self.view.cells) * (self.grid.y1 - y) / self.grid.height)]
        return row[int(len(row) * (x - self.grid.x0) / self.grid.width)]

    def notes(self, start: Parameters) -> Markup:
        """The view's notes, then the controls and whatever else has moved since ``start``."""
        values, panel = self.experiment.parameters, self.panel
        offered = {*map(setting_name, panel.settings)}
        shown = {
            control.label: control.labels[value] if isinstance(control, Pick) else value
            for name, control in panel.controls.items()
            if (value := self.controls[name]) is not None
        }
        for name in self.inputs:
            if name in offered or getattr(values, name) != getattr(start, name):
                shown[name] = getattr(values, name)
        about = f"Drawn with {markup.settings_text(shown)}." if shown else ""
        return markup.paragraphs([*self.view.notes, markup.aside(f"{panel.caption} {about}")])


def setting_name(setting: str | Part) -> str:
    return setting.setting if isinstance(setting, Part) else setting
