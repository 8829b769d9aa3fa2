"""The records in a JSON or Parquet file, or in a frame, a data set or a list."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tabmath import limits
from tabmath.data import files

type Placed = dict[str, Any]  # Records, by how a message names their places.


def records(container: Any) -> list[Any]:
    """From pandas, Arrow, Polars or Hugging Face, a dictionary of columns, or any iterable."""
    if hasattr(container, "features") and hasattr(container, "column_names"):
        return list(_with_class_names(container))
    if getattr(container, "ndim", None) == 2 and hasattr(container, "reset_index"):
        if container.columns.has_duplicates:
            raise ValueError("The frame has two columns of one name.")
        named = [n for n in container.index.names if n and n not in container.columns]
        return (container.reset_index(named) if named else container).to_dict("records")
    if hasattr(container, "__arrow_c_stream__") and hasattr(container, "schema"):
        import pyarrow as pa

        return pa.table(container).to_pylist()
    if isinstance(container, Mapping):
        return _from_columns(container)
    if isinstance(container, str | bytes) or not isinstance(container, Iterable):
        raise ValueError(
            f"Problems come in a list, a frame or a data set, not as {container!r:.80}."
        )
    return list(container)


def numbered(listed: Iterable[Any]) -> Placed:
    return {f"problem {number}": record for number, record in enumerate(listed, 1)}


def _from_columns(columns: Mapping[str, Any]) -> list[Any]:
    are_lists = all(isinstance(cells, list | tuple) for cells in columns.values())
    if not are_lists or len(set(map(len, columns.values()))) > 1:
        raise ValueError(
            f"A dictionary of problems needs a list for each column, all as long. This one has "
            f"{', '.join(map(str, columns)):.80}; if those are splits, pass one of them."
        )
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _with_class_names(dataset: Any) -> Iterator[dict[str, Any]]:
    """A Hugging Face set holds a label as its number, or -1 for none."""
    kinds = (dataset.features or {}).items()
    classes = {name: dict(enumerate(kind.names)) for name, kind in kinds if hasattr(kind, "names")}
    for record in dataset.with_format(None):
        yield record | {name: names.get(record[name]) for name, names in classes.items()}


def parquet(path: Path) -> Placed:
    import pyarrow as pa
    import pyarrow.parquet

    contents = files.read_bytes(path)
    try:
        file = pyarrow.parquet.ParquetFile(pa.py_buffer(contents))
        cells = file.metadata.num_rows * file.metadata.num_columns
        limits.check(cells, limits.SHEET_CELLS, "cells", f"file {path}")
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path} cannot be read as a Parquet file: {error}") from error
    unnamed = [name for name in table.column_names if name.startswith("__index_level_")]
    return numbered(table.drop_columns(unnamed).to_pylist())


def json_lines(path: Path) -> Placed:
    lines = enumerate(files.read_text(path).split("\n"), 1)
    return {
        f"line {n}": files.parse_json(line, f"{path}, line {n}")
        for n, line in lines
        if line.strip()
    }


def json_file(path: Path, is_column: Callable[[str], bool]) -> Placed:
    """A list of problems, an object that maps ids to them, or a frame as pandas writes one.

    `is_column` tells the last two apart, by a key that names the questions' column.
    """
    match files.parse_json(files.read_text(path), path):
        case list(listed):
            return numbered(listed)
        case dict(parts) if all(isinstance(part, dict) for part in parts.values()):
            if not (first := next(filter(is_column, parts), None)):
                return {f"problem {pid}": record | {"id": pid} for pid, record in parts.items()}
            return numbered({n: cells.get(i) for n, cells in parts.items()} for i in parts[first])
    raise ValueError(f"{path} must hold a list of problems, or an object that maps ids to them.")
