"""``report.html``: one page that needs no other file and no network."""

import base64
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import jinja2

from workbench.experiment.parameters import Parameters
from workbench.experiment.settings_file import setting_text
from workbench.plots.style import SYSTEM_COLOURS
from workbench.runs.results import caveats, classification_text, rate_name, split_title, wer_cells
from workbench.scoring.wer import verdict

_SYSTEM_NAMES = {
    "hmm": "First pass",
    "svm": "SVM alone",
    "rvm": "RVM alone",
    "custom": "Classifier alone",
    "hybrid": "Hybrid",
    "oracle": "Oracle",
}


class Picture(NamedTuple):
    name: str
    caption: str
    svg: str
    """In base64. As an image, an SVG can neither run a script nor clash with another's ids."""


def write_report(
    run: Path, name: str, results: Mapping[str, Any], settings: Mapping[str, Any]
) -> None:
    """Results first, then the settings, then the figures that the run's notebooks saved."""
    fields, folds = Parameters.model_fields, settings["folds"]
    sets = {
        split_title(split, folds): results[split] for split in ("test", "dev") if results[split]
    }
    summaries = [summary for figures in sets.values() for summary in figures.values()]
    highs = [max(summary["interval"] or [summary["wer"]]) for summary in summaries]
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = pages.get_template("report.html.jinja").render(
        name=name,
        results=results,
        sets=sets,
        widest=max(*highs, 1.0),
        cells=wer_cells,
        rate=rate_name(settings["units"]),
        classification_text=classification_text,
        verdict=verdict,
        caveats=caveats(summaries),
        system_names=_SYSTEM_NAMES,
        colours=SYSTEM_COLOURS,
        settings={name: setting_text(value) for name, value in settings.items()},
        changed=[name for name, value in settings.items() if value != fields[name].default],
        fields=fields,
        chapters=_chapters(run),
    )
    (run / "report.html").write_bytes(page.encode(errors="replace"))


def _chapters(run: Path) -> list[tuple[str, str, list[Picture]]]:
    """Each notebook's name, title and pictures, in the order that it drew them."""
    drawn = sorted((run / "figures").glob("*.svg"), key=lambda path: path.stat().st_mtime_ns)
    chapters = []
    for notebook in sorted((run / "notebooks").glob("*.ipynb")):
        cells = json.loads(notebook.read_bytes())["cells"]
        prose = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
        heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
        figures = [path for path in drawn if path.name.startswith(f"{notebook.stem[:2]}-")]
        drawn = [path for path in drawn if path not in figures]
        title = heading[1] if heading else notebook.stem
        chapters.append((notebook.stem, title, [_picture(path) for path in figures]))
    return chapters


def _picture(path: Path) -> Picture:
    svg = path.read_bytes()
    caption = ElementTree.fromstring(svg).findtext("{*}title") or path.stem
    return Picture(path.stem, caption, base64.b64encode(svg).decode())
