"""The five operators of arithmetic: exactly, in the search, and on the device."""

import dataclasses
import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

from tabmath import equations
from tabmath.domains.operators import Operator

NUMBER = 1  # The only type.
EPSILON = 2.0**-23  # Of float32.

type Bounded = tuple[jax.Array, jax.Array]  # A value, and a bound on its rounding error.


@dataclasses.dataclass(frozen=True)
class ArithmeticOperator(Operator):
    """Its `search` holds the NumPy function by which the catalogue tries it, if that does."""

    on_device: Callable[[jax.Array, jax.Array], jax.Array]
    # The error that the operands' own errors cause in a result of this size.
    error: Callable[[Bounded, Bounded, jax.Array], jax.Array]


def _power(base: jax.Array, exponent: jax.Array) -> jax.Array:
    # jnp.power would be called one value at a time.
    size = jnp.exp(exponent * jnp.log(jnp.abs(base)))
    half = jnp.abs(exponent / 2 - jnp.round(exponent / 2))
    return size * jnp.where((base >= 0) | (half == 0), 1, jnp.where(half == 0.5, -1, jnp.nan))


def _sum_error(left: Bounded, right: Bounded, size: jax.Array) -> jax.Array:
    return left[1] + right[1]


def _product_error(left: Bounded, right: Bounded, size: jax.Array) -> jax.Array:
    (a, a_error), (b, b_error) = left, right
    return jnp.abs(a) * b_error + jnp.abs(b) * a_error + a_error * b_error


def _quotient_error(left: Bounded, right: Bounded, size: jax.Array) -> jax.Array:
    """A divisor that might be zero, as 0.1 + 0.2 - 0.3 is, leaves no bound."""
    (_, a_error), (b, b_error) = left, right
    return (a_error + size * b_error) / jnp.maximum(jnp.abs(b) - b_error, 0)


def _power_error(left: Bounded, right: Bounded, size: jax.Array) -> jax.Array:
    (a, a_error), (b, b_error) = left, right
    a_size, b_size = jnp.abs(a), jnp.abs(b)
    log, log_error = jnp.abs(jnp.log(a_size)), a_error / jnp.maximum(a_size - a_error, 0)
    spread = (b_size + b_error) * log_error + log * b_error + 2 * EPSILON * (1 + b_size * log)
    error = jnp.where((a < 0) & (b_error > 0), jnp.inf, size * jnp.expm1(spread) + 1e-30)
    return jnp.where((a == 0) & (a_error == 0) & (b > b_error), 0, error)


def _operator(sign: str, search: tuple, on_device: Callable, error: Callable) -> ArithmeticOperator:
    exact, wording = functools.partial(equations.apply, sign), f"{{}} {sign} {{}}"
    return ArithmeticOperator(
        sign, NUMBER, NUMBER, NUMBER, exact, wording, search, on_device, error
    )


# Stored solvers and the public functions on arrays follow this order.
OPERATORS = (
    _operator("+", (np.add,), jnp.add, _sum_error),
    _operator("-", (np.subtract,), jnp.subtract, _sum_error),
    _operator("*", (np.multiply,), jnp.multiply, _product_error),
    _operator("/", (np.divide,), jnp.divide, _quotient_error),
    _operator("^", (), _power, _power_error),
)
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER = range(5)
FIRST_OPERAND = len(OPERATORS)
