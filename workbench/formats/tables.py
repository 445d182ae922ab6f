"""Tables as CSV files that are safe to open in a spreadsheet."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@])")
_NUMBER = re.compile(r"[+-]?[\d.]+(e[+-]?\d+)?")


def write_table(path: Path, table: "pd.DataFrame") -> None:
    """Write the columns, without the index. Text that would be a formula gets a leading ``'``."""
    safe = table.set_axis(range(table.shape[1]), axis="columns")
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(_as_text)
    header = [_as_text(str(name)) for name in table.columns]
    safe.to_csv(path, header=header, index=False, encoding="utf-8", lineterminator="\r\n")


def _as_text(cell: Any) -> Any:
    if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
        return cell
    return _FORMULA_START.sub("'", cell)
