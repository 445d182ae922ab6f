"""Phone maps: a label on each line, what it is trained as, and what it is scored as."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from workbench.errors import InputError
from workbench.formats.labels import is_silence
from workbench.formats.text import placed_lines, read_text
from workbench.records.lexicon import SILENCE_NAME


class PhoneMap(NamedTuple):
    trained_as: dict[str, str | None]
    """By label. None drops it."""
    scored_as: dict[str, str]
    """By trained phone."""

    def phone(self, label: str) -> str | None:
        """What a label is trained as. One that the map lacks stays as it is."""
        label = unicodedata.normalize("NFC", "_".join(label.split()))
        phone = self.trained_as.get(label, label)
        return phone if phone is None else _named(phone)


def read_phone_map(path: Path) -> PhoneMap:
    return parse_phone_map(read_text(path), str(path))


def parse_phone_map(text: str, name: str) -> PhoneMap:
    found = PhoneMap({}, {})
    lines = placed_lines(unicodedata.normalize("NFC", text), name)
    if lines and all(len(line.split()) == 1 and set(line[1:]) & set(",;") for _, line in lines[:2]):
        raise InputError(
            f"{lines[0][0]}: part the columns by spaces or tabs. A comma may be a sign."
        )
    for origin, line in lines:
        label, *phones = line.split()
        if label in (";;", "##"):
            continue
        if phones[2:]:
            raise InputError(f"{origin}: has over three columns. Write 'label trained scored'.")
        trained = _named(phones[0]) if phones else None
        if found.trained_as.setdefault(label, trained) != trained:
            raise InputError(f"{origin}: {label} is mapped above too. Keep one line.")
        if trained and phones[1:]:
            scored = _named(phones[1])
            if found.scored_as.setdefault(trained, scored) != scored:
                raise InputError(
                    f"{origin}: {phones[0]} is scored as {found.scored_as[trained]} above. Labels"
                    " that are trained as one must be scored as one."
                )
    return found


def _named(phone: str) -> str:
    return SILENCE_NAME if is_silence(phone) else phone
