"""Lazy stages, keyed by what they read.

A stage is a method. While it runs, every input that it or the stages beneath it touch is noted:
parameters, a set's audio or text, and source code. Its result is stored under those inputs'
contents, so it is reused exactly when none of them has changed, and nothing has to be declared
twice.
"""

import glob
import hashlib
import inspect
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from workbench.experiment.cache import MISSING, Cache, digest
from workbench.experiment.parameter_types import file_named_by
from workbench.experiment.parameters import Parameters
from workbench.parallel import one_blas_thread
from workbench.progress import report

Method = TypeVar("Method", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]
_REMEMBERED = 4  # results of one stage kept in memory, so that moving a slider uses no more


@dataclass
class _Trace:
    inputs: set[str] = field(default_factory=set)
    seconds_beneath: float = 0.0


_trace: ContextVar[_Trace | None] = ContextVar("trace", default=None)


def note_inputs(*names: str) -> None:
    """Record that the running stage depends on these."""
    if trace := _trace.get():
        trace.inputs.update(names)


@contextmanager
def untraced() -> Iterator[_Trace]:
    """Keep what is read here from the running stage, and yield it instead."""
    trace = _Trace()
    token = _trace.set(trace)
    try:
        yield trace
    finally:
        _trace.reset(token)


def file_digest(path: Path) -> str:
    """Of a file's bytes, or of a folder's files."""
    if path.is_dir():
        return digest([(file.name, file_digest(file)) for file in sorted(path.iterdir())])
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # the stage that opens it says why


def _source_digests() -> dict[str, str]:
    """Of each subpackage. Modules at the top and the experiment's count for every stage."""
    files = defaultdict(list)
    for path in sorted(_PACKAGE.glob("*/*.py")):
        files[path.parent.name].append(file_digest(path))
    common = [file_digest(_PACKAGE / f"{name}.py") for name in ("arrays", "jit", "parallel")]
    common += [np.__version__, *files["records"], *files["experiment"]]
    return {name: digest(own, common) for name, own in files.items()}


# A kernel may run either the code that it imported or, if it reloads, the code now on disk.
_SOURCE_AT_IMPORT = _source_digests()


def source_version() -> str:
    """A digest of the package's code, as this process imported it."""
    return digest(_SOURCE_AT_IMPORT)


class _Watched:
    """Parameters that note each reading."""

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        note_inputs(name)
        return getattr(self._parameters, name)


class Memory:
    """What related experiments share within a process."""

    def __init__(self) -> None:
        self.cache = Cache()
        self.source = _source_digests()
        self.results: defaultdict[str, list[tuple[tuple[str, ...], str, Any]]] = defaultdict(list)
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.lock = threading.Lock()
        self.files: dict[str, str] = {}


class Staged:
    """The machinery under an experiment's stages."""

    def __init__(self, parameters: Parameters, memory: Memory, fold: int | None) -> None:
        self.parameters = parameters
        self._read = cast(Parameters, _Watched(parameters))
        self._memory = memory
        self._fold = fold
        self._fingerprints: dict[str, str] = {}

    def release_memory(self) -> None:
        """Drop the results held in this process. The cache keeps those that it stores."""
        with self._memory.lock:
            self._memory.results.clear()

    def _fingerprint(self, name: str) -> str:
        """A digest of an input. ``kind:subject`` is answered by the method ``_kind_digest``."""
        if name not in self._fingerprints:
            kind, _, subject = name.partition(":")
            with untraced():
                found: Any
                if kind == "code":
                    found = (_SOURCE_AT_IMPORT.get(subject), self._memory.source.get(subject))
                elif kind == "fold":
                    found = self._fold or 0
                elif subject:
                    found = getattr(self, f"_{kind}_digest", str)(subject)
                else:
                    found = self._parameter_fingerprint(name)
            self._fingerprints[name] = digest(found)
        return self._fingerprints[name]

    def _parameter_fingerprint(self, name: str) -> Any:
        value = getattr(self.parameters, name, None)
        if name != "corpus" and (path := file_named_by(name, value)):
            return str(value).removeprefix(str(path)), self._named_file_digest(str(path))
        return value

    def _named_file_digest(self, path: str) -> str:
        """Kaldi's N-best tables are several files named alike, so namesakes count too."""
        if path not in self._memory.files:
            named = Path(path)
            stem = glob.escape(named.name.removesuffix(".words"))
            files = [named, *sorted(named.parent.glob(f"{stem}.*"))]
            self._memory.files[path] = digest([file_digest(file) for file in files])
        return self._memory.files[path]

    def key(self, inputs: tuple[str, ...]) -> str:
        """A digest of these inputs' present contents."""
        return digest([(name, self._fingerprint(name)) for name in inputs])

    def _obtain(self, name: str, compute: Callable[[], Any], stored: bool) -> Any:
        remembered = self._memory.results[name]
        entry = next((e for e in list(remembered) if self.key(e[0]) == e[1]), None)
        if entry is None:
            started = time.perf_counter()
            entry, beneath = self._load_or_compute(name, compute, stored)
            seconds = time.perf_counter() - started
            self._memory.seconds[name] += seconds - beneath
            if outer := _trace.get():
                outer.seconds_beneath += seconds
        with self._memory.lock:
            remembered[:] = [entry, *(e for e in remembered if e is not entry)][:_REMEMBERED]
        note_inputs(*entry[0])
        return entry[2]

    def _load_or_compute(
        self, name: str, compute: Callable[[], Any], stored: bool
    ) -> tuple[tuple[tuple[str, ...], str, Any], float]:
        cache = self._memory.cache

        def candidates() -> list[tuple[tuple[str, ...], str]]:
            return [(inputs, self.key(inputs)) for inputs in cache.input_lists(name) if stored]

        with cache.turn(name, digest(candidates())) if stored else nullcontext():
            for inputs, key in candidates():
                if (value := cache.get(name, key)) is not MISSING:
                    return (inputs, key, value), 0.0
            if stored:
                report(described(name), 0.0)
            with untraced() as trace, one_blas_thread():
                value = compute()
            inputs = tuple(sorted(trace.inputs))
            key = self.key(inputs)
            if stored and trace.inputs.isdisjoint(self.parameters.python_objects()):
                cache.put(name, inputs, key, value)
            return (inputs, key, value), trace.seconds_beneath


def described(name: str) -> str:
    """A stage's name for people, as ``list scores (dev)``, without its flags."""
    method, *arguments = name.replace("_", "-").split()
    shown = ", ".join(word for word in arguments if word not in ("True", "False", "1.0"))
    return method.replace("-", " ") + (f" ({shown})" if shown else "")


def stage(*code: str, stored: bool = True) -> Callable[[Method], Method]:
    """Make a method a stage. ``code`` names the subpackages whose algorithms it calls.

    Arguments must be short words or numbers, as they become part of the stage's name. A stage
    that is not ``stored`` is quicker to compute than to load, and is kept in memory only.
    """

    def decorate(method: Method) -> Method:
        signature = inspect.signature(method)

        @wraps(method)
        def staged(self: Staged, *arguments: Any, **keywords: Any) -> Any:
            bound = signature.bind(self, *arguments, **keywords)
            bound.apply_defaults()
            name = " ".join([method.__name__.strip("_"), *map(str, bound.args[1:])])

            def compute() -> Any:
                note_inputs(*(f"code:{package}" for package in ("experiment", *code)))
                return method(*bound.args)

            return self._obtain(name, compute, stored)

        return cast(Method, staged)

    return decorate
