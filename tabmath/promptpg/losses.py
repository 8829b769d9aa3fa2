"""PromptPG's losses, as pure functions of the parameters and a batch of rewarded picks."""

import functools
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp

from tabmath.promptpg import policy, reranker
from tabmath.promptpg.policy import Params

_RANKS = {"rewards": 1, "problems": 2, "start": 2, "pairs": 3, "traits": 2}


class Batch(NamedTuple):
    """For Algorithm 1: picks that the present policy drew."""

    problems: jax.Array  # [batch, features]
    candidates: jax.Array  # [candidates, features]
    picks: jax.Array  # [batch, shots], from `sample`
    rewards: jax.Array  # [batch]: more is better; the paper's are +1 right and -1 wrong
    mask: Any = None  # [batch]: False for a failed call or padding


class Replay(NamedTuple):
    """For our policy: picks that any policy drew, which can be learned from again and again."""

    picks: jax.Array  # [batch, shots]
    start: jax.Array  # [batch, shots]: the start's logit for each pick, less the problem's best
    pairs: jax.Array  # [batch, shots, features], less what is usual for the problem
    traits: jax.Array  # [batch, traits]
    rewards: jax.Array  # [batch], in deviations of their noise
    problem_ids: jax.Array  # [batch], each under batch: rows with one id share a baseline
    mask: Any = None
    pooling: jax.Array | float = 2.0  # How many replies' weight the common baseline has in each.


def loss(params: Params, batch: Batch | Replay, exact: bool = True) -> jax.Array:
    """The loss that `train_step` descends: `reinforce_loss`, or `replay_loss` for a `Replay`.

    Args:
        params: The policy's weights, as in `State.params`.
        batch: A row that is masked, or whose reward or features are not finite, is left out.
        exact: Whether REINFORCE allows for drawing without replacement. The paper does not.

    Returns:
        A scalar.
    """
    if isinstance(batch, Replay):
        return replay_loss(params, batch)
    return reinforce_loss(params, batch, exact)


def reinforce_loss(params: Params, batch: Batch, exact: bool = True) -> jax.Array:
    """-Σ r · ln π(picks | p), from Algorithm 1 (Lu et al., 2023). Arguments as for `loss`."""
    batch = masked(batch)
    logits = policy.scores(params, batch.problems, batch.candidates)
    log_probability = functools.partial(policy.log_probability, exact=exact)
    return -(batch.rewards * jax.vmap(log_probability)(logits, batch.picks)).sum()


def replay_loss(params: Params, batch: Replay) -> jax.Array:
    """Σ (r - Σ worth(pick | p) - baseline(p))² / 2, and a prior. Arguments as for `loss`.

    As τ · ln π is the worth less a constant, this is least at π ∝ exp(r / τ), whichever policy
    drew the picks (Richemond et al., 2024).
    """
    batch = masked(batch)
    own = (reranker.own_effects(params)[batch.picks] * batch.traits[:, None]).sum(-1)
    shared = (batch.pairs * reranker.shared_effects(params)).sum(-1)
    worths = reranker.trust(params) * batch.start + own + shared
    unexplained = batch.rewards - worths.sum(-1)
    baselines, common = jax.lax.stop_gradient(_baselines(unexplained, batch))
    # Each problem's own baseline has a prior too, without which this would not be one objective.
    shares = batch.pooling / jnp.maximum(_by_problem(batch.mask, batch), 1)
    squares = (unexplained - baselines) ** 2 + shares * (baselines - common) ** 2
    return (batch.mask * squares).sum() / 2 + reranker.penalty(params)


def masked[Rows: (Batch, Replay)](batch: Rows) -> Rows:
    """With a mask that also leaves out rows that are not finite, and zeros in all masked rows."""
    parts: dict[str, Any] = {n: getattr(batch, n) for n in _RANKS if n in batch._fields}
    parts["rewards"] = jnp.asarray(batch.rewards, float)  # They often come as a list of integers.
    chex.assert_rank([batch.picks, *parts.values()], [2, *map(_RANKS.__getitem__, parts)])
    chex.assert_equal_shape_prefix([batch.picks, *parts.values()], 1)
    mask = jnp.ones(len(batch.picks), bool)
    if batch.mask is not None:
        mask = jnp.asarray(batch.mask, bool)
        chex.assert_equal_shape([mask, parts["rewards"]])
    for part in parts.values():
        mask &= jnp.isfinite(part).reshape(len(mask), -1).all(-1)
    zeroed = {name: jnp.where(mask, part.T, 0).T for name, part in parts.items()}
    return batch._replace(**zeroed, mask=mask)


def _by_problem(values: jax.Array, replay: Replay) -> jax.Array:
    """For each row, the total over its problem's rows."""
    real = jnp.where(replay.mask, values, 0).astype(jnp.float32)
    return jax.ops.segment_sum(real, replay.problem_ids, len(real))[replay.problem_ids]


def _baselines(rewards: jax.Array, replay: Replay) -> tuple[jax.Array, jax.Array]:
    """Each row's problem's mean, drawn towards the common one when it has few replies; and that."""
    shares = replay.mask / jnp.maximum(_by_problem(replay.mask, replay) + replay.pooling, 1)
    common = (shares * rewards).sum() / jnp.maximum(shares.sum(), 1e-9)
    return common + shares * _by_problem(rewards - common, replay), common
