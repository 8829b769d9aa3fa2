"""Beam search for the most probable trees."""

import functools
import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from tabmath.domains.programs import PAD
from tabmath.lbf import decoding
from tabmath.lbf.decoding import Node, Params, Stack
from tabmath.networks.gts import IMPOSSIBLE, Gts, Memory


class Beams(NamedTuple):
    trees: jax.Array  # [batch, width, size]; best first.
    log_probs: jax.Array  # [batch, width]


@functools.partial(jax.jit, static_argnames=("model", "width"))
def beam_search(
    model: Gts,
    params: Params,
    words: jax.Array,
    positions: jax.Array,
    width: int = 5,
    layout: Any = None,
) -> Beams:
    """Finds each problem's most probable trees.

    Args:
        model: The network, as in `state.rules.model`.
        params: Its weights.
        words: [batch, words, ids], a `Batch`'s.
        positions: [batch, leaves], a `Batch`'s.
        width: How many trees to keep.
        layout: A `Batch`'s, if its domain has one.

    Returns:
        `trees`, [batch, width, size] and best first; and their `log_probs`, [batch, width].
    """
    import chex  # Only tracing needs it, and a short run does none.

    chex.assert_rank([words, positions], [3, 2])
    chex.assert_equal_shape_prefix([words, positions], 1)
    memory = model.bind(params).encode(words, positions, layout)
    most, size = model.largest_tree((positions >= 0).sum(1)), model.largest_tree(positions.shape[1])
    return of_memory(model, params, memory, most, size, width, model.least_log_prob)[0]


def of_memory(
    model: Gts,
    params: Params,
    memory: Memory,
    most: jax.Array,
    size: int,
    width: int,
    floor: float = -math.inf,
) -> tuple[Beams, jax.Array]:
    """Trees of up to `most` tokens; and at each node ln p, [batch, width, size, tokens].

    The search does not wait for a tree whose ln p is below `floor`, and gives it as IMPOSSIBLE.
    """
    batch = len(most)
    most = jnp.where(memory.word_bias[:, 0] == 0, most, 1)  # Rows of padding end at once.
    memory, most = jax.tree.map(lambda rows: jnp.repeat(rows, width, axis=0), (memory, most))
    rows, tokens = memory.token_bias.shape

    def may_follow(trees: jax.Array) -> jax.Array:
        return decoding.allowed(trees, jnp.ones_like(most), most, tokens, model.operators)

    def extend(carry: tuple[jax.Array, Stack, jax.Array, jax.Array, jax.Array]) -> tuple:
        place, stack, trees, totals, nodes = carry
        may = may_follow(trees)

        def best(node: Node) -> tuple[jax.Array, jax.Array, jax.Array]:
            # Column 0 is PAD, by which a whole tree stays in the beam.
            gains = jnp.column_stack([jnp.zeros(rows), node.log_probs])
            gains = jnp.where(jnp.column_stack([~may.any(1), may]), gains, -jnp.inf)
            top, index = jax.lax.top_k((totals[:, None] + gains).reshape(batch, -1), width)
            beam, column = jnp.divmod(index, tokens + 1)
            parents = beam + width * jnp.arange(batch)[:, None]
            return column.ravel() + PAD, parents.ravel(), top.ravel()

        stack, node, _ = decoding.step(model, params, memory, stack, lambda node: best(node)[:2])
        written, parents, totals = best(node)
        nodes = nodes.at[:, place].set(node.log_probs)[parents]
        return place + 1, stack, trees[parents].at[:, place].set(written), totals, nodes

    totals = jnp.where(jnp.arange(rows) % width == 0, 0, IMPOSSIBLE)
    empty = (jnp.full((rows, size), PAD), totals, jnp.zeros((rows, size, tokens)))
    _, _, *found = jax.lax.while_loop(
        lambda carry: (carry[0] < size) & (may_follow(carry[2]).any(1) & (carry[3] >= floor)).any(),
        extend,
        (jnp.int32(0), decoding.start(memory, size), *empty),
    )
    trees, totals, nodes = (array.reshape(batch, width, *array.shape[1:]) for array in found)
    return Beams(trees, jnp.where(totals < floor, IMPOSSIBLE, totals)), nodes
