"""Tables for spreadsheets, Markdown and LaTeX, in which text stays text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

lazy import pandas as pd

# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@])")
_NUMBER = re.compile(r"[+-]?[\d.]+(e[+-]?\d+)?")
_MARKDOWN_SYNTAX = re.compile(r"[][\\`*_<>|&$~#!]")
_LATEX = {sign: rf"\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
}


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write the columns, without the index. Text that would be a formula gets a leading ``'``."""
    safe = table.set_axis(range(table.shape[1]), axis="columns")
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(_as_text)
    header = [_as_text(str(name)) for name in table.columns]
    safe.to_csv(path, header=header, index=False, encoding="utf-8", lineterminator="\r\n")


def markdown_table(rows: Sequence[Sequence[str]], notes: Sequence[str] = ()) -> str:
    """The first row is the header. Every column but the first is set to the right."""

    def escaped(text: str) -> str:
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))

    head, *body = (f"| {' | '.join(map(escaped, row))} |" for row in rows)
    rule = "|---|" + "---:|" * (len(rows[0]) - 1)
    return "\n\n".join(["\n".join([head, rule, *body]), *map(escaped, notes)]) + "\n"


def latex_table(rows: Sequence[Sequence[str]], notes: Sequence[str] = ()) -> str:
    """The same as a ``table`` that needs no package, with the notes as its caption."""

    def escaped(text: str) -> str:
        plain = "".join(_LATEX.get(sign, sign) for sign in " ".join(text.split()))
        return re.sub(r"(?<!\S)-(?=[0-9])", "$-$", plain)

    head, *body = (" & ".join(map(escaped, row)) + r" \\" for row in rows)
    columns = "l" + "r" * (len(rows[0]) - 1)
    lines = [r"\begin{table}", r"\centering", rf"\begin{{tabular}}{{{columns}}}"]
    lines += [r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}"]
    return "\n".join([*lines, rf"\caption{{{escaped(' '.join(notes))}}}", "\\end{table}\n"])


def _as_text(cell: Any) -> Any:
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return cell
    return _FORMULA_START.sub("'", cell)
