"""One table from a CSV file, a workbook or a Parquet file. Arrow is imported on first use."""

from pathlib import Path
from typing import TYPE_CHECKING

from tabmath import limits
from tabmath.data import decimal_marks, files, workbooks

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

_PARQUET_SUFFIXES = (".parquet", ".pq")


def read(path: str | Path, sheet: str | None = None) -> str:
    """The table's text, as `Problem` takes it. `sheet` is a workbook's."""
    import numpy as np

    from tabmath.tables import arrow_text

    columns, row_numbers = read_columns(path, sheet)
    # A blank row may part two tables, unless there is one after every row.
    gaps = np.diff(row_numbers) > 1
    with files.naming(path):
        return arrow_text.joined(columns, np.append(gaps & ~gaps.all(), False))


def read_columns(
    path: str | Path, sheet: str | None = None
) -> tuple[list["pa.ChunkedArray"], "np.ndarray"]:
    """Texts with decimal points, the header among them; and the numbers of their rows.

    The blank rows of a sheet or a CSV file are left out.
    """
    import numpy as np

    from tabmath.data import csv_columns

    path = Path(path).expanduser()
    contents = files.read_bytes(path, limits.TABLE_FILE_BYTES)
    with files.naming(path):
        if workbooks.is_workbook(path):
            columns, numbers = _sheet(contents, sheet)
            columns, row_numbers = (
                decimal_marks.columns_with_points(columns, ","),
                np.array(numbers),
            )
        elif sheet is not None:
            raise ValueError("It is not a workbook, so it has no sheets.")
        elif path.suffix.lower() in _PARQUET_SUFFIXES or contents[:4] == contents[-4:] == b"PAR1":
            columns = _parquet(contents)
            row_numbers = np.arange(max(map(len, columns), default=0))
        else:
            columns, row_numbers, separator = csv_columns.read(contents)
            columns = decimal_marks.columns_with_points(columns, separator)
        if not columns:
            raise ValueError("It is empty.")
    return columns, row_numbers


def _sheet(contents: bytes, name: str | None) -> tuple[list["pa.ChunkedArray"], list[int]]:
    import pyarrow as pa

    sheets = workbooks.read_sheets(contents, name, fill_merged=True)
    if len(sheets) > 1:
        raise ValueError(f"It has the sheets {', '.join(sheets)}. Name one with --sheet.")
    rows = next(iter(sheets.values()), {})
    columns = zip(*rows.values(), strict=True)
    return [pa.chunked_array([cells], pa.string()) for cells in columns], list(rows)


def _parquet(contents: bytes) -> list["pa.ChunkedArray"]:
    import pyarrow as pa
    import pyarrow.parquet

    from tabmath.tables import frames

    try:
        file = pyarrow.parquet.ParquetFile(pa.py_buffer(contents))
        limits.check_large_table(file.metadata.num_rows, len(file.schema_arrow))
        batches = pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())
        return frames.columns(batches)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"It cannot be read as a Parquet file: {error}") from error
