"""Telling which layout a corpus has."""

from collections.abc import Callable, Sequence
from pathlib import Path

from workbench.corpora.common_voice import read_common_voice
from workbench.corpora.festival import read_festival
from workbench.corpora.files import find_files, unused_recordings, visible
from workbench.corpora.held_out import split_by_folders
from workbench.corpora.htk import read_htk
from workbench.corpora.json_lines import read_json_lines
from workbench.corpora.kaldi import read_kaldi
from workbench.corpora.librispeech import read_librispeech
from workbench.corpora.recordings import has_transcripts, read_recordings
from workbench.corpora.sphinx import read_sphinx
from workbench.corpora.textgrids import read_textgrids
from workbench.corpora.timit import read_timit
from workbench.formats.listing import Listing
from workbench.formats.manifest import read_manifest

Reader = Callable[[Path, Sequence[Path], bool], Listing | None]
"""From a folder, its files and whether text is required. None means another layout."""

_BY_STRUCTURE: tuple[Reader, ...] = (
    read_kaldi,
    read_sphinx,
    read_timit,
    read_librispeech,
    read_festival,
)
# Such files also lie beside plain recordings, as other programs' output.
_BY_LISTS: tuple[Reader, ...] = (read_common_voice, read_htk, read_json_lines, read_textgrids)
LIST_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".mlf", ".data")
"""Of the files that name a corpus."""


def list_corpus(path: Path, transcripts: bool) -> Listing:
    """The utterances of a list or a folder, whichever layout it has."""
    if (path / "manifest.csv").is_file():
        path = path / "manifest.csv"
    root, notes = path.parent if path.is_file() else path, list[str]()
    if path.is_file():
        listing = _read_list(path, transcripts)
        own_folder = path.name == "manifest.csv"
        files = find_files(root, notes) if own_folder else _files_near(listing, root)
    else:
        files = find_files(root, notes)
        listing = _read_folder(root, visible(root, files), transcripts)
    listing.notes += notes
    if not listing.problems:  # A faulty row's recording would be named twice.
        listing.notes += unused_recordings(root, files, (u.audio for u in listing.utterances))
    lexicons = [root / "lexicon.txt", root / "local/dict/lexicon.txt", *root.glob("etc/[!.]*.dic")]
    listing.lexicon = min(filter(Path.is_file, lexicons), default=listing.lexicon)
    return listing


def _read_folder(root: Path, files: list[Path], transcripts: bool) -> Listing:
    readers = _BY_STRUCTURE if has_transcripts(root, files) else _BY_STRUCTURE + _BY_LISTS
    listings = (read(root, files, transcripts) for read in readers)
    return next(filter(None, listings), None) or read_recordings(root, files, transcripts)


def _read_list(path: Path, transcripts: bool) -> Listing:
    files = [path]
    if path.suffix.lower() == ".mlf":
        files += sorted(path.parent.glob("[!.]*.scp"))
    for read in (read_common_voice, read_htk, read_json_lines, read_festival):
        if listing := read(path, files, transcripts):
            return listing
    listing = read_manifest(path, transcripts=transcripts)
    split_by_folders(listing)
    return listing


def _files_near(listing: Listing, root: Path) -> list[Path]:
    """Files no deeper than the listed ones, since a manifest may lie in a home folder."""
    folders = {utterance.audio.parent for utterance in listing.utterances}
    inside = [each.relative_to(root).parts for each in folders if each.is_relative_to(root)]
    depths = [len(parts) for parts in inside if ".." not in parts]
    return find_files(root, [], max(depths)) if depths else []
