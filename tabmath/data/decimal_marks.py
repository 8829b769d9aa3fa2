"""Spreadsheets in much of the world save 1,234.5 as 1.234,5, with semicolons between cells."""

import functools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

EITHER = r"[1-9]\d{0,2}[.,]\d{3}"
COMMA = r"0,\d+|(\d+|\d{1,3}(\.\d{3})+),(\d\d?|\d{4,})|\d{1,3}(\.\d{3})+,\d+"
IN_TEXT = re.compile(r"(?<![\d,(])\d+,\d\d?(?!,?\d)")  # 3,5 but not 1,250, 1,2,3 or (3,5).
_POINT = r"0\.\d+|[\d,]+\.(\d\d?|\d{4,})|\d{1,3}(,\d{3})+\.\d+|\d+(,\d{3}){2,}"
_LIST = r"\d+(,\d\d?){2,}"
_DOLLARS = r"^[$£]\d{1,3},\d{3}$"  # Where these come first, a comma is for thousands.
_SPACE = "[\\s\u00a0\u2000-\u200a\u202f]"
_APART = r"(^|[^\pL\d_,.])"
_SPACED = rf"{_APART}\d{{1,3}}({_SPACE}\d{{3}})+,\d"  # 1 234,5
_LAST_SPACE = rf"{_APART}(\d{{1,3}}(?:{_SPACE}\d{{3}})*){_SPACE}((?:\d{{3}})+,\d)"


def with_points(columns: Sequence[Sequence[str]], separator: str) -> list[Sequence[str]]:
    import pyarrow as pa

    arrays = [pa.chunked_array([column], pa.string()) for column in columns]
    return [column.to_pylist() for column in columns_with_points(arrays, separator)]


def columns_with_points(
    columns: Sequence["pa.ChunkedArray"], separator: str
) -> list["pa.ChunkedArray"]:
    """Each column shows its own mark. Between semicolons, another column may show it instead."""
    marked = {place: _Column(each) for place, each in enumerate(columns) if _holds(each, b",")}
    elsewhere = any(each.has(COMMA) and not each.has(_LIST) for each in marked.values())
    if elsewhere or separator == ";":  # Only then can a dot be for thousands.
        rest = ((place, each) for place, each in enumerate(columns) if place not in marked)
        marked |= {place: _Column(each) for place, each in rest if _holds(each, b".")}
    return [
        marked[place].converted(separator, elsewhere) if place in marked else column
        for place, column in enumerate(columns)
    ]


def numbers(column: Sequence[str], form: str) -> list[str]:
    """Those of that form, without their signs and units."""
    return [match[1] for cell in column if (match := re.fullmatch(_cell(form), cell))]


def _cell(form: str) -> str:
    """A pattern that both Python and Arrow read."""
    return rf"^[-+−(]?(?:[A-Z]{{0,2}}[$€£¥])?{_SPACE}?[-−]?({form})(?:[^\d.,]\D*)?$"


def _holds(column: "pa.ChunkedArray", mark: bytes) -> bool:
    return any(mark in bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)


class _Column:
    """Looks at each distinct text once."""

    def __init__(self, column: "pa.ChunkedArray") -> None:
        import pyarrow.compute as pc

        encoded = column.combine_chunks().dictionary_encode()
        self._codes, self._texts = encoded.indices, encoded.dictionary
        spaced = pc.match_substring_regex(self._texts, _SPACED)
        closed = self._texts.filter(spaced)
        while pc.match_substring_regex(closed, _LAST_SPACE).true_count:
            closed = pc.replace_substring_regex(closed, _LAST_SPACE, r"\1\2\3")
        self._texts = pc.replace_with_mask(self._texts, spaced, closed)
        self._matching = functools.cache(functools.partial(pc.match_substring_regex, self._texts))

    def has(self, form: str) -> bool:
        return self._matching(_cell(form)).true_count > 0

    def converted(self, separator: str, elsewhere: bool) -> "pa.ChunkedArray":
        import pyarrow as pa
        import pyarrow.compute as pc

        texts = self._texts
        if not self.has(_LIST):
            self._check(separator, elsewhere)
            if self.has(COMMA) or (elsewhere and not self.has(_POINT)):
                wanted = pc.or_(self._matching(_cell(COMMA)), self._matching(_cell(EITHER)))
                plain = pc.replace_substring_regex(texts.filter(wanted), r"\.(\d)", r"\1")
                pointed = pc.replace_substring(plain, ",", ".", max_replacements=1)
                # The first comma of "1.200 kg, net" is not the number's.
                has_decimals = pc.match_substring_regex(plain, r",\d")
                texts = pc.replace_with_mask(
                    texts, wanted, pc.if_else(has_decimals, pointed, plain)
                )
        return pa.chunked_array([texts.take(self._codes)])

    def _check(self, separator: str, elsewhere: bool) -> None:
        if not self.has(EITHER):
            return
        if self.has(COMMA) or (separator == ";" and elsewhere):
            sure = not self.has(_POINT)
        elif separator == ";":
            sure = self.has(_POINT) or self._matching(_DOLLARS).true_count > 0
        else:
            sure = self.has(_POINT) or not elsewhere
        if not sure:
            first = self._texts.filter(self._matching(_cell(EITHER)))[0].as_py()
            raise ValueError(
                f"{numbers([first], EITHER)[0]} is ambiguous, since its mark may split off "
                "decimals or thousands. Save the file with commas between cells and decimal points."
            )
