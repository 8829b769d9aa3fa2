"""A GRU layer with PyTorch's formula. All but the recurrence itself is one large product."""

import functools

import flax.linen as nn
import jax
import jax.numpy as jnp

from tabmath.networks.linear import Linear, transposed


class Gru(nn.Module):
    size: int
    reverse: bool = False

    @nn.compact
    def __call__(self, inputs: jax.Array, mask: jax.Array) -> jax.Array:
        """[words, batch, width] and [words, batch] to [words, batch, size]. Padding gives zeros."""
        projected = Linear(3 * self.size, name="input")(inputs)
        start = nn.initializers.variance_scaling(1 / 3, "fan_in", "uniform")
        kernel = self.param("kernel", start, (self.size, 3 * self.size))
        # The state starts out mostly kept, so that far words count from the first steps.
        bias = self.param("bias", lambda _: jnp.repeat(jnp.array([0.0, 1.0, 0.0]), self.size))
        return _recur(self.reverse, projected, kernel, bias, mask[..., None].astype(inputs.dtype))


def _cell(from_input: jax.Array, from_state: jax.Array, state: jax.Array) -> jax.Array:
    ours, theirs = jnp.split(from_input, 3, axis=-1), jnp.split(from_state, 3, axis=-1)
    reset, keep = sigmoid(ours[0] + theirs[0]), sigmoid(ours[1] + theirs[1])
    return keep * state + (1 - keep) * jnp.tanh(ours[2] + reset * theirs[2])


def sigmoid(values: jax.Array) -> jax.Array:
    """Through tanh, which XLA computes faster than exp."""
    return 0.5 + 0.5 * jnp.tanh(0.5 * values)


# Left to itself, JAX would add to the kernel's gradient at every word, which is bound by memory.
@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _recur(
    reverse: bool, projected: jax.Array, kernel: jax.Array, bias: jax.Array, mask: jax.Array
) -> jax.Array:
    return _forward(reverse, projected, kernel, bias, mask)[0]


def _forward(
    reverse: bool, projected: jax.Array, kernel: jax.Array, bias: jax.Array, mask: jax.Array
) -> tuple[jax.Array, tuple[jax.Array, ...]]:
    def step(state: jax.Array, word: tuple[jax.Array, ...]) -> tuple[jax.Array, tuple]:
        from_input, real = word
        from_state = state @ kernel + bias
        following = real * _cell(from_input, from_state, state)
        return following, (following, from_state, state)

    zeros = jnp.zeros((projected.shape[1], len(kernel)), projected.dtype)
    _, (states, from_states, before) = jax.lax.scan(step, zeros, (projected, mask), reverse=reverse)
    return states, (kernel, projected, from_states, before, mask)


def _backward(reverse: bool, saved: tuple[jax.Array, ...], d_states: jax.Array) -> tuple:
    kernel, projected, from_states, before, mask = saved
    back = transposed(kernel)

    def step(d_later: jax.Array, word: tuple[jax.Array, ...]) -> tuple[jax.Array, tuple]:
        *inputs, real, d_output = word
        d_input, d_from_state, d_state = jax.vjp(_cell, *inputs)[1](real * (d_later + d_output))
        return d_state + d_from_state @ back, (d_input, d_from_state)

    words = (projected, from_states, before, mask, d_states)
    _, (d_projected, d_from_states) = jax.lax.scan(
        step, jnp.zeros_like(d_states[0]), words, reverse=not reverse
    )
    d_flat = d_from_states.reshape(-1, len(back))
    return d_projected, transposed(before.reshape(len(d_flat), -1)) @ d_flat, d_flat.sum(0), None


_recur.defvjp(_forward, _backward)
