"""The pure core of Algorithm 1: draw examples, then learn from their rewards."""

import functools
from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
import optax

from tabmath.promptpg import policy
from tabmath.promptpg.policy import Params


class State(NamedTuple):
    params: Params
    moments: optax.OptState
    learning_rate: jax.Array


class Batch(NamedTuple):
    problems: jax.Array  # [batch, features]
    candidates: jax.Array  # [candidates, features]
    picks: jax.Array  # [batch, shots], from `sample`
    rewards: jax.Array  # [batch]: +1 right, -1 wrong, 0 for padding or a failed call


@functools.partial(jax.jit, static_argnames=("feature_size", "embedding_size"))
def init(
    key: jax.Array, feature_size: int, embedding_size: int = 128, learning_rate: float = 1e-3
) -> State:
    features = jnp.zeros((1, feature_size))
    params = policy.Policy(embedding_size).init(key, features, features)["params"]
    return State(params, optax.scale_by_adam().init(params), jnp.float32(learning_rate))


@functools.partial(jax.jit, static_argnames="shot_number")
def sample(
    params: Params, problems: jax.Array, candidates: jax.Array, key: jax.Array, shot_number: int = 2
) -> jax.Array:
    """Draws without replacement (Gumbel top-k). Returns [batch, shots], in the order drawn."""
    chex.assert_rank([problems, candidates], 2)
    if shot_number > len(candidates):
        raise ValueError(f"Cannot draw {shot_number} of {len(candidates)} candidates.")
    logits = jax.nn.log_softmax(policy.scores(params, problems, candidates))
    return jax.lax.top_k(logits + jax.random.gumbel(key, logits.shape), shot_number)[1]


def loss(params: Params, batch: Batch, exact: bool = True) -> tuple[jax.Array, jax.Array]:
    """REINFORCE, -Σ r · ln π(picks | p) over the batch, and the logits."""
    logits = policy.scores(params, batch.problems, batch.candidates)
    log_probability = jax.vmap(functools.partial(policy.log_probability, exact=exact))
    return -(batch.rewards * log_probability(logits, batch.picks)).sum(), logits


@functools.partial(jax.jit, static_argnames="exact")
def train_step(
    state: State, batch: Batch, key: jax.Array | None = None, *, exact: bool = True
) -> tuple[State, dict[str, jax.Array]]:
    """One Adam step. A batch with no reward at all leaves the state as it was.

    `key` is for the signature that all of tabmath's steps share; the randomness is in `sample`.
    """
    chex.assert_rank(list(batch), [2, 2, 2, 1])
    chex.assert_equal_shape_prefix([batch.problems, batch.picks, batch.rewards], 1)
    (value, logits), gradients = jax.value_and_grad(loss, has_aux=True)(state.params, batch, exact)
    directions, moments = optax.scale_by_adam().update(gradients, state.moments)
    params = jax.tree.map(lambda p, d: p - state.learning_rate * d, state.params, directions)

    rewarded = batch.rewards != 0
    updated = state._replace(params=params, moments=moments)
    state = jax.tree.map(functools.partial(jnp.where, rewarded.any()), updated, state)
    entropies = jax.scipy.special.entr(jax.nn.softmax(logits)).sum(-1)
    count = jnp.maximum(rewarded.sum(), 1)
    return state, {
        "loss": value,
        "reward": batch.rewards.sum() / count,
        "entropy": (entropies * rewarded).sum() / count,
    }
