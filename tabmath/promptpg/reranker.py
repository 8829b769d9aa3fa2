"""Our policy: a softmax over what each example is expected to add to the reward.

    worth(e | p) = trust · start(e | p) + own(e) · traits(p) + shared · pair features(e, p)

The first two terms pick a shortlist from the pool, and the third reranks it. Rewards are in
deviations of their noise. The functions on weights take NumPy's arrays as well as JAX's.
"""

import functools
from typing import Any

import chex
import jax
import jax.numpy as jnp

from tabmath.promptpg.policy import Params

SHORTLIST = 64
TEMPERATURE = 0.06  # The worth that makes an example e times as likely to be drawn.
# Weights are stored in units of how large they are expected to be, before any reward is seen.
# So one learning rate suits them all, and none can outrun the evidence for it.
PRIOR_DEVIATIONS = {"log_trust": 1.0, "own": 0.4, "shared": 0.1}


def untrained(cand_number: int, trait_count: int, feature_count: int) -> Params:
    return {
        "log_trust": jnp.zeros(()),
        "own": jnp.zeros((cand_number, trait_count)),
        "shared": jnp.zeros(feature_count),
    }


def trust(params: Params) -> Any:
    """The worth of one of the start's logits. It falls if rewards say that the start is no help."""
    return jnp.e ** (PRIOR_DEVIATIONS["log_trust"] * params["log_trust"])


def own_effects(params: Params) -> Any:
    """What each candidate is worth for each trait of a problem, [candidates, traits]."""
    return PRIOR_DEVIATIONS["own"] * params["own"]


def shared_effects(params: Params) -> Any:
    """What each feature of a pair is worth."""
    return PRIOR_DEVIATIONS["shared"] * params["shared"]


def penalty(params: Params) -> jax.Array:
    """The negative logarithm of the Gaussian prior."""
    return sum(jnp.square(params[name]).sum() for name in PRIOR_DEVIATIONS) / jnp.float32(2)


@functools.partial(jax.jit, static_argnames="size")
def shortlist(
    params: Params,
    start: jax.Array,
    traits: jax.Array,
    key: jax.Array,
    temperature: jax.Array | float = TEMPERATURE,
    size: int = SHORTLIST,
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The first half of a draw from our policy (Gumbel top-k). `rerank` is the second.

    Args:
        params: The policy's weights, as in `State.params`.
        start: [batch, candidates], the start's logits.
        traits: [batch, traits].
        key: For the draws.
        temperature: One for all rows, or [batch].
        size: How many candidates to keep, at most.

    Returns:
        Their places and their noisy worths, each [batch, size]; and each row's entropy in nats.
    """
    chex.assert_rank([start, traits], 2)
    chex.assert_shape(params["own"], (start.shape[1], traits.shape[1]))
    temperature = jnp.reshape(temperature, (-1, 1))
    with jax.default_matmul_precision("highest"):
        worths = trust(params) * start + traits @ own_effects(params).T
    noisy = worths + temperature * jax.random.gumbel(key, worths.shape)
    best, places = jax.lax.top_k(noisy, min(size, start.shape[1]))
    return places, best, jax.scipy.special.entr(jax.nn.softmax(worths / temperature)).sum(-1)


@functools.partial(jax.jit, static_argnames="shot_number")
def rerank(params: Params, worths: jax.Array, pairs: jax.Array, shot_number: int = 2) -> jax.Array:
    """Picks from a shortlist.

    Args:
        params: The policy's weights.
        worths: [batch, size], from `shortlist`.
        pairs: [batch, size, features], of each problem with each candidate on its list.
        shot_number: How many to pick.

    Returns:
        [batch, shot_number] places on the shortlist, the best first.
    """
    chex.assert_equal_shape_prefix([worths, pairs], 2)
    return jax.lax.top_k(worths + (pairs * shared_effects(params)).sum(-1), shot_number)[1]
