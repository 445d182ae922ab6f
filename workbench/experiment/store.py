"""Records on disk as plain data: one .npz of arrays and JSON, written atomically, never pickled."""

import dataclasses
import json
import uuid
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.records.frames import Activity

FORMAT_VERSION = 2


class NotPlainDataError(TypeError):
    """The value holds something, such as a user's function, that only pickle could store."""


def save(path: Path, value: Any) -> None:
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
        if type(item) in (list, tuple):
            return [type(item).__name__, *map(encode, item)]
        name = f"{type(item).__module__}:{type(item).__name__}"
        if not name.startswith("workbench.") or not (fields := field_names(type(item))):
            raise NotPlainDataError(name)
        return [name, {field: encode(getattr(item, field)) for field in fields}]

    document = json.dumps({"format": FORMAT_VERSION, "value": encode(value)}).encode()
    arrays: dict[str, Any] = {kind: np.concatenate(parts) for kind, parts in buffers.items()}
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            np.savez(file, document=np.frombuffer(document, np.uint8), **arrays)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load(path: Path) -> Any:
    """What ``save`` stored. A damaged file fails the archive's checksums."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            buffers = dict(archive)
        document = json.loads(buffers["document"].tobytes())
        require_version(path, document["format"])
        return _decode(document["value"], buffers, document["format"])
    except InputError:
        raise
    except Exception as error:  # damage can surface as almost any error of zipfile's or NumPy's
        raise InputError(f"{path} is missing or damaged ({error}).") from error


def require_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this workbench reads up to version"
            f" {FORMAT_VERSION}. Upgrade the workbench to open it."
        )


def _decode(item: Any, buffers: dict[str, np.ndarray], version: int) -> Any:
    if not isinstance(item, list):
        return item
    tag, *parts = item
    if tag == "array":
        kind, start, end, shape = parts
        return buffers[kind][start:end].reshape(shape)
    if tag == "dict":
        return dict(zip(*(_decode(part, buffers, version) for part in parts), strict=True))
    if tag in ("list", "tuple"):
        items = [_decode(part, buffers, version) for part in parts]
        return items if tag == "list" else tuple(items)
    fields = {name: _decode(part, buffers, version) for name, part in parts[0].items()}
    if version == 1 and tag.endswith(":SpeakerNormaliser"):
        fields["least_activity"] = Activity.QUIET  # its models expect the quiet to be in the mean
    return _record_type(tag)(**fields)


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
