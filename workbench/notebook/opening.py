"""How a notebook's settings cell, and what papermill puts after it, become its lesson."""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython

from workbench.errors import InputError
from workbench.experiment.parameters import Parameters, require_known
from workbench.notebook import markup
from workbench.notebook.lesson import SETTINGS_HEADING, Lesson
lazy from workbench.notebook.session import attach

_INJECTED_HEADING = "# Parameters"
_TAG_IT = "Give the settings cell, and no other, the tag 'parameters'."


def begin(number: str, namespace: dict[str, Any]) -> Lesson:
    """Open a notebook's experiment with the values in its settings cell, and show them.

    Parameters
    ----------
    number : str
        The notebook's number, such as "03", which starts the names of its saved figures.
    namespace : dict
        The notebook's ``globals()``. A setting that is None or absent there is not set.

    Returns
    -------
    Lesson
        It is live in JupyterLab, and not in a batch run.
    """
    cells, live = [cell for cell in namespace.get("_ih", ()) if cell], _is_interactive()
    headings = SETTINGS_HEADING, _INJECTED_HEADING
    try:
        require_known(_assigned(cells[n] for h in headings for n in _places(h, cells)[-1:]))
        if not live:
            _require_parameters_in_force(cells)
        lesson = _opened(number, _explicit(cells, namespace), namespace.get("lesson"), live=live)
    except InputError as error:
        message = f"InputError: {error}"
        error._render_traceback_ = lambda: [message]  # type: ignore[attr-defined]
        raise
    pd.set_option("display.html.use_mathjax", False)  # a word between dollar signs is a word
    if lesson.live:
        attach(lesson, namespace)
    else:
        lesson.say(f"Settings: {markup.settings_text(lesson.settings)}. The rest are defaults.")
    return lesson


def _opened(number: str, explicit: dict[str, Any], old: Any, *, live: bool) -> Lesson:
    """When the cell is run again the lesson stays the same, since the panels below follow it."""
    if live and isinstance(old, Lesson) and old.live:
        old.open(explicit)
        return old
    return Lesson(number, explicit, live=live)


def _explicit(cells: Sequence[str], namespace: dict[str, Any]) -> dict[str, Any]:
    """What was set from the settings cell to ``begin``. A variable further down is no setting."""
    names: Iterable[str] = Parameters.model_fields
    if places := _places(SETTINGS_HEADING, cells):
        since = cells[places[-1] :]
        opening = next((n for n, cell in enumerate(since) if "begin(" in cell), len(since))
        names = _assigned([*since[: opening + 1], cells[-1]]).keys() & names
        names |= _assigned(cells[n] for n in _places(_INJECTED_HEADING, cells)).keys()
    return {name: namespace.get(name) for name in names}


def _places(heading: str, cells: Sequence[str]) -> list[int]:
    return [place for place, cell in enumerate(cells) if cell.startswith(heading)]


def _assigned(cells: Iterable[str]) -> dict[str, None]:
    """The names that these cells set."""
    nodes: list[ast.stmt] = []
    for cell in cells:
        with suppress(SyntaxError):  # the history also holds cells that did not run
            nodes += ast.parse(cell).body
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    return dict.fromkeys(ast.unparse(target) for node in assignments for target in node.targets)


def _require_parameters_in_force(cells: Sequence[str]) -> None:
    """papermill puts its cell after the one tagged ``parameters``, or with no such tag first."""
    if injected := _places(_INJECTED_HEADING, cells):
        place = injected[-1]
        later = [c for c in cells[place + 1 :] if place == 0 or c.startswith(SETTINGS_HEADING)]
        if _assigned([cells[place]]).keys() & _assigned(later).keys():
            raise InputError(f"A later cell overwrote the settings that were given. {_TAG_IT}")
    elif shell := get_ipython():
        shell.input_transformers_post.append(_refuse_late_parameters)


def _refuse_late_parameters(lines: list[str]) -> list[str]:
    names = {line.partition(" = ")[0] for line in lines}
    if lines[:1] == [f"{_INJECTED_HEADING}\n"] and names & Parameters.model_fields.keys():
        raise InputError(f"The settings were given after the experiment had begun. {_TAG_IT}")
    return lines


def _is_interactive() -> bool:
    """A front end offers keyboard input with each cell, and papermill never does."""
    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))
