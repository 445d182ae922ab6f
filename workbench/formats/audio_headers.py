"""What a recording's header says: which library decodes it, and whether the file is whole."""

import io
import re
from pathlib import Path
from typing import BinaryIO, NamedTuple

import soundfile

from workbench.errors import InputError
from workbench.formats.text import unreadable

_HEADER_BYTES = 1024
# FFmpeg is told the type, since left to guess it would also follow playlists to other files.
_DEMUXERS = {
    rb".{4}(ftyp|moov|mdat|wide)": "mov",
    rb"\x1aE\xdf\xa3": "matroska",
    rb"0&\xb2u\x8ef\xcf\x11": "asf",
    rb"RIFF.{4}AVI ": "avi",
    rb"caff": "caf",
    rb"wvpk": "wv",
    rb"MAC ": "ape",
    rb"#!AMR": "amr",
    rb"\x0bw": "ac3",
    rb"ajkg": "shn",
    rb"NIST_1A.*embedded-shorten": "nistsphere",
    rb"OggS.{24}(\x7fFLAC|Speex)": "ogg",
    rb"\xff[\xf0\xf1\xf8\xf9]": "aac",
    # libsndfile stops at a guess of an untagged MP3's length, and scans from the start to seek.
    rb"\xff[\xe2-\xe5\xf2-\xf5\xfa-\xfd]": "mp3",
}
_TIMED_DEMUXERS = {"mov", "matroska", "asf", "avi", "caf", "wv", "ape", "nistsphere"}

# libsndfile reads what there is of a short file, and says so only in its log.
_SIZE_IN_LOG = re.compile(
    r"^ *(?:data|SSND|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)\)", re.MULTILINE
)
_SIZE_SLACK_BYTES = 128
"""Some programs count the header as samples."""


class Container(NamedTuple):
    """A type of file that FFmpeg decodes."""

    demuxer: str
    states_length: bool


def ffmpeg_container(path: Path) -> Container | None:
    """The file's type, told from its content. None stands for the types that libsndfile reads."""
    try:
        with path.open("rb") as file:
            tagged = _skip_id3_tag(file)
            header = file.read(_HEADER_BYTES)
            if header.startswith(b"RIFF") and header[8:12] == b"WAVE":
                return Container("wav", states_length=False) if _is_unsized_wav(file) else None
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from None
    if header.startswith(b"fLaC"):
        sample_count = int.from_bytes(header[21:26], "big") % 2**36
        return None if sample_count else Container("flac", states_length=False)
    if re.match(rb"NIST_1A.*law,embedded-shorten", header, re.DOTALL):
        raise InputError(
            f"{path}: µ-law or A-law SPHERE compressed with shorten is not supported. "
            "Convert it with sph2pipe -p -f wav, into a new folder."
        )
    matches = (name for magic, name in _DEMUXERS.items() if re.match(magic, header, re.DOTALL))
    demuxer = next(matches, "mp3" if tagged else None)
    if demuxer == "mp3":
        return Container(demuxer, states_length=bool(re.search(rb"Xing|Info|VBRI", header[:64])))
    return Container(demuxer, demuxer in _TIMED_DEMUXERS) if demuxer else None


def is_cut_short(path: Path, sound: soundfile.SoundFile) -> bool:
    """Whether a file that libsndfile has opened holds less than its header promises."""
    log = sound.extra_info
    if sound.format == "OGG":  # A live recording may lack the end mark, but has whole pages.
        return "lacks an end-of-stream bit" in log and "Junk after the last page" in log
    if sound.format == "NIST":
        with path.open("rb") as file:
            count = re.search(rb"sample_count -i (\d+)", file.read(_HEADER_BYTES))
        return count is not None and int(count[1]) > sound.frames
    return any(
        int(stated) > int(found) + _SIZE_SLACK_BYTES and not _is_placeholder(int(stated))
        for stated, found in _SIZE_IN_LOG.findall(log)
    )


def cut_short(path: Path) -> InputError:
    return InputError(
        f"{path}: cut short, since it holds less audio than its header says. "
        "Get a whole copy, or save what is left as a new file."
    )


def _is_placeholder(size: int) -> bool:
    """A program that writes to a pipe cannot know the size, and states about 2 or 4 GiB."""
    return any(abs(size - limit) <= 2**24 for limit in (2**31, 2**32))


def _skip_id3_tag(file: BinaryIO) -> bool:
    header = file.read(10)
    tagged = header.startswith(b"ID3")
    size = sum(byte << 7 * place for place, byte in enumerate(reversed(header[6:])))
    file.seek(len(header) + size if tagged else 0)
    return tagged


def _is_unsized_wav(file: BinaryIO) -> bool:
    """Whether samples follow a data chunk of size 0, which libsndfile would take as empty."""
    file.seek(12)
    while len(chunk := file.read(8)) == 8:
        size = int.from_bytes(chunk[4:], "little")
        if chunk.startswith(b"data"):
            return size == 0 and file.read(4) not in (b"", b"LIST", b"id3 ")
        file.seek(size + size % 2, io.SEEK_CUR)
    return False
