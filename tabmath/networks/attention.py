"""Attention over whole rows, for BERT, T5 and BART."""

import math
from collections.abc import Callable

import jax
import jax.numpy as jnp

HIDDEN = -1e30  # Finite, so that a token with nothing to see still gets numbers.


def same_text(queries: jax.Array, keys: jax.Array) -> jax.Array:
    """From the segments of packed rows, [rows, queries] and [rows, keys], to what `mask` takes."""
    return queries[:, :, None] == keys[:, None, :]


def mask(visible: jax.Array) -> jax.Array:
    """From [rows, queries, keys] booleans to a bias for every head."""
    return jnp.where(visible[:, None], 0.0, HIDDEN)


def distance_buckets(ahead: jax.Array, count: int, farthest: int, both_ways: bool) -> jax.Array:
    """For T5's and MPNet's biases, from how far a key is `ahead` of its query.

    Near distances have a bucket each, and far ones share them on a logarithmic scale.
    """
    count = count // 2 if both_ways else count
    near = count // 2
    # On the host, since a rounded logarithm would move the distances that lie on an edge.
    steps = (count - near) / math.log(farthest / near)
    far = [int(math.log(distance / near) * steps + 1e-6) for distance in range(near, farthest)]
    table = jnp.array([*range(near), *(near + step for step in far)])
    return table.take(jnp.abs(ahead), mode="clip") + (count * (ahead > 0) if both_ways else 0)


def split_heads(x: jax.Array, heads: int) -> jax.Array:
    """From [rows, length, width] to [rows, heads, length, head_size]."""
    return x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2)


def attend(
    queries: jax.Array,
    keys: jax.Array,
    values: jax.Array,
    bias: jax.Array,
    drop: Callable[[jax.Array], jax.Array] = lambda weights: weights,
) -> jax.Array:
    """What the queries, scaled already, read. The heads come back joined: [rows, length, width]."""
    scores = queries @ keys.mT + bias
    # Dividing after the product makes attention three times as fast on a processor.
    weights = jnp.exp(scores - jax.lax.stop_gradient(scores.max(-1, keepdims=True)))
    read = (drop(weights) @ values / weights.sum(-1, keepdims=True)).swapaxes(1, 2)
    return read.reshape(*read.shape[:2], -1)
