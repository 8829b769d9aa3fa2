"""The pure core of fine-tuning."""

import functools
from typing import Any, NamedTuple

import chex
import flax.struct
import jax
import jax.numpy as jnp
import optax

from tabmath.networks.dropout import Masks
from tabmath.networks.encoder_decoder import Config, EncoderDecoder
from tabmath.networks.packing import Rows
from tabmath.training import devices

type Params = dict[str, Any]
_WEIGHT_DECAY = 0.01  # PyTorch's default for AdamW, which the published runs used.


class State(flax.struct.PyTreeNode):
    params: Params
    moments: optax.OptState
    learning_rate: jax.Array
    config: Config = flax.struct.field(pytree_node=False)


class Batch(NamedTuple):
    """Every array is [parts, rows, length]. The parts' gradients are taken in turn, and added."""

    source: Rows
    target: Rows  # What the decoder is fed: the start token, then all but the last of the labels.
    labels: jax.Array


def init(config: Config, params: Params, learning_rate: float = 5e-5) -> State:
    """With a copy of `params`, since a step consumes its state."""
    params = jax.tree.map(jnp.array, params)
    return State(params, optax.scale_by_adam().init(params), jnp.float32(learning_rate), config)


@functools.partial(jax.jit, static_argnums=0)
def summed_loss(config: Config, params: Params, part: Batch, key: jax.Array | None = None) -> Any:
    """The cross-entropy of one part's labels. With a key, there is dropout."""
    logits = EncoderDecoder(config).apply({"params": params}, part.source, part.target, Masks(key))
    losses = optax.softmax_cross_entropy_with_integer_labels(logits, part.labels)
    return jnp.where(part.target.segments > 0, losses, 0).sum()


@functools.partial(jax.jit, donate_argnums=0)
def train_step(state: State, batch: Batch, key: jax.Array) -> tuple[State, dict[str, jax.Array]]:
    """One AdamW step on the mean loss of a label."""
    chex.assert_rank(jax.tree.leaves(batch), 3)
    chex.assert_equal_shape([*batch.target, batch.labels])
    tokens = (batch.target.segments > 0).sum()

    def of_part(index: Any) -> tuple[jax.Array, Params]:
        part = devices.split(jax.tree.map(lambda array: array[index], batch))

        def loss(params: Params) -> jax.Array:
            total = summed_loss(state.config, params, part, jax.random.fold_in(key, index))
            return total / jnp.maximum(tokens, 1)

        return jax.value_and_grad(loss)(state.params)

    if len(batch.labels) == 1:  # A loop would cost two more passes over the gradients.
        value, gradients = of_part(0)
    else:
        value, gradients = jax.lax.fori_loop(
            0,
            len(batch.labels),
            lambda index, totals: optax.tree.add(totals, of_part(index)),
            (jnp.float32(0), optax.tree.zeros_like(state.params)),
        )
    directions, moments = optax.scale_by_adam().update(gradients, state.moments)
    params = jax.tree.map(
        lambda p, d: p - state.learning_rate * (d + _WEIGHT_DECAY * p), state.params, directions
    )
    problems = batch.target.segments.max(-1).sum()
    measured = {"loss": value, "tokens": tokens, "problems": problems}
    return state.replace(params=params, moments=moments), measured
