"""``workbench parameters``"""

import textwrap
from typing import Annotated

import typer

lazy from workbench.experiment.parameters import Parameters, allowed, require_known
lazy from workbench.experiment.settings_file import SETTING_NAMES, setting_text

_PAGE = """\
# Parameters

<!-- Made by `make docs` from workbench/experiment/parameters.py. -->

A setting has one name everywhere: `gamma: 0.5` in a params file, `--set gamma=0.5` on the command
line, `-p gamma 0.5` for papermill and `Experiment(gamma=0.5)` in Python. A misspelt name or a value
out of range stops the run before any work.

An explicit value wins, then a choice made in a panel (in JupyterLab only), then the params file,
then the default. Paths in a params file are relative to that file, and all others to the working
folder. Quote ratios, as `ratio: "3:4:3"`, in a file that plain `papermill -f` will read.

| Name | Default | Takes | Meaning |
|---|---|---|---|"""


def parameters(
    names: Annotated[list[str] | None, typer.Argument(help="Show only these.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the manual's page.")] = False,
) -> None:
    """List the settings, with their defaults and ranges."""
    require_known(dict.fromkeys(names or []))
    if markdown:
        typer.echo(_PAGE)
    for name in names or SETTING_NAMES:
        field = Parameters.model_fields[name]
        default = setting_text(field.default)
        if markdown:
            typer.echo(f"| `{name}` | `{default}` | {allowed(name)} | {field.description} |")
        else:
            text = textwrap.fill(f"{field.description} Takes {allowed(name)}.", 76)
            typer.echo(f"{name}: {default}\n{textwrap.indent(text, '    ')}")
