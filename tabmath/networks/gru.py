"""A GRU layer with PyTorch's formula. All but the recurrence itself is one large product."""

import functools

import flax.linen as nn
import jax
import jax.numpy as jnp

type _Gates = list[jax.Array]  # For the reset gate, the update gate and the candidate.


class Gru(nn.Module):
    size: int
    reverse: bool = False

    @nn.compact
    def __call__(self, inputs: jax.Array, mask: jax.Array) -> jax.Array:
        """[words, batch, width] and [words, batch] to [words, batch, size]. Padding gives zeros."""
        # Split here, since XLA does not vectorise a slice of the loop's own slice.
        projected = jnp.split(nn.Dense(3 * self.size, name="input")(inputs), 3, axis=-1)
        start = nn.initializers.variance_scaling(1 / 3, "fan_in", "uniform")
        kernel = self.param("kernel", start, (self.size, 3 * self.size))
        # The state starts out mostly kept, so that far words count from the first steps.
        bias = self.param("bias", lambda _: jnp.repeat(jnp.array([0.0, 1.0, 0.0]), self.size))
        return _recur(self.reverse, projected, kernel, bias, mask[..., None].astype(inputs.dtype))


def _cell(from_input: _Gates, from_state: jax.Array, state: jax.Array) -> jax.Array:
    recurrent = jnp.split(from_state, 3, axis=-1)
    reset, keep = sigmoid(from_input[0] + recurrent[0]), sigmoid(from_input[1] + recurrent[1])
    return keep * state + (1 - keep) * jnp.tanh(from_input[2] + reset * recurrent[2])


def sigmoid(values: jax.Array) -> jax.Array:
    """Through tanh, which XLA computes faster than exp."""
    return 0.5 + 0.5 * jnp.tanh(0.5 * values)


# Left to itself, JAX would add to the kernel's gradient at every word, which is bound by memory.
@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _recur(
    reverse: bool, projected: _Gates, kernel: jax.Array, bias: jax.Array, mask: jax.Array
) -> jax.Array:
    return _forward(reverse, projected, kernel, bias, mask)[0]


def _forward(
    reverse: bool, projected: _Gates, kernel: jax.Array, bias: jax.Array, mask: jax.Array
) -> tuple[jax.Array, tuple]:
    def step(state: jax.Array, word: tuple) -> tuple[jax.Array, tuple]:
        from_input, real = word
        from_state = state @ kernel + bias
        following = real * _cell(from_input, from_state, state)
        return following, (following, from_state, state)

    zeros = jnp.zeros((mask.shape[1], len(kernel)), kernel.dtype)
    _, (states, from_states, before) = jax.lax.scan(step, zeros, (projected, mask), reverse=reverse)
    return states, (kernel, projected, from_states, before, mask)


def _backward(reverse: bool, saved: tuple, d_states: jax.Array) -> tuple:
    kernel, projected, from_states, before, mask = saved

    def step(d_later: jax.Array, word: tuple) -> tuple[jax.Array, tuple]:
        *inputs, real, d_output = word
        d_input, d_from_state, d_state = jax.vjp(_cell, *inputs)[1](real * (d_later + d_output))
        return d_state + d_from_state @ kernel.T, (d_input, d_from_state)

    words = (projected, from_states, before, mask, d_states)
    _, (d_projected, d_from_states) = jax.lax.scan(
        step, jnp.zeros_like(d_states[0]), words, reverse=not reverse
    )
    d_flat = d_from_states.reshape(-1, kernel.shape[1])
    return d_projected, before.reshape(len(d_flat), -1).T @ d_flat, d_flat.sum(0), None


_recur.defvjp(_forward, _backward)
