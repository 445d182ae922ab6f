"""The widgets for a panel's controls, and for parameters as the parameter model declares them."""

import math
import threading
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import ipywidgets as w

from workbench.experiment.parameter_types import FILE_PARAMETERS, PLUG_INS
from workbench.experiment.parameters import Parameters, allowed, choices, span
from workbench.notebook.markup import value_text
from workbench.panels.description import Control, Pick, Slide, Tick
from workbench.panels.recorder import Recorder

_LOOK = {"style": {"description_width": "128px"}, "layout": {"width": "auto", "flex": "1 1 auto"}}
_SLIDER = {"continuous_update": False, **_LOOK}
_RATIOS = {
    "ratio": ("1", "1:1", "1:1:1", "3:4:3", "1:2:1", "1:1:1:1:1"),
    "ratio_class": ("1:1", "1:3", "1:10", "all"),
    "ratio_similar": ("1:0", "3:1", "1:1", "1:3", "0:1"),
}
_widgets: WeakKeyDictionary[Control, w.ValueWidget] = WeakKeyDictionary()


def control_widget(control: Control) -> w.ValueWidget:
    """Panels that share a control share its widget."""
    if control not in _widgets:
        _widgets[control] = _new_widget(control)
    return _widgets[control]


def _new_widget(control: Control) -> w.ValueWidget:
    named = {"description": control.label}
    if isinstance(control, Pick):
        options = [(label, value) for value, label in control.labels.items()]
        return w.Dropdown(options=options, value=control.value, **named, **_LOOK)
    if isinstance(control, Slide):
        kind = w.IntSlider if isinstance(control.step, int) else w.FloatSlider
        kind = w.FloatRangeSlider if isinstance(control.value, tuple) else kind
        limits = {"min": control.low, "max": control.high, "step": control.step}
        return kind(value=control.value, **limits, **named, **_SLIDER)
    if isinstance(control, Tick):
        return w.Checkbox(control.value, **named, **_LOOK)
    return Recorder(control)


class SettingWidget:
    """One parameter. ``chosen`` hears what the user does, and nothing that ``show`` does."""

    def __init__(self, name: str, chosen: Callable[[Any], None], *, text_label: str = "") -> None:
        self._chosen, self._showing = chosen, threading.local()
        self.main = w.Text(continuous_update=False, **_LOOK) if text_label else _main_widget(name)
        self.auto = w.Checkbox(description="auto", indent=False, layout={"flex": "0 0 56px"})
        self._about = f"{Parameters.model_fields[name].description} It takes {allowed(name)}."
        self.main.description = text_label or name
        self._slides = hasattr(self.main, "readout")
        takes_auto = self._slides and allowed(name).endswith("auto")
        self.box = w.HBox([self.main, self.auto] if takes_auto else [self.main])
        self.main.observe(self._changed, "value")
        self.auto.observe(self._changed, "value")

    def lock(self, fixed: bool) -> None:
        self.main.tooltip = "Set in this notebook's settings cell." if fixed else self._about
        self.main.disabled = self.auto.disabled = fixed

    def show(self, value: Any, resolved: float | None = None) -> None:
        self._showing.now = True
        try:
            if self._slides:
                self.auto.value = value == "auto"
                self._slide_to(resolved if value == "auto" else value)
            elif isinstance(self.main, w.Dropdown):
                if value not in self.main.options:
                    self.main.options = (*self.main.options, value)
                self.main.value = value
            else:
                self.main.value = value if isinstance(value, bool) else value_text(value)
        finally:
            self._showing.now = False

    def _slide_to(self, value: float | None) -> None:
        if value is not None and value != _rounded(self.main.value):
            place = math.log10(value) if isinstance(self.main, w.FloatLogSlider) else value
            self.main.min, self.main.max = min(self.main.min, place), max(self.main.max, place)
            self.main.value = value

    def _changed(self, change: Any) -> None:
        if getattr(self._showing, "now", False):
            return
        value = self.main.value
        if change.owner is self.auto and self.auto.value:
            value = "auto"
        self._chosen(_rounded(value))


def _rounded(value: Any) -> Any:
    """What a slider's readout says, which is also what a saved params file should say."""
    return float(f"{value:.3g}") if isinstance(value, float) else value


def _main_widget(name: str) -> w.ValueWidget:
    if Parameters.model_fields[name].annotation is bool:
        return w.Checkbox(**_LOOK)
    if words := choices(name) or (FILE_PARAMETERS[name] if name in PLUG_INS else ()):
        return w.Dropdown(options=words, **_LOOK)
    if not (limits := span(name)):
        return w.Combobox(options=_RATIOS.get(name, ()), continuous_update=False, **_LOOK)
    low, high, shown = limits.low, limits.high, {"readout_format": ".3g", **_SLIDER}
    if "whole" in allowed(name):
        return w.IntSlider(min=low, max=high, **_SLIDER)
    if limits.logarithmic:
        return w.FloatLogSlider(min=math.log10(low), max=math.log10(high), step=0.1, **shown)
    step = 10 ** math.floor(math.log10((high - low) / 50))
    return w.FloatSlider(min=low, max=high, step=step, **shown)
