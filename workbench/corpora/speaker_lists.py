"""Who said each of some utterances that are known only by their ids."""

import re
from collections.abc import Collection
from pathlib import Path

from workbench.corpora.loading import is_corpus, load_corpus
from workbench.errors import InputError
from workbench.formats.text import read_table


def speakers_of(ids: Collection[str], source: str) -> dict[str, str]:
    """From a corpus, Kaldi's ``utt2spk``, or with ``prefix`` the ids up to a ``-`` or ``_``."""
    if source == "prefix":
        return {id: re.split("[-_]", id)[0] or id for id in ids}
    if is_corpus(Path(source)) and Path(source).suffix.lower() != ".txt":
        named = {u.id: u.speaker for u in load_corpus(source, transcripts=False).utterances}
    else:
        problems: list[str] = []
        named = {id: name for id, (_, name) in read_table(Path(source), problems).items()}
        if problems:
            raise InputError("\n".join(problems))
    if unnamed := [id for id in ids if not named.get(id)]:
        raise InputError(
            f"{source} names no speaker for {len(unnamed)} utterance(s), such as {unnamed[0]}."
            " Give their corpus, or a file of 'id speaker' lines."
        )
    return {id: named[id] or "" for id in ids}
