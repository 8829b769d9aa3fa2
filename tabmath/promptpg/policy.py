"""The policy π(e | p), a softmax over the candidates e, in the paper's form."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp

type Params = dict[str, Any]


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


def scores(params: Params, problems: jax.Array, candidates: jax.Array) -> Any:
    """The logits, [problems, candidates]."""
    # Scores are large and close together, so a TPU's default rounding would reorder them.
    with jax.default_matmul_precision("highest"):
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
