"""The names that corpora give their train, dev and test sets."""

import re
from functools import lru_cache

from workbench.records.corpus import Split

# Test comes first, so that a name of two sets, such as train_dev, counts as the held-out one.
_WORDS: dict[Split, str] = {
    "test": r"(dev|core)?(tests?|testing|tst)|eval|evaluation|h[eo]ld ?out|unseen|et(?= [0-9])",
    "dev": r"(train)?(dev|devel|development|val|valid|validation)|dt(?= [0-9])",
    "train": r"train|training|trn",
}
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|[0-9]+")
# train_nodev lacks the dev set, and Common Voice's cv-valid-train is validated speech.
_MISLEADING = re.compile(r"\b(no|without) \w+|^cv valid\b")


@lru_cache(maxsize=10_000)
def split_named(name: str) -> Split | None:
    """The set that a folder, a list or a cell of this name stands for, if any.

    >>> [split_named(name) for name in ("TRAIN", "dev-clean", "eval92", "valerie")]
    ['train', 'dev', 'test', None]
    """
    words = _MISLEADING.sub("", " ".join(_WORD.findall(name)).lower())
    for split, pattern in _WORDS.items():
        if re.search(rf"\b({pattern})(sets?|data|split|clean|other)?\b", words):
            return split
    return None
