"""The default optimisers, built from optax."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import optax

from tabmath.lbf.decoding import Params
from tabmath.lbf.encoders import PRETRAINED
from tabmath.lbf.settings import TrainSettings
from tabmath.training import updates

_PRETRAINED_SHARE = 0.02  # Of the learning rate.
_SCHEDULE_STEPS = 1000  # A schedule changes the rate this many times.
_WARM_UP = 0.02  # The share of a run over which the linear schedule rises.
_EPOCHS_TO_HALVE = 20


@functools.cache
def default(name: str, schedule: str) -> optax.GradientTransformation:
    """Its hyperparameters are arrays in its state, so runs that differ in them compile once."""

    def build(lr: Any, weight_decay: Any, steps: Any, epochs: Any) -> optax.GradientTransformation:
        def rate(step: Any) -> jax.Array:
            done = (
                jnp.minimum(jnp.floor(step / steps * _SCHEDULE_STEPS), _SCHEDULE_STEPS - 1)
                / _SCHEDULE_STEPS
            )
            if schedule == "linear":
                return lr * jnp.minimum((done + 1 / _SCHEDULE_STEPS) / _WARM_UP, 1 - done)
            return lr * 0.5 ** (done * epochs // _EPOCHS_TO_HALVE)

        return optax.chain(_directions(name, weight_decay), optax.scale_by_learning_rate(rate))

    return optax.inject_hyperparams(build)(lr=0.0, weight_decay=0.0, steps=1.0, epochs=1.0)


def with_settings(opt_state: Any, settings: TrainSettings, steps: int) -> optax.OptState:
    """A `default` optimiser's state, for a run of `steps`."""
    given = {name: getattr(settings, name) for name in ("lr", "weight_decay", "epochs")}
    return opt_state._replace(hyperparams=jax.tree.map(jnp.float32, given | {"steps": steps}))


def resumed(opt_state: Any, moments: optax.OptState, step: int) -> optax.OptState:
    """The same, with a checkpoint's moments and its schedule at that step."""
    schedule = optax.ScaleByScheduleState(jnp.int32(step))
    fresh = opt_state._replace(inner_state=(None, schedule), count=jnp.int32(step))
    return updates.with_checkpointed_state(fresh, moments)


def _directions(name: str, weight_decay: jax.Array) -> optax.GradientTransformation:
    """Adam adds the decay to the gradient, as PyTorch's does. Muon adds it to the direction."""
    decay = optax.add_decayed_weights(weight_decay)
    if name == "adam":
        ours = optax.chain(decay, optax.scale_by_adam())
    else:
        # 0.2 gives Muon's updates the size of Adam's, which the embeddings and biases still use.
        muon = optax.contrib.muon(-1.0, consistent_rms=0.2, muon_weight_dimension_numbers=_matrices)
        ours = optax.chain(muon, decay)
    pretrained_adam = optax.chain(optax.scale_by_adam(), optax.scale(_PRETRAINED_SHARE))
    return optax.partition({"ours": ours, "pretrained": pretrained_adam}, _param_labels)


def _param_labels(params: Params) -> Params:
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
