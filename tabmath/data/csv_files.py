"""CSV files as people save them: one table, or records under a header with known names."""

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tabmath import limits
from tabmath.data import decimal_marks

_SEPARATORS = "\t|;,"  # The least likely to be inside a cell comes first.

_Rows = dict[int, list[str]]  # By line number, with no blank ones.


def read_table(path: str | Path) -> list[list[str]]:
    """The rows, filled out to one width, and with decimal points."""
    path = Path(path).expanduser()
    limits.check_file(path, limits.TABLE_FILE_BYTES)
    with _naming(path):
        text = _text(path)
        split = {each: _split(text, each) for each in _SEPARATORS}
        separator = max(split, key=lambda each: _regular_rows(split[each]))
        if not (rows := split[separator]):
            raise ValueError("It is empty.")
        _check_cells(text, rows, _table_width(rows), separator)
        columns = list(itertools.zip_longest(*rows.values(), fillvalue=""))
        return list(map(list, zip(*decimal_marks.with_points(columns, separator), strict=True)))


def read_records(path: Path, required: Sequence[str]) -> tuple[dict[int, dict[str, str]], str]:
    """By line number; and the separator. The header is the first row with the `required` names."""
    with _naming(path):
        text = _text(path)
        for separator in reversed(_SEPARATORS):  # The commonest first, as a split takes time.
            rows = iter(_split(text, separator).items())
            lowered = ([cell.lower() for cell in row] for _, row in rows)
            if header := next((names for names in lowered if set(required) <= set(names)), None):
                break
        else:
            raise ValueError(f"It has no header with the columns {', '.join(required)}.")
        if repeated := [name for name in required if header.count(name) > 1]:
            raise ValueError(f"It has more than one column named {repeated[0]}.")
        _check_cells(text, below := dict(rows), len(header), separator)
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


def _text(path: Path) -> str:
    text = path.read_bytes().decode("utf-8-sig")
    if "\0" in text:
        raise UnicodeError("it holds zero bytes.")
    return re.sub(r"\Asep=.", "", text)  # Excel's hint.


def _split(text: str, separator: str) -> _Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return {line: row for line, row in rows if any(row)}


def _regular_rows(rows: _Rows) -> int:
    """How many rows have several cells, if most have."""
    several = [len(row) > 1 for row in rows.values()]
    return sum(several) if 2 * sum(several) > len(several) else 0


def _table_width(rows: _Rows) -> int:
    """That of the first row with several cells, which leaves out a title."""
    several = [row for row in rows.values() if sum(map(bool, row)) > 1]
    if not several:
        return max(map(len, rows.values()))
    thousands = all(decimal_marks.EITHER.fullmatch(",".join(row)) for row in several)
    return 1 if thousands and len(several) < len(rows) else len(several[0])


def _check_cells(text: str, rows: _Rows, width: int, separator: str) -> None:
    """An unquoted 1,200 would shift the cells after it, and an open quote swallow whole rows."""
    for line, row in rows.items():
        if any(row[width:]):
            raise ValueError(
                f"line {line}: it has more cells than the header. "
                f"Put quotes around a cell that holds {separator!r}, and delete any title."
            )
    cells = itertools.chain.from_iterable(rows.values()) if text.count('"') % 2 else ()
    if swallowed := next((cell for cell in cells if "\n" in cell), None):
        raise ValueError(f"The quote before {swallowed.splitlines()[0]!r} is not closed.")
