"""Labels that stay inside their stretch of a time axis, so that none is printed over another."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.text import Text

_USUAL_POINTS, _LEAST_POINTS = 8.5, 5.5


class _Fitted(Text):
    """How much room it has is known only once the figure has been laid out."""

    span: tuple[float, float]

    def draw(self, renderer: Any) -> None:
        self.set(fontsize=_USUAL_POINTS, rotation=0)
        left, right = self.get_transform().transform([(x, 0) for x in self.span])[:, 0]
        size = self.get_window_extent(renderer)
        across, upright = ((right - left) / (side + 2) for side in (size.width, size.height))
        if across * _USUAL_POINTS < _LEAST_POINTS and len(self.get_text()) <= 3:
            self.set_rotation(90)
            across = min(upright, 0.8)
        if across * _USUAL_POINTS >= _LEAST_POINTS:
            self.set_fontsize(_USUAL_POINTS * min(across, 1))
            super().draw(renderer)


def label_between(ax: Axes, start: float, end: float, y: float, text: str, **look: Any) -> None:
    """It shrinks to fit, or a short one turns upright. With no room at all it is left out."""
    label = _Fitted((start + end) / 2, y, text, ha="center", va="center", in_layout=False, **look)
    label.span = start, end
    ax.add_artist(label)
