"""Embeddings of single words, headers and cells, from a frozen sentence encoder."""

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import jax
import numpy as np

if TYPE_CHECKING:
    from tabmath.networks.text_encoder import TextEncoder


class FrozenEmbeddings:
    """Each text is encoded once. With no encoder, every text has the same zero vector."""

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


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Lookup:
    """Ids that stand for their vectors until a batch is used, which saves gigabytes."""

    ids: Any
    embeddings: FrozenEmbeddings = dataclasses.field(metadata={"static": True})


def looked_up[Tree](tree: Tree) -> Tree:
    """With vectors in place of each `Lookup`."""
    return jax.tree.map(
        lambda leaf: leaf.embeddings.vectors(leaf.ids) if isinstance(leaf, Lookup) else leaf,
        tree,
        is_leaf=lambda node: isinstance(node, Lookup),
    )
