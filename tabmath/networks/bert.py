"""BERT (Devlin et al., 2019) and its variations, on rows that may hold several texts end to end."""

import dataclasses

import flax.linen as nn
import jax
import jax.numpy as jnp

from tabmath.networks import attention
from tabmath.networks.dropout import Masks

_DROPOUT = 0.1
_FARTHEST = 128  # MPNet's distances from here on share a bucket.


@dataclasses.dataclass(frozen=True)
class BertConfig:
    layers: int
    heads: int
    width: int
    mlp_size: int
    vocabulary_size: int
    context_size: int
    epsilon: float
    buckets: int = 0  # MPNet has a bias for each bucket of distances, and no token types.

    @property
    def is_large(self) -> bool:
        """Of BERT-base's width or more, and so slow on a processor."""
        return self.width >= 768


def _norm(config: BertConfig, name: str) -> nn.Module:
    return nn.LayerNorm(config.epsilon, use_fast_variance=False, name=name)


class Layer(nn.Module):
    config: BertConfig

    @nn.compact
    def __call__(self, x: jax.Array, context: jax.Array, bias: jax.Array, drop: Masks) -> jax.Array:
        """Updates the states `x`, each of which reads the states of `context` that it can see."""
        config = self.config

        def project(name: str, source: jax.Array) -> jax.Array:
            return attention.split_heads(nn.Dense(config.width, name=name)(source), config.heads)

        queries, keys, values = (
            project("query", x),
            project("key", context),
            project("value", context),
        )
        queries *= queries.shape[-1] ** -0.5
        read = attention.attend(queries, keys, values, bias)
        change = nn.Dense(config.width, name="output")(read)
        x = _norm(config, "attention_norm")(x + drop(change, _DROPOUT))
        hidden = nn.gelu(nn.Dense(config.mlp_size, name="up")(x), approximate=False)
        change = nn.Dense(config.width, name="down")(hidden)
        return _norm(config, "mlp_norm")(x + drop(change, _DROPOUT))


class Bert(nn.Module):
    config: BertConfig

    @nn.compact
    def __call__(
        self,
        tokens: jax.Array,
        positions: jax.Array,
        segments: jax.Array,
        wanted: jax.Array | None = None,
        dropout_key: jax.Array | None = None,
    ) -> jax.Array:
        """The last layer's states, [rows, length, width].

        The inputs are [rows, length]. A token sees only those with its own number in `segments`.
        With `wanted`, [rows, n], the last layer is computed at those places alone.
        """
        config, drop = self.config, Masks(dropout_key)
        x = nn.Embed(config.vocabulary_size, config.width, name="words")(tokens)
        # Fine-tuning would move the pieces that it meets away from those that it does not.
        x = jax.lax.stop_gradient(x)
        x += nn.Embed(config.context_size, config.width, name="positions")(positions)
        if not config.buckets:
            x += self.param("token_type", nn.initializers.zeros, (config.width,))
        x = _norm(config, "embedding_norm")(x)
        bias = attention.mask(attention.same_text(segments, segments))
        if config.buckets:
            bias += self._distance_bias(tokens.shape[1])
        for index in range(config.layers):
            context = x
            if index == config.layers - 1 and wanted is not None:
                x = jnp.take_along_axis(x, wanted[..., None], 1)
                bias = jnp.take_along_axis(bias, wanted[:, None, :, None], 2)
            x = Layer(config, name=f"layer_{index}")(x, context, bias, drop)
        return x

    def _distance_bias(self, length: int) -> jax.Array:
        """Returns [heads, length, length]."""
        count = self.config.buckets
        table = self.param("distances", nn.initializers.zeros, (count, self.config.heads))
        ahead = jnp.arange(length) - jnp.arange(length)[:, None]
        return table.T[:, attention.distance_buckets(ahead, count, _FARTHEST, both_ways=True)]
