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
from tabmath.training import devices, updates

type Params = dict[str, Any]
_MANY_TOKENS = 1000
_WEIGHT_DECAY = 0.01  # PyTorch's default for AdamW, which the published runs used.
# The rate is an array in its state, so runs that differ in it compile once.
_ADAMW = optax.inject_hyperparams(lambda lr: optax.adamw(lr, weight_decay=_WEIGHT_DECAY))(0.0)


class State(flax.struct.PyTreeNode):
    params: Params
    opt_state: optax.OptState
    optimizer: optax.GradientTransformation = flax.struct.field(pytree_node=False)
    config: Config = flax.struct.field(pytree_node=False)


class Batch(NamedTuple):
    """Every array is [parts, rows, length]. The parts' gradients are taken in turn, and added."""

    source: Rows
    target: Rows  # What the decoder is fed: the start token, then all but the last of the labels.
    labels: jax.Array

    @property
    def has_large_products(self) -> bool:
        """For `devices.on_all`."""
        return self.source.tokens[0].size >= _MANY_TOKENS


def init(
    config: Config,
    params: Params,
    learning_rate: float = 5e-5,
    optimizer: optax.GradientTransformation | None = None,
) -> State:
    """The state for `train_step`.

    Args:
        config, params: A `Model`'s. The weights are copied, since a step consumes its state.
        learning_rate: Of the default optimiser, AdamW.
        optimizer: Any optax transformation, in place of that.

    Returns:
        A `State`.
    """
    params = jax.tree.map(jnp.array, params)
    if optimizer:  # Copied, since some keep the weights themselves.
        return State(params, jax.tree.map(jnp.array, optimizer.init(params)), optimizer, config)
    opt_state = _ADAMW.init(params)._replace(hyperparams={"lr": jnp.float32(learning_rate)})
    return State(params, opt_state, _ADAMW, config)


@functools.partial(jax.jit, static_argnums=0)
def summed_loss(config: Config, params: Params, part: Batch, key: jax.Array | None = None) -> Any:
    """The cross-entropy of one part's labels. With a key, there is dropout."""
    logits = EncoderDecoder(config).apply({"params": params}, part.source, part.target, Masks(key))
    losses = optax.softmax_cross_entropy_with_integer_labels(logits, part.labels)
    return jnp.where(part.target.segments > 0, losses, 0).sum()


@functools.partial(jax.jit, donate_argnums=0)
def train_step(state: State, batch: Batch, key: jax.Array) -> tuple[State, dict[str, jax.Array]]:
    """One step of the optimiser on the mean loss of a label.

    Args:
        state: From `init`. It is donated, so it cannot be used again.
        batch: [parts, rows, length] arrays, from `Batches.lay_out`.
        key: For dropout.

    Returns:
        The new state, and the scalars `loss`, `tokens` and `problems`.
    """
    chex.assert_rank(jax.tree.leaves(batch), 3)
    chex.assert_equal_shape([*batch.target, batch.labels])
    tokens = (batch.target.segments > 0).sum()

    def loss(params: Params, index: Any) -> jax.Array:
        part = devices.split(jax.tree.map(lambda array: array[index], batch))
        total = summed_loss(state.config, params, part, jax.random.fold_in(key, index))
        return total / jnp.maximum(tokens, 1)

    def whole_loss(params: Params) -> Any:
        return sum(loss(params, index) for index in range(len(batch.labels)))

    of_part = functools.partial(jax.value_and_grad(loss), state.params)
    if len(batch.labels) == 1:  # A loop would cost two more passes over the gradients.
        value, gradients = of_part(0)
    else:
        value, gradients = jax.lax.fori_loop(
            0,
            len(batch.labels),
            lambda index, totals: optax.tree.add(totals, of_part(index)),
            (jnp.float32(0), optax.tree.zeros_like(state.params)),
        )
    params, opt_state = updates.apply(
        state.optimizer, state.opt_state, state.params, gradients, value, whole_loss
    )
    problems = batch.target.segments.max(-1).sum()
    measured = {"loss": value, "tokens": tokens, "problems": problems}
    return state.replace(params=params, opt_state=opt_state), measured
