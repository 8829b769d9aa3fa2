"""A solver's fine-tuned encoder, stored as its change from the pretrained one.

Fine-tuning moves each weight only a little, and the direction matters far more than the distance.
So a matrix keeps a sign for each weight and one distance for each column, as in BitDelta (Liu et
al., 2024). That is a sixteenth of its size in 16 bits.
"""

from pathlib import Path
from typing import Any

import jax
import numpy as np

from tabmath import caches
from tabmath.lbf.decoding import Params
from tabmath.training import checkpoints, mapped_weights

PRETRAINED = "bert"  # The encoder's name among the network's layers.


def changes(params: Params, model_config: str | None) -> tuple[Params, str]:
    """How the encoder in `params` differs from the named one; and that one's revision."""
    original, revision = _original(str(model_config), None)
    return jax.tree.map(_change, original, params["params"][PRETRAINED]), revision


def restored(
    params: Params, model_config: str, revision: str, cache_dir: str | Path | None
) -> Params:
    """With the encoder itself in place of its `changes`. It is kept in `cache_dir`, if given."""
    stored = params["params"][PRETRAINED]

    def restore() -> Params:
        return jax.tree.map(_changed, _original(model_config, revision)[0], stored)

    if cache_dir:
        key = caches.digest([revision, checkpoints.digest(stored)])[:16]
        path = caches.cache_folder(cache_dir) / f"encoders/{key}.npy"
        encoder = mapped_weights.cached(path, restore)
    else:
        encoder = restore()
    return {"params": params["params"] | {PRETRAINED: encoder}}


def _original(model_config: str, revision: str | None) -> tuple[Params, str]:
    # Imported here, since the hub's client is slow to import and many solvers need none.
    from tabmath.networks import bert_weights
    from tabmath.networks.pretrained import ENCODERS, Pretrained

    model = Pretrained(model_config, *ENCODERS, newest=False, revision=revision)
    return bert_weights.read_params(model), model.revision


def _change(original: jax.Array, tuned: jax.Array) -> Any:
    change = np.asarray(tuned) - np.asarray(original)
    if change.ndim == 1:
        return change.astype(np.float16)
    if not change.any():
        return np.float16(0)
    # Longer than the mean distance, so that the part along the true change is all of it.
    distances = np.square(change).sum(0) / np.maximum(np.abs(change).sum(0), 1e-30)
    return {"signs": np.packbits(change > 0, axis=1), "distances": distances}


def _changed(original: jax.Array, change: Any) -> np.ndarray | jax.Array:
    if isinstance(change, dict):
        rises = np.unpackbits(change["signs"], axis=1, count=original.shape[1])
        return np.asarray(original) + (2 * rises.view(np.int8) - 1) * change["distances"]
    # The embeddings of pieces never change, and may be half of the weights.
    return np.asarray(original) + change if change.any() else original
