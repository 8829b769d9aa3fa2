"""The cells of a spreadsheet's own file, as text."""

import datetime
import io
import unicodedata
from pathlib import Path
from typing import Any

import python_calamine

from tabmath import limits
from tabmath.tables.text import cell_text

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

type Rows = dict[int, list[str]]  # By row number, with no blank ones.
type _Range = tuple[tuple[int, int], tuple[int, int]]  # The row and column of two corners.


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_sheets(
    contents: bytes, name: str | None = None, fill_merged: bool = False
) -> dict[str, Rows]:
    """The sheets that hold anything: the one of that name, or else all that are visible."""
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(contents))
        visible = python_calamine.SheetVisibleEnum.Visible
        names = [each.name for each in book.sheets_metadata if each.visible == visible]
        sheets = {
            each: _rows(*_load(book, each, fill_merged))
            for each in (names if name is None else [_named(name, book.sheet_names)])
        }
    except python_calamine.CalamineError as error:
        raise ValueError(f"It cannot be read as a workbook: {error}.") from error
    return {each: rows for each, rows in sheets.items() if rows}


def _named(name: str, names: list[str]) -> str:
    if name in names:
        return name
    for each in names:
        if _text(each).casefold() == _text(name).casefold():
            return each
    raise ValueError(f"It has no sheet {name!r}, only {', '.join(names)}.")


def _load(
    book: python_calamine.CalamineWorkbook, name: str, with_merged: bool
) -> tuple[python_calamine.CalamineSheet, list[_Range]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=with_merged)
    except python_calamine.MergedCellsNotSupported:  # In .ods files.
        return _load(book, name, False)
    return sheet, sheet.merged_cell_ranges if with_merged else []


def _rows(sheet: python_calamine.CalamineSheet, merged: list[_Range]) -> Rows:
    limits.check(sheet.height * sheet.width, limits.SHEET_CELLS, "cells", f"sheet {sheet.name}")
    down, across = sheet.start or (0, 0)
    rows = [list(map(_text, row)) for row in sheet.to_python(preserve_errors=True)]
    numbered = {number: row for number, row in enumerate(rows, down + 1) if any(row)}
    for (top, left), (bottom, right) in merged:
        if top + 1 in numbered and 0 <= left - across < sheet.width:
            _fill(rows[top - down : bottom - down + 1], left - across, right - across + 1)
    return numbered


def _fill(rows: list[list[str]], start: int, stop: int) -> None:
    """Repeats a merged cell, unless it is a title or a section's name, with a row to itself."""
    first = rows[0]
    if start == 0 and stop > 1 and not any(first[1:]):
        return
    for row in rows:
        row[start:stop] = [first[start]] * len(row[start:stop])


def _text(cell: Any) -> str:
    match cell:
        case python_calamine.CellError():
            return cell.value
        case bool():
            return str(cell).upper()
        case float():
            return cell_text(cell)
        case datetime.time(second=0):
            return f"{cell:%H:%M}"
    return unicodedata.normalize("NFC", str(cell)).strip()
