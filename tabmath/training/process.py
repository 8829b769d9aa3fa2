"""Settings for a whole process, which only its owner should change."""

import atexit
import ctypes
import gc
import importlib.util
import os
import platform
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any, NoReturn, cast

from tabmath import caches

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # From glibc's malloc.h.
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000  # More than starting up makes.
_SWITCH_SECONDS = 0.0002
_NO_AUTOTUNING = "--xla_gpu_autotune_level=0 --xla_gpu_enable_triton_gemm=false"


def set_up_jax(cache_dir: str | Path | None = None) -> None:
    """What the commands do before JAX computes anything."""
    keep_freed_memory()
    compile_quickly()
    keep_compiled_steps(cache_dir)


def keep_compiled_steps(cache_dir: str | Path | None = None) -> None:
    """On disk, unless the user has given JAX a place for them."""
    import jax

    if not jax.config.values["jax_compilation_cache_dir"]:
        folder = caches.cache_folder(cache_dir) / "compiled"
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def compile_quickly() -> None:
    """Call it before JAX computes anything. The user's own `XLA_FLAGS` come later, and so win.

    On a GPU, XLA would build and time many kernels for each of a step's small products, which takes
    longer than most runs do.
    """
    if importlib.util.find_spec("jax_plugins"):
        os.environ["XLA_FLAGS"] = f"{_NO_AUTOTUNING} {os.environ.get('XLA_FLAGS', '')}"


def keep_freed_memory() -> None:
    """Call it before JAX computes anything.

    XLA allocates each step's scratch memory anew. glibc hands that back to the kernel, and the
    next step then spends a sixth of its time in page faults.
    """
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_M_ARENA_MAX, 1), (_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, -1)):
            ctypes.CDLL(None).mallopt(option, value)


def start_quickly() -> None:
    """For a process that spends most of its life importing."""
    keep_freed_memory()  # Page faults are also much of the time that a large table takes.
    # Imports leave little garbage, and there is no point in collecting any on the way out.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # A thread that reads a table waits this long for the importing one after each call to Arrow.
    sys.setswitchinterval(_SWITCH_SECONDS)


def hide_pandas() -> None:
    """Wherever pandas is installed, Arrow imports it, only to see that a list is no series."""
    sys.meta_path.insert(0, _NoPandas())


class _NoPandas:
    """Importing fails, while a library that only looks for pandas comes to no harm."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, cast(Any, self)) if name == "pandas" else None

    def _refuse(self, _: object) -> NoReturn:
        raise ModuleNotFoundError("This process does without pandas.", name="pandas")

    create_module = exec_module = _refuse
