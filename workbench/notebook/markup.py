"""Small pieces of HTML. Whatever is not already ``Markup`` stays text."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import Audio
from markupsafe import Markup, escape

_CELL = '<div style="line-height:1.6;white-space:normal;text-align:{}">{}</div>'
_PLAYER = Markup(
    '<audio controls style="height:30px;width:250px;vertical-align:middle" src="{}"></audio>'
)
_ERROR = Markup('<span class="wb-error" style="color:#D32F2F">{}</span>')
_WHITE_SPACE = re.compile(r"\s+", re.ASCII)


def text(value: Any) -> Markup:
    if isinstance(value, Markup):
        return value
    if isinstance(value, pd.DataFrame):
        named = any(value.index.names)
        return table(value.reset_index(drop=not named).to_dict("records"))
    if isinstance(value, Real) and not isinstance(value, bool):
        value = f"{value:,}" if round(value, 2) == value else f"{value:,.4g}"
    # Jupyter would typeset what stands between two dollar signs, unless a tag parts them.
    return escape(value).replace("$", Markup("<span>$</span>"))


def error(problem: Any) -> Markup:
    return _ERROR.format(text(problem))


def aside(remark: Any) -> Markup:
    return Markup('<i style="opacity:.7">{}</i>').format(text(remark))


def counted(count: int, noun: str) -> str:
    """As in "1 error" and "1,200 errors"."""
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def paragraphs(notes: Iterable[Any]) -> Markup:
    block = Markup('<div style="margin:6px 0;line-height:1.5">{}</div>')
    return Markup().join(block.format(text(note)) for note in notes)


def table(rows: Iterable[Mapping[str, Any]]) -> Markup:
    """A table whose heads are the rows' keys. Numbers stand to the right."""
    rows = list(rows)
    if not rows:
        return Markup()
    sides = ["right" if isinstance(value, Real) else "left" for value in rows[0].values()]

    def cells(values: Iterable[Any]) -> list[str]:
        # pandas would spell out a line break, and make two spaces hard ones even inside a tag.
        texts = (_WHITE_SPACE.sub(" ", text(value)) for value in values)
        return [_CELL.format(side, cell) for side, cell in zip(sides, texts, strict=True)]

    frame = pd.DataFrame([cells(row.values()) for row in rows], columns=cells(rows[0]))
    html = frame.to_html(index=False, escape=False, border=0)
    # JupyterLab strips style sheets from an untrusted notebook, and keeps style attributes.
    html = html.replace("<table", '<table style="margin:0;table-layout:auto"', 1)
    return Markup(re.sub("<(t[dh])>", r'<\1 style="padding:2px 7px">', html))


def player(samples: np.ndarray, sample_rate: int) -> Markup:
    """A player small enough for a table's cell. Quiet samples stay quiet."""
    samples = np.clip(samples, -1, 1) if len(samples) else np.zeros(1)  # Audio refuses the rest
    return _PLAYER.format(Audio(samples, rate=sample_rate, normalize=False).src_attr())


def settings_text(values: Mapping[str, Any]) -> str:
    """As one would type them after ``--set``."""
    return ", ".join(f"{name}={value_text(value)}" for name, value in values.items())


def value_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {value_text(item)}" for key, item in value.items()) + "}"
    if type(value) in (list, tuple):
        return " ".join(map(value_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(getattr(value, "value", value))
