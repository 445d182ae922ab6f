"""A grammar's rules, whatever their notation, and their expansion into a network."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.errors import InputError
from workbench.formats.word_network import END, MAX_ARCS, START, WordNetwork


class Reference(NamedTuple):
    name: str
    line: int


class Sequence(NamedTuple):
    parts: list[Expansion]


class Choice(NamedTuple):
    options: list[tuple[float, Expansion]]
    """Each with its weight."""


class Repeat(NamedTuple):
    part: Expansion
    optional: bool
    many: bool


Expansion = str | Reference | Sequence | Choice | Repeat


def expand(top: Expansion, rules: Mapping[str, Expansion], network: WordNetwork) -> None:
    """Add what ``top`` accepts to the network, with a copy of a rule wherever it is used."""
    expander = _Expander(rules, network)
    try:
        expander.add(top, _Place(START, END, 0, 0), 0.0)
    except RecursionError:
        raise InputError(
            f"{network.name}: {expander.outermost} is nested too deeply. Flatten it."
        ) from None


class _Place(NamedTuple):
    source: int
    target: int
    begins: int
    """The open rules from this depth inward have said nothing before this place."""
    ends: int
    """Those from this depth inward have nothing to say after it."""


@dataclass
class _OpenRule:
    name: str
    source: int
    target: int
    recursions: set[str] = field(default_factory=set)


class _Expander:
    def __init__(self, rules: Mapping[str, Expansion], network: WordNetwork) -> None:
        self._rules, self._network = rules, network
        self._open: list[_OpenRule] = []

    @property
    def outermost(self) -> str:
        return self._open[0].name if self._open else "the main rule"

    def add(self, expansion: Expansion, place: _Place, language: float) -> None:
        network, depth = self._network, len(self._open)
        if len(network) > MAX_ARCS:
            raise InputError(
                f"{network.name}: {self.outermost} has over {MAX_ARCS:,} words and links, counting"
                " each use of a rule. Use its long rules in fewer places, or an n-gram model."
            )
        match expansion:
            case str(text):
                network.add(place.source, place.target, text, language)
            case Reference():
                self._add_rule(expansion, place, language)
            case Choice(options):
                total = sum(weight for weight, _ in options)
                for weight, option in options:
                    if weight:
                        self.add(option, place, language + math.log(weight / total))
            case Sequence([*others, last]):
                for part in others:
                    joint = network.state()
                    self.add(part, place._replace(target=joint, ends=depth), language)
                    place, language = place._replace(source=joint, begins=depth), 0.0
                self.add(last, place, language)
            case Repeat(part, optional, many):
                if optional:
                    network.add(place.source, place.target, "", language)
                if many:
                    place, language = _Place(*self._inner(place, language), depth, depth), 0.0
                    network.add(place.target, place.source)
                self.add(part, place, language)

    def _inner(self, place: _Place, language: float) -> tuple[int, int]:
        """States of its own for what loops, or the loop would take in its alternatives."""
        source, target = self._network.state(), self._network.state()
        self._network.add(place.source, source, "", language)
        self._network.add(target, place.target)
        return source, target

    def _add_rule(self, reference: Reference, place: _Place, language: float) -> None:
        name, origin = reference.name, f"{self._network.name}:{reference.line}"
        if name not in self._rules:
            raise InputError(f"{origin}: there is no rule {name}. Define it, or correct the name.")
        depth = next((n for n, rule in enumerate(self._open) if rule.name == name), None)
        if depth is None:
            source, target = self._inner(place, language)
            self._open.append(_OpenRule(name, source, target))
            self.add(self._rules[name], place._replace(source=source, target=target), 0.0)
            self._open.pop()
            return
        is_last, is_first = place.ends <= depth, place.begins <= depth
        for rule in self._open[depth:]:
            rule.recursions |= {
                side for side, at in (("left", is_last), ("right", is_first)) if not at
            }
            if len(rule.recursions) > 1:
                raise InputError(
                    f"{origin}: {name} recurs with words on both sides, which is not finite-state."
                    " Let it recur at one end only, or use a repeat."
                )
        if is_last:
            self._network.add(place.source, self._open[depth].source, "", language)
        if is_first:
            self._network.add(self._open[depth].target, place.target, "", language)
