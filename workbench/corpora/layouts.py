"""Corpora laid out in folders: Kaldi's way, Sphinx's, or as recordings with text beside them."""

import re
from pathlib import Path

from workbench.errors import InputError
from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.formats.features import source_file
from workbench.formats.listing import SPLITS, Listing, parse_times
from workbench.formats.manifest import read_manifest
from workbench.formats.text import read_lines, read_table, read_text
from workbench.records.corpus import Split, Utterance, Words

_SPHINX_TRANSCRIPT = re.compile(r"(.*?)(?:(?<!\S)\(([^()]*)\))?$")
_HTK_LABEL = re.compile(r"[0-9]+\s+[0-9]{5,}\s+(\S+).*")
_TRANSCRIPT_SUFFIXES = (".txt", ".lab")


def list_corpus(path: Path, transcripts: bool) -> Listing:
    """The utterances of a manifest or a folder, whichever layout it has."""
    if (path / "manifest.csv").is_file():
        path /= "manifest.csv"
    kaldi_parts = {split: path / name for name, split in SPLITS.items() if _is_kaldi(path / name)}
    listing = Listing()
    if path.is_file():
        listing = read_manifest(path, transcripts=transcripts)
        path = path.parent
    elif _is_kaldi(path):
        _add_kaldi(listing, path, None, transcripts)
    elif kaldi_parts:
        for split, folder in kaldi_parts.items():
            _add_kaldi(listing, folder, split, transcripts)
    elif file_lists := sorted(path.glob("etc/[!.]*.fileids")):
        for file_list in file_lists:
            _add_sphinx(listing, file_list, transcripts)
    else:
        _add_recordings(listing, path, transcripts)
    lexicons = [path / "lexicon.txt", path / "local/dict/lexicon.txt", *path.glob("etc/[!.]*.dic")]
    listing.lexicon = min(filter(Path.is_file, lexicons), default=None)
    return listing


def _is_kaldi(folder: Path) -> bool:
    return (folder / "wav.scp").is_file() or (folder / "feats.scp").is_file()


def _add_kaldi(listing: Listing, folder: Path, split: Split | None, transcripts: bool) -> None:
    recordings, features, segments, texts, speakers = (
        read_table(folder / name, listing.problems) if (folder / name).is_file() else {}
        for name in ("wav.scp", "feats.scp", "segments", "text", "utt2spk")
    )
    if features and (not recordings or any(cell.endswith("|") for _, cell in recordings.values())):
        recordings, segments = features, {}  # Features are already cut into utterances.
        listing.notes.append(f"The features of {folder.name}/feats.scp stand in for audio.")
    if transcripts and not texts:
        listing.problems.append(f"{folder / 'text'}: missing or empty. It holds the transcripts.")
    for key, (origin, value) in (segments or recordings).items():
        try:
            recording, *times = value.split() if segments and value else (key, "", "")
            if len(times) != 2 or recording not in recordings:
                raise InputError("expected an id, a recording in wav.scp, a start and an end.")
            if transcripts and texts and key not in texts:
                raise InputError(f"{key} has no transcript. Add it to {folder / 'text'}.")
            if speakers and key not in speakers:
                raise InputError(f"{key} has no speaker. Add it to {folder / 'utt2spk'}.")
            audio = _kaldi_path(folder, recordings[recording][1])
            start, end = parse_times(*times)
        except InputError as error:
            listing.problems.append(f"{origin}: {error}")
            continue
        origin, text = texts.get(key, (origin, ""))
        speaker = speakers[key][1] if speakers else None
        listing.utterances.append(
            Utterance(key, audio, tuple(text.split()), speaker, split, start, end, origin)
        )
    listing.problems += [
        f"{origin}: {key} has no audio. Add it to {'segments' if segments else 'the .scp file'}."
        for key, (origin, _) in texts.items()
        if key not in (segments or recordings)
    ]


def _kaldi_path(folder: Path, entry: str) -> Path:
    """Kaldi's paths start from the recipe's folder, which is somewhere above the data."""
    if entry.endswith("|"):
        raise InputError(
            f"'{entry}' is a command, and commands are never run. Save its output and list that."
        )
    candidates = (base / entry for base in (folder, *folder.parents))
    return next((path for path in candidates if source_file(path).is_file()), folder / entry)


def _add_sphinx(listing: Listing, file_list: Path, transcripts: bool) -> None:
    names = read_lines(file_list)
    transcription = file_list.with_suffix(".transcription")
    if transcripts or transcription.is_file():
        lines = read_lines(transcription)
    else:
        lines = [(origin, "") for origin, _ in names]
    if len(lines) != len(names):
        listing.problems.append(
            f"{transcription}: has {len(lines)} lines for the {len(names)} of {file_list.name}. "
            "Give one for each, in the same order."
        )
    split = SPLITS.get(file_list.stem.rpartition("_")[2])
    recordings = file_list.parent.parent / "wav"
    for (_, name), (origin, line) in zip(names, lines, strict=False):
        *folders, stem = name.split("/")
        text, label = _SPHINX_TRANSCRIPT.findall(line)[0]
        if label and not label.lower().endswith(stem.lower()):
            listing.problems.append(
                f"{origin}: is for {label}, but {file_list.name} has {stem} here. "
                "Put both files in the same order."
            )
        candidates = (recordings / (name + suffix) for suffix in (*AUDIO_SUFFIXES, ".raw"))
        audio = next(filter(Path.is_file, candidates), None) or recordings / f"{name}.wav"
        speaker = folders[-1] if folders else None
        listing.utterances.append(
            Utterance("", audio, tuple(text.split()), speaker, split, origin=origin)
        )


def _add_recordings(listing: Listing, root: Path, transcripts: bool) -> None:
    files = [
        path
        for path in sorted(root.rglob("*"))
        if not any(part.startswith(".") for part in path.relative_to(root).parts)
    ]
    texts = {
        path.with_suffix(""): path
        for path in files
        if path.suffix.lower() in _TRANSCRIPT_SUFFIXES and path != root / "lexicon.txt"
    }
    recordings = [path for path in files if path.suffix.lower() in AUDIO_SUFFIXES]
    for audio in recordings:
        folders = list(audio.relative_to(root).parts[:-1])
        split = SPLITS[folders.pop(0).lower()] if folders and folders[0].lower() in SPLITS else None
        transcript = texts.get(audio.with_suffix(""))
        words: Words = ()
        try:
            if transcript:
                words = _read_transcript(transcript)
            elif transcripts:
                raise InputError(f"{audio}: has no transcript. Put {audio.stem}.txt beside it.")
        except InputError as error:
            listing.problems.append(str(error))
        speaker = folders[0] if folders else None
        origin = f"{transcript}:1" if transcript else ""
        listing.utterances.append(Utterance("", audio, words, speaker, split, origin=origin))
    if unused := sorted(texts.keys() - {audio.with_suffix("") for audio in recordings}):
        names = ", ".join(texts[stem].relative_to(root).as_posix() for stem in unused)
        listing.notes.append(f"Not used, for want of a recording of the same name: {names}.")


def _read_transcript(path: Path) -> Words:
    """Plain text, or the labels of an HTK label file without their times and pauses."""
    text = read_text(path)
    labels = [_HTK_LABEL.fullmatch(line.strip()) for line in text.strip().splitlines()]
    if path.suffix.lower() == ".lab" and all(labels):
        return tuple(label[1] for label in labels if label and label[1] not in ("sil", "sp"))
    return tuple(text.split())
