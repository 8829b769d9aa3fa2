"""Applying any optax transformation, including those that ask for the loss."""

from collections.abc import Callable
from typing import Any

import jax
import optax


def apply(
    optimizer: optax.GradientTransformation,
    opt_state: optax.OptState,
    params: Any,
    gradient: Any,
    value: jax.Array,
    value_fn: Callable[[Any], jax.Array],
) -> tuple[Any, optax.OptState]:
    """The new parameters and optimiser state. Only a line search calls `value_fn`."""
    update = optax.with_extra_args_support(optimizer).update
    changes, opt_state = update(
        gradient, opt_state, params, value=value, grad=gradient, value_fn=value_fn
    )
    return optax.apply_updates(params, changes), opt_state


def checkpointed_state(opt_state: Any) -> optax.OptState:
    """What a checkpoint keeps of one of our optimisers: the state of its first transformation.

    Each is a chain inside `optax.inject_hyperparams`, so the rest follows from the settings.
    """
    return opt_state.inner_state[0]


def with_checkpointed_state(opt_state: Any, stored: optax.OptState) -> optax.OptState:
    return opt_state._replace(inner_state=(stored, *opt_state.inner_state[1:]))
