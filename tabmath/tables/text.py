"""Tables in TabMWP's text form: cells split by "|", rows by line breaks."""

import decimal
from collections.abc import Mapping
from typing import Any

from tabmath import limits

_MOST_ZEROS = 400  # More than any float has.


def to_text(table: Any) -> str:
    """From a list of rows with the header first, a list of dictionaries, or a frame.

    A frame is pandas', or anything that Arrow can read, such as its own tables and Polars'.

    >>> to_text([["Day", "Sold"], ["Monday", 12], ["Tuesday", None]])
    'Day | Sold\\nMonday | 12\\nTuesday | '
    """
    if hasattr(table, "reset_index") or hasattr(table, "__arrow_c_stream__"):
        from tabmath.tables import arrow_text, frames

        return arrow_text.joined(frames.columns(table))
    if not isinstance(table, list | tuple):
        raise ValueError(f"A table must be text, a list of rows or a pandas frame, not {table!r}.")
    if table and all(isinstance(row, Mapping) for row in table):
        names = list(dict.fromkeys(name for row in table for name in row))
        table = [names, *([row.get(name) for name in names] for row in table)]
    if odd := [row for row in table if not isinstance(row, list | tuple)]:
        raise ValueError(f"Each row of a table must be a list of cells, not {odd[0]!r}.")
    return "\n".join(" | ".join(map(cell_text, row)) for row in table)


def cell_text(cell: Any) -> str:
    """On one line, with no bar, and a number with no exponent."""
    if isinstance(cell, float):
        text = f"{cell:.15g}"  # As many digits as a spreadsheet shows.
        return cell_text(decimal.Decimal(text)) if "e" in text else text
    if isinstance(cell, decimal.Decimal) and abs(cell.adjusted()) < _MOST_ZEROS:
        return f"{cell:f}"
    return "" if cell is None else " ".join(str(cell).replace("|", "¦").split())


def to_rows(table: str) -> list[list[str]]:
    """The cells, with short rows filled out by empty ones."""
    limits.check_small_table(table)
    rows = [
        [cell.strip() for cell in line.split("|")] for line in table.splitlines() if line.strip()
    ]
    width = max(map(len, rows), default=0)
    limits.check(width * len(rows), limits.TABLE_CELLS, "cells", "table")
    return [row + [""] * (width - len(row)) for row in rows]


def to_columns(rows: list[list[str]]) -> dict[str, list[str]]:
    """Columns by their headers, or as "Column 1", ... if the first row does not name them all."""
    from tabmath.tables import outline  # It loads Arrow and NumPy, which takes a while.

    if not rows:
        return {}
    first = rows[0]
    if len(set(first)) < len(first) or not outline.has_header(rows):
        names = [f"Column {number}" for number in range(1, len(first) + 1)]
    else:
        names, rows = first, rows[1:]
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}
