"""A finished figure as a picture, and as files."""

import io
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from workbench.formats.tables import write_table

_DOTS_PER_INCH = 150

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


def save(figure: Figure, path: Path, caption: str, table: pd.DataFrame | None = None) -> None:
    """Write an SVG whose title is the caption, and the table as a CSV of the same name."""
    _keep_text_plain(figure)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path.with_suffix(".svg"), dpi=100, metadata={"Title": caption, "Date": None})
    if table is not None:
        write_table(path.with_suffix(".csv"), table.reset_index(drop=not any(table.index.names)))


def _keep_text_plain(figure: Figure) -> None:
    """A word such as ``$x$`` is a word. Only matplotlib's own tick labels are mathematics."""
    for text in figure.findobj(Text):
        if "$" in text.get_text() and r"\mathdefault" not in text.get_text():
            text.set_parse_math(False)
