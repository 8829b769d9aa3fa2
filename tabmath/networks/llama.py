"""The Llama architecture (Touvron et al., 2023) and Qwen's variations of it, for generation."""

import dataclasses
import functools
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from tabmath.networks import paged_attention
from tabmath.networks.paged_attention import LayerCache, Layout

type Params = dict[str, Any]
type Rotation = tuple[jax.Array, jax.Array]  # Cosines and signed sines for a head's halves.
# Accelerators round by default, which would let a reply depend on its device and its batch.
_PRECISION = "highest"
_FEW_TOKENS = 128


class RopeScaling(NamedTuple):
    """Llama 3's: slow rotations become `factor` times slower, and fast ones stay as they are."""

    factor: float
    low_freq_factor: float  # A slow rotation makes fewer turns than this in the original context.
    high_freq_factor: float  # A fast one makes more than this.
    original_max_position_embeddings: int

    def speeds(self, frequencies: jax.Array) -> jax.Array:
        """What each frequency is multiplied by."""
        turns = self.original_max_position_embeddings * frequencies / (2 * jnp.pi)
        edges = jnp.array([self.low_freq_factor, self.high_freq_factor])
        return jnp.interp(turns, edges, jnp.array([1 / self.factor, 1]))


@dataclasses.dataclass(frozen=True)
class LlamaConfig:
    layers: int
    heads: int
    kv_heads: int
    head_size: int
    mlp_size: int
    vocabulary_size: int
    context_size: int
    rope_theta: float
    epsilon: float
    rope_scaling: RopeScaling | None = None
    qkv_bias: bool = False  # Qwen 2 has one.
    head_norms: bool = False  # Qwen 3 normalises each head's query and key.


class Projection(nn.Module):
    features: int
    use_bias: bool = False

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        initializer = nn.initializers.lecun_normal(in_axis=1, out_axis=0)
        weight = self.param("weight", initializer, (self.features, x.shape[1]))
        product = functools.partial(jnp.dot, preferred_element_type=jnp.float32)
        x = x.astype(weight.dtype)
        # A processor first repacks a product's right side, which only many tokens repay.
        if len(x) < _FEW_TOKENS:  # The barrier keeps XLA from swapping the sides back.
            y = jax.lax.optimization_barrier(product(weight, x.T)).T
        else:
            y = product(x, weight.T)
        if self.use_bias:
            y += self.param("bias", nn.initializers.zeros, (self.features,))
        return y


def _norm(config: LlamaConfig, name: str) -> nn.Module:
    return nn.RMSNorm(config.epsilon, name=name)


def _rotate(x: jax.Array, rotation: Rotation) -> jax.Array:
    """Rotary position embedding of [tokens, heads, head_size]."""
    cos, sin = rotation
    halves = x.reshape(*x.shape[:2], 2, -1)
    return (halves * cos + halves[:, :, ::-1] * sin).reshape(x.shape)


class Layer(nn.Module):
    config: LlamaConfig

    @nn.compact
    def __call__(
        self, x: jax.Array, rotation: Rotation, cache: LayerCache, layout: Layout
    ) -> tuple[jax.Array, LayerCache]:
        config = self.config
        tokens, width = x.shape
        ends = (config.heads, config.heads + config.kv_heads)
        qkv = Projection(
            (ends[1] + config.kv_heads) * config.head_size, config.qkv_bias, name="qkv"
        )
        heads = qkv(_norm(config, "attention_norm")(x)).reshape(tokens, -1, config.head_size)
        queries, keys, values = jnp.split(heads, ends, axis=1)
        if config.head_norms:
            queries = _norm(config, "query_norm")(queries)
            keys = _norm(config, "key_norm")(keys)
        cache = paged_attention.store(cache, _rotate(keys, rotation), values, layout)
        read = paged_attention.attend(_rotate(queries, rotation), cache, layout)
        x += Projection(width, name="output")(read.reshape(tokens, -1))

        gate_up = Projection(2 * config.mlp_size, name="gate_up")(_norm(config, "mlp_norm")(x))
        gate, up = jnp.split(gate_up, 2, axis=1)
        return x + Projection(width, name="down")(nn.silu(gate) * up), cache


class Head(nn.Module):
    config: LlamaConfig

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        normed = _norm(self.config, "norm")(x)
        return Projection(self.config.vocabulary_size, name="unembedding")(normed)


def empty_cache(config: LlamaConfig, pages: int) -> list[LayerCache]:
    shape = (config.kv_heads, pages, paged_attention.PAGE_SIZE, config.head_size)
    return [LayerCache(jnp.zeros(shape), jnp.zeros(shape)) for _ in range(config.layers)]


def forward(
    config: LlamaConfig, params: Params, cache: list[LayerCache], tokens: jax.Array, layout: Layout
) -> tuple[jax.Array, list[LayerCache]]:
    """The last hidden states, [tokens, features], and the new cache. Consumes the old cache.

    One layer is compiled and then called for each set of weights. That compiles many times faster
    than the whole stack, and a scan would copy every layer's weights on every step.
    """
    x, rotation = _embed(config, params["embedding"], tokens, layout.positions)
    new_cache = []
    for layer_params, layer_cache in zip(params["layers"], cache, strict=True):
        x, layer_cache = _apply_layer(config, layer_params, x, rotation, layer_cache, layout)
        new_cache.append(layer_cache)
    return x, new_cache


@functools.partial(jax.jit, static_argnums=0)
def predict(config: LlamaConfig, params: Params, x: jax.Array) -> tuple[jax.Array, jax.Array]:
    """From `params["head"]`: the logits, [tokens, vocabulary], and the likeliest next tokens."""
    with jax.default_matmul_precision(_PRECISION):
        logits: Any = Head(config).apply({"params": params}, x)
    return logits, logits.argmax(1)


@functools.partial(jax.jit, static_argnums=0)
def _embed(
    config: LlamaConfig, embedding: jax.Array, tokens: jax.Array, positions: jax.Array
) -> tuple[jax.Array, Rotation]:
    half = config.head_size // 2
    tokens_per_radian = config.rope_theta ** (jnp.arange(half) / half)
    if config.rope_scaling:
        tokens_per_radian /= config.rope_scaling.speeds(1 / tokens_per_radian)
    angles = positions[:, None, None, None] / tokens_per_radian
    rotation = jnp.cos(angles), jnp.sin(angles) * jnp.array([[-1], [1]])
    return embedding[tokens].astype(jnp.float32), rotation


@functools.partial(jax.jit, static_argnums=0, donate_argnums=4)
def _apply_layer(config: LlamaConfig, params: Params, *inputs: Any) -> Any:
    with jax.default_matmul_precision(_PRECISION):
        return Layer(config).apply({"params": params}, *inputs)
