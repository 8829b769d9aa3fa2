"""T5 (Raffel et al., 2020) and BART (Lewis et al., 2020), on rows that hold several texts each.

T5 normalises before each part, has no biases, and adds relative positions to attention's scores.
BART normalises after each part, and adds absolute positions to the embeddings.
"""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from tabmath.networks import attention
from tabmath.networks.dropout import Masks
from tabmath.networks.packing import Rows

ACTIVATIONS: dict[str, Callable[[jax.Array], jax.Array]] = {
    "relu": nn.relu,
    "gelu": functools.partial(nn.gelu, approximate=False),
    "gelu_new": nn.gelu,
}


@dataclasses.dataclass(frozen=True)
class Config:
    family: str  # t5 or bart
    encoder_layers: int
    decoder_layers: int
    heads: int
    head_size: int
    width: int
    mlp_size: int
    vocabulary_size: int
    context_size: int
    epsilon: float
    activation: str
    dropout: float
    attention_dropout: float
    mlp_dropout: float
    gated: bool = False
    tied: bool = True  # The output layer is the embedding.
    input_scale: float = 1.0
    output_scale: float = 1.0
    buckets: int = 0  # Of relative positions.
    max_distance: int = 0

    @property
    def is_t5(self) -> bool:
        return self.family == "t5"


class Memory(NamedTuple):
    """What one attention reads. Each [rows, heads, length, head_size]."""

    keys: jax.Array
    values: jax.Array


def _norm(config: Config) -> nn.Module:
    if config.is_t5:
        return nn.RMSNorm(config.epsilon)
    return nn.LayerNorm(config.epsilon, use_fast_variance=False)


def _dense(config: Config, features: int) -> nn.Module:
    return nn.Dense(features, use_bias=not config.is_t5)


class Attention(nn.Module):
    config: Config

    def setup(self) -> None:
        config, inner = self.config, self.config.heads * self.config.head_size
        self.query, self.key, self.value = (_dense(config, inner) for _ in range(3))
        self.output = _dense(config, config.width)

    def remember(self, x: jax.Array) -> Memory:
        heads = self.config.heads
        return Memory(*(attention.split_heads(part(x), heads) for part in (self.key, self.value)))

    def __call__(self, x: jax.Array, memory: Memory, bias: jax.Array, drop: Masks) -> jax.Array:
        config = self.config
        scale = 1.0 if config.is_t5 else config.head_size**-0.5
        queries = attention.split_heads(self.query(x) * scale, config.heads)
        dropping = functools.partial(drop, rate=config.attention_dropout)
        return self.output(attention.attend(queries, *memory, bias, dropping))


class Layer(nn.Module):
    """Its methods are its parts, in order. An encoder's layer has no `read_source`."""

    config: Config

    def setup(self) -> None:
        config = self.config
        self.own, self.source = Attention(config), Attention(config)
        self.own_norm, self.source_norm, self.mlp_norm = (_norm(config) for _ in range(3))
        self.up, self.gate = (_dense(config, config.mlp_size) for _ in range(2))
        self.down = _dense(config, config.width)

    def _before(self, norm: nn.Module, x: jax.Array) -> Any:
        return norm(x) if self.config.is_t5 else x

    def _after(self, norm: nn.Module, x: jax.Array, change: jax.Array, drop: Masks) -> Any:
        x += drop(change, self.config.dropout)
        return x if self.config.is_t5 else norm(x)

    def read_own(self, x: jax.Array, bias: jax.Array, drop: Masks) -> jax.Array:
        seen = self._before(self.own_norm, x)
        return self._after(
            self.own_norm, x, self.own(seen, self.own.remember(seen), bias, drop), drop
        )

    def read_cached(
        self, x: jax.Array, cache: Memory, position: jax.Array, bias: jax.Array
    ) -> tuple[jax.Array, Memory]:
        """`read_own` when every token is the next of its own text, with its own row of `cache`."""
        seen = self._before(self.own_norm, x).reshape(-1, 1, x.shape[-1])
        store = functools.partial(jax.lax.dynamic_update_slice_in_dim, start_index=position, axis=2)
        cache = jax.tree.map(store, cache, self.own.remember(seen))
        change = self.own(seen, cache, bias, Masks()).reshape(x.shape)
        return self._after(self.own_norm, x, change, Masks()), cache

    def read_source(self, x: jax.Array, memory: Memory, bias: jax.Array, drop: Masks) -> jax.Array:
        change = self.source(self._before(self.source_norm, x), memory, bias, drop)
        return self._after(self.source_norm, x, change, drop)

    def transform(self, x: jax.Array, drop: Masks) -> jax.Array:
        config, seen = self.config, self._before(self.mlp_norm, x)
        activate = ACTIVATIONS[config.activation]
        hidden = (
            activate(self.gate(seen)) * self.up(seen) if config.gated else activate(self.up(seen))
        )
        return self._after(self.mlp_norm, x, self.down(drop(hidden, config.mlp_dropout)), drop)


class Stack(nn.Module):
    """The encoder's or the decoder's layers, with what comes before and after them."""

    config: Config
    is_decoder: bool

    def setup(self) -> None:
        config = self.config
        count = config.decoder_layers if self.is_decoder else config.encoder_layers
        self.layers, self.norm = [Layer(config) for _ in range(count)], _norm(config)
        shape = (
            (config.buckets, config.heads) if config.is_t5 else (config.context_size, config.width)
        )
        self.positions = self.param("positions", nn.initializers.normal(), shape)

    def enter(self, x: jax.Array, positions: jax.Array, drop: Masks) -> jax.Array:
        x = x if self.config.is_t5 else self.norm(x + self.positions[positions])
        return drop(x, self.config.dropout)

    def leave(self, x: jax.Array, drop: Masks) -> jax.Array:
        return drop(self.norm(x), self.config.dropout) if self.config.is_t5 else x

    def bias(self, visible: jax.Array, queries: jax.Array) -> jax.Array:
        """For attention among its own tokens. `queries` are places along `visible`'s last axis."""
        ahead = jnp.arange(visible.shape[-1]) - queries[:, None]
        bias = attention.mask(visible & (ahead <= 0) if self.is_decoder else visible)
        if not self.config.is_t5:
            return bias
        sizes = self.config.buckets, self.config.max_distance
        buckets = attention.distance_buckets(ahead, *sizes, both_ways=not self.is_decoder)
        return bias + self.positions[buckets].transpose(2, 0, 1)


class EncoderDecoder(nn.Module):
    config: Config

    def setup(self) -> None:
        config, normal = self.config, nn.initializers.normal()
        self.encoder, self.decoder = Stack(config, False), Stack(config, True)
        shape = (config.vocabulary_size, config.width)
        self.words = self.param("words", normal, shape)
        self.outputs = self.words if config.tied else self.param("outputs", normal, shape)
        if not config.is_t5:
            self.output_bias = self.param("output_bias", nn.initializers.zeros, shape[:1])

    def __call__(self, source: Rows, target: Rows, drop: Masks | None = None) -> jax.Array:
        """The logits of the token after each of `target`'s, [rows, length, vocabulary]."""
        drop = drop or Masks()
        memories = self.encode(source, drop)
        x, own_bias = self._enter(self.decoder, target, drop)
        source_bias = attention.mask(attention.same_text(target.segments, source.segments))
        for layer, memory in zip(self.decoder.layers, memories, strict=True):
            x = layer.read_own(x, own_bias, drop)
            x = layer.transform(layer.read_source(x, memory, source_bias, drop), drop)
        return self._logits(x, drop)

    def encode(self, source: Rows, drop: Masks) -> list[Memory]:
        """What each of the decoder's layers reads of the source."""
        x, bias = self._enter(self.encoder, source, drop)
        for layer in self.encoder.layers:
            x = layer.transform(layer.read_own(x, bias, drop), drop)
        x = self.encoder.leave(x, drop)
        return [layer.source.remember(x) for layer in self.decoder.layers]

    def step(
        self,
        tokens: jax.Array,
        position: jax.Array,
        caches: list[Memory],
        memories: list[Memory],
        visible: jax.Array,
    ) -> tuple[jax.Array, list[Memory]]:
        """The next logits for [rows, n] outputs, which see [rows, n, length] of the source."""
        drop, room = Masks(), caches[0].keys.shape[2]
        x = self.decoder.enter(self.words[tokens] * self.config.input_scale, position, drop)
        own_bias = self.decoder.bias(jnp.ones((1, 1, room), bool), position[None])
        source_bias, filled = attention.mask(visible), []
        for layer, cache, memory in zip(self.decoder.layers, caches, memories, strict=True):
            x, cache = layer.read_cached(x, cache, position, own_bias)
            x = layer.transform(layer.read_source(x, memory, source_bias, drop), drop)
            filled.append(cache)
        return self._logits(x, drop), filled

    def _enter(self, stack: Stack, rows: Rows, drop: Masks) -> tuple[jax.Array, jax.Array]:
        x = stack.enter(self.words[rows.tokens] * self.config.input_scale, rows.positions, drop)
        visible = attention.same_text(rows.segments, rows.segments)
        return x, stack.bias(visible, jnp.arange(x.shape[1]))

    def _logits(self, x: jax.Array, drop: Masks) -> jax.Array:
        x = self.decoder.leave(x, drop) * self.config.output_scale
        logits = jnp.einsum("rtw,vw->rtv", x, self.outputs)
        return logits if self.config.is_t5 else logits + jax.lax.stop_gradient(self.output_bias)
