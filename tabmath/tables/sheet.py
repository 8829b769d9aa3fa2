"""A table's text cut into cells, with no Python loop over them."""

import dataclasses
import functools
import re
from collections.abc import Sequence
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabmath import limits

MAX_ROWS, MAX_COLUMNS = 10_000_000, 200
SMALL = 500  # Rows. Layouts that only people make by hand are looked for up to here.

_OTHER_BREAKS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # At which str.splitlines also splits.
_EDGES = "|" + "".join(filter(str.isspace, map(chr, range(0x3001))))
_RULE = r"^([-:= ]*|```\w*)$"
_MAY_START_RULE = np.isin(np.arange(256), list(b"\0-:=`"))


@dataclasses.dataclass(frozen=True, eq=False)
class Sheet:
    """Rows and columns are picked by rearranging `index`, so no text is copied."""

    texts: pa.Array
    index: np.ndarray  # By row and column, into `texts`.
    initials: np.ndarray  # By row and column: the cell's first byte, or 0 if it is empty.
    downs: np.ndarray  # Each row's place in `Problem.rows`.
    acrosses: tuple[int, ...]
    after_gap: np.ndarray  # Whether a blank row stood above each row.

    def __len__(self) -> int:
        return len(self.index)

    @property
    def width(self) -> int:
        return len(self.acrosses)

    @functools.cached_property
    def filled(self) -> np.ndarray:
        return self.initials > 0

    @functools.cached_property
    def counts(self) -> np.ndarray:
        """Of each row's filled cells."""
        return np.einsum("ij->i", self.filled.view(np.uint8))

    def column(self, across: int, places: np.ndarray | slice = slice(None)) -> pa.Array:
        return self.texts.take(self.index[places, across])

    def rows(self, places: np.ndarray | slice = slice(None)) -> list[list[str]]:
        flat = self.texts.take(self.index[places].ravel()).to_pylist()
        return [flat[start : start + self.width] for start in range(0, len(flat), self.width)]

    def take(self, places: np.ndarray | slice) -> Self:
        return dataclasses.replace(
            self,
            index=self.index[places],
            initials=self.initials[places],
            downs=self.downs[places],
            after_gap=self.after_gap[places],
        )

    def without(self, mask: np.ndarray) -> Self:
        return self.take(np.flatnonzero(~mask)) if mask.any() else self

    def take_columns(self, kept: Sequence[int]) -> Self:
        if len(kept) == self.width:
            return self
        return dataclasses.replace(
            self,
            index=self.index[:, kept],
            initials=self.initials[:, kept],
            acrosses=tuple(self.acrosses[each] for each in kept),
        )

    def with_rows(self, rows: Sequence[Sequence[str]], sources: Sequence[int]) -> Self:
        """Other cells, of which each row stands for one of ours."""
        flat = [text for row in rows for text in row]
        initials = np.array([text.encode()[0] if text else 0 for text in flat], np.uint8)
        return dataclasses.replace(
            self.take(np.array(sources, int)),
            texts=pa.array(flat, pa.large_string()),
            index=np.arange(len(flat)).reshape(-1, self.width),
            initials=initials.reshape(-1, self.width),
        )

    def packed(self) -> Self:
        """Less blank rows and blank columns."""
        blank = self.counts == 0
        if blank.any():
            after_gap = self.after_gap | np.append(False, blank[:-1])
            return dataclasses.replace(self, after_gap=after_gap).without(blank).packed()
        return self.take_columns([i for i in range(self.width) if self.filled[:, i].any()])


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """Where the pattern is found, in any case. It must suit both Python and RE2."""
    if len(texts) <= SMALL:  # Arrow would compile the pattern anew, which takes longer.
        search = re.compile(pattern, re.IGNORECASE).search
        return np.array([bool(search(text)) for text in texts.to_pylist()], bool)
    return as_mask(pc.match_substring_regex(texts, pattern, ignore_case=True))


def as_mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def spread(count: int, most: int) -> np.ndarray:
    """Places from all over a table, for judging a column without reading the whole of it."""
    if count <= most:
        return np.arange(count)
    return np.unique(np.random.default_rng(0).integers(count, size=most))


def split(table: str) -> Sheet:
    """The rows of `to_rows`, less rules such as Markdown's."""
    limits.check(len(table), limits.LARGE_TABLE_CHARACTERS, "characters", "table")
    for mark in _OTHER_BREAKS:
        if mark in table:
            table = table.replace("\r\n", "\n").replace(mark, "\n")
    limits.check(table.strip().count("\n"), MAX_ROWS, "rows below its first", "table")
    # The last line break adds an empty cell, which fills out short rows.
    texts, initials, starts, widths = _cells(f"\n{table}\n\n".encode(errors="replace"))
    white = (widths == 1) & (initials[starts] == 0)
    after_gap = np.append(False, white[:-1])[~white]
    starts, widths = starts[~white], widths[~white]
    width = int(widths.max(initial=1))
    limits.check(width * len(starts), limits.LARGE_TABLE_CELLS, "cells", "table")
    acrosses = np.arange(width, dtype=starts.dtype)
    index = starts[:, None] + acrosses
    if (widths < width).any():
        index[acrosses >= widths[:, None]] = len(texts) - 1
    downs = np.arange(len(index), dtype=np.int32)
    sheet = Sheet(texts, index, initials[index], downs, tuple(range(width)), after_gap)
    return sheet.without(_rules(sheet))


def _cells(data: bytes) -> tuple[pa.Array, np.ndarray, np.ndarray, np.ndarray]:
    """All cells in order and their first bytes; each line's first cell and number of cells."""
    raw = np.frombuffer(data, np.uint8)
    is_end = raw == ord("|")
    is_end |= raw == ord("\n")
    bounds = np.flatnonzero(is_end)  # The data starts with a line break.
    lasts = np.flatnonzero(raw[bounds[1:]] == ord("\n")).astype(np.int32)
    widths = np.diff(lasts, prepend=np.int32(-1))
    limits.check(int(widths.max()), MAX_COLUMNS, "columns", "table")
    # Each cell keeps the mark before it until it is trimmed, and so the bytes need no moving.
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
    untrimmed = pa.Array.from_buffers(pa.large_string(), len(bounds) - 1, buffers)
    del is_end
    texts = (pc.ascii_trim if data.isascii() else pc.utf8_trim)(untrimmed, _EDGES)
    offsets = np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1)
    letters = np.frombuffer(texts.buffers()[2] or b"\0", np.uint8)
    initials = np.maximum(letters.take(offsets[:-1], mode="clip"), 1)
    initials *= offsets[1:] > offsets[:-1]
    return texts, initials, lasts - widths + 1, widths


def _rules(sheet: Sheet) -> np.ndarray:
    places = np.flatnonzero(_MAY_START_RULE[sheet.initials[:, 0]])
    places = places[_MAY_START_RULE[sheet.initials[places]].all(1) & (sheet.counts[places] > 0)]
    rules = np.zeros(len(sheet), bool)
    if len(places):
        fits = matching(sheet.texts.take(sheet.index[places].ravel()), _RULE)
        rules[places] = fits.reshape(-1, sheet.width).all(1)
    return rules
