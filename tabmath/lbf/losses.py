"""The loss of some trees, and which of a problem's buffered trees to learn."""

import functools
from typing import Any

import chex
import jax
import jax.numpy as jnp
import optax

from tabmath.domains import token_arrays
from tabmath.domains.arrays import Batch
from tabmath.domains.programs import PAD
from tabmath.lbf import decoding
from tabmath.lbf.buffer import UNSCORED, Buffer
from tabmath.lbf.decoding import Params
from tabmath.networks.dropout import Dropout
from tabmath.networks.gts import Gts, Memory
from tabmath.training import devices

_DECODER = 1000  # Sets the decoder's dropout apart from the encoder's layers.
_ACCELERATOR_ROWS = 384
_RESCORE_MARGIN = 4.0  # In nats behind a problem's best tree.
_RESCORE_FRACTION = 0.25  # The share of the other trees that a step scores again.


def loss(
    params: Params, model: Gts, batch: Batch, trees: jax.Array, dropout: Dropout | None = None
) -> jax.Array:
    """The negative log-likelihood of trees, for each of their tokens (Xie and Sun, 2019).

    `train_step` descends it on the trees that it picks from the buffer. It has a gradient in
    `params`, under reverse-mode differentiation.

    Args:
        params: The network's weights, as in `State.params`.
        model: The network, as in `state.rules.model`.
        batch: The problems.
        trees: [batch, count, size] tokens to learn, such as `batch.gold[:, None]`. They are padded
            with -1, and a slot with no tree is all -1.
        dropout: A key and a rate, for training.

    Returns:
        A scalar: -Σ ln p(tree), over the number of tokens in all the trees.
    """
    chex.assert_shape(trees, (len(batch.problems), None, None))
    trees = jnp.asarray(trees)
    memory = model.bind(params).encode(batch.words, batch.positions, batch.layout, dropout)
    rows = trees_at_a_time(model, batch)
    total = summed_loss(model, rows, params, memory, trees, dropout and dropout.at(_DECODER))
    return total / jnp.maximum((trees != PAD).sum(), 1)


def trees_at_a_time(model: Gts, batch: Batch) -> int:
    """How many are decoded together. More would often be padding, but suit a wide network."""
    problems = len(batch.problems)
    if jax.default_backend() != "cpu":  # Padding is then nearly free, and each turn is not.
        return min(3 * problems, max(problems, _ACCELERATOR_ROWS))
    return min(-(-problems // 2), max(model.hidden_size // 16, 16))


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def summed_loss(
    model: Gts, rows: int, params: Params, memory: Memory, trees: jax.Array, dropout: Dropout | None
) -> jax.Array:
    """-Σ ln p(tree). Its loop ends with the last tree, so its gradient is gathered on the way."""
    return -log_likelihoods(model, params, memory, trees, rows, dropout).sum()


def _forward(
    model: Gts, rows: int, params: Params, memory: Memory, trees: jax.Array, dropout: Dropout | None
) -> tuple[jax.Array, tuple[Params, Memory]]:
    log_probs, gradients = with_gradient(model, params, memory, trees, dropout, rows)
    return -log_probs.sum(), gradients


def _backward(model: Gts, rows: int, gradients: tuple[Params, Memory], scale: jax.Array) -> tuple:
    return *optax.tree.scale(scale, gradients), None, None


summed_loss.defvjp(_forward, _backward)


def contenders(key: jax.Array, known: Buffer) -> jax.Array:
    """[batch, capacity]: the trees that are worth scoring. Most are far behind, and stay so."""
    best = jnp.where(known.scores == UNSCORED, -jnp.inf, known.scores).max(1, keepdims=True)
    lucky = jax.random.bernoulli(key, _RESCORE_FRACTION, known.scores.shape)
    return (known.trees[..., 0] != PAD) & ((known.scores >= best - _RESCORE_MARGIN) | lucky)


def choose(key: jax.Array, scores: jax.Array, doubt: jax.Array) -> jax.Array:
    """[batch, capacity]: one tree of each problem or none, with odds e^score against e^-doubt.

    With ln p - cost as the score, learning the drawn tree follows, on average, the gradient of
    the marginal likelihood ln(e^-doubt + Σ p(tree) e^-cost(tree)). The first term stands for a
    right tree that the buffer lacks, and keeps a lone chance match from being learned.
    """
    drawn = jax.random.categorical(key, jnp.column_stack([scores, jnp.full(len(scores), -doubt)]))
    return drawn[:, None] == jnp.arange(scores.shape[1])


def log_likelihoods(
    model: Gts,
    params: Params,
    memory: Memory,
    trees: jax.Array,
    rows: int,
    dropout: Dropout | None = None,
) -> jax.Array:
    """ln p of [batch, capacity, size] trees."""

    def score(index: jax.Array, owners: jax.Array, chosen: jax.Array, nothing: None) -> tuple:
        theirs, drops = _of(memory, owners), dropout and dropout.at(index)
        return decoding.log_likelihood(model, params, theirs, chosen, drops), nothing

    return _in_chunks(model, score, trees, rows, None)[0]


def with_gradient(
    model: Gts, params: Params, memory: Memory, trees: jax.Array, dropout: Dropout | None, rows: int
) -> tuple[jax.Array, tuple[Params, Memory]]:
    """ln p of [batch, capacity, size] trees, and the gradient of their summed -ln p."""

    def learn(index: jax.Array, owners: jax.Array, chosen: jax.Array, total: Any) -> tuple:
        def loss(params: Params, memory: Memory) -> tuple[jax.Array, jax.Array]:
            theirs = _of(memory, owners)
            each = decoding.log_likelihood(
                model, params, theirs, chosen, dropout and dropout.at(index)
            )
            return -each.sum(), each

        gradients, each = jax.grad(loss, (0, 1), has_aux=True)(params, memory)
        return each, optax.tree.add(total, gradients)

    return _in_chunks(model, learn, trees, rows, optax.tree.zeros_like((params, memory)))


def _of(memory: Memory, owners: jax.Array) -> Memory:
    return jax.tree.map(lambda array: array.at[owners].get(mode="clip"), memory)


def _in_chunks(
    model: Gts, work: Any, trees: jax.Array, rows: int, total: Any
) -> tuple[jax.Array, Any]:
    """Gives `work` the trees `rows` at a time, sorted by size and shape, and no empty slots."""
    batch, capacity, size = trees.shape
    flat = trees.reshape(-1, size).astype(int)
    flat = jnp.pad(flat, ((0, -len(flat) % rows), (0, 0)), constant_values=PAD)
    is_operator = token_arrays.is_operator(flat, model.operators)
    shapes = (is_operator * 0.5 ** jnp.arange(1, size + 1)).sum(1)
    order = jnp.argsort(-(token_arrays.sizes(flat) + shapes)).reshape(-1, rows)

    def take(index: jax.Array, carry: tuple[jax.Array, Any]) -> tuple[jax.Array, Any]:
        chosen = order[index]
        each, total = work(index, *devices.split((chosen // capacity, flat[chosen])), carry[1])
        return carry[0].at[chosen].set(each), total

    count = -(-(flat[:, 0] != PAD).sum() // rows)
    log_probs, total = jax.lax.fori_loop(0, count, take, (jnp.zeros(len(flat)), total))
    return log_probs[: batch * capacity].reshape(batch, capacity), total
