"""Each problem's memory of the trees that reach its answer."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from tabmath.lbf.expressions import PAD

KEEP = jnp.inf  # The score of a tree that is never replaced.


class Buffer(NamedTuple):
    trees: jax.Array  # [problems, capacity, size]; an empty slot is all PAD.
    scores: jax.Array  # [problems, capacity]; ln p when last learned, or -inf for an empty slot.


def empty(problems: int, capacity: int, size: int) -> Buffer:
    shape = (problems, capacity)
    return Buffer(jnp.full((*shape, size), PAD, jnp.int8), jnp.full(shape, -jnp.inf, jnp.float32))


def add(buffer: Buffer, trees: jax.Array, score: float = 0.0) -> Buffer:
    """Gives each problem its tree, unless that is all PAD or is there already.

    In a full buffer it takes the place of the least probable tree.
    """
    known = (buffer.trees == trees[:, None]).all(2).any(1)
    wanted = (trees[:, 0] != PAD) & ~known & (buffer.scores.min(1) < KEEP)
    slot = wanted[:, None] & (
        jnp.arange(buffer.scores.shape[1]) == buffer.scores.argmin(1)[:, None]
    )
    return Buffer(
        jnp.where(slot[..., None], trees[:, None].astype(buffer.trees.dtype), buffer.trees),
        jnp.where(slot, score, buffer.scores),
    )


def read(buffer: Buffer, problems: jax.Array, size: int) -> Buffer:
    """The given problems' rows. An index past the end, as padding has, gives an empty row."""
    return Buffer(
        buffer.trees.at[problems, :, :size].get(mode="fill", fill_value=PAD),
        buffer.scores.at[problems].get(mode="fill", fill_value=-jnp.inf),
    )


def write(buffer: Buffer, problems: jax.Array, rows: Buffer) -> Buffer:
    return Buffer(
        buffer.trees.at[problems, :, : rows.trees.shape[2]].set(rows.trees, mode="drop"),
        buffer.scores.at[problems].set(rows.scores, mode="drop"),
    )
