"""The layers of the goal-driven tree solver (Xie and Sun, 2019). `lbf.decoding` walks the tree."""

import math
from typing import Any, ClassVar, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from tabmath.equations import OPERATORS
from tabmath.networks.bert import Bert, BertConfig
from tabmath.networks.dropout import Dropout, drop
from tabmath.networks.gru import Gru, sigmoid

IMPOSSIBLE = -1e9  # A log-probability that, unlike -inf, can be subtracted from itself.


class Memory(NamedTuple):
    """All that the decoder needs from the encoder, with whatever no goal affects worked out."""

    root: jax.Array  # [batch, hidden]
    states: jax.Array  # [batch, words, hidden]
    word_keys: jax.Array  # [batch, words, hidden]
    word_bias: jax.Array  # [batch, words]; IMPOSSIBLE at padding.
    embeddings: jax.Array  # [batch, tokens, hidden]
    token_keys: jax.Array  # [batch, tokens, hidden]
    token_bias: jax.Array  # [batch, tokens]; IMPOSSIBLE for numbers that the problem lacks.
    typed: Any = None  # For a table, `table_gts.Typed`.


class Place(NamedTuple):
    """Where a node stands in the tree that is being written."""

    parent: jax.Array  # [batch]; its operator.
    side: jax.Array  # [batch]; 0 for a left operand, 1 for a right one, and -1 for the root.
    last: jax.Array  # [batch]; the latest leaf.
    used: jax.Array  # [batch, tokens]; whether the tree has each.


class Gate(nn.Module):
    """σ(W₁x) ⊙ tanh(W₂x). An operator's part of each product is learned as one vector."""

    size: int
    operators: int = 0

    @nn.compact
    def __call__(self, inputs: jax.Array, operator: jax.Array | None = None) -> jax.Array:
        both = nn.Dense(2 * self.size, name="inputs")(inputs)
        if operator is not None:
            start = nn.initializers.normal(0.3)
            vectors = self.param("operators", start, (self.operators, 2 * self.size))
            both += jax.nn.one_hot(operator, self.operators) @ vectors
        return sigmoid(both[..., : self.size]) * jnp.tanh(both[..., self.size :])


class Gts(nn.Module):
    """Tokens are the operators, then the constants, then the problem's own numbers."""

    words: int
    constants: int
    embedding_size: int = 128
    hidden_size: int = 512
    layers: int = 2
    pretrained: BertConfig | None = None  # In place of the GRU. Its id comes first at each place.
    operators: int = len(OPERATORS)
    least_log_prob: ClassVar[float] = -math.inf  # Beam search does not wait for a tree below it.
    searched_together: ClassVar[int] = 64  # The problems in a processor's batch for beam search.

    @staticmethod
    def largest_tree(leaves: Any) -> Any:
        """For beam search. It goes by the problem's own leaves, so padding changes no result."""
        return 2 * leaves + 9

    def setup(self) -> None:
        size, normal = self.hidden_size, nn.initializers.normal
        self.embed = nn.Embed(self.words, self.embedding_size, embedding_init=normal(0.2))
        if self.pretrained:
            self.bert, self.narrow = Bert(self.pretrained), nn.Dense(size)
        else:
            self.forwards = [Gru(size) for _ in range(self.layers)]
            self.backwards = [Gru(size, reverse=True) for _ in range(self.layers)]
        self.fixed = self.param("fixed", normal(0.3), (self.operators + self.constants, size))
        self.word_key, self.word_query = nn.Dense(size), nn.Dense(size, use_bias=False)
        self.token_key, self.token_query = nn.Dense(size), nn.Dense(size, use_bias=False)
        self.word_score = self.param("word_score", normal(size**-0.5), (size,))
        self.token_score = self.param("token_score", normal(size**-0.5), (size,))
        self.left_seed, self.left_gate = Gate(size, self.operators), Gate(size)
        self.right_seed, self.right_gate = Gate(size, self.operators), Gate(size)
        self.subtree = Gate(size, self.operators)

    def blank_inputs(self) -> tuple:
        return jnp.ones((1, 1, 2), int), jnp.zeros((1, 1), int)

    def __call__(self) -> None:
        """Uses every layer once, for `init`."""
        memory, operator = self.encode(*self.blank_inputs()), jnp.zeros(1, int)
        place = Place(operator, operator, operator, memory.token_bias < 0)
        node = self.attend(memory, memory.root, place)[0]
        self.score(memory, node, place)
        left, seed = self.split(node, operator)
        self.merge(left, self.right_goal(seed, left), operator)

    def encode(
        self,
        words: jax.Array,
        positions: jax.Array,
        layout: Any = None,
        dropout: Dropout | None = None,
    ) -> Memory:
        """`words` is [batch, words, ids], padded with 0; `positions`, [batch, numbers], with -1."""
        mask, rows = words[..., 0] > 0, jnp.arange(len(words))
        if self.pretrained:
            root, states = self._read_pretrained(words, mask, dropout)
        else:
            root, states = self._read_recurrent(self._embed(words.swapaxes(0, 1)), mask, dropout)
        numbers = drop(states[rows[:, None], positions], dropout, self.layers)
        return self._memory(root, states, mask, numbers, positions >= 0)

    def _memory(
        self,
        root: jax.Array,
        states: jax.Array,
        mask: jax.Array,
        leaves: jax.Array,
        present: jax.Array,
    ) -> Memory:
        fixed = jnp.broadcast_to(self.fixed, (len(root), *self.fixed.shape))
        embeddings = jnp.concatenate([fixed, leaves], axis=1)
        present = jnp.pad(present, ((0, 0), (len(self.fixed), 0)), constant_values=True)
        return Memory(
            root=root,
            states=states,
            word_keys=self.word_key(states),
            word_bias=jnp.where(mask, 0, IMPOSSIBLE),
            embeddings=embeddings,
            token_keys=self.token_key(embeddings),
            token_bias=jnp.where(present, 0, IMPOSSIBLE),
        )

    def _embed(self, ids: jax.Array) -> jax.Array:
        return (self.embed(ids) * (ids > 0)[..., None]).sum(-2)

    def _read_recurrent(
        self, inputs: jax.Array, mask: jax.Array, dropout: Dropout | None
    ) -> tuple[jax.Array, jax.Array]:
        """`inputs` is [words, batch, width]."""
        for layer, grus in enumerate(zip(self.forwards, self.backwards, strict=True)):
            inputs = drop(inputs, dropout, layer)
            forward, backward = (gru(inputs, mask.T) for gru in grus)
            inputs = jnp.concatenate([forward, backward], axis=-1)
        root = forward[mask.sum(1) - 1, jnp.arange(len(mask))] + backward[0]
        return root, (forward + backward).swapaxes(0, 1)

    def _read_pretrained(
        self, words: jax.Array, mask: jax.Array, dropout: Dropout | None
    ) -> tuple[jax.Array, jax.Array]:
        pieces, key = jnp.maximum(words[..., 0] - 1, 0), dropout.at(1).key if dropout else None
        read = self.bert(pieces, jnp.arange(words.shape[1]), mask, dropout_key=key)
        both = jnp.concatenate([read, self._embed(words[..., 1:])], axis=-1)
        states = self.narrow(drop(both, dropout, 0))
        return states[:, 0], states

    def attend(self, memory: Memory, goal: jax.Array, place: Place) -> tuple[jax.Array, jax.Array]:
        """A node, which is its goal and context side by side, and its attention over the words."""
        energies = _additive(memory.word_keys, self.word_query(goal), self.word_score)
        attention = jax.nn.softmax(energies + memory.word_bias)
        context = (attention[..., None] * memory.states).sum(1)
        return jnp.concatenate([goal, context], axis=-1), attention

    def score(self, memory: Memory, node: jax.Array, place: Place) -> jax.Array:
        """The log-probability of each token."""
        energies = _additive(memory.token_keys, self.token_query(node), self.token_score)
        return jax.nn.log_softmax(energies + self.bias(memory, node, place))

    def bias(self, memory: Memory, node: jax.Array, place: Place) -> jax.Array:
        return memory.token_bias

    def split(self, node: jax.Array, operator: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The left goal, and the seed of the right one, which must wait for the left subtree."""
        return self.left_gate(self.left_seed(node, operator)), self.right_seed(node, operator)

    def right_goal(self, seed: jax.Array, left: jax.Array) -> jax.Array:
        return self.right_gate(jnp.concatenate([seed, left], axis=-1))

    def merge(self, left: jax.Array, right: jax.Array, operator: jax.Array) -> jax.Array:
        return self.subtree(jnp.concatenate([left, right], axis=-1), operator)


def _additive(keys: jax.Array, query: jax.Array, weights: jax.Array) -> jax.Array:
    return jnp.tanh(keys + query[:, None]) @ weights
