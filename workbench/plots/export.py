"""A finished figure as a picture, and as the numbers that it shows."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator
from PIL import Image

_DOTS_PER_INCH = 150
_MOST_CELLS = 5000  # a larger image, such as a spectrogram, is a picture and not a table

# A script that the font lacks shows as boxes in a PNG. One warning a letter would bury the figure.
warnings.filterwarnings("ignore", "Glyph .* missing from")


def png(figure: Figure) -> bytes:
    _keep_text_plain(figure)
    figure.set_dpi(_DOTS_PER_INCH)
    canvas, file = FigureCanvasAgg(figure), io.BytesIO()
    canvas.draw()
    figure.set_layout_engine("none")  # laying out is half the work, and an SVG can reuse it
    Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(
        file, "png", compress_level=2
    )
    return file.getvalue()


def save(figure: Figure, path: Path, caption: str) -> None:
    """Write an SVG whose title is the caption, and a CSV of the same name with its numbers."""
    import pandas

    from workbench.formats.tables import write_table

    _keep_text_plain(figure)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path.with_suffix(".svg"), dpi=100, metadata={"Title": caption, "Date": None})
    columns = ["plot", "series", "x_axis", "x", "y_axis", "y", "value"]
    write_table(path.with_suffix(".csv"), pandas.DataFrame(numbers(figure), columns=columns))


def numbers(figure: Figure) -> Iterator[tuple[Any, ...]]:
    """A row for each point, bar and cell. A position on an axis of names becomes its name."""
    for number, ax in enumerate(figure.axes, 1):
        if ax.get_label() == "<colorbar>":
            continue
        plot, x_axis, y_axis = ax.get_title("left") or number, ax.get_xlabel(), ax.get_ylabel()
        x_names, y_names = _names(ax.xaxis), _names(ax.yaxis)
        for label, points in _series(ax):
            series = "" if str(label).startswith("_") else label
            for x, y, *value in np.round(np.asarray(points, float), 6).tolist():
                x, y = _named(x, x_names), _named(y, y_names)
                yield plot, series, x_axis, x, y_axis, y, value[0] if value else None


def _series(ax: Axes) -> Iterator[tuple[Any, Any]]:
    """Each artist's label, and its rows of x, y and perhaps a value."""
    for line in ax.lines:
        points = np.asarray(line.get_xydata(), float)
        if line.get_transform() is ax.get_xaxis_transform():
            points = np.array([[points[0, 0], np.nan]])
        elif line.get_transform() is ax.get_yaxis_transform():
            points = np.array([[np.nan, points[0, 1]]])
        yield line.get_label(), points
    for bars in ax.containers:
        if isinstance(bars, BarContainer):
            centres = np.reshape([bar.get_center() for bar in bars], (-1, 2))
            centres[:, int(bars.orientation == "vertical")] = bars.datavalues
            yield bars.get_label(), centres
    for patch in ax.patches:
        if isinstance(patch, StepPatch):
            heights, edges, _ = patch.get_data()
            yield patch.get_label(), np.column_stack([(edges[:-1] + edges[1:]) / 2, heights])
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            yield collection.get_label(), collection.get_offsets()
        elif isinstance(collection, LineCollection):
            yield collection.get_label(), [end for s in collection.get_segments() for end in s]
    for image in ax.images:
        cells: np.ndarray = np.ma.filled(np.ma.asarray(image.get_array(), float), np.nan)
        if cells.ndim == 2 and cells.size <= _MOST_CELLS:
            yield image.get_label(), [(x, y, cell) for (y, x), cell in np.ndenumerate(cells)]


def _named(position: float, names: dict[float, str]) -> float | str:
    """Bars that stand side by side share the name that they are nearest to."""
    return names.get(np.round(position), position)


def _names(axis: Axis) -> dict[float, str]:
    if not isinstance(axis.get_major_locator(), FixedLocator):
        return {}
    places = axis.get_majorticklocs().tolist()
    if places != list(range(len(places))):
        return {}
    names = axis.get_major_formatter().format_ticks(places)
    return {} if names == list(map(str, places)) else dict(zip(places, names, strict=True))


def _keep_text_plain(figure: Figure) -> None:
    """A word such as ``$x$`` is a word. Only matplotlib's own tick labels are mathematics."""
    for text in figure.findobj(Text):
        if "$" in text.get_text() and r"\mathdefault" not in text.get_text():
            text.set_parse_math(False)
