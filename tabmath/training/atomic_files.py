"""Files that are written whole or not at all."""

import os
from pathlib import Path


def write_atomically(path: Path, contents: bytes, keep_as: Path | None = None) -> None:
    """A kill or a full disk leaves the old file whole. With `keep_as`, it is then moved there."""
    partial = path.with_name(f".{path.name}.partial")
    if keep_as and path.exists():
        keep_as.unlink(missing_ok=True)  # So that the disk never holds three.
    try:
        with partial.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error
    if keep_as and path.exists():
        path.replace(keep_as)
    partial.replace(path)
