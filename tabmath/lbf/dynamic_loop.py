"""A loop whose length is found at run time, and that still has a gradient."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp


def repeat[State](
    body: Callable[[jax.Array, Any, State], State],
    inputs: Any,
    state: State,
    count: jax.Array,
    limit: int,
) -> State:
    """`state = body(step, inputs, state)`, `count` times, where `count` is at most `limit`.

    `lax.scan` would pay for `limit` steps, and `lax.fori_loop` has no reverse gradient. Only the
    states are stored, so the backward pass runs each step again. `body` must close over no array.
    """

    @jax.custom_vjp
    def run(inputs: Any, state: State, count: jax.Array) -> State:
        return jax.lax.fori_loop(0, count, lambda step, old: body(step, inputs, old), state)

    def forward(inputs: Any, state: State, count: jax.Array) -> tuple[State, tuple]:
        def take(step: jax.Array, carry: tuple[State, State]) -> tuple[State, State]:
            old, history = carry
            history = jax.tree.map(lambda past, now: past.at[step].set(now), history, old)
            return body(step, inputs, old), history

        empty = jax.tree.map(lambda leaf: jnp.zeros((limit, *leaf.shape), leaf.dtype), state)
        state, history = jax.lax.fori_loop(0, count, take, (state, empty))
        return state, (inputs, history, count)

    def backward(saved: tuple, d_state: State) -> tuple:
        inputs, history, count = saved

        def undo(done: jax.Array, carry: tuple[Any, State]) -> tuple[Any, State]:
            (d_inputs, d_state), step = carry, count - 1 - done
            old = jax.tree.map(lambda past: past[step], history)

            def smooth_body(*floats: Any) -> Any:
                return _floats(body(step, *_with_floats((inputs, old), floats)))

            d_more, d_state = jax.vjp(smooth_body, *_floats((inputs, old)))[1](d_state)
            return jax.tree.map(jnp.add, d_inputs, d_more), d_state

        zeros = jax.tree.map(jnp.zeros_like, _floats(inputs))
        return *jax.lax.fori_loop(0, count, undo, (zeros, _floats(d_state))), None

    run.defvjp(forward, backward)
    return run(inputs, state, count)


def _floats(tree: Any) -> Any:
    """None in place of the leaves that have no gradient."""
    return jax.tree.map(lambda x: x if jnp.issubdtype(x.dtype, jnp.floating) else None, tree)


def _with_floats(tree: Any, floats: Any) -> Any:
    return jax.tree.map(lambda old, new: old if new is None else new, tree, floats)
