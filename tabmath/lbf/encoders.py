"""A solver's fine-tuned encoder, stored as its change from the pretrained one.

Fine-tuning moves each weight only a little, and the direction matters far more than the distance.
So a matrix keeps a sign for each weight and one distance for each column, as in BitDelta (Liu et
al., 2024). That is a sixteenth of its size in 16 bits.
"""

from typing import Any

import jax
import numpy as np

from tabmath.lbf.decoding import Params

PRETRAINED = "bert"  # The encoder's name among the network's layers.


def changes(params: Params, model_config: str | None) -> tuple[Params, str]:
    """How the encoder in `params` differs from the named one; and that one's revision."""
    original, revision = _original(str(model_config), None)
    return jax.tree.map(_change, original, params["params"][PRETRAINED]), revision


def restored(params: Params, model_config: str, revision: str) -> Params:
    """With the encoder itself in place of its `changes`."""
    original, stored = _original(model_config, revision)[0], params["params"][PRETRAINED]
    return {"params": params["params"] | {PRETRAINED: jax.tree.map(_changed, original, stored)}}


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
    if not (isinstance(change, dict) or change.any()):
        return original  # As the embeddings of pieces are, which are half of the weights.
    if isinstance(change, dict):
        rises = np.unpackbits(change["signs"], axis=1, count=original.shape[1])
        change = (2 * rises.view(np.int8) - 1) * change["distances"]
    return np.asarray(original) + change
