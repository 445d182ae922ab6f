"""The control that takes a recording, from the microphone or from a file."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from workbench.formats.audio import AUDIO_SUFFIXES
from workbench.panels.description import Record, Recording


class Recorder(anywidget.AnyWidget):
    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    accept = traitlets.Unicode(",".join(sorted(AUDIO_SUFFIXES))).tag(sync=True)
    most_seconds = traitlets.Int().tag(sync=True)
    most_bytes = traitlets.Int().tag(sync=True)
    value = traitlets.Any()

    def __init__(self, control: Record) -> None:
        super().__init__(most_seconds=control.most_seconds, most_bytes=control.most_bytes)
        self._pieces: list[bytes] = []
        self.on_msg(self._receive)

    def _receive(self, _: Any, about: dict[str, Any], buffers: list[memoryview]) -> None:
        if about["first"]:
            self._pieces = []
        self._pieces += map(bytes, buffers)
        if about["last"]:
            self.value = Recording(about["name"], about["size"], b"".join(self._pieces))
            self._pieces = []
