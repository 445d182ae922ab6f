"""Phone times from another aligner, whatever the format."""

from pathlib import Path

from workbench.errors import InputError
from workbench.formats.ctm import read_ctm
from workbench.formats.htk_labels import phone_level, read_labels, read_mlf
from workbench.formats.textgrid import read_textgrid
from workbench.records.hypothesis import Interval

# Only the first kind found in a folder is read: a .lab beside a TextGrid is its transcript.
_SUFFIXES = (".textgrid", ".ctm", ".mlf", ".rec", ".lab")


def read_alignments(path: Path) -> dict[str, list[Interval]]:
    """Phones by utterance id, from one file or from a folder and its subfolders.

    In a folder, a file that holds one utterance is known by its relative path, less the suffix.
    """
    if not path.is_dir():
        return _read_file(path, path.stem)
    files = sorted(file for file in path.rglob("[!.]*") if file.is_file())
    for suffix in _SUFFIXES:
        alignments: dict[str, list[Interval]] = {}
        for file in (file for file in files if file.suffix.lower() == suffix):
            name = file.relative_to(path).with_suffix("").as_posix()
            found = _read_file(file, name)
            for id, phones in found.items():
                if alignments.setdefault(name if len(found) == 1 else id, phones) is not phones:
                    raise InputError(f"{file}: {id!r} is aligned in another file too. Keep one.")
        if alignments:
            return alignments
    raise InputError(f"{path} holds no alignments. Expected {', '.join(_SUFFIXES)} files.")


def _read_file(path: Path, name: str) -> dict[str, list[Interval]]:
    match path.suffix.lower():
        case ".textgrid":
            return {name: _phone_tier(path)}
        case ".ctm":
            return read_ctm(path)
        case ".mlf":
            entries = read_mlf(path).items()
            return {id: phone_level(lists[0], f"{path}, entry {id}") for id, lists in entries}
        case ".rec" | ".lab":
            return {name: phone_level(read_labels(path)[0], str(path))}
    raise InputError(f"{path} is neither a folder nor a file ending in {', '.join(_SUFFIXES)}.")


def _phone_tier(path: Path) -> list[Interval]:
    tiers = read_textgrid(path)
    names = [name for name in tiers if "phon" in name.lower() or name == "MAU"]
    if len(names) != 1:
        raise InputError(
            f"{path}: expected one tier of phones among {list(tiers)}. Name it 'phones', "
            "and keep 'phon' out of the other names."
        )
    return tiers[names[0]]
