"""HTK's Standard Lattice Format."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.formats.htk_labels import STRING, quote, unquote
from workbench.formats.labels import phone_number, recognised_words
from workbench.formats.spelling import AS_WRITTEN, Spelling
from workbench.formats.text import read_text
from workbench.formats.word_links import word_links
from workbench.formats.word_network import END, MAX_ARCS, START, WordNetwork
from workbench.records.hypothesis import FRAME_SECONDS
from workbench.records.lattice import NULL, Lattice
from workbench.records.lexicon import SILENCE

_SUFFIXES = (".slf", ".lat", ".slf.gz", ".lat.gz")
_FIELD = re.compile(rf"(\w+)=({STRING})")
_SEGMENT = re.compile(r":([^,]+),([^,:]+)(?:,([^,:]+))?(?=:)")
_SHORT_NAMES = {"NODES": "N", "LINKS": "L", "START": "S", "END": "E", "WORD": "W", "SUBLAT": "S"}
_SHORT_NAMES |= {"time": "t", "div": "d", "acoustic": "a", "language": "l", "ngram": "n"}
_NUMBERS = {*"IJNLSEtalnrp", "start", "end", "base", "tscale"}
_POSTERIOR_SCALE = 1 / 20  # of the acoustic scores in p=. No file says; this is PocketSphinx's.

Fields = dict[str, str]


class _Arc(NamedTuple):
    source: int
    target: int
    model: str | None = None
    word: str | None = None
    acoustic: float = 0.0
    language: float = 0.0


def slf_files(folder: Path) -> dict[str, Path]:
    """The lattices under a folder, by relative path less the suffix."""
    return {
        file.relative_to(folder).as_posix()[: -len(suffix)]: file
        for file in sorted(folder.rglob("[!.]*"))
        for suffix in _SUFFIXES
        if file.name.lower().endswith(suffix)
    }


def read_slf(
    path: Path,
    phone_names: tuple[str, ...],
    spelling: Spelling = AS_WRITTEN,
    *,
    from_posteriors: bool = False,
) -> Lattice:
    """Read a lattice, with an arc for each phone of the links that give phone times (``d=``).

    Scores become natural logarithms. The header's scales and word penalty are not applied.
    ``from_posteriors`` takes the language scores that ``p=`` implies, in place of ``l=``.
    Every context is silence, until ``timed_lattice`` finds the neighbours.
    """
    text = read_text(path)
    try:
        return _lattice(*_graph(text, spelling, from_posteriors), phone_names)
    except CycleError:
        raise InputError(f"{path} has a cycle. Give a decoder's lattice, not a network.") from None
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path}: {error}") from None


def add_network(text: str, network: WordNetwork) -> None:
    """Add a word network, which has no times and may have cycles, as HParse and HBuild write it."""
    try:
        header, nodes, links = _parse(text)
        if len(nodes) + len(links) > MAX_ARCS:
            raise ValueError(f"has over {MAX_ARCS:,} nodes and links. Use an n-gram model.")
        starts, ends = _outer_nodes(header, nodes, links)
        if not (starts and ends):
            raise ValueError("needs a node that no link enters, and one that no link leaves.")
        base = float(header.get("base", math.e))
        states = {id: (network.state(), network.state()) for id in nodes}
        for id, node in nodes.items():
            network.add(*states[id], unquote(node.get("W", "")))
        for link in links:
            source, target = states[int(link["S"])][1], states[int(link["E"])][0]
            network.add(
                source, target, unquote(link.get("W", "")), _natural_log(base, link.get("l"))
            )
    except (ValueError, OverflowError) as error:
        raise InputError(f"{network.name}: {error}") from None
    for id in starts:
        network.add(START, states[id][0])
    for id in ends:
        network.add(states[id][1], END)


def write_slf(path: Path, lattice: Lattice, phone_names: Sequence[str], utterance_id: str) -> None:
    """Write each whole word as one link, with its phones in ``d=``."""
    links = word_links(lattice)
    ends = [(lattice.source[arcs[0]], lattice.target[arcs[-1]]) for arcs in links]
    kept = sorted({0, len(lattice.times) - 1}.union(*ends))
    nodes = {node: number for number, node in enumerate(kept)}
    durations = (lattice.ends - lattice.starts) * FRAME_SECONDS

    def segment(arc: int) -> str:
        return f":{phone_names[lattice.phone[arc]]},{durations[arc]:.2f},{lattice.acoustic[arc]}"

    lines = ["VERSION=1.0", f"UTTERANCE={quote(utterance_id)}"]
    lines += [f"start=0 end={len(nodes) - 1}", f"N={len(nodes)} L={len(links)}"]
    lines += [f"I={nodes[node]} t={lattice.times[node] * FRAME_SECONDS:.2f}" for node in kept]
    for number, (arcs, (source, target)) in enumerate(zip(links, ends, strict=True)):
        word = lattice.word[arcs[0]]
        segments = "".join(segment(arc) for arc in arcs if lattice.phone[arc] != NULL)
        lines.append(
            f"J={number} S={nodes[source]} E={nodes[target]}"
            f" W={'!NULL' if word == NULL else quote(lattice.words[word])}"
            f" a={lattice.acoustic[arcs].sum()} l={lattice.language[arcs].sum()}"
            + (f" d={quote(segments)}:" if segments else "")
        )
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def _parse(text: str) -> tuple[Fields, dict[int, Fields], list[Fields]]:
    """The header, the nodes and the links, under the fields' short names."""
    header: Fields = {}
    nodes: dict[int, Fields] = {}
    links: list[Fields] = []
    for number, line in enumerate(text.splitlines(), 1):
        if line.lstrip().startswith("#"):
            continue
        fields = {_SHORT_NAMES.get(name, name): value for name, value in _FIELD.findall(line)}
        if "J" not in fields and ("S" in fields or {"I", "L"} <= fields.keys()):
            raise ValueError(f"line {number}: sub-lattices are not supported. Expand them first.")
        try:
            if not all(math.isfinite(float(fields[name])) for name in fields.keys() & _NUMBERS):
                raise ValueError
            if "J" in fields:
                links.append(fields | {"S": fields["S"], "E": fields["E"]})
            elif "I" in fields:
                nodes[int(fields["I"])] = fields
            else:
                header |= fields
        except ValueError, KeyError:
            raise ValueError(f"line {number}: a number is missing or malformed: {line}") from None
    if not {"N", "L"} <= header.keys():
        raise ValueError("this is not an SLF lattice, as no line gives its size (N= L=).")
    if (len(nodes), len(links)) != (int(header["N"]), int(header["L"])):
        raise ValueError(
            f"found {len(nodes)} nodes and {len(links)} links, but the header declares "
            f"{header['N']} and {header['L']}. Give one whole lattice in each file."
        )
    return header, nodes, links


def _natural_log(base: float, score: str | None) -> float:
    if score is None:
        return 0.0
    return float(score) * math.log(base) if base else math.log(max(float(score), 1e-300))


def _outer_nodes(
    header: Fields, nodes: Collection[int], links: Sequence[Fields]
) -> list[list[int]]:
    """The starts and the ends, once every link is known to join two nodes."""
    for link in links:
        if int(link["S"]) not in nodes or int(link["E"]) not in nodes:
            raise ValueError(f"link J={link['J']} joins a node that no I= line defines.")
    sources, targets = ({int(link[side]) for link in links} for side in "SE")
    starts = [int(header["start"])] if "start" in header else sorted(sources - targets)
    ends = [int(header["end"])] if "end" in header else sorted(targets - sources)
    if not all(node in nodes for node in (*starts, *ends)):
        raise ValueError("the header's start= or end= names a node that no I= line defines.")
    return [starts, ends]


def _graph(
    text: str, spelling: Spelling, from_posteriors: bool
) -> tuple[dict[int, int], list[_Arc]]:
    """Each node's frame, in an order that runs from the one start to the one end, and the arcs."""
    header, nodes, links = _parse(text)
    if not nodes or not all("t" in node for node in nodes.values()):
        raise ValueError("the nodes have no times (t=). Give a decoder's lattice, not a network.")
    base, scale = float(header.get("base", math.e)), float(header.get("tscale", 1))
    log = partial(_natural_log, base)
    # HTK gives the time at which a node's word ends, and Sphinx the time at which it starts.
    sphinx = base == 1.0001 or "generated by PocketSphinx" in text
    times = {id: round(float(node["t"]) * scale / FRAME_SECONDS) for id, node in nodes.items()}

    def word(fields: Fields) -> str | None:
        return next(iter(recognised_words([unquote(fields.get("W", "!NULL"))], spelling)), None)

    # Outer nodes carry any word on the first or last node, and join several starts or ends.
    first, last = min(nodes) - 1, max(nodes) + 1
    times[first] = times[last] = min(times.values())
    starts, ends = _outer_nodes(header, nodes, links)
    arcs: list[_Arc] = []
    choices = _log_choices(links) if from_posteriors else {}
    for number, link in enumerate(links):
        source, target = int(link["S"]), int(link["E"])
        if times[target] < times[source] and not sphinx:
            raise ValueError(f"link J={link['J']} runs back in time. Give a forward lattice.")
        link = nodes[source if sphinx else target] | link
        language = log(link.get("l", link.get("n"))) + log(link.get("r"))
        if choices:
            # A posterior of 0 has underflowed, and no longer holds the whole acoustic score.
            held = log(link.get("a")) if float(link.get("p", 1)) > 0 else 0.0
            language = choices[number] - _POSTERIOR_SCALE * held
        segments = [
            (model, float(seconds) * scale, log(score or None))
            for model, seconds, score in _SEGMENT.findall(unquote(link.get("d", "")))
        ]
        whole = _Arc(source, target, None, word(link), log(link.get("a")), language)
        arcs += _phone_arcs(whole, segments, times, "a" in link) if segments else [whole]
    arcs += [_Arc(first, node, word=None if sphinx else word(nodes[node])) for node in starts]
    arcs += [_Arc(node, last, word=word(nodes[node]) if sphinx else None) for node in ends]
    return _sorted_and_trimmed(times, arcs, first, last)


def _log_choices(links: list[Fields]) -> dict[int, float]:
    """Each link's share of its start node's posterior. A path's posterior is their product."""
    posteriors = [max(float(link.get("p", 1)), 1e-300) for link in links]
    if len(set(posteriors)) < 2:  # PocketSphinx writes p=1 until it is asked for its words
        return {}
    totals: defaultdict[str, float] = defaultdict(float)
    for link, posterior in zip(links, posteriors, strict=True):
        totals[link["S"]] += posterior
    return {n: math.log(posteriors[n] / totals[link["S"]]) for n, link in enumerate(links)}


def _phone_arcs(
    link: _Arc, segments: list[tuple[str, float, float]], times: dict[int, int], scored: bool
) -> Iterator[_Arc]:
    """Cut a link into phones, adding the nodes between them to ``times``."""
    # The first phone takes whatever part of the link's score the phones do not account for.
    rest = link.acoustic - sum(score for _, _, score in segments) if scored else 0.0
    source, clock = link.source, float(times[link.source])
    for position, (model, seconds, score) in enumerate(segments, 1):
        clock += seconds / FRAME_SECONDS
        target = link.target if position == len(segments) else next(reversed(times)) + 1
        times.setdefault(target, min(round(clock), times[link.target]))
        arc = _Arc(source, target, model if times[target] > times[source] else None, None, score)
        if position == 1:
            arc = arc._replace(word=link.word, acoustic=score + rest, language=link.language)
        yield arc
        source = target


def _sorted_and_trimmed(
    times: dict[int, int], arcs: list[_Arc], first: int, last: int
) -> tuple[dict[int, int], list[_Arc]]:
    """Keep what lies on a path from the first node to the last."""
    sources = defaultdict(list)
    for arc in arcs:
        sources[arc.target].append(arc.source)
    rank = {node: rank for rank, node in enumerate(TopologicalSorter(sources).static_order())}
    arcs.sort(key=lambda arc: rank[arc.source])
    reached, finishing = {first}, {last}
    for arc in arcs:
        if arc.source in reached:
            reached.add(arc.target)
            times[arc.target] = max(times[arc.target], times[arc.source])
    for arc in reversed(arcs):
        if arc.target in finishing:
            finishing.add(arc.source)
    if not (alive := reached & finishing):
        raise ValueError("no path leads from the start to the end. Decode with a wider beam.")
    arcs = [arc for arc in arcs if arc.source in alive and arc.target in alive]
    return {node: times[node] for node in rank if node in alive}, arcs


def _lattice(times: dict[int, int], arcs: list[_Arc], phone_names: tuple[str, ...]) -> Lattice:
    phones = {arc.model: phone_number(arc.model, phone_names) for arc in arcs if arc.model}
    if unknown := sorted(model for model, number in phones.items() if number is None):
        raise ValueError(f"the lexicon has no phones {unknown}. Use the recogniser's lexicon.")
    nodes = {node: number for number, node in enumerate(times)}
    words = {word: n for n, word in enumerate(sorted({arc.word for arc in arcs if arc.word}))}
    rows = [
        (nodes[source], nodes[target], phones.get(model or "", NULL), words.get(word or "", NULL))
        for source, target, model, word, _, _ in arcs
    ]
    source, target, phone, word = np.array(rows, np.int32).T.copy()
    acoustic, language = np.array([arc[-2:] for arc in arcs], np.float64).T.copy()
    frames, silent = np.array(list(times.values()), np.int32), np.full_like(phone, SILENCE)
    return Lattice(
        tuple(words), frames, source, target, phone, silent, silent, word, acoustic, language
    )
