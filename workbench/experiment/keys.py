"""Naming a stage's arguments by digests, and making its result safe to share.

A plain value is named by its contents. A stage's result is read-only and carries the name of the
call that made it, so that passing it on costs no hashing.
"""

import dataclasses
import hashlib
from collections.abc import Iterable
from functools import cache, partial
from pathlib import PurePath
from typing import Any, NamedTuple, NoReturn

import numpy as np

from workbench.sources import Code, code_of

_ATOMS = frozenset([str, int, float, bool, type(None)])
_MOST_NAMED_PARTS = 8  # a longer tuple is a collection, whose items are not passed on one by one


class Key(NamedTuple):
    digest: str
    code: frozenset[Code] = frozenset()
    """All the source that the value was made by or can run."""
    lasting: bool = True
    """Whether another process would give the same digest to the same value, and to no other."""


def digest(*parts: Any) -> str:
    """A short name for these values, which must have a faithful ``repr``."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def key_of(value: Any) -> Key:
    """Of nested records, containers, arrays, numbers, text and this package's functions.

    A record's fields with ``compare=False`` are left out.
    """
    owner, key = getattr(value, "__dict__", {}).get("_key", (None, None))
    if owner == id(value):  # a copy, which may since have been edited, has another id
        return key
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int | float | PurePath | None):
        return Key(digest(value))
    if isinstance(value, np.ndarray):
        contents = hashlib.sha256(np.ascontiguousarray(value).data).digest()
        return Key(digest(value.dtype.str, value.shape, contents))
    if isinstance(value, dict):
        return _joined("dict", [list(value), list(value.values())])
    if isinstance(value, partial):
        return _joined("partial", [value.func, value.args, value.keywords])
    if names := _fields_of(value.__class__, compared=True):
        return _joined("record", [type(value), *(getattr(value, name) for name in names)])
    if isinstance(value, list | tuple):
        flat = _ATOMS.issuperset(map(type, value))
        return Key(digest(*value, "sequence")) if flat else _joined("sequence", value)
    if _is_ours(value) and "<" not in getattr(value, "__qualname__", "<") and not _is_bound(value):
        code = code_of(value.__module__)
        return Key(digest(value.__qualname__, code.digest), frozenset([code]))
    raise TypeError(f"a stage cannot be keyed by a {type(value).__name__}")


def with_key[Value](value: Value, key: Key) -> Value:
    """Name a record that nobody will change."""
    vars(value)["_key"] = id(value), key
    return value


def sealed[Value](value: Value, key: Key | None = None) -> Value:
    """A read-only equal that carries this key, or else that of its contents."""
    return _seal(value, key or key_of(value), [0])


def sealed_with_size[Value](value: Value, key: Key) -> tuple[Value, int]:
    """The same, and the bytes that its arrays hold."""
    size = [0]
    return _seal(value, key, size), size[0]


def _joined(kind: str, parts: Iterable[Any]) -> Key:
    keys = [key_of(part) for part in parts]
    code = frozenset().union(*(key.code for key in keys))
    return Key(digest(kind, [key.digest for key in keys]), code, all(key.lasting for key in keys))


def _is_ours(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).startswith("workbench.")


def _is_bound(function: Any) -> bool:
    return hasattr(function, "__self__")


@cache
def _fields_of(kind: Any, *, compared: bool = False) -> tuple[str, ...]:
    """Of this package's records. Anything else has none."""
    if _is_ours(kind) and dataclasses.is_dataclass(kind):
        return tuple(f.name for f in dataclasses.fields(kind) if f.compare or not compared)
    return getattr(kind, "_fields", ()) if _is_ours(kind) else ()


def _seal(value: Any, key: Key | None, size: list[int]) -> Any:
    """Records are copied, since a part may be an argument that must keep its own key."""
    if type(value) in _ATOMS or (type(value) is tuple and _ATOMS.issuperset(map(type, value))):
        return value
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
        size[0] += value.nbytes
        return value
    copy: Any
    if isinstance(value, list):
        copy = _ReadOnlyList([_seal(item, None, size) for item in value])
    elif isinstance(value, dict):
        copy = _ReadOnlyDict({name: _seal(item, None, size) for name, item in value.items()})
    elif isinstance(value, tuple):
        key = key if len(value) <= _MOST_NAMED_PARTS else None
        items = [_seal(item, key and _part(key, place), size) for place, item in enumerate(value)]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    elif names := _fields_of(value.__class__):
        copy = object.__new__(type(value))
        vars(copy).update({n: _seal(getattr(value, n), key and _part(key, n), size) for n in names})
    else:
        return value
    return with_key(copy, key) if key else copy


def _part(key: Key, name: str | int) -> Key:
    return key._replace(digest=digest(key.digest, name))


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise TypeError("A stage's result is shared, so it is read-only. Edit a copy of it.")


class _ReadOnlyList(list):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple:
        return list, (list(self),)


class _ReadOnlyDict(dict):
    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple:
        return dict, (dict(self),)
