"""Keeps what a search has found on disk."""

import contextlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tabmath import caches, progress


def search_each(
    find: Callable[[Any], Any],
    examples: Sequence[Any],
    identity: Callable[[Any], Any],
    cache_dir: str | Path | None,
) -> list[Any]:
    """What `find` gives for each example, as JSON has it. Like identities share one search."""
    path = caches.cache_folder(cache_dir) / "trees.sqlite"
    found, new = [], {}
    with contextlib.closing(caches.Cache(path)) as cache:
        try:
            keys = [caches.digest(identity(example)) for example in examples]
            searching = progress.bar(examples, desc="Searching", unit="problem", delay=2)
            for example, key, stored in zip(searching, keys, cache.get_many(keys), strict=True):
                if not stored:
                    stored = new[key] = json.dumps(find(example)).encode()
                found.append(json.loads(stored))
        finally:
            cache.add(new)
    return found
