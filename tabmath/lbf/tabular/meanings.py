"""What a frozen sentence encoder makes of single words, and of headers and cells."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from tabmath.lbf.tabular import linking, matching

if TYPE_CHECKING:
    from tabmath.networks.text_encoder import TextEncoder

_LONGEST = 60  # Characters of a text that count.


def texts_of(reading: linking.Reading) -> tuple[list[str], list[str]]:
    """At each place among the words, and for each leaf. An empty text has no meaning."""
    said = [w.text if matching.says_something(w) and not w.in_digits else "" for w in reading.words]
    names = [link.leaf.name * (link.role != linking.NUMBER) for link in reading.links]
    return [_plain(text) for text in ["", *said]], [_plain(name) for name in names]


@functools.lru_cache(2**16)
def _plain(text: str) -> str:
    letters = "".join(character if character.isalpha() else " " for character in text[:_LONGEST])
    return " ".join(letters.lower().split())


class Meanings:
    """Each text is encoded once. Batches hold ids until they are used, which saves memory."""

    def __init__(self, model_config: str | None, revision: str | None = None) -> None:
        self._encoder: TextEncoder | None = None
        if model_config:  # Imported here, since the hub's client is slow to import.
            from tabmath.networks import text_encoder

            self._encoder = text_encoder.TextEncoder(
                model_config, texts_per_row=64, newest=False, revision=revision
            )
        self.revision = self._encoder.model.revision if self._encoder else None
        self.size = self._encoder.config.width if self._encoder else 1
        self._ids = {"": 0}
        self._vectors = np.zeros((1, self.size), np.float32)

    def ids(self, texts: Iterable[str]) -> list[int]:
        return [self._ids.setdefault(t, len(self._ids)) if self._encoder else 0 for t in texts]

    def vectors(self, ids: np.ndarray) -> np.ndarray:
        if self._encoder and len(self._ids) > len(self._vectors):
            new = self._encoder(list(self._ids)[len(self._vectors) :])
            self._vectors = np.vstack([self._vectors, new / np.linalg.norm(new, axis=1)[:, None]])
        return self._vectors[ids]
