"""Dropout that draws a byte for each value, since random bits are slow on a processor."""

import itertools

import jax
import jax.numpy as jnp
from flax import struct


@struct.dataclass
class Dropout:
    key: jax.Array
    rate: jax.Array | float  # Rounded to 256ths.

    def at(self, place: jax.Array | int) -> "Dropout":
        """An independent one for each place in the network or step in a loop."""
        return Dropout(jax.random.fold_in(self.key, place), self.rate)


def drop(values: jax.Array, dropout: Dropout | None, place: jax.Array | int) -> jax.Array:
    if dropout is None:
        return values
    words = jax.random.bits(dropout.at(place).key, (-(-values.size // 4),), jnp.uint32)
    draws = jax.lax.bitcast_convert_type(words, jnp.uint8).ravel()[: values.size]
    threshold = jnp.round(256 * dropout.rate)
    return jnp.where(draws.reshape(values.shape) >= threshold, values * 256 / (256 - threshold), 0)


class Masks:
    """Drops with a new mask at each call, in the order of tracing. With no key, it does not."""

    def __init__(self, key: jax.Array | None = None) -> None:
        self._key, self._places = key, itertools.count()

    def __call__(self, values: jax.Array, rate: float) -> jax.Array:
        dropout = Dropout(self._key, rate) if rate and self._key is not None else None
        return drop(values, dropout, next(self._places))
