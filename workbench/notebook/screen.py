"""The part of a card that shows a figure and notes. A saved notebook holds the same, plainly."""

import base64
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as w
import traitlets
from IPython.display import DisplayHandle, display

from workbench.notebook.lesson import PIXELS

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# With no kernel, JupyterLab puts an error message where a card was.
_NO_DEAD_CARD = (
    '<style class="wb-copy">.jp-OutputArea:has(.wb-copy) .jp-OutputArea-output'
    ":not([data-mime-type], :has(*)) { display: none }</style>"
)


class Screen(anywidget.AnyWidget):
    """Its messages are clicks on the figure, with ``x`` and ``y`` in fractions of its size."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    outputs: Any = traitlets.List().tag(sync=True)
    card = traitlets.Unicode().tag(sync=True)
    stale = traitlets.Bool().tag(sync=True)
    clickable = traitlets.Bool().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self._copies: list[DisplayHandle] = []

    def show(self, notes: str, png: bytes = b"", caption: str = "") -> None:
        picture: dict = {"data": {"text/plain": ""}, "metadata": {}}
        if png:
            picture = {
                "data": {"image/png": base64.b64encode(png).decode(), "text/plain": caption},
                "metadata": {"image/png": {"width": PIXELS, "alt": caption}},
            }
        page = {"data": {"text/html": _NO_DEAD_CARD + str(notes)}, "metadata": {}}
        self.outputs = [picture, page]
        for copy, output in zip(self._copies, self.outputs, strict=False):
            copy.update(output["data"], metadata=output["metadata"], raw=True)

    def display_in(self, card: w.Box) -> None:
        """Display the card that holds this screen, and after it the plain copy."""
        self.card = card.add_class("wb-card").model_id
        view = {"model_id": card.model_id, "version_major": 2, "version_minor": 0}
        display({_WIDGET_VIEW: view, "text/plain": "Run this cell for its controls."}, raw=True)
        self._copies = [DisplayHandle() for _ in self.outputs]
        for copy, output in zip(self._copies, self.outputs, strict=True):
            copy.display(output["data"], metadata=output["metadata"], raw=True)
