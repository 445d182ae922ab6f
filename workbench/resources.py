"""Where the shipped notebooks, params and examples are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def packaged(name: str) -> Path:
    """The folder ``notebooks``, ``params`` or ``examples``, in a wheel or in a checkout."""
    shipped = _PACKAGE / "shipped"
    return (shipped if shipped.is_dir() else _PACKAGE.parent) / name
