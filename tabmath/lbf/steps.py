"""One step of training: explore, fix, remember, learn. Every method is a setting of it."""

import functools
from collections.abc import Sequence

import chex
import jax
import jax.numpy as jnp
import optax
from flax import struct

from tabmath.domains import Domain, Fixer, prices
from tabmath.domains.arrays import Batch
from tabmath.domains.programs import PAD, Tree
from tabmath.domains.vocabulary import UNKNOWN
from tabmath.lbf import buffer as buffers
from tabmath.lbf import exploration, losses, optimizers
from tabmath.lbf.buffer import Buffer
from tabmath.lbf.decoding import Params
from tabmath.lbf.settings import METHODS, TrainSettings
from tabmath.networks.bert import BertConfig
from tabmath.networks.dropout import Dropout
from tabmath.networks.gts import Gts, Memory
from tabmath.training import devices, updates


class StepConfig(struct.PyTreeNode):
    """The settings that a step reads. Most are arrays, so that a sweep is compiled once."""

    model: Gts = struct.field(pytree_node=False)
    optimizer: optax.GradientTransformation = struct.field(pytree_node=False)
    fixer: Fixer | None = struct.field(pytree_node=False)
    explores: str | None = struct.field(pytree_node=False)
    chooses: bool = struct.field(pytree_node=False)
    fix_steps: int = struct.field(pytree_node=False)
    new_trees: bool = struct.field(pytree_node=False)
    remembers: jax.Array
    uses_gold: jax.Array
    batch_size: jax.Array
    dropout: jax.Array
    word_dropout: jax.Array
    simplicity: jax.Array
    doubt: jax.Array


class State(struct.PyTreeNode):
    rules: StepConfig
    step: jax.Array
    params: Params
    opt_state: optax.OptState
    buffer: Buffer


def init(
    key: jax.Array,
    settings: TrainSettings,
    words: int,
    problems: int,
    steps: int,
    trees: Sequence[Sequence[Tree]] = (),
    pretrained: BertConfig | None = None,
    frozen_size: int = 1,
    optimizer: optax.GradientTransformation | None = None,
    domain: Domain | None = None,
    layers: dict[str, Params] | None = None,
) -> State:
    """The state for `train_step`, with random weights.

    Args:
        key: For the weights.
        settings: The domain, the method and the network's sizes.
        words: The size of the vocabulary.
        problems: How many there are to train on. Each has a row in the buffer.
        steps: The length of the run, for the default optimiser's schedule.
        trees: For each problem, those that its buffer starts with.
        pretrained: The sizes of a BERT in place of the GRU. Its weights are random too.
        frozen_size: The width of a frozen encoder's vectors, `vocabulary.embeddings.size`.
        optimizer: Any optax transformation, in place of the one that `settings` describe.
        domain: A stored solver's, in place of the one that `settings` describe.
        layers: Weights by layer, as in `solver.params["params"]`, in place of random ones.

    Returns:
        A `State`. Its buffer holds [problems, settings.buffer_size, size] tokens.
    """
    method, domain = METHODS[settings.method], domain or settings.make_domain()
    sizes = {"embedding_size": settings.embedding_size, "hidden_size": settings.hidden_size}
    rules = StepConfig(
        model=domain.network(words, frozen_size, pretrained=pretrained, **sizes),
        optimizer=optimizer or optimizers.default(settings.optimizer, settings.schedule),
        fixer=domain.fixer,
        explores=method.explores,
        chooses=method.chooses,
        fix_steps=settings.fix_steps if method.fixes else 0,
        new_trees=settings.new_trees,
        remembers=jnp.bool_(method.remembers),
        uses_gold=jnp.bool_(method.uses_gold or domain.learns_synthetic_trees),
        batch_size=jnp.float32(settings.batch_size),
        dropout=jnp.float32(settings.dropout),
        word_dropout=jnp.float32(settings.word_dropout),
        simplicity=jnp.float32(settings.simplicity),
        doubt=jnp.float32(settings.doubt),
    )
    buffer = buffers.empty(problems, settings.buffer_size, domain.max_tree_size)
    buffer = buffers.seeded(buffer, trees) if trees else buffer
    params, opt_state = _init_weights(key, layers or {}, rules.model, rules.optimizer)
    if not optimizer:
        opt_state = optimizers.with_settings(opt_state, settings, steps)
    return State(rules, jnp.int32(0), params, opt_state, buffer)


@functools.partial(jax.jit, static_argnames=("model", "optimizer"))
def _init_weights(
    key: jax.Array, layers: dict[str, Params], model: Gts, optimizer: optax.GradientTransformation
) -> tuple[Params, optax.OptState]:
    """Draws take seconds to compile, and those for the given layers are left out."""
    params = {"params": {**model.init(key)["params"], **jax.tree.map(jnp.copy, layers)}}
    return params, optimizer.init(params)


@functools.partial(jax.jit, donate_argnames="state")
def train_step(state: State, batch: Batch, key: jax.Array) -> tuple[State, dict[str, jax.Array]]:
    """Explores, fixes and remembers trees, and takes one step of the optimiser on `loss`.

    Args:
        state: From `init`. It is donated, so it cannot be used again.
        batch: From `batches.shuffled`.
        key: For dropout, exploration and the choice among trees.

    Returns:
        The new state, and scalars: the number of `problems` and, as means over them, `loss`,
        `trees` in the buffer and trees `learned`. The paper's methods add `found` and `unaided`.
    """
    chex.assert_rank([batch.problems, batch.words, batch.positions, batch.gold], [1, 3, 2, 2])
    chex.assert_equal_shape_prefix(jax.tree.leaves(batch), 1)
    rules, model, batch = state.rules, state.rules.model, devices.split(batch)
    word_key, encoder_key, explore_key, choice_key, decoder_key = jax.random.split(key, 5)
    masked_batch = _with_word_dropout(word_key, rules.word_dropout, batch)

    def encode(params: Params) -> Memory:
        dropout = Dropout(encoder_key, rules.dropout)
        return model.bind(params).encode(
            masked_batch.words, masked_batch.positions, masked_batch.layout, dropout
        )

    memory, encoder_vjp = jax.vjp(encode, state.params)  # Exploration reads it too.
    known = buffers.read(state.buffer, batch.problems, batch.gold.shape[1])
    forgotten = buffers.empty(*known.trees.shape)
    known = jax.tree.map(functools.partial(jnp.where, rules.remembers), known, forgotten)
    known = buffers.add(known, jnp.where(rules.uses_gold, batch.gold, PAD), buffers.KEEP)
    known, counts = _explore(state, memory, batch, known, explore_key)

    learned = filled = known.trees[..., 0] != PAD
    if rules.chooses:
        known, learned = _choose(state, memory, batch, known, choice_key)
    trees = jnp.where(learned[..., None], known.trees, PAD)
    dropout, rows = Dropout(decoder_key, rules.dropout), losses.trees_at_a_time(model, batch)
    log_probs, (gradient, d_memory) = losses.with_gradient(
        model, state.params, memory, trees, dropout, rows
    )
    # A mean over tokens, as in the released code, or batches of long trees would outweigh the rest.
    tokens = jnp.maximum((trees != PAD).sum(), rules.batch_size)
    params, opt_state = updates.apply(
        rules.optimizer,
        state.opt_state,
        state.params,
        optax.tree.scale(1 / tokens, optax.tree.add(gradient, *encoder_vjp(d_memory))),
        value=-log_probs.sum() / tokens,
        value_fn=lambda p: losses.summed_loss(model, rows, p, encode(p), trees, dropout) / tokens,
    )

    if not rules.chooses:
        scores = jnp.where(filled & (known.scores < buffers.KEEP), log_probs, known.scores)
        known = known._replace(scores=scores)
    problems = jnp.maximum((batch.expected_leaves > 0).sum(), 1)
    counts |= {"loss": -log_probs, "trees": filled, "learned": learned}
    metrics = {name: each.sum() / problems for name, each in counts.items()}
    buffer = buffers.write(state.buffer, batch.problems, known)
    state = state.replace(step=state.step + 1, params=params, opt_state=opt_state, buffer=buffer)
    return state, metrics | {"problems": problems}


def _with_word_dropout(key: jax.Array, rate: jax.Array, batch: Batch) -> Batch:
    def hide(key: jax.Array, ids: jax.Array) -> jax.Array:
        return jnp.where(jax.random.bernoulli(key, rate, ids.shape) & (ids > 0), UNKNOWN, ids)

    hide_more = functools.partial(hide, jax.random.fold_in(key, 1))
    layout = batch.layout and batch.layout.map_ids(hide_more)
    return batch._replace(words=hide(key, batch.words), layout=layout)


def _explore(
    state: State, memory: Memory, batch: Batch, known: Buffer, key: jax.Array
) -> tuple[Buffer, dict[str, jax.Array]]:
    rules = state.rules
    if not (rules.explores and rules.fixer):
        return known, {}
    network = rules.fixer, rules.model, state.params
    if rules.explores == "sizes":
        found, unaided = exploration.explore(
            *network,
            memory,
            batch,
            key,
            rules.fix_steps,
            losses.trees_at_a_time(rules.model, batch),
            known.trees if rules.new_trees else None,
        )
        return buffers.add(known, found), {"unaided": unaided, "found": found[:, 0] != PAD}
    if rules.explores == "beams":
        # Only where the best tree is least likely, since the search has served the rest.
        need = jnp.where(batch.expected_leaves > 0, known.scores.max(1), jnp.inf)
        rows = jnp.argsort(need)[: -(-len(need) // 8)]
        memory, needy = jax.tree.map(lambda array: array[rows], (memory, batch))
        fixed = exploration.fix_beams(*network, memory, needy, key, rules.fix_steps)
        found = jnp.full((len(need), *fixed.shape[1:]), PAD).at[rows].set(fixed)
        for beam in reversed(range(found.shape[1])):
            known = buffers.add(known, found[:, beam])
    return known, {}


def _choose(
    state: State, memory: Memory, batch: Batch, known: Buffer, key: jax.Array
) -> tuple[Buffer, jax.Array]:
    """The buffer with new scores, and which of its trees to learn."""
    rules, (look_key, draw_key) = state.rules, jax.random.split(key)
    gold = known.scores == buffers.KEEP
    looked_at = losses.contenders(look_key, known) & ~gold.any(1, keepdims=True)
    trees = jnp.where(looked_at[..., None], known.trees, PAD)
    log_probs = losses.log_likelihoods(
        rules.model, state.params, memory, trees, 2 * losses.trees_at_a_time(rules.model, batch)
    )
    uses = jax.nn.one_hot(trees - rules.model.operators, batch.prices.shape[1]).sum(2)
    scores = log_probs - rules.simplicity * prices.cost(uses, batch.prices[:, None])
    learned = losses.choose(draw_key, jnp.where(looked_at, scores, -jnp.inf), rules.doubt)
    return known._replace(scores=jnp.where(looked_at, scores, known.scores)), learned | gold
