"""Dropout that draws a byte for each value, since random bits are dear on a processor."""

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
