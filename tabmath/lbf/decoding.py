"""Writing trees in prefix order. Every way of decoding is a loop around `step`.

Rows that have finished their tree are left as they are, so a batch needs no branches.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from tabmath.domains import token_arrays
from tabmath.domains.programs import PAD
from tabmath.lbf.dynamic_loop import repeat
from tabmath.networks.dropout import Dropout, drop
from tabmath.networks.gts import IMPOSSIBLE, Gts, Memory, Place

Params = Any


class Stack(NamedTuple):
    """The goal of the node to be written, and the operators above it from the root down."""

    goal: jax.Array  # [rows, hidden]
    height: jax.Array  # [rows]
    operators: jax.Array  # [rows, levels]
    waiting: jax.Array  # [rows, levels]; whether the left subtree is still being written.
    held: jax.Array  # [rows, levels, hidden]; the right goal's seed, and then the left subtree.
    last: jax.Array  # [rows]; the latest leaf.
    used: jax.Array  # [rows, tokens]

    @property
    def place(self) -> Place:
        parent, waiting = (_pick(each, self.height - 1) for each in (self.operators, self.waiting))
        return Place(parent, jnp.where(self.height > 0, ~waiting, -1), self.last, self.used)


class Node(NamedTuple):
    """What the network makes of the node to be written."""

    log_probs: jax.Array  # [rows, tokens]
    attention: jax.Array  # [rows, words]


def start(memory: Memory, size: int) -> Stack:
    """For trees of up to `size` tokens."""
    (rows, hidden), levels = memory.root.shape, max(size // 2, 1)
    empty = jnp.zeros((rows, levels), int)
    held, used = jnp.zeros((rows, levels, hidden)), jnp.zeros(memory.token_bias.shape, bool)
    return Stack(memory.root, empty[:, 0], empty, empty > 0, held, empty[:, 0], used)


def step(
    model: Gts,
    params: Params,
    memory: Memory,
    stack: Stack,
    choose: Callable[[Node], tuple[jax.Array, jax.Array | None]],
    dropout: Dropout | None = None,
) -> tuple[Stack, Node, jax.Array]:
    """Scores a node, writes the tokens that `choose` gives, and moves on to the next node.

    `choose` also says which row each token continues, or None for its own.
    """
    network, place = model.bind(params), stack.place
    features, attention = network.attend(memory, stack.goal, place)
    features = drop(features, dropout, 0)
    node = Node(network.score(memory, features, place), attention)
    tokens, parents = choose(node)
    if parents is not None:
        stack, features = jax.tree.map(lambda rows: rows[parents], (stack, features))
    stack = _open(model, params, stack, features, tokens)
    is_leaf, written = tokens >= model.operators, tokens[:, None] == jnp.arange(stack.used.shape[1])
    stack = stack._replace(last=jnp.where(is_leaf, tokens, stack.last), used=stack.used | written)
    return _close(model, params, stack, _pick(memory.embeddings, tokens), is_leaf), node, tokens


def _pick(array: jax.Array, index: jax.Array) -> jax.Array:
    """One entry of each row."""
    return array.at[jnp.arange(len(index)), index].get(mode="clip")


def _open(model: Gts, params: Params, stack: Stack, node: jax.Array, tokens: jax.Array) -> Stack:
    """Goes down to the left child in the rows that wrote an operator."""
    rows = token_arrays.is_operator(tokens, model.operators)
    goal, seed = jax.lax.cond(
        rows.any(), lambda: model.bind(params).split(node, tokens), lambda: (stack.goal, stack.goal)
    )
    top = rows[:, None] & (jnp.arange(stack.held.shape[1]) == stack.height[:, None])
    return stack._replace(
        goal=jnp.where(rows[:, None], goal, stack.goal),
        height=stack.height + rows,
        operators=jnp.where(top, tokens[:, None], stack.operators),
        waiting=stack.waiting | top,
        held=jnp.where(top[..., None], seed[:, None], stack.held),
    )


def _close(model: Gts, params: Params, stack: Stack, leaf: jax.Array, rows: jax.Array) -> Stack:
    """Merges the subtrees that a leaf completes, and goes on to the next right child."""
    levels = jnp.arange(stack.held.shape[1])
    rows &= stack.waiting.any(1)  # Nothing uses the embedding of a whole tree.
    height = jnp.where(rows, (stack.waiting * levels).max(1) + 1, stack.height)

    def merge(done: jax.Array, inputs: tuple, right: jax.Array) -> jax.Array:
        params, stack, height = inputs
        level = stack.height - 1 - done
        left, operator = _pick(stack.held, level), _pick(stack.operators, level)
        merged = model.bind(params).merge(left, right, operator)
        return jnp.where((level >= height)[:, None], merged, right)

    merges = (stack.height - height).max()
    left = repeat(merge, (params, stack, height), leaf, merges, len(levels))
    goal = jax.lax.cond(
        rows.any(),
        lambda: model.bind(params).right_goal(_pick(stack.held, height - 1), left),
        lambda: stack.goal,
    )
    top = rows[:, None] & (levels == height[:, None] - 1)
    return stack._replace(
        goal=jnp.where(rows[:, None], goal, stack.goal),
        height=height,
        waiting=stack.waiting & ~top,
        held=jnp.where(top[..., None], left[:, None], stack.held),
    )


def allowed(
    trees: jax.Array, least: jax.Array, most: jax.Array, tokens: int, signs: int
) -> jax.Array:
    """[rows, tokens]: what may come next, for each tree to end with `least` to `most` tokens.

    With the two equal, this is the paper's tree regularisation. A whole tree allows nothing.
    The first `signs` of the tokens are operators.
    """
    written, operators = token_arrays.sizes(trees), token_arrays.is_operator(trees, signs).sum(1)
    open_nodes = 2 * operators + 1 - written
    operator, operand = operators < most // 2, (open_nodes > 1) | (written + 1 >= least)
    by_class = jnp.where(jnp.arange(tokens) < signs, operator[:, None], operand[:, None])
    return by_class & (open_nodes > 0)[:, None]


def log_likelihood(
    model: Gts, params: Params, memory: Memory, trees: jax.Array, dropout: Dropout | None = None
) -> jax.Array:
    """Teacher forcing: ln p of each of [rows, size] trees. It has a gradient."""

    def force(place: jax.Array, inputs: tuple, carry: tuple) -> tuple[Stack, jax.Array]:
        (params, memory, trees, dropout), (stack, total) = inputs, carry
        here = dropout and dropout.at(place)
        stack, node, tokens = step(
            model, params, memory, stack, lambda _: (trees[:, place], None), here
        )
        written = tokens[:, None] == jnp.arange(node.log_probs.shape[1])
        return stack, total + jnp.where(written, node.log_probs, 0).sum(1)

    size, longest = trees.shape[1], token_arrays.sizes(trees).max()
    carry = (start(memory, size), jnp.zeros(len(trees)))
    return repeat(force, (params, memory, trees, dropout), carry, longest, size)[1]


class Decoded(NamedTuple):
    trees: jax.Array  # [rows, size]
    log_probs: jax.Array  # [rows, size, tokens]; the network's own, whatever was allowed.
    attention: jax.Array  # [rows, size, words]


def decode(
    model: Gts, params: Params, memory: Memory, bias: jax.Array, least: jax.Array, most: jax.Array
) -> Decoded:
    """Takes the allowed token with the best ln p + `bias`, which is [rows, size, tokens].

    Zeros make it greedy, Gumbel noise samples, and a large bias forces a token.
    """
    rows, size, tokens = bias.shape

    def write(place: jax.Array, carry: tuple[Stack, Decoded]) -> tuple[Stack, Decoded]:
        stack, decoded = carry
        may = allowed(decoded.trees, least, most, tokens, model.operators)

        def choose(node: Node) -> tuple[jax.Array, None]:
            best = jnp.where(may, node.log_probs + bias[:, place], IMPOSSIBLE).argmax(1)
            return jnp.where(may.any(1), best, PAD), None

        stack, node, written = step(model, params, memory, stack, choose)
        new = Decoded(written, node.log_probs, node.attention)
        return stack, jax.tree.map(lambda old, now: old.at[:, place].set(now), decoded, new)

    attention = jnp.zeros((rows, size, memory.states.shape[1]))
    empty = Decoded(jnp.full((rows, size), PAD), jnp.zeros(bias.shape), attention)
    return jax.lax.fori_loop(0, most.max(), write, (start(memory, size), empty))[1]
