"""Trees as padded arrays of tokens, on the device."""

import jax

from tabmath.domains.programs import PAD


def is_operator(tokens: jax.Array, operators: int) -> jax.Array:
    return (tokens >= 0) & (tokens < operators)


def sizes(trees: jax.Array) -> jax.Array:
    return (trees != PAD).sum(-1)
