"""A table as a spreadsheet saves it."""

import csv
import io
import re
from pathlib import Path

MAX_BYTES = 2_000_000

_SEPARATORS = "\t|;,"  # The least likely to be inside a cell comes first.
_NUMBER = re.compile(r"([-+−]?[$€£¥]? ?)(\d[\d.,]*)(\D*)")
_DECIMAL_COMMA = re.compile(r"0,\d+|(\d+|\d{1,3}(\.\d{3})+),(\d\d?|\d{4,})|\d{1,3}(\.\d{3})+,\d+")
_DECIMAL_POINT = re.compile(r"0\.\d+|[\d,]+\.(\d\d?|\d{4,})|\d{1,3}(,\d{3})+\.\d+|\d+(,\d{3}){2,}")


def read(path: str | Path) -> list[list[str]]:
    """The rows of a file whose cells are split by commas, semicolons, tabs or bars."""
    path = Path(path).expanduser()
    with path.open("rb") as file:
        contents = file.read(MAX_BYTES + 1)
    if len(contents) > MAX_BYTES:
        raise ValueError(f"{path} is larger than {MAX_BYTES:,} bytes, the most for a table.")
    try:
        text = contents.decode("utf-8-sig")
        text = re.sub(r"\Asep=.\r?\n", "", text)
        split = {each: _rows(text, each) for each in _SEPARATORS}
    except (UnicodeError, csv.Error) as error:
        raise ValueError(f"{path} is not a CSV file in UTF-8: {error}") from error
    if "\0" in text or not split[","]:
        raise ValueError(f"{path} is {'not a CSV file in UTF-8' if split[','] else 'empty'}.")
    separator = max(split, key=lambda each: _regular_rows(split[each]))
    rows = list(split[separator].values())
    _check_widths(path, split[separator], separator)
    return _with_decimal_points(path, rows, separator)


def _rows(text: str, separator: str) -> dict[int, list[str]]:
    """By line number."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = ([cell.strip() for cell in row] for row in reader)
    numbered = ((reader.line_num, row) for row in rows)
    return {line: row for line, row in numbered if any(row)}


def _regular_rows(rows: dict[int, list[str]]) -> int:
    """How many rows have several cells, if most have."""
    several = [len(row) > 1 for row in rows.values()]
    return sum(several) if 2 * sum(several) > len(several) else 0


def _check_widths(path: Path, rows: dict[int, list[str]], separator: str) -> None:
    """An unquoted 1,200 would shift the cells after it into the wrong columns."""
    filled = {line: row for line, row in rows.items() if sum(map(bool, row)) > 1}
    header = len(next(iter(filled.values()), []))
    for line, row in filled.items():
        if any(row[header:]):
            raise ValueError(
                f"{path}, line {line}: it has more cells than the header. "
                f"Put quotes around a cell that holds {separator!r}, and delete any title."
            )


def _with_decimal_points(path: Path, rows: list[list[str]], separator: str) -> list[list[str]]:
    """Spreadsheets in much of the world save 1,234.5 as 1.234,5."""
    numbers = [match[2] for row in rows for cell in row if (match := _NUMBER.fullmatch(cell))]
    commas, points = (
        [n for n in numbers if form.fullmatch(n)] for form in (_DECIMAL_COMMA, _DECIMAL_POINT)
    )
    open_to_both = [n for n in numbers if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", n)]
    if open_to_both and (bool(commas) == bool(points)) and (commas or separator == ";"):
        raise ValueError(
            f"{path}: {open_to_both[0]} is ambiguous, since its mark may split off decimals or "
            "thousands. Save the file with commas between cells and decimal points."
        )

    def convert(cell: str) -> str:
        match = _NUMBER.fullmatch(cell)
        if not match or not (match[2] in commas or match[2] in open_to_both):
            return cell
        return match[1] + match[2].replace(".", "").replace(",", ".") + match[3]

    return [[convert(cell) for cell in row] for row in rows] if commas else rows
