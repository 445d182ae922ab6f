"""Records on disk as plain data: one .npz of arrays and JSON, written atomically, never pickled."""

import dataclasses
import json
import uuid
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.formats.version import FORMAT_VERSION, require_version


class NotPlainDataError(TypeError):
    """The value holds something, such as a user's function, that only pickle could store."""


def _module_tag(kind: type) -> str:
    """Enough for the cache, whose keys change when code moves."""
    if not kind.__module__.startswith("workbench.") or not field_names(kind):
        raise NotPlainDataError(kind.__name__)
    return f"{kind.__module__}:{kind.__name__}"


def _from_module(version: int, tag: str, fields: dict[str, Any]) -> Any:
    return _record_type(tag)(**fields)


def save(path: Path, value: Any, tag_of: Callable[[type], str] = _module_tag) -> None:
    """Store nested records, tuples, lists, dicts, arrays, numbers and text."""
    # Arrays of a type share one buffer: an archive member costs more than a small array does.
    buffers: defaultdict[str, list[np.ndarray]] = defaultdict(list)
    sizes: defaultdict[str, int] = defaultdict(int)

    def encode(item: Any) -> Any:
        if isinstance(item, np.generic):
            return item.item()
        if item is None or isinstance(item, str | int | float):
            return item
        if isinstance(item, np.ndarray):
            kind = item.dtype.name
            buffers[kind].append(item.ravel())
            sizes[kind] += item.size
            return ["array", kind, sizes[kind] - item.size, sizes[kind], item.shape]
        if isinstance(item, dict):
            return ["dict", encode(list(item)), encode(list(item.values()))]
        if isinstance(item, list) or type(item) is tuple:
            return ["list" if isinstance(item, list) else "tuple", *map(encode, item)]
        return [
            tag_of(type(item)),
            {name: encode(getattr(item, name)) for name in field_names(item)},
        ]

    document = json.dumps({"format": FORMAT_VERSION, "value": encode(value)}).encode()
    arrays: dict[str, Any] = {kind: np.concatenate(parts) for kind, parts in buffers.items()}
    buffers.clear()  # a recursive closure is a cycle, which would hold them until a collection
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            np.savez(file, document=np.frombuffer(document, np.uint8), **arrays)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load(path: Path, build: Callable[[int, str, dict[str, Any]], Any] = _from_module) -> Any:
    """What ``save`` stored. ``build`` makes a record from the format version, tag and fields."""

    def decode(item: Any) -> Any:
        if not isinstance(item, list):
            return item
        tag, *parts = item
        if tag == "array":
            kind, start, end, shape = parts
            return buffers[kind][start:end].reshape(shape)
        if tag == "dict":
            return dict(zip(*map(decode, parts), strict=True))
        if tag in ("list", "tuple"):
            return (list if tag == "list" else tuple)(map(decode, parts))
        return build(version, tag, {name: decode(part) for name, part in parts[0].items()})

    buffers: dict[str, np.ndarray] = {}
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            buffers.update(archive)
        document = json.loads(buffers["document"].tobytes())
        require_version(path, version := document["format"])
        return decode(document["value"])
    except InputError:
        raise
    except Exception as error:  # damage can surface as almost any error of zipfile's or NumPy's
        raise InputError(f"{path} is missing or damaged ({error}).") from error
    finally:
        buffers.clear()  # as in ``save``


@cache
def _record_type(name: str) -> type:
    """Only this package's records can be built, so a stranger's file runs no code."""
    module, _, attribute = name.partition(":")
    if module.startswith("workbench.") and not module.endswith("__main__"):
        found = getattr(import_module(module), attribute)
        if isinstance(found, type) and found.__module__ == module and field_names(found):
            return found
    raise NotPlainDataError(f"{name} is not a record")


def field_names(kind: Any) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return getattr(kind, "_fields", ())
