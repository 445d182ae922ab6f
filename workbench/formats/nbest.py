"""N-best lists from another recogniser: Kaldi's text tables, or an MLF with alternatives."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.ctm import read_ctm
from workbench.formats.htk_labels import Label, phone_level, read_mlf, word_level
from workbench.formats.labels import recognised_words
from workbench.formats.spelling import AS_WRITTEN, Spelling
from workbench.formats.text import Table, read_table
from workbench.records.corpus import Words
from workbench.records.hypothesis import Interval

MAX_N_BEST = 2000


@dataclass(frozen=True)
class ListEntry:
    """One hypothesis. Its scores are logarithms, and higher is better."""

    words: Words
    acoustic: float
    language: float
    phones: list[Interval] | None


def read_n_best(path: Path, spelling: Spelling = AS_WRITTEN) -> dict[str, list[ListEntry]]:
    """Each utterance's hypotheses in rank order.

    ``path`` is an MLF, or Kaldi's ``PREFIX.words``, or the ``PREFIX`` that it shares with
    ``PREFIX.ac_cost`` and, optionally, ``PREFIX.lm_cost`` and ``PREFIX.phones.ctm``.
    """
    if path.suffix.lower() == ".mlf":
        return _read_htk(path, spelling)
    return _read_kaldi(str(path).removesuffix(".words"), spelling)


def _check_length(path: Path, id: str, length: int) -> None:
    if length > MAX_N_BEST:
        raise InputError(f"{path}: {id} has over {MAX_N_BEST} hypotheses. Write shorter lists.")


def _read_htk(path: Path, spelling: Spelling) -> dict[str, list[ListEntry]]:
    lists = {}
    for id, alternatives in read_mlf(path).items():
        _check_length(path, id, len(alternatives))
        lists[id] = [_htk_entry(labels, f"{path}, entry {id}", spelling) for labels in alternatives]
    return lists


def _htk_entry(labels: list[Label], where: str, spelling: Spelling) -> ListEntry:
    """HVite gives phones their acoustic scores and words the language model's.

    Without phones, a word has one score for both.
    """
    above = [label.levels[-1][1] for label in labels if len(label.levels) > 1]
    return ListEntry(
        words=recognised_words(word_level(labels), spelling),
        acoustic=math.fsum(label.levels[0][1] for label in labels),
        language=math.fsum(above),
        phones=phone_level(labels, where) if above and labels[0].end is not None else None,
    )


def _read_kaldi(prefix: str, spelling: Spelling) -> dict[str, list[ListEntry]]:
    path, ctm = Path(f"{prefix}.words"), Path(f"{prefix}.phones.ctm")
    words = _table(path)
    ranked: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for key, (where, _) in words.items():
        id, _dash, rank = key.rpartition("-")
        if not id or not rank.isdecimal():
            raise InputError(f"{where}: expected 'utterance-rank', not {key!r}.")
        ranked[id].append((int(rank), key))
        _check_length(path, id, len(ranked[id]))

    acoustic, costs = _log_scores(Path(f"{prefix}.ac_cost")), Path(f"{prefix}.lm_cost")
    language = _log_scores(costs) if costs.exists() else dict.fromkeys(words, 0.0)
    phones = read_ctm(ctm) if ctm.exists() else {}
    tables = {"ac_cost": acoustic.keys(), "lm_cost": language.keys(), "phones.ctm": phones.keys()}
    for name, keys in tables.items():
        if (missing := words.keys() - keys) and Path(f"{prefix}.{name}").exists():
            raise InputError(
                f"{prefix}.{name} lacks {len(missing)} of the entries in {path.name}, such as "
                f"{min(missing)}. Write all the tables from the same lists."
            )
    return {
        id: [
            ListEntry(
                recognised_words(words[k][1].split(), spelling),
                acoustic[k],
                language[k],
                phones.get(k),
            )
            for _, k in sorted(ranks)
        ]
        for id, ranks in ranked.items()
    }


def _table(path: Path) -> Table:
    problems: list[str] = []
    table = read_table(path, problems)
    if problems:
        raise InputError(problems[0])
    return table


def _log_scores(path: Path) -> dict[str, float]:
    scores = {}
    for key, (where, cost) in _table(path).items():
        try:
            scores[key] = -float(cost)
        except ValueError:
            scores[key] = math.nan
        if not math.isfinite(scores[key]):
            raise InputError(f"{where}: expected {key} and one finite cost.")
    return scores
