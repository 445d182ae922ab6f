"""How long work tells whoever is watching what it is doing, and lets them stop it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

Listener = Callable[[str, float], None]
"""Takes a step's description and the share of it that is done. It stops the work by raising."""


class _Part(NamedTuple):
    """The part of a step that is under way, in shares of the step."""

    description: str = ""
    start: float = 0.0
    size: float = 1.0


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_part = ContextVar("part", default=_Part())  # noqa: B039  (it is immutable)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's progress to the listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def step(description: str) -> Iterator[None]:
    """Name the work in a block or a function, in words that a user knows."""
    token = _part.set(_Part(description))
    try:
        report(0)
        yield
    finally:
        _part.reset(token)
    report(0)  # the outer step goes on


def report(done: float) -> None:
    """Say what share of the present step, or of its present item, is done."""
    if listener := _listener.get():
        part = _part.get()
        listener(part.description, part.start + done * part.size)


def in_turn[Item](items: Sequence[Item]) -> Iterator[Item]:
    """Iterate, giving each item an equal part of the progress."""
    whole = _part.get()
    size = whole.size / max(1, len(items))
    try:
        for number, item in enumerate(items):
            _part.set(_Part(whole.description, whole.start + number * size, size))
            report(0)
            yield item
    finally:
        _part.set(whole)
