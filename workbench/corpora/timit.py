"""TIMIT: ``TRAIN/DR1/FCJF0/SX37.WAV`` with its ``.PHN``, ``.WRD`` and ``.TXT``, in either case."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbench.corpora.files import by_stem
from workbench.corpora.held_out import split_by_folders
from workbench.errors import InputError
from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.formats.listing import Listing
from workbench.formats.timed_labels import is_timit_name, read_timit_labels, timit_id
from workbench.records.corpus import Corpus, Utterance, Words

PHONE_MAP = """
ax-h ax ah\nax ax ah\naxr er\nao ao aa\nix ix ih\nux uw\nhv hh\nzh zh sh
el el l\nem m\nen en n\nnx n\neng ng
bcl vcl sil\ndcl vcl sil\ngcl vcl sil\npcl cl sil\ntcl cl sil\nkcl cl sil\nepi epi sil
q
"""
"""Lee and Hon's folding of the 61 labels: 48 are trained and 39 scored."""
_CORE_TEST = (
    "MDAB0 MWBT0 FELC0 MTAS1 MWEW0 FPAS0 MJMP0 MLNT0 FPKT0 MLLL0 MTLS0 FJLM0"
    " MBPM0 MKLT0 FNLP0 MCMJ0 MJDH0 FMGD0 MGRT0 MNJM0 FDHC0 MJLN0 MPAM0 FMLD0"
)


def read_timit(root: Path, files: Sequence[Path], transcripts: bool) -> Listing | None:
    labelled = {s: p for s, p in by_stem(files, (".phn", ".wrd")).items() if is_timit_name(p)}
    if not labelled:
        return None
    listing, texts = Listing("TIMIT"), by_stem(files, (".wrd", ".txt"))
    phones = by_stem(files, (".phn",))
    recordings = {s: p for s, p in by_stem(files, AUDIO_SUFFIXES).items() if is_timit_name(p)}
    for stem, audio in sorted(recordings.items()):
        words: Words = ()
        try:
            if text := texts.get(stem):
                words = tuple(" ".join(row.label for row in read_timit_labels(text)).split())
            elif transcripts:
                raise InputError(f"{audio}: has no words. Put {audio.stem}.WRD or .TXT beside it.")
        except InputError as error:
            listing.problems.append(str(error))
        speaker, origin = audio.parent.name.upper(), f"{text}:1" if text else ""
        listing.utterances.append(
            Utterance(
                timit_id(audio), audio, words, speaker, origin=origin, labels=phones.get(stem)
            )
        )
    listing.problems += [
        f"{path}: has no recording. Put {path.stem}.WAV beside it."
        for stem, path in sorted(labelled.items())
        if stem not in recordings
    ]
    split_by_folders(listing, root)
    return listing


def standard_sets(corpus: Corpus) -> Corpus:
    """Without the two sentences that everybody reads, and with the core test set if it is there."""
    kept = [u for u in corpus.utterances if not u.audio.stem.upper().startswith("SA")]
    note = "TIMIT's SA sentences are left out"
    if core := {u.speaker for u in kept if u.split == "test"}.intersection(_CORE_TEST.split()):
        kept = [u for u in kept if u.split != "test" or u.speaker in core]
        note += f", and the test set is {len(core)} of the core set's 24 speakers"
    return replace(corpus, utterances=tuple(kept), notes=(*corpus.notes, f"{note}."))
