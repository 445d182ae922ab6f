"""Having papermill execute notebooks in this Python, whatever kernels the user has registered."""

import json
import logging
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import papermill
import zmq
from ipykernel.kernelspec import get_kernel_dict
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from jupyter_core.utils import run_sync

from workbench.runs.notebooks import NotebookError

# It warns of each setting that a notebook does not list.
logging.getLogger("papermill").setLevel(logging.ERROR)


class Kernel(AsyncKernelManager):
    """It starts with its first notebook. A later one finds no variables, but has its imports."""

    # Its log would otherwise report the interrupt that ends it.
    kernel_spec = KernelSpec(**get_kernel_dict(["--IPKernelApp.log_level=CRITICAL"]))

    def __init__(self, figures: Path, cwd: Path = Path()) -> None:
        super().__init__(transport_encryption="auto" if zmq.has("curve") else "disabled")
        self._figures, self._cwd = figures, cwd
        self._client: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        if self._client:
            self._client.stop_channels()
        if self.has_kernel:
            run_sync(self.shutdown_kernel)(now=True)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        self._figures.mkdir(exist_ok=True)
        inline = "module://matplotlib_inline.backend_inline"
        variables = {"WORKBENCH_FIGURES": str(self._figures.absolute()), "MPLBACKEND": inline}
        await super().start_kernel(**options | {"env": os.environ | variables, "cwd": self._cwd})

    def client(self, **options: Any) -> Any:
        """papermill makes one for each notebook, and leaves it open."""
        self._client = super().client(**options)
        return self._client

    def execute(self, source: Path, target: Path, settings: Mapping[str, Any]) -> None:
        if self._client:
            run_sync(self._client.execute_interactive)("get_ipython().reset()", silent=True)
            self._client.stop_channels()
        try:
            papermill.execute_notebook(
                *(re.sub(r"[{}]", r"\g<0>\g<0>", str(p.absolute())) for p in (source, target)),
                parameters=json.loads(json.dumps(settings)),  # or tuples would become text
                kernel_name="python3",
                language="python",
                km=self,
                progress_bar=False,
                request_save_on_cell_execute=False,
            )
        except papermill.PapermillExecutionError as error:
            problem = f"{error.ename}: {error.evalue}"
            raise NotebookError(f"{source}, cell {error.exec_count}: {problem}") from None
        except RuntimeError as error:
            raise NotebookError(f"{source}: its kernel stopped ({error}).") from None
