"""A table as a spreadsheet saves it."""

import csv
import io
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

MAX_BYTES = 2_000_000

_SEPARATORS = "\t|;,"  # The least likely to be inside a cell comes first.
_NUMBER = re.compile(r"([-+−(]?[$€£¥]? ?)(\d[\d.,]*)(\D*)")
_DECIMAL_COMMA = re.compile(r"0,\d+|(\d+|\d{1,3}(\.\d{3})+),(\d\d?|\d{4,})|\d{1,3}(\.\d{3})+,\d+")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SPACED = re.compile(r"(?<![\w,.])\d{1,3}(\s\d{3})+,\d")  # 1 234,5
_LIST = re.compile(r"\d+(,\d\d?){2,}")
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
    if swallowed := [cell for row in rows for cell in row if "\n" in cell and text.count('"') % 2]:
        raise ValueError(
            f"{path}: the quote before {swallowed[0].splitlines()[0]!r} is not closed."
        )
    rows = [[_SPACED.sub(_without_spaces, cell) for cell in row] for row in rows]
    columns = list(itertools.zip_longest(*rows, fillvalue=""))
    commas = separator == ";" and any(_numbers(column, _DECIMAL_COMMA) for column in columns)
    converted = (_with_decimal_points(path, column, separator, commas) for column in columns)
    return [list(row) for row in zip(*converted, strict=True)]


def _without_spaces(number: re.Match[str]) -> str:
    return "".join(number[0].split())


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
    if len(filled) < len(rows) and all(_EITHER.fullmatch(",".join(row)) for row in filled.values()):
        header = 1  # One column of numbers such as 1,200.
    for line, row in filled.items():
        if any(row[header:]):
            raise ValueError(
                f"{path}, line {line}: it has more cells than the header. "
                f"Put quotes around a cell that holds {separator!r}, and delete any title."
            )


def _numbers(column: Sequence[str], form: re.Pattern[str]) -> list[str]:
    found = (match[2] for cell in column if (match := _NUMBER.fullmatch(cell)))
    return [number for number in found if form.fullmatch(number)]


def _with_decimal_points(
    path: Path, column: Sequence[str], separator: str, elsewhere: bool
) -> Sequence[str]:
    """Spreadsheets in much of the world save 1,234.5 as 1.234,5, with semicolons between cells."""
    commas, points, either = (
        _numbers(column, f) for f in (_DECIMAL_COMMA, _DECIMAL_POINT, _EITHER)
    )
    if _numbers(column, _LIST):
        return column
    decided = bool(commas or elsewhere) != bool(points)
    if either and not decided and (commas or separator == ";"):
        raise ValueError(
            f"{path}: {either[0]} is ambiguous, since its mark may split off decimals or "
            "thousands. Save the file with commas between cells and decimal points."
        )
    wanted = {*commas, *either} if commas or (elsewhere and not points) else set()

    def convert(cell: str) -> str:
        if not (match := _NUMBER.fullmatch(cell)) or match[2] not in wanted:
            return cell
        return match[1] + match[2].replace(".", "").replace(",", ".") + match[3]

    return list(map(convert, column))
