"""Spreadsheets in much of the world save 1,234.5 as 1.234,5, with semicolons between cells."""

import re
from collections.abc import Sequence

EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = re.compile(r"([-+−(]?(?:[A-Z]{0,2}[$€£¥])?\s?[-−]?)(\d[\d.,]*)(\D*)")
COMMA = re.compile(r"0,\d+|(\d+|\d{1,3}(\.\d{3})+),(\d\d?|\d{4,})|\d{1,3}(\.\d{3})+,\d+")
_POINT = re.compile(r"0\.\d+|[\d,]+\.(\d\d?|\d{4,})|\d{1,3}(,\d{3})+\.\d+|\d+(,\d{3}){2,}")
_SPACED = re.compile(r"(?<![\w,.])\d{1,3}(\s\d{3})+,\d")  # 1 234,5
_DOLLARS = re.compile(r"[$£]\d{1,3},\d{3}")  # Where these come first, a comma is for thousands.
_LIST = re.compile(r"\d+(,\d\d?){2,}")


def with_points(columns: Sequence[Sequence[str]], separator: str) -> list[Sequence[str]]:
    """Each column shows its own mark. Between semicolons, another column may show it instead."""
    columns = [[_SPACED.sub(_without_spaces, cell) for cell in column] for column in columns]
    elsewhere = any(numbers(column, COMMA) and not numbers(column, _LIST) for column in columns)
    return [_converted(column, separator, elsewhere) for column in columns]


def numbers(column: Sequence[str], form: re.Pattern[str]) -> list[str]:
    found = (match[2] for cell in column if (match := _NUMBER.fullmatch(cell)))
    return [number for number in found if form.fullmatch(number)]


def _without_spaces(number: re.Match[str]) -> str:
    return "".join(number[0].split())


def _converted(column: Sequence[str], separator: str, elsewhere: bool) -> Sequence[str]:
    if numbers(column, _LIST):
        return column
    commas, points, either = (numbers(column, form) for form in (COMMA, _POINT, EITHER))
    if commas or (separator == ";" and elsewhere):
        sure = not points
    elif separator == ";":
        sure = bool(points) or any(map(_DOLLARS.fullmatch, column))
    else:
        sure = bool(points) or not elsewhere
    if either and not sure:
        raise ValueError(
            f"{either[0]} is ambiguous, since its mark may split off decimals or thousands. "
            "Save the file with commas between cells and decimal points."
        )
    wanted = {*commas, *either} if commas or (elsewhere and not points) else set()

    def convert(cell: str) -> str:
        if not (match := _NUMBER.fullmatch(cell)) or match[2] not in wanted:
            return cell
        return match[1] + match[2].replace(".", "").replace(",", ".") + match[3]

    return list(map(convert, column))
