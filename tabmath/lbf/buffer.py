"""Each problem's memory of the trees that reach its answer."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from tabmath.domains.programs import PAD

KEEP = jnp.inf  # The score of a tree that is never replaced.
UNSCORED = 0.0
_TOKEN = jnp.int16


class Buffer(NamedTuple):
    trees: jax.Array  # [problems, capacity, size]; an empty slot is all PAD.
    scores: jax.Array  # [problems, capacity]; the latest ln p, less any cost. -inf if empty.


def empty(problems: int, capacity: int, size: int) -> Buffer:
    shape = (problems, capacity)
    return Buffer(jnp.full((*shape, size), PAD, _TOKEN), jnp.full(shape, -jnp.inf, jnp.float32))


def restored(stored: Buffer, size: int) -> Buffer:
    """From a checkpoint, whose trees may be held in bytes or with more padding."""
    return Buffer(jnp.asarray(stored.trees[..., :size], _TOKEN), jnp.array(stored.scores))


def seeded(buffer: Buffer, found: Sequence[Sequence[Sequence[int]]]) -> Buffer:
    """A buffer of the same shape, with the first trees that were found for each problem."""
    trees = np.full(buffer.trees.shape, PAD, buffer.trees.dtype)
    for problem, theirs in enumerate(found):
        # Last first, since among unscored trees `add` replaces the one in the first slot.
        for slot, tree in enumerate(reversed(theirs[: trees.shape[1]])):
            trees[problem, slot, : len(tree)] = tree
    scores = np.where(trees[..., 0] == PAD, -np.inf, UNSCORED)
    return Buffer(jnp.asarray(trees), jnp.asarray(scores, jnp.float32))


def holds(known: jax.Array, trees: jax.Array) -> jax.Array:
    """Whether each of [problems, size] trees is among its problem's `known` ones."""
    return (known == trees[:, None]).all(2).any(1)


def add(buffer: Buffer, trees: jax.Array, score: float = UNSCORED) -> Buffer:
    """Gives each problem its tree, unless that is all PAD or is there already.

    In a full buffer it takes the place of the least probable tree.
    """
    wanted = (trees[:, 0] != PAD) & ~holds(buffer.trees, trees) & (buffer.scores.min(1) < KEEP)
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
    """A problem that is given twice keeps its last row. A GPU would mix the tokens of the two."""
    comes_again = jnp.triu(problems[:, None] == problems, 1).any(1)
    problems = jnp.where(comes_again, len(buffer.trees), problems)
    return Buffer(
        buffer.trees.at[problems, :, : rows.trees.shape[2]].set(rows.trees, mode="drop"),
        buffer.scores.at[problems].set(rows.scores, mode="drop"),
    )
