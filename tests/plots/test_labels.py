from itertools import pairwise

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text

from workbench.plots import export, speech
from workbench.records.hypothesis import Interval


def test_no_label_of_a_tier_is_printed_over_the_next(monkeypatch):
    lengths = [0.4, 0.03, 0.03, 0.05, 0.01, 0.08, 0.06, 0.3, 0.12, 3]
    names = ["SIL", "AH", "W", "SIL", "JH", "OW", "ELEVENTH", "ELEVENTH", "WW", "SIL"]
    edges = [sum(lengths[:n]) for n in range(len(lengths) + 1)]
    table = speech.interval_table(
        {"phones": list(map(Interval, names, edges, edges[1:], strict=False))}
    )
    ax, boxes, draw = speech.tiers(table, (0, edges[-1])), [], Text.draw

    def note(text, renderer):
        if text.get_text() in names and isinstance(renderer, RendererAgg):
            boxes.append(text.get_window_extent(renderer))
        draw(text, renderer)

    monkeypatch.setattr(Text, "draw", note)
    export.png(ax.figure)
    assert 6 <= len(boxes) < len(names)
    assert all(left.x1 <= right.x0 for left, right in pairwise(boxes))
