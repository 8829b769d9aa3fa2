"""Prefix trees as arrays of tokens, and their values in float32.

A token is an index into `equations.OPERATORS`, or FIRST_OPERAND plus an index into the problem's
operands, or PAD after the tree's end. NaN is the value of an invalid tree. It is only ever
compared, so it cannot reach a loss.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from tabmath import equations

ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER = range(len(equations.OPERATORS))
FIRST_OPERAND = len(equations.OPERATORS)
PAD = -1

RELATIVE_TOLERANCE = 1e-5  # Beside the absolute one, since float32 has only seven digits.
_EPSILON = 2.0**-23


class Shape(NamedTuple):
    """A tree's structure, which changing a token for another of its class leaves alone."""

    ends: jax.Array  # [size]; where the subtree at each node stops.
    branches: jax.Array  # [size // 2]; the operators' nodes, last first, so children come first.
    operators: jax.Array  # How many.


def is_operator(tokens: jax.Array, operators: int = FIRST_OPERAND) -> jax.Array:
    """The language of tables has more `operators`."""
    return (tokens >= 0) & (tokens < operators)


def sizes(trees: jax.Array) -> jax.Array:
    return (trees != PAD).sum(-1)


def shape_of(tree: jax.Array) -> Shape:
    nodes, branch = jnp.arange(len(tree)), is_operator(tree)
    change = jnp.where(branch, 1, -1)
    wanted = jnp.cumsum(change)  # Subtrees still to write after each token, less one.
    closes = (nodes >= nodes[:, None]) & (wanted == (wanted - change - 1)[:, None])
    branches = jnp.flip(jnp.sort(jnp.where(branch, nodes, -1)))[: max(len(tree) // 2, 1)]
    return Shape(closes.argmax(1) + 1, branches, branch.sum())


def apply(operator: jax.Array, left: jax.Array, right: jax.Array) -> jax.Array:
    # jnp.power would be called one value at a time.
    size = jnp.exp(right * jnp.log(jnp.abs(left)))
    half = jnp.abs(right / 2 - jnp.round(right / 2))
    sign = jnp.where((left >= 0) | (half == 0), 1, jnp.where(half == 0.5, -1, jnp.nan))
    results = (left + right, left - right, left * right, left / right, sign * size)
    result = _choose(operator, results)
    return jnp.where(jnp.abs(result) <= float(equations.LARGEST), result, jnp.nan)


def _choose(operator: jax.Array, options: tuple[jax.Array, ...]) -> jax.Array:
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
    whole = (value == jnp.round(value)) & (jnp.abs(value) < 1 / _EPSILON)
    return jnp.where(from_exact & whole, 0, _EPSILON * jnp.abs(value) + 1e-30)


def _apply_bounded(
    operator: jax.Array, a: jax.Array, a_error: jax.Array, b: jax.Array, b_error: jax.Array
) -> tuple[jax.Array, jax.Array]:
    value = apply(operator, a, b)
    size, a_size, b_size = jnp.abs(value), jnp.abs(a), jnp.abs(b)
    of_sum = a_error + b_error
    of_product = a_size * b_error + b_size * a_error + a_error * b_error
    # A divisor that might be zero, as 0.1 + 0.2 - 0.3 is, leaves no bound.
    of_quotient = (a_error + size * b_error) / jnp.maximum(b_size - b_error, 0)
    log, log_error = jnp.abs(jnp.log(a_size)), a_error / jnp.maximum(a_size - a_error, 0)
    spread = (b_size + b_error) * log_error + log * b_error + 2 * _EPSILON * (1 + b_size * log)
    of_power = jnp.where((a < 0) & (b_error > 0), jnp.inf, size * jnp.expm1(spread) + 1e-30)
    of_power = jnp.where((a == 0) & (a_error == 0) & (b > b_error), 0, of_power)
    error = _choose(operator, (of_sum, of_sum, of_product, of_quotient, of_power))
    return value, error + _rounding(value, error == 0)


def tolerance(answer: jax.Array) -> jax.Array:
    return float(equations.TOLERANCE) + RELATIVE_TOLERANCE * jnp.abs(answer)


@jax.jit
def evaluate(trees: jax.Array, operands: jax.Array) -> jax.Array:
    """The values of [batch, size] trees over [batch, operands].

    A division by zero, a complex power, 0 ^ 0 or an overflow makes a tree invalid, and gives NaN.

    >>> evaluate(jnp.array([[DIVIDE, 5, 6], [DIVIDE, 6, 5]]), jnp.array([[0.0, 4.0]] * 2)).tolist()
    [0.0, nan]
    """
    return jax.vmap(bounded_value)(trees, operands)[0]


def reaches(tree: jax.Array, operands: jax.Array, answer: jax.Array) -> jax.Array:
    """Whether one tree is within the tolerance of the answer, however it was rounded."""
    value, error = bounded_value(tree, operands)
    gap, error = jnp.abs(value - answer), error + _EPSILON * jnp.abs(answer)
    # The second test refuses 200001 for 200000, where rounding cannot explain the gap.
    return (gap + error <= tolerance(answer)) & (gap - error <= float(equations.TOLERANCE))
