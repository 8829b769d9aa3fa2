"""One run on several hosts, which need no shared disk.

Each host runs the same program. The first one's run folder is the run's; the others work in copies.
JAX is imported where it is used, since a command that only calls a server has no need of it.
"""

import json
import sqlite3
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tabmath.training import metrics

_PIECE = 2**26  # Bytes of a file that are sent at a time.


def join(address: str | None, hosts: int | None, index: int | None) -> None:
    """Waits for the others. JAX finds whatever is None, on the clusters that it knows."""
    if hosts is not None and index is not None and index >= hosts:
        raise ValueError(f"process_id counts from 0, so it must be under {hosts}, not {index}.")
    import jax

    jax.distributed.initialize(address, hosts, index)


def joined() -> bool:
    return "jax" in sys.modules and sys.modules["jax"].distributed.is_initialized()


def _place() -> tuple[int, int]:
    """Which host this is, and how many there are. A TPU pod knows, even if no host has joined."""
    if "jax" not in sys.modules:
        return 0, 1
    import jax

    return jax.process_index(), jax.process_count()


def own_folder(folder: str | Path) -> Path:
    """Where this host may write for the run in `folder`."""
    folder, (index, _) = Path(folder).expanduser(), _place()
    name = f".host{index}"
    return folder if not index or folder.name == name else folder / name


def start_alike(folder: str | Path) -> Path:
    """`own_folder`, holding what the first host has to resume from."""
    folder, (index, count) = own_folder(folder), _place()
    if count == 1:
        return folder
    stored = [*folder.glob("*.safetensors"), *folder.glob(metrics.FILE_NAME)]
    sizes, *others = gather({path.name: path.stat().st_size for path in stored})
    if any(others) and not sizes:
        raise ValueError(
            "The first host has nothing of this run, and another has. Copy that one's .host folder "
            "to the first's run folder or, to start again, give another --label."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for path in stored if index else ():
        path.unlink()
    for name, size in sizes.items():
        _send(folder / name, size, leads=not index)
    return folder


def _send(path: Path, size: int, leads: bool) -> None:
    import numpy as np
    from jax.experimental import multihost_utils

    with path.open("rb" if leads else "wb") as file:
        for start in range(0, size, _PIECE):
            count = min(_PIECE, size - start)
            contents = file.read(count) if leads else bytes(count)
            piece = multihost_utils.broadcast_one_to_all(np.frombuffer(contents, np.uint8))
            if not leads:
                file.write(piece.astype(np.uint8))


def share(work: Callable[[Sequence[Any]], Sequence[Any]], items: Sequence[Any]) -> Sequence[Any]:
    """`work(items)`, with each host doing some. Its results must be what JSON can hold."""
    index, hosts = _place()
    if hosts == 1:
        return work(items)
    try:
        own = work(items[index::hosts])
    except (ValueError, OSError, sqlite3.Error) as error:
        gather(f"On host {index}: {error}")  # Or the others would wait for this one.
        raise
    parts = gather(own)
    if failures := [part for part in parts if isinstance(part, str)]:
        raise ValueError(failures[0])
    return [parts[item % hosts][item // hosts] for item in range(len(items))]


def gather(value: Any) -> list[Any]:
    """Every host's value, by way of JSON."""
    if _place()[1] == 1:
        return [value]
    import numpy as np
    from jax.experimental import multihost_utils

    text = json.dumps(value).encode()
    longest = int(multihost_utils.process_allgather(np.int32(len(text))).max())
    padded = text.ljust(1 << longest.bit_length())  # Few sizes, since each is compiled.
    texts = multihost_utils.process_allgather(np.frombuffer(padded, np.uint8))
    return [json.loads(each.tobytes()) for each in texts]
