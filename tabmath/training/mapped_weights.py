"""Weights that are slow to work out, cached in a file that a later run maps and need not copy."""

import contextlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import filelock
import numpy as np
from flax import traverse_util

from tabmath.training.atomic_files import write_atomically

_LONGEST_HEADER = 1_000_000  # It names every array.


def cached(path: Path, make: Callable[[], Any]) -> Any:
    """What `make` gives, as nested dictionaries. A cache that cannot be used costs only time."""
    with contextlib.suppress(OSError, ValueError, EOFError):
        record = np.load(path, mmap_mode="r", max_header_size=_LONGEST_HEADER)
        arrays = {name: np.asarray(record[name]) for name in record.dtype.names}
        return traverse_util.unflatten_dict(arrays, sep="/")
    weights = make()
    with contextlib.suppress(OSError, ValueError):
        _write(path, traverse_util.flatten_dict(weights, sep="/"))
    return weights


def _write(path: Path, arrays: dict[str, Any]) -> None:
    """As one NumPy record, since that format aligns its data as JAX needs, and safetensors not."""
    layout = [(name, array.dtype, array.shape) for name, array in arrays.items()]
    contents = io.BytesIO()
    np.save(contents, np.array(tuple(map(np.asarray, arrays.values())), layout))
    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path.with_suffix(".lock")):
        write_atomically(path, contents.getvalue())
