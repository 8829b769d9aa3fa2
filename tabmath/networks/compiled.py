"""Traced programs kept between runs, so that a short run does not trace its networks.

JAX's own cache saves only the compiling. It is keyed on the traced program, and tracing takes
longer than the rest of an answer. This one is keyed on all that goes into the tracing. It holds
StableHLO, which is no machine's own code, and leaves compiling that to JAX's cache.
"""

import contextlib
import functools
import hashlib
import logging
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import flax
import jax
import jaxlib
import numpy as np

from tabmath import caches

_FAULTS_OF_A_CACHE = (OSError, ValueError, sqlite3.Error)

_log = logging.getLogger(__name__)
_programs: "_Programs | None" = None


@contextlib.contextmanager
def kept_in(cache_dir: str | Path | None = None) -> Iterator[None]:
    """Within it, `call` keeps its programs. It is for networks whose code is tabmath's own."""
    global _programs
    _programs = _Programs(caches.cache_folder(cache_dir) / "programs.sqlite")
    try:
        yield
    finally:
        _programs = None


def call(function: Callable[..., Any], *arguments: Any) -> list[jax.Array]:
    """The arrays that a jitted function returns. Its static arguments are all but the arrays."""
    if not _programs:
        return jax.tree.leaves(function(*arguments))
    leaves, structure = jax.tree.flatten(arguments)

    def of_arrays(*arrays: jax.Array) -> list[jax.Array]:
        rest = iter(arrays)
        filled = [next(rest) if _is_array(x) else x for x in leaves]
        return jax.tree.leaves(function(*jax.tree.unflatten(structure, filled)))

    arrays = list(filter(_is_array, leaves))
    described = [(x.shape, x.dtype.name) if _is_array(x) else repr(x) for x in leaves]
    signature = [function.__module__, function.__name__, str(structure), described]
    trace = jax.export.export(jax.jit(of_arrays))
    return _programs.get(signature, lambda: bytes(trace(*arrays).serialize()))(*arrays)


def _is_array(leaf: Any) -> bool:
    return isinstance(leaf, np.ndarray | jax.Array)


class _Programs:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._loaded: dict[str, Callable[..., Any]] = {}

    def get(self, signature: Any, trace: Callable[[], bytes]) -> Callable[..., Any]:
        key = caches.digest([signature, _sources(), _libraries()])
        if key not in self._loaded:
            program = self._read(key) or self._write(key, trace())
            self._loaded[key] = jax.jit(jax.export.deserialize(bytearray(program)).call)
        return self._loaded[key]

    def _read(self, key: str) -> bytes | None:
        with contextlib.suppress(*_FAULTS_OF_A_CACHE), self._opened() as cache:
            return cache.get(key)
        return None

    def _write(self, key: str, program: bytes) -> bytes:
        """A cache that cannot be used costs time, and never an answer."""
        try:
            with self._opened() as cache:
                cache.add({key: program})
        except _FAULTS_OF_A_CACHE as error:
            _log.warning("A traced program is not kept in %s: %s", self._path, error)
        return program

    def _opened(self) -> contextlib.closing[caches.Cache]:
        return contextlib.closing(caches.Cache(self._path))


@functools.cache
def _sources() -> str:
    """All of tabmath, since a network may take a constant from anywhere in it."""
    digest = hashlib.sha256()
    for path in sorted(Path(caches.__file__).parent.rglob("*.py"), key=str):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _libraries() -> list[Any]:
    """With JAX's settings, such as the precision of products, and the kind of device."""
    versions = [library.__version__ for library in (jax, jaxlib, flax, np)]
    settings = {name: str(value) for name, value in jax.config.values.items()}
    return [versions, settings, jax.default_backend()]
