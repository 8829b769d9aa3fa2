"""Where the rows and quoted cells of a CSV file lie, found for many rows at once.

Arrow's parser takes no ragged rows and no spaces before a quote, counts no lines and passes over
an open quote. This supplies all four.
"""

from collections.abc import Iterator

import numpy as np

BLOCK_BYTES = 4_000_000
_QUOTE, _SPACE, _BREAK = b'" \n'


class Block:
    """The whole rows that `data` starts with. The `last` block also has any unfinished one."""

    def __init__(self, data: np.ndarray, separator: str, first_line: int, last: bool) -> None:
        self._mark = ord(separator)
        self._data = np.append(data, np.uint8(_BREAK)) if last else data
        self._find_quotes()
        self._breaks = np.flatnonzero(self._data == _BREAK)
        ending = ~self._is_quoted(self._breaks)
        ending[-1:] |= last
        self._ends = self._breaks[ending]
        self.size = int(self._ends[-1]) + 1 if len(self._ends) else 0
        self.lines = first_line + np.flatnonzero(ending)  # On which each row ends.
        self._first_lines = np.append(first_line, self.lines + 1)[:-1]
        marks = np.flatnonzero(self._data == self._mark)
        marks = marks[~self._is_quoted(marks)] if len(self._opens) else marks
        self.widths = np.diff(marks.searchsorted(self._ends), prepend=0) + 1

    def _find_quotes(self) -> None:
        """A run of quotes of even length neither opens nor closes a cell.

        An odd one closes an open cell. Otherwise it opens one, if only spaces precede it there.
        """
        starts, stops = _runs(self._data == _QUOTE)
        cells = starts.copy()  # Where the spaces before each run start.
        if (spaced := (self._data[starts - 1] == _SPACE) & (starts > 0)).any():
            spaces, after = _runs(self._data == _SPACE)
            cells[spaced] = spaces[after.searchsorted(starts[spaced])]
        leading, odd = (cells == 0) | self._is_edge(cells - 1), (stops - starts) & 1 == 1
        turns = np.cumsum(odd)
        inside = (turns - np.maximum.accumulate(turns * (odd & ~leading))) & 1 == 1
        was_inside = np.append(False, inside)[:-1]
        self._opens = starts[inside & ~was_inside]
        self._closes = stops[was_inside & ~inside] - 1
        late = leading & spaced & ~was_inside
        self._late_quotes = starts[late], cells[late]

    def _is_edge(self, places: np.ndarray) -> np.ndarray:
        found = self._data.take(places, mode="clip")
        return (found == self._mark) | (found == _BREAK)

    def _is_quoted(self, places: np.ndarray) -> np.ndarray:
        if not len(self._opens):
            return np.zeros(len(places), bool)
        return self._opens.searchsorted(places) > self._closes.searchsorted(places)

    def check_quotes(self, width: int) -> None:
        """Refuses a row that runs on over others, and is then not a proper row."""
        opens, closes = self._opens[: len(self._closes)], self._closes
        improper = np.append(self.widths < width, False)  # The last is for the next block's rows.
        if (long := self.lines > self._first_lines).any():
            # Ditto marks in two rows make one cell of all that lies between them.
            dittos = self._breaks.searchsorted(closes) - self._breaks.searchsorted(opens) == 1
            dittos &= self._is_edge(opens + 1) & (self._data[closes - 1] == self._mark)
            improper[self._ends.searchsorted(closes[dittos | ~self._is_edge(closes + 1)])] = True
        faulty = improper[:-1] & long
        faulty[-1] |= self._is_quoted(self._ends[-1:])[0]
        if faulty.any():
            raise ValueError(
                f"line {self._first_lines[faulty][0]}: a quote is not closed. "
                'In a quoted cell, write " as "".'
            )

    def regular(self, width: int) -> np.ndarray:
        """The bytes, with `width` cells in every row, and each opening quote first in its cell."""
        data = self._data.copy()
        quotes, cells = self._late_quotes
        data[quotes], data[cells] = _SPACE, _QUOTE
        if len(missing := np.repeat(self._ends, width - self.widths)):
            return np.insert(data[: self.size], missing, self._mark)
        return data[: self.size]


def blocks(contents: bytes, separator: str) -> Iterator[Block]:
    """Of UTF-8 with plain line ends."""
    data, line, size = np.frombuffer(contents, np.uint8), 1, BLOCK_BYTES
    while len(data):
        block = Block(data[:size], separator, line, last=size >= len(data))
        if block.size:
            yield block
            data, line, size = data[block.size :], int(block.lines[-1]) + 1, BLOCK_BYTES
        else:
            size *= 4


def _runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of true values starts, and the place after it."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False) if mask.any() else [])
    return edges[::2], edges[1::2]
