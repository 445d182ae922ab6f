"""Where the shipped notebooks, params and examples are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def packaged(name: str) -> Path:
    """The folder ``notebooks``, ``params`` or ``examples``, in a wheel or in a checkout."""
    shipped = _PACKAGE / "shipped"
    return (shipped if shipped.is_dir() else _PACKAGE.parent) / name


def params_file(path: Path, folder: Path = Path()) -> Path:
    """The user's file, or failing that the shipped one that ``params/NAME`` or ``NAME`` means."""
    parts = path.parts[1:] if path.parts[:1] == ("params",) else path.parts
    name = Path(*parts) if path.suffix else Path(*parts[:-1], f"{path.name}.yaml")
    places = [folder / path, folder / "params" / name, packaged("params") / name]
    return next((place for place in places if place.is_file()), places[0])
