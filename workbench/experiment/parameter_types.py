"""The kinds of value that settings take, read as people type them."""

import copy
import os
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
)
lazy from sklearn.base import clone

from workbench.errors import InputError

FILE_PARAMETERS = {
    "corpus": ("demo", "an4", "fsdd"),
    "lexicon": ("auto", "letters"),
    "language_model": ("bigram", "uniform"),
    "phone_map": ("auto", "none"),
    "alignments": ("none",),
    "dev_lists": ("none",),
    "test_lists": ("none",),
    "segment_features": ("parts",),
    "classifier": ("svm", "rvm"),
}
"""The parameters that may name a file, with the words that they take otherwise."""
PLUG_INS = ("segment_features", "classifier")
"""These name an object in a Python file, as ``file.py:name``."""


@dataclass(frozen=True)
class PythonObject:
    """A classifier or function handed over in Python. No file describes it, so none caches it."""

    value: Any = field(repr=False, compare=False)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Allowed:
    """What a parameter takes, in words for messages and the reference page."""

    text: str


@dataclass(frozen=True)
class Span:
    """The range that a slider covers, which may be narrower than what is allowed."""

    low: float
    high: float
    logarithmic: bool = False


def number(
    kind: type, low: float, high: float, span: Span | None = None, auto: bool = False
) -> Any:
    def check(value: Any) -> Any:
        if auto and str(value).lower() == "auto":
            return "auto"
        if isinstance(value, bool) or not low <= (found := float(str(value))) <= high:
            raise ValueError
        if kind is int and not found.is_integer():
            raise ValueError
        return kind(found)

    noun = "a whole number" if kind is int else "a number"
    text = f"{noun} from {low:,.10g} to {high:,.10g}" + (", or auto" if auto else "")
    return PlainValidator(check), Allowed(text), span or Span(low, high)


def ratio_of(parts: int | None, *, zeros: bool = False, word: str = "") -> Any:
    def check(value: Any) -> str:
        if isinstance(value, int | float) and value != 1:
            raise InputError(
                'that is no ratio. YAML may read 3:4:3 as one number: quote it, as "3:4:3"'
            )
        text = ":".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        if word and text.lower() == word:
            return word
        numbers = ratio_parts(text)
        fits = all(1e-6 <= n <= 1e6 or (zeros and n == 0) for n in numbers) and any(numbers)
        if not fits or len(numbers) != (parts or min(len(numbers), 20)):
            raise ValueError
        if len(numbers) == 1 and numbers != (1,):
            raise ValueError
        return ":".join(f"{n:.10g}" for n in numbers)

    count = "two" if parts else "up to 20"
    text = f"{count} {'numbers, not both 0,' if zeros else 'positive numbers'} joined by colons"
    return PlainValidator(check), Allowed(text + (f", or {word}" if word else ""))


def ratio_parts(ratio: str) -> tuple[float, ...]:
    return tuple(float(part) for part in ratio.split(":"))


def file_or(name: str) -> Any:
    def check(value: Any) -> Any:
        if name in PLUG_INS and not isinstance(value, str | Path):
            return _plugged_in(name, value)
        if not isinstance(value, str | Path | int) or value == "":
            raise ValueError
        if isinstance(value, str) and value.lower() in FILE_PARAMETERS[name]:
            return value.lower()
        if name in PLUG_INS and not re.search(r"\.py:\w+$", str(value)):
            raise ValueError
        return str(Path(os.path.expanduser(str(value))).absolute())  # noqa: PTH111 (it may raise)

    other = "file.py:name" if name in PLUG_INS else "a path"
    return PlainValidator(check), Allowed(f"{', '.join(FILE_PARAMETERS[name])} or {other}")


def _plugged_in(name: str, value: Any) -> PythonObject:
    if isinstance(value, PythonObject):
        return value
    if name == "classifier" and hasattr(value, "fit"):
        return PythonObject(clone(value))  # later changes to the user's object must not reach it
    if name == "segment_features" and callable(value):
        return PythonObject(value)
    raise ValueError


def plug_in_list(value: Any) -> tuple[str | PythonObject, ...]:
    """From ``a.py:one, b.py:two``, a list, or one object."""
    checked: list[str | PythonObject] = []
    for item in plug_in_items(value):
        if isinstance(item, str | Path) and re.search(r"\.py:\w+$", str(item)):
            checked.append(str(Path(os.path.expanduser(item)).absolute()))  # noqa: PTH111
        elif isinstance(item, PythonObject):
            checked.append(item)
        elif hasattr(item, "score"):
            checked.append(PythonObject(copy.deepcopy(item)))
        else:
            raise ValueError
    return tuple(checked)


def plug_in_items(value: Any) -> list[Any]:
    if isinstance(value, str):
        items = re.sub(r"(\.py:\w+)[,\s]+", "\\1\n", value.strip()).splitlines()
        return [item for item in items if item.lower() != "none"]
    return list(value) if isinstance(value, list | tuple) else [value]


def file_named_by(name: str, value: Any) -> Path | None:
    """The file that a parameter's value names, if it names one."""
    if name not in FILE_PARAMETERS or not isinstance(value, str) or value in FILE_PARAMETERS[name]:
        return None
    return Path(value.rpartition(":")[0] if name in PLUG_INS else value)


def encoder_source(value: Any) -> str:
    """``none``, a folder made absolute, or else a name on Hugging Face."""
    if not isinstance(value, str | Path) or value == "":
        raise ValueError
    return "none" if str(value).lower() == "none" else encoder_from(Path.cwd(), str(value))


def encoder_from(folder: Path, text: str) -> str:
    path = folder / os.path.expanduser(text)  # noqa: PTH111
    is_name = re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", text) and not path.is_dir()
    return text if is_name else str(path)


def layer_numbers(value: Any) -> tuple[int, ...] | str:
    if str(value).lower() == "auto":
        return "auto"
    items = value if isinstance(value, list | tuple) else re.findall(r"[^\s,]+", str(value))
    if not items or not all(str(item).isdecimal() for item in items):
        raise ValueError
    return tuple(sorted(set(map(int, items))))


def word_groups(value: Any) -> tuple[str, ...]:
    groups = (
        re.split(r"[,\s]+", re.sub(r"\s*=\s*", "=", value)) if isinstance(value, str) else value
    )
    if not isinstance(groups, list | tuple):
        raise ValueError
    texts = ["=".join(map(str, g)) if isinstance(g, list | tuple) else str(g) for g in groups if g]
    if not all(re.fullmatch(r"[^=]+(=[^=]+)+", text) for text in texts):
        raise ValueError
    return tuple(text.replace(" ", "") for text in texts)


def phone_sets(value: Any) -> dict[str, tuple[str, ...]]:
    if not isinstance(value, Mapping) or not all(
        isinstance(members, str | list | tuple) for members in value.values()
    ):
        raise ValueError
    return {
        str(phone): tuple(map(str, re.findall(r"[^\s,]+", m) if isinstance(m, str) else m))
        for phone, m in sorted(value.items(), key=str)
    }


Auto = Literal["auto"]
ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


def setting(default: Any, description: str) -> Any:
    return Field(default=default, description=description)
