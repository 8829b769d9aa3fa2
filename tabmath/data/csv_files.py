"""CSV files as people save them: one table, or records under a header with known names."""

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tabmath import limits
from tabmath.data import decimal_marks

_SEPARATORS = "\t|;,"  # The least likely to be inside a cell comes first.
_HINT = re.compile(r'(?i)"?sep=([\t|;,])"?(?=[\r\n])')  # A first line that Excel obeys.
_TORN_NUMBER = re.compile(r"-?\d+,\d+")

_Rows = dict[int, list[str]]  # By line number, with no blank ones.


def read_table(path: str | Path) -> list[list[str]]:
    """The rows, filled out to one width, and with decimal points."""
    path = Path(path).expanduser()
    limits.check_file(path, limits.TABLE_FILE_BYTES)
    with _naming(path):
        text, separators = _text(path)
        split = {each: _split(text, each) for each in separators}
        separator = max(split, key=lambda each: _regular_rows(split[each]))
        if not (rows := split[separator]):
            raise ValueError("It is empty.")
        _check_cells(text, rows, _table_width(rows), separator)
        columns = list(itertools.zip_longest(*rows.values(), fillvalue=""))
        return list(map(list, zip(*decimal_marks.with_points(columns, separator), strict=True)))


def read_records(path: Path, required: Sequence[str]) -> tuple[dict[int, dict[str, str]], str]:
    """By line number; and the separator. The header is the first row with the `required` names."""
    with _naming(path):
        text, separators = _text(path)
        for separator in reversed(separators):  # The commonest first, as a split takes time.
            rows = iter(_split(text, separator).items())
            lowered = ([cell.lower() for cell in row] for _, row in rows)
            if header := next((names for names in lowered if set(required) <= set(names)), None):
                break
        else:
            raise ValueError(f"It has no header with the columns {', '.join(required)}.")
        if repeated := [name for name in required if header.count(name) > 1]:
            raise ValueError(f"It has more than one column named {repeated[0]}.")
        # Files that were joined repeat their header.
        below = {line: row for line, row in rows if [cell.lower() for cell in row] != header}
        width = max(place for place, name in enumerate(header, 1) if name)
        _check_cells(text, below, width, separator)
        records = {line: dict(zip(header, cells, strict=False)) for line, cells in below.items()}
        for line, record in records.items():
            if empty := [name for name in required if not record.get(name)]:
                raise ValueError(f"line {line}: nothing is in the column {empty[0]}.")
    return records, separator


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (UnicodeError, csv.Error) as error:
        raise ValueError(f"{path} cannot be read as a CSV file in UTF-8: {error}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _text(path: Path) -> tuple[str, str]:
    """With plain line ends; and the separators that it may have."""
    text = path.read_text("utf-8").replace("\ufeff", "")
    if "\0" in text:
        raise UnicodeError("it holds zero bytes.")
    hint = _HINT.match(text)
    return (text[hint.end() :], hint[1]) if hint else (text, _SEPARATORS)


def _reader(text: str, separator: str, strict: bool = False) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _split(text: str, separator: str) -> _Rows:
    reader = _reader(text, separator)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return {line: row for line, row in rows if any(row)}


def _regular_rows(rows: _Rows) -> int:
    """How many rows have several cells, if most have, or half and more than one."""
    several = sum(len(row) > 1 for row in rows.values())
    others = len(rows) - several
    return several if several > others or several == others > 1 else 0


def _table_width(rows: _Rows) -> int:
    """That of the first row with several cells, which leaves out a title. A corner may be blank."""
    several = [row for row in rows.values() if sum(map(bool, row)) > 1]
    first = next(iter(rows.values()))
    if first[1:] and all(first[1:]):
        return len(first)
    if not several:
        return max(map(len, rows.values()))
    one_number_each = all(_TORN_NUMBER.fullmatch(",".join(row)) for row in several)
    return 1 if one_number_each and len(several) < len(rows) else len(several[0])


def _check_cells(text: str, rows: _Rows, width: int, separator: str) -> None:
    """An open quote would swallow whole rows, and an unquoted 1,200 shift the cells after it."""
    if line := _open_quote(text, width, separator):
        raise ValueError(f'line {line}: a quote is not closed. In a quoted cell, write " as "".')
    for line, row in rows.items():
        if any(row[width:]):
            raise ValueError(
                f"line {line}: it has more cells than the header. "
                f"Put quotes around a cell that holds {separator!r}, and delete any title."
            )


def _open_quote(text: str, width: int, separator: str) -> int | None:
    """The first line of a row that runs on over others, and is then not a proper row."""
    reader = _reader(f"{text}\n\n" if '"' in text else "", separator, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            row = next(reader)
            proper = len(row) >= width and not any(_is_between_dittos(c, separator) for c in row)
        except csv.Error:
            proper = False
        except StopIteration:
            return None
        if reader.line_num > line and not proper:
            return line


def _is_between_dittos(cell: str, separator: str) -> bool:
    """Ditto marks in two rows make one cell of all that lies between them."""
    return cell.count("\n") == 1 and cell[0] in (separator, "\n") and cell[-1] == separator
