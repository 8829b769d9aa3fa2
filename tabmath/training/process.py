"""Settings for a whole process, which only its owner should change."""

import ctypes
import platform
from pathlib import Path

import jax

from tabmath import caches

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # From glibc's malloc.h.


def keep_compiled_steps(cache_dir: str | Path | None = None) -> None:
    """On disk, unless the user has given JAX a place for them."""
    if not jax.config.values["jax_compilation_cache_dir"]:
        folder = caches.cache_folder(cache_dir) / "compiled"
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def keep_freed_memory() -> None:
    """Call it before JAX computes anything.

    XLA allocates each step's scratch memory anew. glibc hands that back to the kernel, and the
    next step then spends a sixth of its time in page faults.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_M_ARENA_MAX, 1), (_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, -1)):
            ctypes.CDLL(None).mallopt(option, value)
