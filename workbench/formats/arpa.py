"""Language models in the ARPA back-off format."""

import math
import re
from collections import Counter
from functools import cache
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.text import fold_word, is_mark, read_lines
from workbench.records.corpus import Words
from workbench.records.ngram import SENTENCE_END, SENTENCE_START, NGram

_COUNT = re.compile(r"ngram\s+([0-9]+)\s*=\s*([0-9]+)")
_SECTION = re.compile(r"\\([0-9]+)-grams:")


def read_arpa(path: Path) -> NGram:
    """A model with its words in upper case, less the n-grams of ``<unk>`` and of fillers."""
    model = NGram({}, {})
    declared: Counter[int] = Counter()
    found: Counter[int] = Counter()
    spelling = cache(_spelling)
    order = 0
    for origin, line in _data_lines(path):
        if section := _SECTION.fullmatch(line):
            order = int(section[1])
        elif not order and (count := _COUNT.fullmatch(line)):
            declared[int(count[1])] = int(count[2])
        else:
            words, log_probability, backoff = _entry(origin, line, order)
            found[order] += 1
            gram = tuple(map(spelling, words))
            if not all(gram):
                continue
            if gram in model.log_probabilities:
                raise InputError(
                    f"{origin}: {' '.join(gram)} is listed twice, perhaps in two cases. "
                    "Estimate the model from text in one case."
                )
            model.log_probabilities[gram] = log_probability
            if backoff:
                model.backoffs[gram] = backoff
    for order in sorted(declared | found):
        if declared[order] != found[order]:
            raise InputError(
                f"{path}: declares {declared[order]} {order}-grams but holds {found[order]}. "
                f"Correct its 'ngram {order}=' line."
            )
    if (SENTENCE_END,) not in model.log_probabilities:
        raise InputError(f"{path}: has no 1-gram for {SENTENCE_END}, so no sentence can end.")
    return model


def _data_lines(path: Path) -> list[tuple[str, str]]:
    """What lies between the two marks. A preamble is free text, and may quote the format."""
    lines = read_lines(path)
    texts = [line for _, line in lines]
    if "\\data\\" not in texts:
        raise InputError(f"{path}: has no \\data\\ line. Give a language model in ARPA format.")
    first = texts.index("\\data\\") + 1
    if "\\end\\" not in texts[first:]:
        raise InputError(f"{path}: has no \\end\\ line, so it is cut short. Copy it again.")
    return lines[first : texts.index("\\end\\", first)]


def _entry(origin: str, line: str, order: int) -> tuple[Words, float, float]:
    """A line's words, log probability and back-off weight, in natural logarithms."""
    first, *fields = line.split()
    try:
        log_probability = float(first)
        (backoff,) = map(float, fields[order:] or ["0"])
    except ValueError:
        log_probability = backoff = math.nan
    if not (0 < order <= len(fields) and log_probability <= 0 and backoff < math.inf):
        expected = f"a log probability of 0 or less, {order} word(s) and an optional back-off"
        raise InputError(f"{origin}: expected {expected if order else 'ngram N=COUNT'}: {line}")
    return tuple(fields[:order]), log_probability * math.log(10), backoff * math.log(10)


def _spelling(word: str) -> str:
    """The word as transcripts have it, or nothing for one that is never recognised."""
    if word.lower() in (SENTENCE_START, SENTENCE_END):
        return word.lower()
    folded = fold_word(word)
    return "" if is_mark(folded) else folded
