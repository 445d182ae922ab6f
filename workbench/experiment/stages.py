"""Stages: plain functions whose results are kept, in memory and in the cache.

A call's key is made of its arguments, the source that they and the function can reach, and the
versions of the numeric libraries. A stage must therefore read nothing but its arguments.
"""

import inspect
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, partial, wraps
from importlib import metadata
from importlib.util import find_spec
from typing import Any, NamedTuple

from workbench.experiment.cache import MISSING, Cache, cache_folder
from workbench.experiment.keys import Key, digest, key_of, sealed_with_size
from workbench.parallel import one_blas_thread
from workbench.progress import step
from workbench.sources import Code, whole_package

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "soundfile", "soxr", "av", "kaldifst")
_EXTRAS = ("torch", "transformers")
_MOST_BYTES = 600_000_000
_MOST_RESULTS = 12  # of one stage, so that moving a slider uses no more memory
_MOST_IRREPLACEABLE = 64  # the same for results that the cache cannot hold, of which folds need two
_LOOKS_PER_SECOND = 10  # at source files, except before a result is stored

seconds: defaultdict[str, float] = defaultdict(float)
"""The time that this process has spent in each stage, less the stages that it called."""


class _Remembered(NamedTuple):
    function: Callable
    value: Any
    size: int


_memory: dict[str, _Remembered] = {}  # least recently used first
_lock = threading.Lock()
_caching = ContextVar("caching", default=True)
_inner_seconds: ContextVar[list[float] | None] = ContextVar("inner_seconds", default=None)


def stage[**Arguments, Result](
    name: str, *, stored: bool = True
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Keep a function's results, which become read-only.

    ``name`` is the step that users see it as, which several functions may share. A result that
    is not ``stored`` is quicker to compute than to load, and stays in memory only.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)

        @wraps(function)
        def staged(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            if not _caching.get():
                return function(*arguments, **keywords)
            call = signature.bind(*arguments, **keywords)
            call.apply_defaults()
            key = call_key(function, list(call.arguments.values()))
            place = digest(key.digest, cache_folder())
            with _lock:
                if place in _memory:
                    _memory[place] = _memory.pop(place)
                    return _memory[place].value
            with _timed(name), step(name):
                compute = one_blas_thread()(partial(function, *arguments, **keywords))
                value, kept = _load_or_compute(name, key, compute) if stored else (compute(), True)
                value, size = sealed_with_size(value, key)
            most = _MOST_RESULTS if kept else _MOST_IRREPLACEABLE
            _remember(place, _Remembered(function, value, size), most)
            return value

        return staged

    return decorate


def stored_one_by_one[Result](name: str, function: Callable[..., Result]) -> Callable[..., Result]:
    """For the many calls that one stage makes, in any thread. Their results stay on disk alone."""
    if not _caching.get():
        return function
    disk = Cache()

    def stored(*arguments: Any) -> Result:
        key = call_key(function, list(arguments))
        if not key.lasting or (value := disk.get(name, key.digest)) is MISSING:
            value = function(*arguments)
            if _is_storable(key):
                disk.put(name, key.digest, value)
        return value

    return stored


def deferred[Result](staged: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
    """A call to make later, whose work is done once even while stages are ``uncached``."""
    call = partial(staged, *arguments)
    return call if _caching.get() else cache(call)


def call_key(*parts: Any) -> Key:
    """Once source has been edited, nobody can tell which version runs, so the key does not last."""
    key = key_of([*parts, library_versions()])
    moment = int(_LOOKS_PER_SECOND * time.monotonic())
    if edits := sorted(edit for code in key.code for edit in _edits(code, moment)):
        return Key(digest(key.digest, edits, _edits(whole_package(), moment)), key.code, False)
    return key


@cache
def library_versions() -> tuple[str, ...]:
    return tuple(map(metadata.version, (*_LIBRARIES, *filter(find_spec, _EXTRAS))))


@contextmanager
def uncached() -> Iterator[None]:
    """Run stages as the plain functions that they are, for speech that is heard only once."""
    token = _caching.set(False)
    try:
        yield
    finally:
        _caching.reset(token)


def release_memory() -> None:
    """Drop the results held in this process. The cache keeps those that it stores."""
    with _lock:
        _memory.clear()


@lru_cache(maxsize=64)
def _edits(code: Code, moment: int) -> list:
    return code.edits()


def _load_or_compute(name: str, key: Key, compute: Callable[[], Any]) -> tuple[Any, bool]:
    """The result, and whether the cache has it."""
    disk = Cache()
    if key.lasting and (value := disk.get(name, key.digest)) is not MISSING:
        return value, True
    with disk.turn(name, key.digest):
        if key.lasting and (value := disk.get(name, key.digest)) is not MISSING:
            return value, True
        value = compute()
        return value, _is_storable(key) and disk.put(name, key.digest, value)


def _is_storable(key: Key) -> bool:
    return key.lasting and not any(code.edits() for code in key.code)


def _remember(place: str, result: _Remembered, most: int) -> None:
    with _lock:
        _memory[place] = result
        alike = [p for p, other in _memory.items() if other.function is result.function]
        for old in alike[:-most]:
            del _memory[old]
        excess = sum(other.size for other in _memory.values()) - result.size - _MOST_BYTES
        for old, other in list(_memory.items())[:-1]:
            if excess > 0 and other.size:
                excess -= _memory.pop(old).size


@contextmanager
def _timed(name: str) -> Iterator[None]:
    outer, inner, started = _inner_seconds.get(), [0.0], time.perf_counter()
    token = _inner_seconds.set(inner)
    try:
        yield
    finally:
        _inner_seconds.reset(token)
        elapsed = time.perf_counter() - started
        with _lock:
            seconds[name] += elapsed - inner[0]
        if outer:
            outer[0] += elapsed
