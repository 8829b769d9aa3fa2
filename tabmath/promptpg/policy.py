"""The policy π(e | p), a softmax over the candidates e, in the paper's form and in ours."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp

type Params = dict[str, Any]

# The gain in reward, in standard deviations of its noise, that is worth one logit.
REWARD_PER_LOGIT = 0.06
# How large the correction's weights are expected to be, before any reward is seen.
_PRIOR_DEVIATIONS = {"shared": 0.2, "own": 0.4}


class Policy(nn.Module):
    """The paper's logits, h(e)·h(p), where h is one linear layer on a frozen encoder's features."""

    embedding_size: int

    @nn.compact
    def __call__(self, problems: jax.Array, candidates: jax.Array) -> jax.Array:
        bound = problems.shape[-1] ** -0.5

        def initializer(key: jax.Array, shape: Any, dtype: Any = jnp.float32) -> jax.Array:
            """PyTorch's default, which the published runs started from."""
            return jax.random.uniform(key, shape, dtype, -bound, bound)

        h = nn.Dense(self.embedding_size, kernel_init=initializer, bias_init=initializer, name="h")
        return h(problems) @ h(candidates).T


def no_correction(trait_count: int, cand_number: int, feature_size: int) -> Params:
    """Our weights: some shared through the candidates' features, and some each candidate's own."""
    return {
        "shared": jnp.zeros((feature_size, trait_count)),
        "own": jnp.zeros((cand_number, trait_count)),
    }


def effects(params: Params, candidates: Any) -> Any:
    """What each candidate's logit gains for each trait of a problem, [candidates, traits]."""
    return (candidates @ params["shared"] + params["own"]) / REWARD_PER_LOGIT


def penalty(params: Params) -> Any:
    """The negative logarithm of the correction's Gaussian prior."""
    return sum(((params[name] / size) ** 2).sum() / 2 for name, size in _PRIOR_DEVIATIONS.items())


def scores(
    params: Params, problems: jax.Array, candidates: jax.Array, start: jax.Array | None = None
) -> Any:
    """The logits, [problems, candidates]: the paper's or, given a `start`, that corrected."""
    # Scores are large and close together, so a TPU's default rounding would reorder them.
    with jax.default_matmul_precision("highest"):
        if start is not None:
            return start + problems @ effects(params, candidates).T
        return Policy(len(params["h"]["bias"])).apply({"params": params}, problems, candidates)


def log_probability(logits: jax.Array, picks: jax.Array, exact: bool) -> jax.Array:
    """ln π(picks) for one problem's [candidates] logits and [shots] picks, in the order drawn.

    Exactly, each pick is normalised over the candidates that were still left (Plackett-Luce).
    Otherwise over all of them, as if picks could repeat, which is the paper's form.
    """
    if not exact:
        return jax.nn.log_softmax(logits)[picks].sum()
    unpicked = (jnp.arange(len(logits)) != picks[:, None]).all(0)
    # One pass over the pool serves every pick: what was left is the unpicked, and the later picks.
    rest = jax.nn.logsumexp(jnp.where(unpicked, logits, jnp.finfo(logits.dtype).min))
    left = jnp.logaddexp(rest, jax.lax.cumlogsumexp(logits[picks], reverse=True))
    return (logits[picks] - left).sum()
