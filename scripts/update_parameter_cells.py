"""Rewrite every notebook's parameter cell from the parameter model, and clear its outputs."""

from pathlib import Path

import nbformat

from workbench.experiment.settings_file import SETTING_NAMES
from workbench.notebook.lesson import SETTINGS_HEADING

SOURCE = "\n".join(
    [f"{SETTINGS_HEADING}: click to open. A value here beats the panels and the params file."]
    + [f"{name} = None" for name in SETTING_NAMES]
)

if __name__ == "__main__":
    for path in sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb")):
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
            if "parameters" in cell.metadata.get("tags", ()):
                cell.source, cell.metadata.jupyter = SOURCE, {"source_hidden": True}
        nbformat.write(notebook, path)
