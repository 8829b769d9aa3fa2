"""The cells of a spreadsheet's own file, as text."""

import datetime
import io
import unicodedata
from pathlib import Path
from typing import Any

import python_calamine

from tabmath import limits

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

type Rows = dict[int, list[str]]  # By row number, with no blank ones.


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_sheets(contents: bytes, most_cells: int, name: str | None = None) -> dict[str, Rows]:
    """The sheets that hold anything: the one of that name, or else all that are visible."""
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(contents))
        visible = python_calamine.SheetVisibleEnum.Visible
        names = [each.name for each in book.sheets_metadata if each.visible == visible]
        if name is not None and name not in book.sheet_names:
            raise ValueError(f"It has no sheet {name!r}, only {', '.join(book.sheet_names)}.")
        sheets = {
            each: _rows(book.get_sheet_by_name(each, load_merged_cells=False), most_cells)
            for each in ([name] if name else names)
        }
    except python_calamine.CalamineError as error:
        raise ValueError(f"It cannot be read as a workbook: {error}.") from error
    return {each: rows for each, rows in sheets.items() if rows}


def _rows(sheet: python_calamine.CalamineSheet, most_cells: int) -> Rows:
    limits.check(sheet.height * sheet.width, most_cells, "cells", f"sheet {sheet.name}")
    first = (sheet.start or (0, 0))[0] + 1
    rows = (list(map(_text, row)) for row in sheet.to_python(preserve_errors=True))
    return {number: row for number, row in enumerate(rows, first) if any(row)}


def _text(cell: Any) -> str:
    match cell:
        case python_calamine.CellError():
            return cell.value
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"  # As many digits as a spreadsheet shows.
        case datetime.time(second=0):
            return f"{cell:%H:%M}"
    return unicodedata.normalize("NFC", str(cell)).strip()
