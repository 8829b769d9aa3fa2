"""Prefix trees as arrays of tokens, and their values in float32.

A token is an index into `OPERATORS`, or FIRST_OPERAND plus an index into the problem's
operands, or PAD after the tree's end. NaN is the value of an invalid tree. It is only ever
compared, so it cannot reach a loss.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from tabmath import equations
from tabmath.domains import token_arrays
from tabmath.domains.arithmetic.operators import EPSILON, FIRST_OPERAND, OPERATORS

RELATIVE_TOLERANCE = 1e-5  # Beside the absolute one, since float32 has only seven digits.


class Shape(NamedTuple):
    """A tree's structure, which changing a token for another of its class leaves alone."""

    ends: jax.Array  # [size]; where the subtree at each node stops.
    branches: jax.Array  # [size // 2]; the operators' nodes, last first, so children come first.
    operators: jax.Array  # How many.


def shape_of(tree: jax.Array) -> Shape:
    nodes, branch = jnp.arange(len(tree)), token_arrays.is_operator(tree, FIRST_OPERAND)
    change = jnp.where(branch, 1, -1)
    wanted = jnp.cumsum(change)  # Subtrees still to write after each token, less one.
    closes = (nodes >= nodes[:, None]) & (wanted == (wanted - change - 1)[:, None])
    branches = jnp.flip(jnp.sort(jnp.where(branch, nodes, -1)))[: max(len(tree) // 2, 1)]
    return Shape(closes.argmax(1) + 1, branches, branch.sum())


def apply(operator: jax.Array, left: jax.Array, right: jax.Array) -> jax.Array:
    result = _choose(operator, [each.on_device(left, right) for each in OPERATORS])
    return jnp.where(jnp.abs(result) <= float(equations.LARGEST), result, jnp.nan)


def _choose(operator: jax.Array, options: list[jax.Array]) -> jax.Array:
    chosen = options[0]
    for index, option in enumerate(options[1:], 1):
        chosen = jnp.where(operator == index, option, chosen)
    return chosen


def leaf_values(tree: jax.Array, operands: jax.Array) -> jax.Array:
    return operands.at[tree - FIRST_OPERAND].get(mode="fill", wrap_negative_indices=False)


def bounded_value(tree: jax.Array, operands: jax.Array) -> tuple[jax.Array, jax.Array]:
    """One tree's value, and a bound on how far that lies from its value in exact arithmetic."""
    shape = shape_of(tree)

    def reduce(index: jax.Array, nodes: jax.Array) -> jax.Array:
        node = shape.branches[index]
        left, right = nodes[node + 1], nodes[shape.ends[node + 1]]
        return nodes.at[node].set(jnp.stack(_apply_bounded(tree[node], *left, *right)))

    values = leaf_values(tree, operands)
    nodes = jnp.stack([values, _rounding(values, jnp.bool_(True))], axis=1)
    value, error = jax.lax.fori_loop(0, shape.operators, reduce, nodes)[0]
    return jnp.where(jnp.isfinite(error), value, jnp.nan), error


def _rounding(value: jax.Array, from_exact: jax.Array) -> jax.Array:
    whole = (value == jnp.round(value)) & (jnp.abs(value) < 1 / EPSILON)
    return jnp.where(from_exact & whole, 0, EPSILON * jnp.abs(value) + 1e-30)


def _apply_bounded(
    operator: jax.Array, a: jax.Array, a_error: jax.Array, b: jax.Array, b_error: jax.Array
) -> tuple[jax.Array, jax.Array]:
    value = apply(operator, a, b)
    operands = (a, a_error), (b, b_error)
    error = _choose(operator, [each.error(*operands, jnp.abs(value)) for each in OPERATORS])
    return value, error + _rounding(value, error == 0)


def tolerance(answer: jax.Array) -> jax.Array:
    return float(equations.TOLERANCE) + RELATIVE_TOLERANCE * jnp.abs(answer)


@jax.jit
def evaluate(trees: jax.Array, operands: jax.Array) -> jax.Array:
    """Runs trees in float32.

    Args:
        trees: [batch, size] tokens in prefix order, padded with -1.
        operands: [batch, operands], the values of the tokens from 5 on.

    Returns:
        [batch] values. A division by zero, a complex power, 0 ^ 0 or an overflow gives NaN.

    >>> evaluate(jnp.array([[3, 5, 6], [3, 6, 5]]), jnp.array([[0.0, 4.0]] * 2)).tolist()
    [0.0, nan]
    """
    import chex  # Solving imports this module, and should not wait for chex.

    chex.assert_rank([trees, operands], 2)
    chex.assert_equal_shape_prefix([trees, operands], 1)
    return jax.vmap(bounded_value)(trees, operands)[0]


def reaches(tree: jax.Array, operands: jax.Array, answer: jax.Array) -> jax.Array:
    """Whether one tree is within the tolerance of the answer, however it was rounded."""
    value, error = bounded_value(tree, operands)
    gap, error = jnp.abs(value - answer), error + EPSILON * jnp.abs(answer)
    # The second test refuses 200001 for 200000, where rounding cannot explain the gap.
    return (gap + error <= tolerance(answer)) & (gap - error <= float(equations.TOLERANCE))
