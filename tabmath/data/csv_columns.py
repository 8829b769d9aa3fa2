"""A CSV file of any size as Arrow columns of text."""

import functools
import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tabmath import limits
from tabmath.data import csv_files, csv_layout, files
from tabmath.data.csv_layout import Block
from tabmath.tables import threads

_HEAD_BYTES = 100_000  # These decide the separator and the header's width.
_HEADER_ROWS = 6  # With any title.
_AMOUNT = re.compile(r"(?!(19|20)\d\d$)\W*\d[\d\W]*")  # A year may be a header.


def read(contents: bytes) -> tuple[list[pa.ChunkedArray], np.ndarray, str]:
    """Without blank rows, and filled out to one width; each row's number; and the separator."""
    contents = _utf8(contents)
    head = contents[:_HEAD_BYTES]
    if len(head) < len(contents):
        head = head.rpartition(b"\n")[0] or head
    separator, width, start = csv_files.dialect(head.decode(errors="ignore"))
    parts, lines, filled, height = [], [], [], 0
    blocks = _checked(csv_layout.blocks(contents[start:], separator), width)
    for block, part, counts in threads.mapped(functools.partial(_read_block, separator), blocks):
        height += len(block.lines)
        if (kept := counts > 0).any():
            part = part.select(range(counts.max()))
            parts.append(part if kept.all() else part.filter(kept))
            lines.append(np.stack([block.lines, np.arange(height - len(kept), height)])[:, kept])
            filled.append(counts[kept])
    if not parts:
        return [], np.arange(0), separator
    table = pa.concat_tables(parts, promote_options="default")
    table = pa.table([c.fill_null("") if c.null_count else c for c in table], table.column_names)
    line_numbers, row_numbers = np.concatenate(lines, axis=1)
    widths = np.concatenate(filled)
    while (wider := widths > width).any():
        place = int(wider.argmax())
        if not _is_header(table, place, row_numbers, wider):
            raise csv_files.too_many_cells(line_numbers[place], separator)
        width = widths[place]
    return table.columns, row_numbers, separator


def _checked(blocks: Iterable[Block], width: int) -> Iterator[Block]:
    widest = height = 0
    for block in blocks:
        block.check_quotes(width)
        widest, height = max(widest, int(block.widths.max())), height + len(block.lines)
        limits.check_large_table(height, widest)
        yield block


def _read_block(separator: str, block: Block) -> tuple[Block, pa.Table, np.ndarray]:
    across = int(block.widths.max())
    part = _parse(block.regular(across), across, separator)
    return block, part, _filled_widths(part)


def _utf8(contents: bytes) -> bytes:
    if not contents.isascii() or b"\0" in contents:
        contents = files.decode(contents).encode()
        limits.check(len(contents), limits.TABLE_FILE_BYTES, "bytes in UTF-8", "table")
    return contents.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in contents else contents


def _parse(data: np.ndarray, width: int, separator: str) -> pa.Table:
    names = list(map(str, range(width)))
    table = pyarrow.csv.read_csv(
        pa.py_buffer(data),
        pyarrow.csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    return pa.table(list(map(_trimmed, table.columns)), names)


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The bytes show quickly that most columns have no space at all. Signed, to catch any other."""
    letters = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in column.chunks)
    has_spaces = any((each <= ord(" ")).any() for each in letters)
    return pc.utf8_trim_whitespace(column) if has_spaces else column


def _filled_widths(table: pa.Table) -> np.ndarray:
    """How far along each row its last cell with any text is."""
    filled = (pc.binary_length(column).to_numpy() > 0 for column in table.columns)
    return functools.reduce(np.maximum, (each * np.int32(n) for n, each in enumerate(filled, 1)))


def _is_header(table: pa.Table, place: int, row_numbers: np.ndarray, wider: np.ndarray) -> bool:
    """Whether a row that is wider than those above heads a second table, or ends a tall header.

    Either has only words, from the top or a blank row down to it, and wider rows below.
    """

    def cells(row: int) -> list[str]:
        return [text for column in table.columns if (text := column[row].as_py())]

    def has_amounts(row: int) -> bool:
        return any(map(_AMOUNT.fullmatch, cells(row)))

    above = range(place, max(place - _HEADER_ROWS, -1), -1)
    top = next((row for row in above if not row or row_numbers[row - 1] + 1 < row_numbers[row]), -1)
    below = range(place + 1, min(place + _HEADER_ROWS, len(table)))
    if top < 0 or has_amounts(place) or not wider[below.start : below.stop].any():
        return False
    headers = [row for row in range(top, place) if len(cells(row)) > 1]
    if top and not headers:
        return True
    # In a table of words alone, a stray separator would look the same.
    return not any(map(has_amounts, headers)) and any(map(has_amounts, below))
