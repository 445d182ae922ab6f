"""Params files, and settings typed as ``NAME=VALUE``."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import SafeConstructor

from workbench.errors import InputError
from workbench.experiment.parameter_types import (
    FILE_PARAMETERS,
    PythonObject,
    encoder_from,
    plug_in_items,
)
from workbench.experiment.parameters import Parameters, require_known
from workbench.formats.text import read_text

SETTING_NAMES = tuple(dict.fromkeys([*Parameters.__annotations__, *Parameters.model_fields]))
"""Every setting, the corpus first."""


def read_settings(path: Path) -> dict[str, Any]:
    """The settings that a params file gives. Its paths are relative to the file."""
    return settings_in(Path(path), read_mapping(Path(path)))


def write_settings(path: Path, values: Mapping[str, Any]) -> None:
    """Write a params file. Text is quoted, so that papermill's YAML 1.1 reads it as we do."""
    lines = []
    for name, value in values.items():
        if any(isinstance(v, PythonObject) for v in (value if name == "scorers" else [value])):
            raise InputError(
                f"{name} is a Python object, which a params file cannot hold. Define it in a file"
                " and name it as file.py:name."
            )
        lines.append(f"{name}: {json.dumps(value, ensure_ascii=False, default=str)}\n")
    Path(path).write_bytes("".join(lines).encode())


def setting_text(value: Any) -> str:
    """A value as it is typed after ``--set NAME=``."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Settings from ``NAME=VALUE`` texts. Lists and maps are written as in YAML."""
    values = {}
    for assignment in assignments:
        name, _, text = map(str.strip, assignment.partition("="))
        if not name or "=" not in assignment:
            raise InputError(f"--set {assignment}: write NAME=VALUE, as in --set gamma=0.5.")
        is_yaml = text.startswith(("[", "{", '"', "'")) and name not in FILE_PARAMETERS
        values[name] = _load(text, f"--set {name}") if is_yaml else text
    require_known(values)
    return _anchored(Path.cwd(), values)


def read_mapping(path: Path) -> dict[str, Any]:
    """A YAML 1.2 file of ``name: value`` lines."""
    if not (text := read_text(path)).strip():
        raise InputError(f"{path} is empty. Write a line such as 'corpus: demo' in it.")
    found = _load(text, str(path))
    if not isinstance(found, dict | None):
        raise InputError(f"{path}: expected lines of the form 'name: value', as in 'gamma: 0.5'.")
    return found or {}


def settings_in(path: Path, values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that were written in this file, with names checked and paths made absolute."""
    try:
        require_known(values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return _anchored(path.absolute().parent, values)


def _anchored(folder: Path, values: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in values.items() if value is not None}
    for name in given.keys() & FILE_PARAMETERS.keys():
        text = str(given[name]) if type(given[name]) in (str, int) else ""
        if text and text.lower() not in FILE_PARAMETERS[name]:
            # pathlib's expanduser raises on a name such as ~draft.csv
            given[name] = str(folder / os.path.expanduser(text))  # noqa: PTH111
    if isinstance(given.get("encoder"), str) and given["encoder"]:
        given["encoder"] = encoder_from(folder, given["encoder"])
    if "scorers" in given:
        scorers = plug_in_items(given["scorers"])
        given["scorers"] = [str(folder / os.path.expanduser(str(s))) for s in scorers]  # noqa: PTH111
    return given


class _Constructor(SafeConstructor):
    """``NULL`` is a word that people say, and ``2024-05-01`` the name of a folder."""


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_Constructor.add_constructor(
    "tag:yaml.org,2002:null", lambda _, node: "NULL" if node.value == "NULL" else None
)


def _load(text: str, source: str) -> Any:
    loader = YAML(typ="safe", pure=True)
    loader.Constructor = _Constructor
    try:
        return loader.load(text)
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}:{mark.line + 1}" if mark else source
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(
            f"{place}: {problem}. Write each 'name: value' once, indent with spaces, and put"
            " single quotes around a value with odd characters."
        ) from None
