"""Rows as CSV or JSON Lines, in which a user's text stays text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_NUMBER = re.compile(r"(-\d+|\+?\d{1,6})(\.\d+)?(e[+-]\d+)?")  # A longer +44... is a telephone's.
# A spreadsheet drops leading zeros and digits past 15, and makes a number or a date of the rest.
_ALTERED = re.compile(r"[+-]?(0\d+([.,]\d+)?|\d{16,})|\d+[eE]\d+|\d\d?[/-]\d{1,4}")


def as_csv(lines: Iterable[Sequence[str]]) -> str:
    """A cell that a spreadsheet would run as a formula, or alter, gets an apostrophe.

    >>> print(as_csv([["=A1", "-2.5", "007", "3/4", "0.5"]]).strip())
    '=A1,-2.5,'007,'3/4,0.5
    """
    text = io.StringIO()
    csv.writer(text).writerows(map(_guarded, line) for line in lines)
    return text.getvalue()


def _guarded(cell: str) -> str:
    bare = cell.strip()
    is_formula = bare.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(bare)
    return f"'{cell}" if is_formula or _ALTERED.fullmatch(bare) else cell


def records_as_csv(records: Sequence[Mapping[str, Any]], names: Sequence[str]) -> str:
    """What is not text is written as JSON, and what is missing is left blank."""

    def text(value: Any) -> str:
        return "" if value is None else value if isinstance(value, str) else _json(value)

    return as_csv([names, *([text(record.get(name)) for name in names] for record in records)])


def as_json_lines(records: Iterable[Mapping[str, Any]], ascii_only: bool = False) -> str:
    return "".join(f"{_json(record, ascii_only)}\n" for record in records)


def _json(value: Any, ascii_only: bool = False) -> str:
    """A date becomes text, and NaN null."""
    plain = json.loads(json.dumps(value, default=str), parse_constant=lambda _: None)
    return json.dumps(plain, ensure_ascii=ascii_only)
