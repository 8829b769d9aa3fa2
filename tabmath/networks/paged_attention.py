"""Causal attention over a paged key-value cache, for tokens drawn from many sequences.

A step's tokens lie in one flat list, so that the matrix products see no padding. For attention they
are regrouped into spans: short runs of tokens that belong to one sequence.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp

from tabmath.networks.attention import HIDDEN

PAGE_SIZE = 16  # Tokens in a page, the unit in which sequences share a prefix.
BLOCK_PAGES = 32  # Pages read at a time; few enough to stay in a processor's cache.
BLOCK_SIZE = PAGE_SIZE * BLOCK_PAGES
_BLOCK_PARTS = 4  # A processor reads only as many parts of a sequence's last block as it must.


class LayerCache(NamedTuple):
    keys: jax.Array  # [kv_heads, pages, PAGE_SIZE, head_size]
    values: jax.Array


class Spans(NamedTuple):
    """Those of one width."""

    tokens: jax.Array  # [spans, width] place in the token list
    ends: jax.Array  # [spans] one past the span's last position; 0 if it is unused
    pages: jax.Array  # [spans, max_pages] the pages of the span's sequence, in order


class Layout(NamedTuple):
    """Where each token of a step belongs. Padding has position -1."""

    positions: jax.Array  # [tokens] place in its sequence
    pages: jax.Array  # [tokens] the page that receives its key and value
    cells: jax.Array  # [tokens] place among the spans' tokens, laid end to end
    spans: tuple[Spans, ...]


class _Sums(NamedTuple):
    """Of a running softmax (Milakov and Gimelshein, 2018)."""

    peak: jax.Array
    total: jax.Array
    output: jax.Array


def store(cache: LayerCache, keys: jax.Array, values: jax.Array, layout: Layout) -> LayerCache:
    """Writes [tokens, kv_heads, head_size] keys and values to their pages."""
    kv_heads, page_count = cache.keys.shape[:2]
    pages = jnp.where(layout.positions >= 0, layout.pages, page_count)
    places = jnp.arange(kv_heads), pages[:, None], layout.positions[:, None] % PAGE_SIZE
    return LayerCache(
        cache.keys.at[places].set(keys, mode="drop"),
        cache.values.at[places].set(values, mode="drop"),
    )


def attend(queries: jax.Array, cache: LayerCache, layout: Layout) -> jax.Array:
    """Maps [tokens, heads, head_size] queries to what they read, in the same shape."""

    def attend_span(parts: int, span: Spans) -> jax.Array:
        asking = queries[span.tokens], layout.positions[span.tokens]
        return _attend_span(*asking, span.ends, span.pages, cache, parts)

    def one_by_one(spans: Spans) -> jax.Array:
        unused = jnp.zeros((spans.tokens.shape[1], *queries.shape[1:]))
        used = functools.partial(attend_span, _BLOCK_PARTS)
        return jax.lax.map(
            lambda span: jax.lax.cond(span.ends, used, lambda _: unused, span), spans
        )

    at_once = jax.vmap(functools.partial(attend_span, 1))
    read = [jax.lax.platform_dependent(s, cpu=one_by_one, default=at_once) for s in layout.spans]
    return jnp.concatenate([each.reshape(-1, *queries.shape[1:]) for each in read])[layout.cells]


def _attend_span(
    queries: jax.Array,
    positions: jax.Array,
    end: jax.Array,
    pages: jax.Array,
    cache: LayerCache,
    parts: int,
) -> jax.Array:
    width, heads, head_size = queries.shape
    kv_heads = len(cache.keys)
    group = heads // kv_heads
    queries = queries.reshape(width, kv_heads, group, head_size).swapaxes(0, 1)
    queries = queries.reshape(kv_heads, width * group, head_size) * head_size**-0.5
    positions = jnp.repeat(positions, group)

    def add(size: int, block: jax.Array, sums: _Sums) -> _Sums:
        """The block's first `size` tokens."""
        chosen = jax.lax.dynamic_slice_in_dim(pages, block * BLOCK_PAGES, size // PAGE_SIZE)
        keys, values = (
            part.at[:, chosen].get(mode="promise_in_bounds").reshape(kv_heads, size, head_size)
            for part in cache
        )
        visible = block * BLOCK_SIZE + jnp.arange(size) <= positions[:, None]
        # Made apart, so that XLA can run the products and the softmax as one kernel.
        scores = queries @ keys.mT + jax.lax.optimization_barrier(jnp.where(visible, 0, HIDDEN))
        peak = jnp.maximum(sums.peak, scores.max(-1, keepdims=True))
        weights, decay = jnp.exp(scores - peak), jnp.exp(sums.peak - peak)
        total = sums.total * decay + weights.sum(-1, keepdims=True)
        return _Sums(peak, total, sums.output * decay + weights @ values)

    def add_block(block: jax.Array, sums: _Sums) -> _Sums:
        part_size = BLOCK_SIZE // parts
        by_parts = [functools.partial(add, part_size * (1 + more)) for more in range(parts)]
        return jax.lax.switch((end - 1 - block * BLOCK_SIZE) // part_size, by_parts, block, sums)

    column = (kv_heads, width * group, 1)
    empty = _Sums(jnp.full(column, HIDDEN), jnp.zeros(column), jnp.zeros_like(queries))
    sums = jax.lax.fori_loop(0, -(-end // BLOCK_SIZE), add_block, empty)
    output = sums.output / jnp.maximum(sums.total, 1)  # A used span's is at least its peak's 1.
    return output.reshape(kv_heads, width, -1).swapaxes(0, 1).reshape(width, heads, head_size)
