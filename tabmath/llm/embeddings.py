"""Vectors from a server's /embeddings: each distinct text is sent once, ever."""

import concurrent.futures
import contextlib
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from tabmath import caches
from tabmath.llm import protocol
from tabmath.llm.errors import PassingError

_BATCH_SIZE = 32  # The most that Hugging Face's server takes by default.

type Ask = Callable[[Sequence[str]], concurrent.futures.Future[np.ndarray]]


def through_cache(texts: Sequence[str], source: Any, path: Path, ask: Ask) -> np.ndarray:
    """Returns [texts, width]. Batches are stored as they arrive, so a failure loses none."""
    keys = {text: caches.digest([source, text]) for text in texts}
    with contextlib.closing(caches.Cache(path)) as cache:
        stored = zip(keys, cache.get_many(keys.values()), strict=True)
        new = [text for text, found in stored if found is None]
        calls = {ask(batch): batch for batch in itertools.batched(new, _BATCH_SIZE)}
        try:
            for call in concurrent.futures.as_completed(calls):
                if not call.exception():
                    pairs = zip(calls[call], call.result(), strict=True)
                    cache.add({keys[text]: vector.tobytes() for text, vector in pairs})
        finally:
            for call in calls:
                call.cancel()  # After an interrupt, those that are still waiting are not made.
        for call in calls:
            call.result()
        rows = [found or b"" for found in cache.get_many(keys[text] for text in texts)]
    if len(set(map(len, rows))) > 1:
        raise ValueError(
            "The server's vectors differ in length. If its model changed, use another --cache_dir."
        )
    return np.array([np.frombuffer(row, np.float32) for row in rows])


def read_vectors(response: httpx.Response, sent: dict[str, Any]) -> np.ndarray:
    """In the order of the texts that were sent, or else the error that fits the response."""
    body = protocol.read_body(response, sent)
    try:
        items = sorted(body["data"], key=lambda item: item.get("index") or 0)
        vectors = np.array([item["embedding"] for item in items], np.float32)
    except (LookupError, TypeError, AttributeError, ValueError):
        vectors = np.zeros(0)
    is_whole = vectors.ndim == 2 and len(vectors) == len(sent["input"]) and vectors.size
    if not (is_whole and np.isfinite(vectors).all()):
        raise PassingError(f"The response does not hold a vector for each text: {response.text}")
    return vectors
