"""The pure core of both learners: draw examples, then learn from their rewards."""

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


class Replay(NamedTuple):
    """What lets a batch hold picks that any policy drew, and keeps ours close to its start."""

    start: jax.Array  # [batch, candidates]: the starting policy's logits
    problem_ids: jax.Array  # [batch], each under batch: rows with one id share a baseline
    weights: jax.Array  # [batch]: how many replies each row stands for; 0 for padding
    pooling: jax.Array | float = 2.0  # How many replies' weight the common baseline has in each.


class Batch(NamedTuple):
    problems: jax.Array  # [batch, features]
    candidates: jax.Array  # [candidates, features]
    picks: jax.Array  # [batch, shots], from `sample`
    rewards: jax.Array  # [batch]: more is better; the paper's are +1 right and -1 wrong
    replay: Replay | None = None  # Without it, the step is Algorithm 1's.
    mask: jax.Array | None = None  # [batch]: False for a failed call or padding


@functools.partial(jax.jit, static_argnames=("feature_size", "embedding_size"))
def init(
    key: jax.Array, feature_size: int, embedding_size: int = 128, learning_rate: float = 1e-3
) -> State:
    """The paper's policy, with random weights."""
    features = jnp.zeros((1, feature_size))
    params = policy.Policy(embedding_size).init(key, features, features)["params"]
    return _state(params, learning_rate)


def init_correction(
    trait_count: int, cand_number: int, feature_size: int, learning_rate: float = 0.02
) -> State:
    """Our policy, which at first is its start. A problem has `trait_count` features."""
    return _state(policy.no_correction(trait_count, cand_number, feature_size), learning_rate)


def _state(params: Params, learning_rate: float) -> State:
    return State(params, optax.scale_by_adam().init(params), jnp.float32(learning_rate))


@functools.partial(jax.jit, static_argnames="shot_number")
def sample(
    params: Params,
    problems: jax.Array,
    candidates: jax.Array,
    key: jax.Array,
    shot_number: int = 2,
    start: jax.Array | None = None,
) -> jax.Array:
    """Draws without replacement (Gumbel top-k). Returns [batch, shots], in the order drawn."""
    chex.assert_rank([problems, candidates], 2)
    if shot_number > len(candidates):
        raise ValueError(f"Cannot draw {shot_number} of {len(candidates)} candidates.")
    logits = jax.nn.log_softmax(policy.scores(params, problems, candidates, start))
    return jax.lax.top_k(logits + jax.random.gumbel(key, logits.shape), shot_number)[1]


def loss(params: Params, batch: Batch, exact: bool = True) -> tuple[jax.Array, jax.Array]:
    """The loss and the logits. Its gradient is REINFORCE's, -Σ advantage · ∇ ln π(picks | p).

    In Algorithm 1 the advantage is the reward r. With a replay the loss is Σ advantage² / 2, with
    advantage = r - τ · ln(π / π_start) - baseline(p) (Richemond et al., 2024). That is least at
    π ∝ π_start · exp(r / τ), whichever policy drew the picks.
    """
    batch = _masked(batch)
    replay = batch.replay
    logits = policy.scores(params, batch.problems, batch.candidates, replay and replay.start)
    log_probability = jax.vmap(functools.partial(policy.log_probability, exact=exact))
    drawn = log_probability(logits, batch.picks)
    if replay is None:
        return -(batch.rewards * drawn).sum(), logits
    moved = drawn - log_probability(replay.start, batch.picks)
    unexplained = batch.rewards - policy.REWARD_PER_LOGIT * moved
    advantages = unexplained - jax.lax.stop_gradient(_baselines(unexplained, replay))
    return (replay.weights * advantages**2).sum() / 2 + policy.penalty(params), logits


def _masked(batch: Batch) -> Batch:
    """With a mask that also leaves out rows that are not finite, and zeros in all masked rows."""
    mask = jnp.isfinite(batch.rewards) & jnp.isfinite(batch.problems).all(-1)
    if batch.mask is not None:
        mask &= jnp.asarray(batch.mask, bool)
    if replay := batch.replay:
        mask &= replay.weights > 0
        replay = replay._replace(weights=jnp.where(mask, replay.weights, 0))
    problems = jnp.where(mask[:, None], batch.problems, 0)
    rewards = jnp.where(mask, batch.rewards, 0)
    return batch._replace(problems=problems, rewards=rewards, replay=replay, mask=mask)


def _baselines(rewards: jax.Array, replay: Replay) -> jax.Array:
    """Each row's problem's mean, drawn towards the mean of all when it has few replies."""
    real = (replay.weights > 0).astype(rewards.dtype)

    def by_problem(values: jax.Array) -> jax.Array:
        totals = jax.ops.segment_sum(real * values, replay.problem_ids, len(rewards))
        return totals[replay.problem_ids]

    shares = real / jnp.maximum(by_problem(real) + replay.pooling, 1)
    common = (shares * rewards).sum() / jnp.maximum(shares.sum(), 1e-9)
    return common + shares * by_problem(rewards - common)


@functools.partial(jax.jit, static_argnames="exact")
def train_step(
    state: State, batch: Batch, key: jax.Array | None = None, *, exact: bool = True
) -> tuple[State, dict[str, jax.Array]]:
    """One Adam step. A row that is masked, or whose reward or features are not finite, is left
    out. With no row left, or a gradient that is not finite, the state stays as it was.

    `key` is for the signature that all of tabmath's steps share; the randomness is in `sample`.
    """
    chex.assert_rank(list(batch[:4]), [2, 2, 2, 1])
    chex.assert_equal_shape_prefix([batch.problems, batch.picks, batch.rewards], 1)
    batch = _masked(batch)
    (value, logits), gradients = jax.value_and_grad(loss, has_aux=True)(state.params, batch, exact)
    directions, moments = optax.scale_by_adam().update(gradients, state.moments)
    params = jax.tree.map(lambda p, d: p - state.learning_rate * d, state.params, directions)

    rewarded = jnp.asarray(batch.mask)
    usable = rewarded.any() & jnp.isfinite(optax.tree.norm(gradients))
    updated = state._replace(params=params, moments=moments)
    state = jax.tree.map(functools.partial(jnp.where, usable), updated, state)
    log_chances = jax.nn.log_softmax(logits)
    entropies = -(jnp.exp(log_chances) * log_chances).sum(-1)
    count = jnp.maximum(rewarded.sum(), 1)
    return state, {
        "loss": value,
        "reward": (batch.rewards * rewarded).sum() / count,
        "entropy": (entropies * rewarded).sum() / count,
    }
