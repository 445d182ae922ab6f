"""The corpora that go by a name, and their download."""

import hashlib
import os
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs
lazy import pooch

from workbench.corpora.files import find_files, unused_recordings
from workbench.corpora.layouts import list_corpus
from workbench.errors import InputError
from workbench.formats.listing import Listing
from workbench.records.corpus import Utterance

DEMO_FOLDER = Path(__file__).absolute().parent / "demo"
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@dataclass(frozen=True)
class Download:
    """A zip archive that holds one folder."""

    url: str
    used: tuple[str, ...]
    """Patterns for the files that are read. Archives are not byte-stable, but these are."""
    digest: str


DOWNLOADS = {
    "an4": Download(
        "https://github.com/cmusphinx/an4/archive/b567d132f43304e70a2b2eca6077f22255311812.zip",
        (
            "etc/an4.dic",
            "etc/an4.lm",
            "etc/an4_*.fileids",
            "etc/an4_*.transcription",
            "wav/*/*/*.wav",
        ),
        "373ea352b9bc8b16f14388b6f9540825133b961badb7ac93bbd83df747ddf1bf",
    ),
    "fsdd": Download(
        "https://github.com/Jakobovski/free-spoken-digit-dataset/archive/"
        "26eb9aaf76e81b692f806f9140c2d2777410d7a1.zip",
        ("recordings/*.wav",),
        "4002365f6368cc1ce7a82f458466ae62be97fd2fb750b39c1a11fc0dbc436eaf",
    ),
}


def data_folder() -> Path:
    """Where named corpora lie or are downloaded to."""
    default = platformdirs.user_data_dir("speech-workbench", appauthor=False)
    return Path(os.environ.get("WORKBENCH_DATA") or default).expanduser().absolute()


def fetch(name: str) -> Path:
    """A named corpus's folder, downloaded first if it is not there."""
    folder, download = data_folder() / name, DOWNLOADS[name]
    if folder.is_dir():
        return folder
    try:
        _download(download, folder)
    except (OSError, zipfile.BadZipFile, zlib.error, InputError) as error:
        if not folder.is_dir():  # Another run may have finished the same download first.
            raise InputError(
                f"Could not download {name}: {error}\nUnpack {download.url} by hand and move its "
                f"folder to {folder}, or set WORKBENCH_DATA to a folder that holds {name}."
            ) from None
    return folder


def digest_files(folder: Path, patterns: tuple[str, ...]) -> str:
    """SHA-256 over the names and contents of the files that match."""
    files = {p.relative_to(folder).as_posix(): p for each in patterns for p in folder.glob(each)}
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode() + hashlib.sha256(files[name].read_bytes()).digest())
    return digest.hexdigest()


def _download(download: Download, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Unpacked beside its place and then renamed, so that the folder is whole or absent.
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".download-") as scratch:
        print(f"Downloading {download.url}", file=sys.stderr)
        archive_path, unpacked = Path(scratch, "archive.zip"), Path(scratch, "unpacked")
        pooch.HTTPDownloader()(download.url, str(archive_path), None)
        with zipfile.ZipFile(archive_path) as archive:
            archive.extractall(unpacked)
        top = next(unpacked.glob("*"), unpacked)
        if digest_files(top, download.used) != download.digest:
            raise InputError("its files are not the expected ones.")
        top.rename(folder)


def _list_demo() -> Listing:
    listing = list_corpus(DEMO_FOLDER, transcripts=True)
    listing.notes.append(
        "The demo corpus is synthetic speech: its error rates say little about real speech."
    )
    return listing


def _list_fsdd() -> Listing:
    listing = Listing("Free Spoken Digit Dataset")
    folder = fetch("fsdd") / "recordings"
    for audio in folder.glob("[0-9]_*_*.wav"):
        digit, speaker, *_ = audio.stem.split("_")
        listing.utterances.append(Utterance(audio.stem, audio, (_DIGITS[int(digit)],), speaker))
    files = find_files(folder, listing.notes)
    listing.notes += unused_recordings(folder, files, (u.audio for u in listing.utterances))
    return listing


NAMED_CORPORA: dict[str, Callable[[], Listing]] = {
    "demo": _list_demo,
    "an4": lambda: list_corpus(fetch("an4"), transcripts=True),
    "fsdd": _list_fsdd,
}
