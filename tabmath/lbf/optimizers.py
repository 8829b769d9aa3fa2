"""The direction of each update, before the learning rate scales it."""

import jax
import optax

from tabmath.lbf.decoding import Params

PRETRAINED = "bert"  # The layer whose weights must change gently.
_PRETRAINED_SHARE = 0.02  # Of the learning rate.


def directions(name: str, weight_decay: jax.Array | float) -> optax.GradientTransformation:
    """Adam adds the decay to the gradient, as PyTorch's does. Muon adds it to the direction."""
    decay = optax.add_decayed_weights(weight_decay)
    if name == "adam":
        ours = optax.chain(decay, optax.scale_by_adam())
    else:
        # 0.2 gives Muon's updates the size of Adam's, which the embeddings and biases still use.
        muon = optax.contrib.muon(-1.0, consistent_rms=0.2, muon_weight_dimension_numbers=_matrices)
        ours = optax.chain(muon, decay)
    gentle = optax.chain(optax.scale_by_adam(), optax.scale(_PRETRAINED_SHARE))
    return optax.partition({"ours": ours, "pretrained": gentle}, _origins)


def _origins(params: Params) -> Params:
    return {
        "params": {
            name: "pretrained" if name == PRETRAINED else "ours" for name in params["params"]
        }
    }


def _matrices(params: Params) -> Params:
    matrix = optax.contrib.MuonDimensionNumbers()
    return jax.tree.map_with_path(
        lambda path, _: matrix if path[-1].key == "kernel" else None, params
    )
