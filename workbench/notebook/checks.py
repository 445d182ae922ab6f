"""Checks on a notebook's own code: a step against the package, and an exercise against cases."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from IPython.display import HTML, display

from workbench.notebook import markup


def agree(ours: Any, packaged: Any, within: float = 1e-3) -> None:
    """Say whether a cell's numbers are the package's. A difference is shown, and stops nothing.

    Parameters
    ----------
    ours, packaged : array-like
    within : float
        The difference allowed, as a share of the largest number if that is over 1.
    """
    ours, packaged = np.asarray(ours, float), np.asarray(packaged, float)
    if ours.shape != packaged.shape:
        _show(_wrong(f"The shape is {ours.shape} here, and {packaged.shape} in the package."))
        return
    gap = np.abs(ours - packaged).max(initial=0)
    if gap <= within * np.abs(packaged).max(initial=1):
        _show("✓ The package agrees" + (f", to within {gap:.1g}." if gap else " exactly."))
    else:
        _show(_wrong(f"The package's result differs, by up to {gap:.3g}."))


def mark(function: Callable[..., Any], cases: Mapping[str, Sequence[Any]]) -> None:
    """Try an exercise's function, and say what is wrong with it.

    Parameters
    ----------
    function : callable
        It is not written yet while it returns None.
    cases : mapping
        From what a case shows, to its arguments followed by the right result. Lists become arrays.
    """
    faults = []
    for point, (*given, right) in cases.items():
        call = f"{function.__name__}({', '.join(map(repr, given))})"
        try:
            result = function(*(np.array(a) if isinstance(a, list) else a for a in given))
            if result is None:
                _show(f"Your turn: {function.__name__} returns nothing yet.")
                return
            if np.shape(result) != np.shape(right) or not np.allclose(result, right, atol=1e-3):
                got = np.round(result, 3).tolist()
                faults.append(_wrong(f"{point}: {call} should be {right}, and is {got}."))
        except Exception as error:
            faults.append(_wrong(f"{point}: {call} raised {type(error).__name__}: {error}"))
    _show(*faults or [f"✓ Right in all {len(cases)} cases."])


def _wrong(problem: str) -> str:
    return markup.error(f"✗ {problem}")


def _show(*notes: str) -> None:
    display(HTML(markup.paragraphs(notes)))
