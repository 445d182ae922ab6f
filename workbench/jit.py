"""How the package's inner loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache

# Sums may be reordered, which lets loops vectorise. Infinities keep their meaning.
_VECTORISING = {"reassoc", "contract", "arcp", "nsz"}


class _OptionalCache(FunctionCache):
    """numba's own cache fails the call if it cannot be written, as on a full disk."""

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            with suppress(OSError):
                self.flush()  # The index is written first, and may now point at older code.


def jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code between runs."""
    compiled: Any = numba.njit(nogil=True, fastmath=_VECTORISING, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the home folder can be written
        compiled._cache = _OptionalCache(function)  # as cache=True does
    return compiled
