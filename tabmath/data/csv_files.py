"""CSV files and workbooks as people save them: one table, or records under a header."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tabmath import limits
from tabmath.data import fields, files, workbooks
from tabmath.data.workbooks import Rows

_SEPARATORS = "\t|;,"  # The least likely to be inside a cell comes first.
_HINT = re.compile(r'(?i)"?sep=([\t|;,])"?(?=[\r\n])')  # A first line that Excel obeys.
_LOOKED_AT = 10_000  # Characters, for the header of a file that lacks the one wanted.
_TORN_NUMBER = re.compile(r"-?\d+,\d+")


def read_table(path: str | Path, sheet: str | None = None) -> list[list[str]]:
    """The rows, filled out to one width, and with decimal points. `sheet` is a workbook's."""
    from tabmath.data import table_files

    columns, _ = table_files.read_columns(path, sheet)
    with files.naming(path):
        limits.check(len(columns) * len(columns[0]), limits.SHEET_CELLS, "cells", "table")
    return list(map(list, zip(*(column.to_pylist() for column in columns), strict=True)))


def dialect(head: str) -> tuple[str, int, int]:
    """From a table's first lines: its separator, its header's width, and where its text starts."""
    text, separators = _without_hint(head)
    split = {each: _split(text, each) for each in separators}
    separator = max(split, key=lambda each: _regular_rows(split[each]))
    width = _table_width(split[separator]) if split[separator] else 1
    return separator, width, len(head) - len(text)


def too_many_cells(line: int, separator: str) -> ValueError:
    """An unquoted 1,200 would shift the cells after it."""
    return ValueError(
        f"line {line}: it has more cells than the header. "
        f"Put quotes around a cell that holds {separator!r}, and delete any title."
    )


def read_records(
    path: Path,
    required: Sequence[str],
    filled: Sequence[str] = (),
    faults: dict[int, ValueError] | None = None,
) -> tuple[dict[int, dict[str, str]], str]:
    """By line number; and the separator. The header is the first row with the `required` names.

    A row with too many cells is refused or, if there are `faults`, noted there.
    """
    contents = files.read_bytes(path)
    with files.naming(path):
        if workbooks.is_workbook(path):
            header, below = _sheet_records(contents, required)
            separator = ","
        else:
            header, below, separator = _text_records(files.decode(contents), required)
            _check_widths(header, below, separator, faults)
        if repeated := [name for name in required if header.count(name) > 1]:
            raise ValueError(f"It has more than one column named {repeated[0]}.")
        names = _distinct(header)
        records = {line: dict(zip(names, cells, strict=False)) for line, cells in below.items()}
        for line, record in records.items():
            if empty := [name for name in filled if not record.get(name)]:
                raise ValueError(f"line {line}: nothing is in the column {empty[0]}.")
    return records, separator


def _text_records(text: str, required: Sequence[str]) -> tuple[list[str], Rows, str]:
    text, separators = _without_hint(text)
    for separator in reversed(separators):  # The commonest first, as a split takes time.
        if found := _under_header(_split(text, separator), required):
            header, below = found
            _check_quotes(text, _width(header), separator)
            return header, below, separator
    raise _no_header([_split(text[:_LOOKED_AT], each) for each in separators], required)


def _sheet_records(contents: bytes, required: Sequence[str]) -> tuple[list[str], Rows]:
    sheets = workbooks.read_sheets(contents)
    tables = {name: found for name in sheets if (found := _under_header(sheets[name], required))}
    if not tables:
        raise _no_header(sheets.values(), required)
    if len(tables) > 1:
        raise ValueError(f"The sheets {', '.join(tables)} all hold problems. Keep one in a file.")
    return next(iter(tables.values()))


def _no_header(readings: Iterable[Rows], required: Sequence[str]) -> ValueError:
    """Names what seems to be the header: the widest of the first rows."""
    rows = (row for each in readings for row in [*each.values()][:2])
    widest = max(([*filter(None, row)] for row in rows), key=len, default=["nothing"])
    return ValueError(fields.lacking(required, widest))


def _under_header(rows: Rows, required: Sequence[str]) -> tuple[list[str], Rows] | None:
    """The header's plain names, and the rows below it."""
    lowered = ((line, [*map(fields.plain_name, row)]) for line, row in rows.items())
    header = next((names for _, names in lowered if set(required) <= set(names)), None)
    if header is None:
        return None
    # Files that were joined repeat their header.
    return header, {line: rows[line] for line, names in lowered if names != header}


def _distinct(header: list[str]) -> list[str]:
    """So that no column hides another: one with no name, or a repeated one, says where it is."""
    first = {name: place for place, name in reversed(list(enumerate(header)))}
    return [
        name
        if first[name] == place and (name or not place)
        else f"{name} (column {place + 1})".strip()
        for place, name in enumerate(header)
    ]


def _without_hint(text: str) -> tuple[str, str]:
    """And the separators that it may have."""
    hint = _HINT.match(text)
    return (text[hint.end() :], hint[1]) if hint else (text, _SEPARATORS)


def _split(text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    try:
        return {line: row for line, row in rows if any(row)}
    except csv.Error as error:
        raise ValueError(f"It cannot be read as a CSV file: {error}") from error


def _regular_rows(rows: Rows) -> int:
    """How many rows have several cells, if most have, or half and more than one."""
    several = sum(len(row) > 1 for row in rows.values())
    others = len(rows) - several
    return several if several > others or several == others > 1 else 0


def _table_width(rows: Rows) -> int:
    """That of the first row with several cells, which leaves out a title. A corner may be blank."""
    several = [row for row in rows.values() if sum(map(bool, row)) > 1]
    first = next(iter(rows.values()))
    if first[1:] and all(first[1:]):
        return len(first)
    if not several:
        return max(map(len, rows.values()))
    one_number_each = all(_TORN_NUMBER.fullmatch(",".join(row)) for row in several)
    return 1 if one_number_each and len(several) < len(rows) else len(several[0])


def _width(header: list[str]) -> int:
    return max(place for place, name in enumerate(header, 1) if name)


def _check_quotes(text: str, width: int, separator: str) -> None:
    from tabmath.data import csv_layout

    for block in csv_layout.blocks(text.encode(), separator):
        block.check_quotes(width)


def _check_widths(
    header: list[str], rows: Rows, separator: str, faults: dict[int, ValueError] | None
) -> None:
    width = _width(header)
    for line in (line for line, row in rows.items() if any(row[width:])):
        if faults is None:
            raise too_many_cells(line, separator)
        faults[line] = too_many_cells(line, separator)
