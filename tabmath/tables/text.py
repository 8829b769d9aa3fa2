"""Tables in TabMWP's text form: cells split by "|", rows by line breaks."""

from collections.abc import Mapping
from typing import Any

from tabmath import limits
from tabmath.tables import outline, quantities


def to_text(table: Any) -> str:
    """From a list of rows with the header first, a list of dictionaries, or a pandas frame.

    >>> to_text([["Day", "Sold"], ["Monday", 12], ["Tuesday", None]])
    'Day | Sold\\nMonday | 12\\nTuesday | '
    """
    if hasattr(table, "reset_index"):
        table = _frame_rows(table.to_frame() if table.ndim == 1 else table)
    if not isinstance(table, list | tuple):
        raise ValueError(f"A table must be text, a list of rows or a pandas frame, not {table!r}.")
    if table and all(isinstance(row, Mapping) for row in table):
        names = list(dict.fromkeys(name for row in table for name in row))
        table = [names, *([row.get(name) for name in names] for row in table)]
    if odd := [row for row in table if not isinstance(row, list | tuple)]:
        raise ValueError(f"Each row of a table must be a list of cells, not {odd[0]!r}.")
    return "\n".join(" | ".join(map(_cell_text, row)) for row in table)


def _frame_rows(frame: Any) -> list[list[Any]]:
    """An index is a column, unless it only numbers the rows."""
    index = frame.index
    numbering = not any(index.names) and index.dtype.kind in "iu"
    if not numbering or (len(index) and all(map(quantities.may_be_year, index.tolist()))):
        frame = frame.reset_index(allow_duplicates=True)
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else n for n in frame.columns]
    names = [f"Column {n + 1}" if isinstance(n, int) and n < len(names) else n for n in names]
    columns = [
        # By way of text, so that float32's 0.1 stays 0.1.
        [
            None if gap else float(text) if column.dtype.kind == "f" else text
            for text, gap in zip(column.astype(str), column.isna(), strict=True)
        ]
        for _, column in frame.items()
    ]
    return [names, *map(list, zip(*columns, strict=True))]


def _cell_text(cell: Any) -> str:
    text = "" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    return " ".join(text.replace("|", "¦").split())


def to_rows(table: str) -> list[list[str]]:
    """The cells, with short rows filled out by empty ones."""
    rows = [
        [cell.strip() for cell in line.split("|")] for line in table.splitlines() if line.strip()
    ]
    width = max(map(len, rows), default=0)
    limits.check(width * len(rows), limits.TABLE_CELLS, "cells", "table")
    return [row + [""] * (width - len(row)) for row in rows]


def to_columns(rows: list[list[str]]) -> dict[str, list[str]]:
    """Columns by their headers, or as "Column 1", ... if the first row does not name them all."""
    if not rows:
        return {}
    first = rows[0]
    if len(set(first)) < len(first) or not outline.has_header(rows):
        names = [f"Column {number}" for number in range(1, len(first) + 1)]
    else:
        names, rows = first, rows[1:]
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}
