"""How the package's inner loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered, which lets loops vectorise. Infinities keep their meaning.
_VECTORISING = {"reassoc", "contract", "arcp", "nsz"}


def jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code between runs."""
    options: dict[str, Any] = {"nogil": True, "fastmath": _VECTORISING, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install nor the home folder can be written
        return numba.njit(**options)(function)
