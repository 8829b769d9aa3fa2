"""Causal attention over a paged key-value cache, for tokens drawn from many sequences.

A step's tokens lie in one flat list, so that the matrix products see no padding. For attention they
are regrouped into spans: short runs of tokens that belong to one sequence.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

PAGE_SIZE = 16  # Tokens in a page, the unit in which sequences share a prefix.
BLOCK_PAGES = 8  # Pages read at a time; few enough to stay in a core's cache.
BLOCK_SIZE = PAGE_SIZE * BLOCK_PAGES


class LayerCache(NamedTuple):
    keys: jax.Array  # [pages, kv_heads, PAGE_SIZE, head_size]
    values: jax.Array


class Layout(NamedTuple):
    """Where each token of a step belongs. Padding has position -1."""

    positions: jax.Array  # [tokens] place in its sequence
    pages: jax.Array  # [tokens] the page that receives its key and value
    cells: jax.Array  # [tokens] place in the flattened span grid
    span_tokens: jax.Array  # [spans, width] place in the token list
    span_ends: jax.Array  # [spans] one past the span's last position; 0 if it is unused
    span_pages: jax.Array  # [spans, max_pages] the pages of the span's sequence, in order


def store(cache: LayerCache, keys: jax.Array, values: jax.Array, layout: Layout) -> LayerCache:
    """Writes [tokens, kv_heads, head_size] keys and values to their pages."""
    pages = jnp.where(layout.positions >= 0, layout.pages, len(cache.keys))
    offsets = layout.positions % PAGE_SIZE
    return LayerCache(
        cache.keys.at[pages, :, offsets].set(keys, mode="drop"),
        cache.values.at[pages, :, offsets].set(values, mode="drop"),
    )


def attend(queries: jax.Array, cache: LayerCache, layout: Layout) -> jax.Array:
    """Maps [tokens, heads, head_size] queries to what they read, in the same shape."""

    def attend_span(span: tuple[jax.Array, ...]) -> jax.Array:
        tokens, end, pages = span
        return _attend_span(queries[tokens], layout.positions[tokens], end, pages, cache)

    spans = (layout.span_tokens, layout.span_ends, layout.span_pages)
    # A processor does best with one span at a time, each reading only as far as it must.
    grid = jax.lax.platform_dependent(
        spans, cpu=lambda spans: jax.lax.map(attend_span, spans), default=jax.vmap(attend_span)
    )
    return grid.reshape(-1, *queries.shape[1:])[layout.cells]


def _attend_span(
    queries: jax.Array, positions: jax.Array, end: jax.Array, pages: jax.Array, cache: LayerCache
) -> jax.Array:
    """A running softmax over blocks of the cache (Milakov and Gimelshein, 2018)."""
    width, heads, head_size = queries.shape
    kv_heads = cache.keys.shape[1]
    group = heads // kv_heads
    queries = queries.reshape(width, kv_heads, group, head_size).swapaxes(0, 1)
    queries = queries.reshape(kv_heads, width * group, head_size) * head_size**-0.5
    positions = jnp.repeat(positions, group)
    lowest = jnp.finfo(queries.dtype).min

    def add_block(block: jax.Array, sums: tuple[jax.Array, ...]) -> tuple[jax.Array, ...]:
        peak, total, output = sums
        block_pages = jax.lax.dynamic_slice_in_dim(pages, block * BLOCK_PAGES, BLOCK_PAGES)
        keys, values = (
            part.at[block_pages]
            .get(mode="promise_in_bounds")
            .swapaxes(0, 1)
            .reshape(kv_heads, BLOCK_SIZE, head_size)
            for part in cache
        )
        visible = block * BLOCK_SIZE + jnp.arange(BLOCK_SIZE) <= positions[:, None]
        scores = jnp.where(visible, jnp.einsum("hqd,hkd->hqk", queries, keys), lowest)
        new_peak = jnp.maximum(peak, scores.max(-1, keepdims=True))
        weights, decay = jnp.exp(scores - new_peak), jnp.exp(peak - new_peak)
        total = total * decay + weights.sum(-1, keepdims=True)
        return new_peak, total, output * decay + jnp.einsum("hqk,hkd->hqd", weights, values)

    column = (kv_heads, width * group, 1)
    empty = (jnp.full(column, lowest), jnp.zeros(column), jnp.zeros_like(queries))
    _, total, output = jax.lax.fori_loop(0, -(-end // BLOCK_SIZE), add_block, empty)
    output = output / jnp.maximum(total, 1)  # A used span's total is at least its peak's 1.
    return output.reshape(kv_heads, width, -1).swapaxes(0, 1).reshape(width, heads, head_size)
