"""Language models in the ARPA back-off format."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.htk_labels import unquote
from workbench.formats.spelling import AS_WRITTEN, Spelling, composed
from workbench.formats.text import read_lines
from workbench.formats.words import is_mark
from workbench.records.corpus import Words
from workbench.records.ngram import SENTENCE_END, SENTENCE_START, NGram

_COUNT = re.compile(r"ngram\s+([0-9]+)\s*=\s*([0-9]+)")
_SECTION = re.compile(r"\\([0-9]+)-grams:")
_SENTENCE_MARKS = dict.fromkeys(("<S>", "!ENTER", "SENT-START", "!SENT_START"), SENTENCE_START)
_SENTENCE_MARKS |= dict.fromkeys(("</S>", "!EXIT", "SENT-END", "!SENT_END"), SENTENCE_END)


def read_arpa(path: Path, spelling: Spelling = AS_WRITTEN) -> NGram:
    """A model in the lexicon's spelling, less the n-grams of ``<unk>`` and of fillers."""
    entries: dict[Words, tuple[float, float]] = {}
    declared: Counter[int] = Counter()
    found: Counter[int] = Counter()
    order = 0
    for origin, line in _data_lines(path):
        if section := _SECTION.fullmatch(line):
            order = int(section[1])
        elif not order and (count := _COUNT.fullmatch(line)):
            declared[int(count[1])] = int(count[2])
        else:
            gram, log_probability, backoff = _entry(origin, line, order)
            found[order] += 1
            if gram in entries:
                raise InputError(f"{origin}: {' '.join(gram)} is listed twice. Keep one line.")
            entries[gram] = log_probability, backoff
    for order in sorted(declared | found):
        if declared[order] != found[order]:
            raise InputError(
                f"{path}: declares {declared[order]} {order}-grams but holds {found[order]}. "
                f"Correct its 'ngram {order}=' line."
            )
    names = _names(path, {word for gram in entries for word in gram}, spelling)
    model = NGram({}, {})
    for written, (log_probability, backoff) in entries.items():
        if all(word in names for word in written):
            gram = tuple(names[word] for word in written)
            model.log_probabilities[gram] = log_probability
            if backoff:
                model.backoffs[gram] = backoff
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


def _names(path: Path, tokens: Iterable[str], spelling: Spelling) -> dict[str, str]:
    """The word that each token stands for. Of several that match one, the exact spelling has it."""
    words = {token: composed(unquote(token, quotes='"')) for token in sorted(tokens)}
    names, matches = {}, defaultdict(list)
    for token, word in words.items():
        if mark := _SENTENCE_MARKS.get(word.upper()):
            names[token] = mark
        elif word and not is_mark(word):
            matches[spelling(word)].append(token)
    for name, rivals in matches.items():
        exact = [token for token in rivals if words[token] == name] or rivals
        if len(exact) > 1:
            raise InputError(
                f"{path}: {' and '.join(exact)} both stand for {name}. Give each its own entry"
                " in a lexicon, or estimate the model from text in one case."
            )
        names[exact[0]] = name
    return names
