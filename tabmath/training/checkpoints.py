"""Arrays and their JSON metadata in one safetensors file, written whole or not at all."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors
import safetensors.numpy
from flax import serialization, traverse_util

from tabmath import formats
from tabmath.training.atomic_files import write_atomically


class Damaged(ValueError):
    """A file that is cut off, or is no checkpoint."""


def digest(tree: Any) -> str:
    """Identifies the values of a tree of arrays."""
    contents = hashlib.sha256()
    for leaf in jax.tree.leaves(tree):
        contents.update(np.asarray(leaf).tobytes())
    return contents.hexdigest()[:16]


def save(path: Path, tree: Any, metadata: dict[str, Any], keep_as: Path | None = None) -> None:
    flat = traverse_util.flatten_dict(serialization.to_state_dict(tree), sep="/")
    arrays = {name: np.asarray(array, order="C") for name, array in flat.items()}
    header = {"tabmath": json.dumps({"format": formats.VERSION, **metadata})}
    write_atomically(path, safetensors.numpy.save(arrays, header), keep_as)


def load(path: Path, like: Any = None) -> tuple[Any, dict[str, Any]]:
    """The tree, as nested dictionaries or in the structure of `like`, and the metadata."""
    with opened(path) as (file, metadata):
        flat = file.get_tensors()
    if like is None:
        return traverse_util.unflatten_dict(flat, sep="/"), metadata
    # The parts that hold no array, as in many an optimizer's state, are not in the file.
    parts = traverse_util.flatten_dict(serialization.to_state_dict(like), True, sep="/")
    empty = {name: part for name, part in parts.items() if part is traverse_util.empty_node}
    tree = traverse_util.unflatten_dict(flat | empty, sep="/")
    return serialization.from_state_dict(like, tree), metadata


def outline(path: Path) -> tuple[int, list[str]]:
    """A file's format, and the names of its arrays."""
    with opened(path) as (file, _):
        return json.loads(file.metadata()["tabmath"])["format"], file.keys()


@contextlib.contextmanager
def opened(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The file and its metadata, with no array read yet."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = json.loads((file.metadata() or {})["tabmath"])
            formats.check_version(metadata.pop("format"), path)
            yield file, metadata
    except (safetensors.SafetensorError, KeyError) as error:
        raise Damaged(f"{path} is damaged, or is not a tabmath checkpoint: {error}") from error
