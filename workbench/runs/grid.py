"""Sweep files: base settings and a grid of values."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import (
    read_mapping,
    read_settings,
    setting_text,
    settings_in,
)
from workbench.resources import params_file

MAX_POINTS = 10_000


@dataclass(frozen=True)
class Grid:
    base: dict[str, Any]
    axes: dict[str, list[Any]]

    def points(self) -> list[dict[str, Any]]:
        """Every combination. Later axes change faster."""
        combinations = itertools.product(*self.axes.values())
        return [dict(zip(self.axes, values, strict=True)) for values in combinations]


def read_grid(path: Path, overrides: Mapping[str, Any]) -> Grid:
    """``base`` is a params file or a map. Settings beside it override it."""
    entries = read_mapping(path)
    base, axes = entries.pop("base", None) or {}, entries.pop("grid", None)
    if not isinstance(axes, dict) or not axes:
        raise InputError(f"{path} has no grid. Add one, as in 'grid: {{gamma: [0.01, 0.1]}}'.")
    if isinstance(base, str):
        base = read_settings(params_file(Path(base), path.parent))
    elif isinstance(base, dict):
        base = settings_in(path, base)
    else:
        raise InputError(f"{path}: base must be a params file's path, or a map of settings.")
    if fixed := axes.keys() & overrides.keys():
        raise InputError(f"--set {min(fixed)}: the grid of {path} varies it. Edit the grid.")
    for name, values in axes.items():
        if not isinstance(values, list) or not values or None in values:
            raise InputError(f"{path}: the grid's {name} must be a list of values, as in [1, 2].")
    if (size := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise InputError(f"{path}: the grid has {size:,} points, and the limit is {MAX_POINTS:,}.")
    grid = Grid(
        base | settings_in(path, entries) | dict(overrides),
        {name: [settings_in(path, {name: v})[name] for v in axis] for name, axis in axes.items()},
    )
    _check_values(path, grid)
    return grid


def point_text(point: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={setting_text(value)}" for name, value in point.items())


def _check_values(path: Path, grid: Grid) -> None:
    """Refuse a value that no point can use. One that clashes with some others fails just there."""
    usable, problems = set(), {}
    for point in grid.points():
        values = [point_text({name: value}) for name, value in point.items()]
        try:
            Parameters.of(grid.base | point)
            usable.update(values)
        except InputError as error:
            problems.update(dict.fromkeys(values, error))
    for value, problem in problems.items():
        if value not in usable:
            raise InputError(f"{path}: {problem}")
    for name, values in grid.axes.items():
        if len(set(map(setting_text, values))) < len(values):
            raise InputError(f"{path}: the grid's {name} lists a value twice. Remove one.")
