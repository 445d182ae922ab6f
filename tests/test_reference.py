"""The reference page says what the docstrings do."""

import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "write_reference.py"))


def test_the_page_is_current():
    assert SCRIPT["PAGE"].read_text("utf-8") == SCRIPT["page"](), "run `make docs`"


def test_a_method_is_listed_under_its_class_as_it_is_called():
    row = SCRIPT["row"]("workbench.hmm.alignment.Transcripts.align")
    call = "`Transcripts.align(model, frames, *, every=1, misfits=(), near=None)`"
    assert row.startswith(f"| {call} | `workbench.hmm.alignment` | Forced alignment")
