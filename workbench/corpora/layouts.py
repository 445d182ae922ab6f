"""Telling which layout a corpus has."""

from pathlib import Path

from workbench.corpora.files import find_files, unused_recordings, visible
from workbench.corpora.held_out import split_by_folders
from workbench.corpora.kaldi import add_kaldi, kaldi_folders
from workbench.corpora.recordings import add_recordings
from workbench.corpora.sphinx import add_sphinx
from workbench.formats.listing import Listing
from workbench.formats.manifest import read_manifest


def list_corpus(path: Path, transcripts: bool) -> Listing:
    """The utterances of a manifest or a folder, whichever layout it has."""
    root = path.parent if path.is_file() else path
    manifest = path if path.is_file() else path / "manifest.csv"
    if manifest.is_file():
        listing = read_manifest(manifest, transcripts=transcripts)
        split_by_folders(listing)
        own_folder = manifest.name == "manifest.csv"
        files = find_files(root, listing.notes) if own_folder else _files_near(listing, root)
    else:
        listing = Listing()
        files = find_files(root, listing.notes)
        _add_folder(listing, root, visible(root, files), transcripts)
    if not listing.problems:  # A faulty row's recording would be named twice.
        listing.notes += unused_recordings(root, files, (u.audio for u in listing.utterances))
    lexicons = [root / "lexicon.txt", root / "local/dict/lexicon.txt", *root.glob("etc/[!.]*.dic")]
    listing.lexicon = min(filter(Path.is_file, lexicons), default=None)
    return listing


def _add_folder(listing: Listing, root: Path, files: list[Path], transcripts: bool) -> None:
    if folders := kaldi_folders(root, files):
        add_kaldi(listing, root, folders, transcripts)
    elif file_lists := sorted(root.glob("etc/[!.]*.fileids")):
        add_sphinx(listing, file_lists, transcripts)
    else:
        add_recordings(listing, root, files, transcripts)


def _files_near(listing: Listing, root: Path) -> list[Path]:
    """Files no deeper than the listed ones, since a manifest may lie in a home folder."""
    folders = {utterance.audio.parent for utterance in listing.utterances}
    inside = [each.relative_to(root).parts for each in folders if each.is_relative_to(root)]
    depths = [len(parts) for parts in inside if ".." not in parts]
    return find_files(root, [], max(depths)) if depths else []
