"""PromptPG's losses, as pure functions of the parameters and a batch of rewarded picks."""

import functools
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp

from tabmath.promptpg import policy
from tabmath.promptpg.policy import Params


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
    mask: Any = None  # [batch]: False for a failed call or padding


def loss(params: Params, batch: Batch, exact: bool = True) -> jax.Array:
    """The loss that `train_step` descends: `replay_loss` given a replay, or else `reinforce_loss`.

    Args:
        params: The policy's weights, as in `State.params`.
        batch: A row that is masked, or whose reward or features are not finite, is left out.
        exact: Whether to allow for drawing without replacement. The paper does not.

    Returns:
        A scalar.
    """
    return (replay_loss if batch.replay else reinforce_loss)(params, batch, exact)


def reinforce_loss(params: Params, batch: Batch, exact: bool = True) -> jax.Array:
    """-Σ r · ln π(picks | p), from Algorithm 1 (Lu et al., 2023). Arguments as for `loss`."""
    batch = masked(batch)
    return -(batch.rewards * _log_probabilities(logits(params, batch), batch.picks, exact)).sum()


def replay_loss(params: Params, batch: Batch, exact: bool = True) -> jax.Array:
    """Σ (r - τ · ln(π / π_start) - baseline(p))² / 2, and a prior (Richemond et al., 2024).

    It is least at π ∝ π_start · exp(r / τ), whichever policy drew the picks. Arguments are as for
    `loss`, and the batch must have a replay.
    """
    batch = masked(batch)
    if not (replay := batch.replay):
        raise ValueError("replay_loss needs a batch with a Replay.")
    drawn = _log_probabilities(logits(params, batch), batch.picks, exact)
    moved = drawn - _log_probabilities(replay.start, batch.picks, exact)
    unexplained = batch.rewards - policy.REWARD_PER_LOGIT * moved
    advantages = unexplained - jax.lax.stop_gradient(_baselines(unexplained, replay))
    return (replay.weights * advantages**2).sum() / 2 + policy.penalty(params)


def logits(params: Params, batch: Batch) -> jax.Array:
    """[batch, candidates]."""
    start = batch.replay.start if batch.replay else None
    return policy.scores(params, batch.problems, batch.candidates, start)


def masked(batch: Batch) -> Batch:
    """With a mask that also leaves out rows that are not finite, and zeros in all masked rows."""
    chex.assert_rank([batch.problems, batch.candidates, batch.picks, batch.rewards], [2, 2, 2, 1])
    chex.assert_equal_shape_prefix([batch.problems, batch.picks, batch.rewards], 1)
    mask = jnp.isfinite(batch.rewards) & jnp.isfinite(batch.problems).all(-1)
    if batch.mask is not None:
        chex.assert_equal_shape([batch.mask, batch.rewards])
        mask &= jnp.asarray(batch.mask, bool)
    if replay := batch.replay:
        mask &= replay.weights > 0
        replay = replay._replace(weights=jnp.where(mask, replay.weights, 0))
    problems = jnp.where(mask[:, None], batch.problems, 0)
    rewards = jnp.where(mask, batch.rewards, 0)
    return batch._replace(problems=problems, rewards=rewards, replay=replay, mask=mask)


def _log_probabilities(logits: jax.Array, picks: jax.Array, exact: bool) -> jax.Array:
    return jax.vmap(functools.partial(policy.log_probability, exact=exact))(logits, picks)


def _baselines(rewards: jax.Array, replay: Replay) -> jax.Array:
    """Each row's problem's mean, drawn towards the mean of all when it has few replies."""
    real = (replay.weights > 0).astype(rewards.dtype)

    def by_problem(values: jax.Array) -> jax.Array:
        totals = jax.ops.segment_sum(real * values, replay.problem_ids, len(rewards))
        return totals[replay.problem_ids]

    shares = real / jnp.maximum(by_problem(real) + replay.pooling, 1)
    common = (shares * rewards).sum() / jnp.maximum(shares.sum(), 1e-9)
    return common + shares * by_problem(rewards - common)
