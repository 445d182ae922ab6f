"""How long work tells whoever is watching what it is doing, and lets them stop it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, float], None]
"""Takes a description and the share of it that is done. It stops the work by raising."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's progress to the listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(description: str, done: float) -> None:
    if listener := _listener.get():
        listener(description, done)


def steps(items: Sequence[Item], description: str) -> Iterator[Item]:
    """Iterate, reporting before each item."""
    for number, item in enumerate(items):
        report(description, number / len(items))
        yield item
