"""The policy π(e | p): a softmax over the candidates e of h(e)·h(p)."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np

Params = dict[str, Any]


class Policy(nn.Module):
    """h is one linear layer on a frozen encoder's features."""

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


def embed(params: Params, features: np.ndarray) -> np.ndarray:
    """h on the host. With no weights, the features at unit length, whose products are cosines."""
    if not params:
        return features / np.linalg.norm(features, axis=-1, keepdims=True)
    return features @ np.asarray(params["h"]["kernel"]) + np.asarray(params["h"]["bias"])


def log_probability(logits: jax.Array, picks: jax.Array, exact: bool) -> jax.Array:
    """ln π(picks) for one problem's [candidates] logits and [shots] picks, in the order drawn.

    Exactly, each pick is normalised over the candidates that were still left (Plackett-Luce).
    Otherwise over all of them, as if picks could repeat, which is the paper's form.
    """
    if not exact:
        return jax.nn.log_softmax(logits)[picks].sum()
    picked = jax.nn.one_hot(picks, len(logits), dtype=jnp.int32)
    left = jnp.cumsum(picked, axis=0) == picked
    return (logits[picks] - jax.nn.logsumexp(jnp.where(left, logits, -jnp.inf), axis=1)).sum()
