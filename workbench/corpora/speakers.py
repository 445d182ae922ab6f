"""Which of the folders above a recording is its speaker's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.formats.listing import Listing
from workbench.formats.split_names import split_named
from workbench.records.corpus import Utterance

Folders = tuple[str, ...]

_SPEAKER = re.compile(
    r"(?i:(speaker|spkr?|talker|subject|participant)([\W_].+|[0-9].*))|[FM][A-Z]{3}[0-9]"
)
_NO_SPEAKER = re.compile(
    r"(day|week|session|sess?|visit|take|chapter|part|batch|block|round|mic|channel|dis[ck]|cd|dr)"
    r"[\W_]*[0-9]+|(mon|tues|wednes|thurs|fri|satur|sun)day|(19|20)[0-9]{2}([_.-][0-9]{2}){1,2}"
    r"|(wav|flac|mp3|audio|clip|recording|speaker)s?([\W_]*[0-9]+k(hz)?)?|data|corpus|speech"
    r"|(fe)?male|(wo)?m[ae]n|clean|noisy",
    re.IGNORECASE,
)


def possible_speakers(folders: Sequence[str]) -> Folders:
    """The folders that may be a speaker's, which a set's, a session's or a region's is not."""
    named = [name for name in folders if _SPEAKER.fullmatch(name) and not split_named(name)]
    others = (name for name in folders if not (_NO_SPEAKER.fullmatch(name) or split_named(name)))
    return tuple(unicodedata.normalize("NFC", name) for name in named[-1:] or others)


def name_speakers(listing: Listing, root: Path, *, strict: bool) -> None:
    """Take each recording's top folder that may be a speaker's for its speaker.

    If names recur below different top folders, either level may be the speakers. That is a
    problem if ``strict``. Otherwise each innermost folder counts as a speaker.
    """
    utterances = listing.utterances
    folders = [utterance.audio.relative_to(root).parts[:-1] for utterance in utterances]
    chains = _without_words([possible_speakers(names) for names in folders], utterances)
    chains = _without_wrappers(chains, utterances)
    if recurring := _recurring(chains):
        if strict:
            name, first, second = recurring
            listing.problems.append(
                f"{root}: cannot tell which folders are the speakers, since both {first} and "
                f"{second} have a folder {name}. Name the speakers' folders speaker-NAME, or give "
                "a manifest with a speaker column."
            )
        chains = [("/".join(chain),) if chain else () for chain in chains]
    listing.utterances = [
        replace(utterance, speaker=chain[0] if chain else None)
        for utterance, chain in zip(utterances, chains, strict=True)
    ]
    for utterance, names in zip(listing.utterances, folders, strict=True):
        if sum(not split_named(name) for name in names) > bool(utterance.speaker):
            listing.notes.append(
                f"Speakers are told from folders: {'/'.join(names)} is taken to be "
                f"{f'the speaker {utterance.speaker}' if utterance.speaker else 'no speaker'}. "
                "If that is wrong, name the speakers' folders speaker-NAME."
            )
            break


def _without_words(chains: list[Folders], utterances: Sequence[Utterance]) -> list[Folders]:
    """Drop the folders that are named after what is said in all of their recordings."""
    unsaid = {
        name
        for chain, utterance in zip(chains, utterances, strict=True)
        for name in chain
        if _letters(name) != _letters("".join(utterance.words))
    }
    return [tuple(name for name in chain if name in unsaid) for chain in chains]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _without_wrappers(chains: list[Folders], utterances: Sequence[Utterance]) -> list[Folders]:
    """Drop a top folder that holds all the training speech, in folders that are not numbered."""
    trained_on = [
        chain
        for chain, utterance in zip(chains, utterances, strict=True)
        if len(chain) > 1 or (chain and utterance.split not in ("dev", "test"))
    ]
    tops = {chain[0] for chain in trained_on}
    if len(tops) != 1 or any(len(chain) < 2 or chain[1].isdecimal() for chain in trained_on):
        return chains
    return _without_wrappers([c[1:] if c and c[0] in tops else c for c in chains], utterances)


def _recurring(chains: list[Folders]) -> tuple[str, str, str] | None:
    """A folder's name that is found under two top folders, and those two."""
    tops = defaultdict(set)
    for chain in set(chains):
        for level, name in enumerate(chain):
            if level == 0 or name != chain[0]:
                tops[name].add(chain[0] if level else "the corpus")
    for name, above in sorted(tops.items()):
        if len(above) > 1:
            first, second, *_ = sorted(above)
            return name, first, second
    return None
