"""The frames of pandas, Arrow, Polars and the like, as columns of text under their names."""

import decimal
import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tabmath import limits
from tabmath.tables import arrow_text, quantities
from tabmath.tables.text import cell_text

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def columns(frame: Any) -> list[pa.ChunkedArray]:
    """From a pandas frame or series, or anything with `__arrow_c_stream__`."""
    named = _from_pandas(frame) if hasattr(frame, "reset_index") else _from_stream(frame)
    texts = []
    while named:  # One at a time, so that each frees its memory.
        name, values = named.pop(0)
        header = pa.array([cell_text(name)], pa.large_string())
        texts.append(pa.chunked_array([header, *arrow_text.as_text(values).chunks]))
    return texts


def _from_pandas(frame: Any) -> list[tuple[Any, pa.ChunkedArray]]:
    """An index is a column, unless it only numbers the rows."""
    frame = frame.to_frame() if frame.ndim == 1 else frame
    limits.check_large_table(*frame.shape)
    index = frame.index
    numbering = not any(index.names) and index.dtype.kind in "iu"
    if not numbering or (len(index) and _are_years(index.min(), index.max())):
        frame = frame.reset_index(allow_duplicates=True)
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else n for n in frame.columns]
    names = [f"Column {n + 1}" if isinstance(n, int) and n < len(names) else n for n in names]
    return list(zip(names, (_values(column) for _, column in frame.items()), strict=True))


def _are_years(least: int, most: int) -> bool:
    return quantities.may_be_year(int(least)) and quantities.may_be_year(int(most))


def _values(column: Any) -> pa.ChunkedArray:
    if hasattr(column, "sparse"):
        column = column.sparse.to_dense()
    if column.dtype.kind not in "iufbM" and not hasattr(column.dtype, "pyarrow_dtype"):
        gaps = column.isna()
        if not gaps.all() and isinstance(column.iloc[gaps.argmin()], decimal.Decimal):
            column = column.map(cell_text)
        column = column.astype(str).mask(gaps.to_numpy())
    values = pa.array(column, from_pandas=True)
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


def _from_stream(frame: Any) -> list[tuple[Any, pa.ChunkedArray]]:
    try:
        reader = pa.RecordBatchReader.from_stream(frame)
    except pa.ArrowInvalid:  # A lone column.
        return [(getattr(frame, "name", None) or "Column 1", pa.chunked_array(frame))]
    batches, height, size = [], 0, 0
    for batch in reader:  # A small file may unpack to any size.
        batches.append(batch)
        height, size = height + len(batch), size + batch.nbytes
        limits.check_large_table(height, batch.num_columns)
        limits.check(size, 4 * limits.LARGE_TABLE_CHARACTERS, "or more bytes in memory", "table")
    table = pa.Table.from_batches(batches, reader.schema)
    if not (notes := table.schema.pandas_metadata):
        return _named(table)
    if any(str(each["numpy_type"]).startswith(("period", "interval")) for each in notes["columns"]):
        try:  # These are stored as codes of pandas' own.
            return _from_pandas(table.to_pandas())
        except ImportError as error:
            raise ValueError("It holds pandas' periods or intervals. Install pandas.") from error
    return _index_first(table)


def _named(table: pa.Table) -> list[tuple[Any, pa.ChunkedArray]]:
    return list(zip(table.column_names, table.columns, strict=True))


def _index_first(table: pa.Table) -> list[tuple[Any, pa.ChunkedArray]]:
    """pandas stores an index after the columns, or as the ends of a range."""
    levels, index = table.schema.pandas_metadata["index_columns"], []
    for level in levels:
        if isinstance(level, dict):
            steps = range(level["start"], level["stop"], level["step"])
            if not steps or len(steps) != len(table):
                continue
            if level["name"] or _are_years(steps[0], steps[-1]):
                index.append((level["name"] or "index", pa.chunked_array([pa.array(steps)])))
        elif level in table.column_names:
            values, unnamed = table[level], _UNNAMED_INDEX.fullmatch(level)
            numbering = unnamed and len(levels) == 1 and pa.types.is_integer(values.type)
            if not numbering or _are_years(
                pc.min(values).as_py() or 0, pc.max(values).as_py() or 0
            ):
                index.append(("index" if unnamed else level, values))
    return [*index, *(each for each in _named(table) if each[0] not in levels)]
