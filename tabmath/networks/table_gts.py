"""GTS for tables: an encoder of a question and its table's leaves, and a typed choice of tokens.

The table enters only through its leaves, so its length costs nothing.
"""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from tabmath.networks import attention
from tabmath.networks.dropout import Dropout, drop
from tabmath.networks.gts import IMPOSSIBLE, Gts, Memory, Place

WORD_RELATIONS, LEAF_RELATIONS = 6, 15  # Bits. The first says that the words mention the leaf.
MAX_TREE_SIZE = 31
_HEADS = 4
_UNRELATED = 0.25  # The likeness of most pairs of words, by a sentence encoder.


class Layout(NamedTuple):
    """What the encoder takes beside the words. It is padded with 0."""

    leaves: Any  # [batch, leaves, ids]; the features of each.
    types: Any  # [batch, constants + leaves]; bits.
    to_words: Any  # [batch, leaves, words]; bits.
    to_leaves: Any  # [batch, leaves, leaves]; bits.
    embeddings: Any  # [batch, words + leaves, width]; unit vectors from a frozen encoder.
    contents: Any = (
        None  # [batch, leaves, width]; the same, of a column's cells or a cell's header.
    )

    def map_ids(self, change: Callable[[jax.Array], jax.Array]) -> "Layout":
        """With the vocabulary's ids changed, as word dropout does."""
        return self._replace(leaves=change(self.leaves))


class Typed(NamedTuple):
    """What the decoder takes beside GTS's memory. Bits are held as floats, like the rest of it."""

    types: jax.Array  # [batch, tokens]
    to_leaves: jax.Array  # [batch, leaves, leaves]
    pending: jax.Array  # [batch, leaves, hidden]; what each leaf says while it is unused.


def _bits(array: jax.Array, count: int) -> jax.Array:
    return (array.astype(int)[..., None] >> jnp.arange(count) & 1).astype(jnp.float32)


class Relating(nn.Module):
    """Attention from the leaves, which their relations steer and add to (Shaw et al., 2018)."""

    @nn.compact
    def __call__(
        self, leaves: jax.Array, context: jax.Array, relations: jax.Array, bias: jax.Array
    ) -> jax.Array:
        size = leaves.shape[-1]

        # The layers have these names in stored solvers.
        query, key, value, output, down, up = (
            nn.Dense(features, name=f"Linear_{index}")
            for index, features in enumerate([size] * 5 + [2 * size])
        )
        heads = functools.partial(attention.split_heads, heads=_HEADS)
        normed = nn.LayerNorm()(leaves)
        steering = self.param("steering", nn.initializers.normal(1), (relations.shape[-1], _HEADS))
        scores = heads(query(normed)) @ heads(key(context)).mT * (size / _HEADS) ** -0.5
        scores += jnp.moveaxis(relations @ (2 * steering), -1, 1) + bias[:, None, None]
        weights = jax.nn.softmax(scores)
        read = (weights @ heads(value(context))).swapaxes(1, 2)
        related = weights.swapaxes(1, 2) @ relations
        leaves += output(jnp.concatenate([read, related], -1).reshape(*leaves.shape[:2], -1))
        return leaves + down(nn.gelu(up(nn.LayerNorm()(leaves))))


class TableGts(Gts):
    """Tokens are the operators, then the leaves that every table has, then the problem's own."""

    signatures: tuple[tuple[int, int, int], ...] = ()  # Each operator's left, right and result.
    root_type: int = 0
    frozen_size: int = 1  # The width of `Layout.embeddings`.
    reads_contents: bool = False
    relating_layers: int = 1
    # Less likely trees tend to run on to the largest size.
    least_log_prob: ClassVar[float] = -12.0
    searched_together: ClassVar[int] = 4  # Some still do, and keep the rest of their batch waiting.

    def setup(self) -> None:
        super().setup()
        size, width = self.hidden_size, self.embedding_size
        # "meaning" is its name in stored solvers.
        self.project = nn.Dense(width, use_bias=False, name="meaning")
        self.pointed = nn.Dense(width, use_bias=False)
        self.strengths = self.param("strengths", lambda _: jnp.array([1, 0.3, 0.3, 0, 0, 0, 1, 0]))
        self.leaf, self.relating, self.norm = nn.Dense(size), Relating(), nn.LayerNorm()
        self.pending, self.summary = nn.Dense(size), nn.Dense(size)
        self.following = nn.Dense(LEAF_RELATIONS + 2)
        self.further_relating = [Relating() for _ in range(self.relating_layers - 1)]
        if self.reads_contents:
            self.content = nn.Dense(width // 2, use_bias=False)

    @staticmethod
    def largest_tree(leaves: Any) -> Any:
        return 0 * leaves + MAX_TREE_SIZE

    def blank_inputs(self) -> tuple:
        one = jnp.ones((1, 1, 1), int)
        types = jnp.ones((1, self.constants + 1), int)
        embeddings = jnp.ones((1, 2, self.frozen_size))
        return one, one[0], Layout(one, types, one, one, embeddings, embeddings[:, :1])

    def encode(
        self,
        words: jax.Array,
        positions: jax.Array,
        layout: Layout | None = None,
        dropout: Dropout | None = None,
    ) -> Memory:
        assert layout
        count, mask, present = words.shape[1], words[..., 0] > 0, positions >= 0
        likeness = layout.embeddings[:, count:] @ layout.embeddings[:, :count].mT
        likeness = nn.relu(likeness - _UNRELATED) / (1 - _UNRELATED)
        lead = (likeness == likeness.max(1, keepdims=True)) * likeness  # Of each word's best leaf.
        to_words = jnp.concatenate(
            [_bits(layout.to_words, WORD_RELATIONS), likeness[..., None], lead[..., None]], -1
        )

        embeddings = self.project(layout.embeddings * self.frozen_size**0.5) / 2
        if dropout:  # Whole vectors, so that the network learns to do without any one of them.
            embeddings *= drop(jnp.ones((*embeddings.shape[:2], 1)), dropout, 10)
        features, strength = self._embed(layout.leaves), to_words @ self.strengths
        inputs = self._embed(words) + embeddings[:, :count] + self.pointed(strength.mT @ features)
        root, states = self._read_recurrent(inputs.swapaxes(0, 1), mask, dropout)

        # The words around a leaf's last mention, or else around the words most like it.
        last = to_words[..., 0] * (jnp.arange(count) >= positions[..., None])
        alike = jnp.where(last.any(-1, keepdims=True), last, to_words[..., -1] ** 2)
        pooled = alike / (alike.sum(-1, keepdims=True) + 0.02) @ states
        parts = [features + embeddings[:, count:] / 2, pooled, to_words.max(2)]
        if self.reads_contents:
            parts.append(self.content(layout.contents * self.frozen_size**0.5) / 4)
            kinship = nn.relu(layout.contents @ layout.embeddings[:, :count].mT - _UNRELATED)
            to_words = jnp.concatenate([to_words, 2 * kinship[..., None]], -1)
        leaves = self.leaf(drop(jnp.concatenate(parts, -1), dropout, 11))

        to_leaves = _bits(layout.to_leaves, LEAF_RELATIONS)
        relations = jnp.concatenate(
            [
                jnp.pad(to_words, ((0, 0),) * 3 + ((0, LEAF_RELATIONS),)),
                jnp.pad(to_leaves, ((0, 0),) * 3 + ((to_words.shape[-1], 0),)),
            ],
            axis=2,
        )
        visible = jnp.concatenate([mask, present], 1)
        bias = jnp.where(visible, 0, IMPOSSIBLE)
        for relating in (self.relating, *self.further_relating):
            leaves = relating(leaves, jnp.concatenate([states, leaves], 1), relations, bias)
        leaves = self.norm(leaves) / 2

        root += self.summary(jnp.where(present[..., None], leaves, -1).max(1))
        memory = self._memory(root, states, mask, leaves, present)
        results = jnp.array([result for *_, result in self.signatures])
        types = jnp.hstack([jnp.tile(results, (len(words), 1)), layout.types])
        pending = self.pending(leaves) * to_words[..., 0].max(2)[..., None] / 4
        typed = Typed(types.astype(float), layout.to_leaves.astype(float), pending)
        return memory._replace(typed=typed)

    def attend(self, memory: Memory, goal: jax.Array, place: Place) -> tuple[jax.Array, jax.Array]:
        """The goal is reminded of the mentioned leaves that the tree has yet to use."""
        unused = ~place.used[:, len(self.fixed) :, None]
        return super().attend(memory, goal + (unused * memory.typed.pending).sum(1), place)

    def bias(self, memory: Memory, node: jax.Array, place: Place) -> jax.Array:
        """Tokens of the wrong type are impossible. A leaf's score goes by the one before, too."""
        typed, fixed = memory.typed, len(self.fixed)
        operands = jnp.array(self.signatures)[place.parent, place.side]
        wanted = jnp.where(place.side < 0, self.root_type, operands)
        is_last = (place.last[:, None] - fixed == jnp.arange(typed.to_leaves.shape[1]))[..., None]
        relations = _bits((typed.to_leaves.astype(int) * is_last).sum(1), LEAF_RELATIONS)
        facts = jnp.concatenate([relations, is_last, place.used[:, fixed:, None]], -1)
        following = (facts * self.following(node)[:, None]).sum(-1)
        fits = typed.types.astype(int) & wanted[:, None] > 0
        return jnp.where(fits, jnp.pad(following, ((0, 0), (fixed, 0))), IMPOSSIBLE)
