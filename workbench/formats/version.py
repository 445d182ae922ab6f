"""The format version of run folders and models."""

from pathlib import Path

from workbench.errors import InputError

FORMAT_VERSION = 3


def require_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this workbench reads up to version"
            f" {FORMAT_VERSION}. Upgrade the workbench to open it."
        )
