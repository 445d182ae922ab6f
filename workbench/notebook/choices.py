"""What the notebooks of one folder share in JupyterLab, though each has its own kernel."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock

from workbench.experiment.cache import Cache
from workbench.experiment.keys import digest


class Shared:
    """A small dictionary in a file. Each folder and each set of starting settings has one."""

    def __init__(self, name: str, base: Mapping[str, Any]) -> None:
        key = digest(str(Path.cwd()), sorted(base.items()))
        self._path = Cache().folder.with_name("workbench-choices") / f"{key}-{name}.json"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self._path.with_suffix(".lock"))

    def read(self) -> dict[str, Any]:
        with self._lock:
            try:
                return dict(json.loads(self._path.read_bytes()))
            except FileNotFoundError, TypeError, ValueError:
                return {}

    def change(self, edit: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        with self._lock:
            self._path.write_bytes(json.dumps(edit(self.read())).encode())
