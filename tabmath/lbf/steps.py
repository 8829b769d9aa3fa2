"""One step of training: explore, fix, remember, learn. Every method is a setting of it."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import optax
from flax import struct

from tabmath.lbf import buffer as buffers
from tabmath.lbf import decoding, exploring, expressions
from tabmath.lbf.batches import BUCKETS, Batch
from tabmath.lbf.decoding import Params
from tabmath.lbf.expressions import PAD
from tabmath.lbf.settings import METHODS, TrainSettings
from tabmath.networks.dropout import Dropout
from tabmath.networks.gts import Gts, Memory


class Rules(struct.PyTreeNode):
    """The settings that a step reads. Most are arrays, so that a sweep is compiled once."""

    model: Gts = struct.field(pytree_node=False)
    explores: bool = struct.field(pytree_node=False)
    fix_steps: int = struct.field(pytree_node=False)
    remembers: jax.Array
    uses_gold: jax.Array
    batch_size: jax.Array
    dropout: jax.Array
    weight_decay: jax.Array
    rates: jax.Array  # The learning rate at evenly spaced points of the run.
    steps: jax.Array  # How long the run is.


class State(struct.PyTreeNode):
    rules: Rules
    params: Params
    optimizer: optax.OptState
    buffer: buffers.Buffer


def init(key: jax.Array, settings: TrainSettings, words: int, problems: int, steps: int) -> State:
    """For a vocabulary of `words` and a training set of `problems`, over a run of `steps`."""
    method = METHODS[settings.method]
    model = Gts(words, len(settings.constants), settings.embedding_size, settings.hidden_size)
    done = jnp.arange(1000) / 1000
    if settings.schedule == "linear":
        shares = jnp.minimum((done + 1e-3) / 0.02, 1 - done)
    else:
        shares = 0.5 ** (done * settings.epochs // 20)
    rules = Rules(
        model,
        method.explores,
        settings.fix_steps if method.fixes else 0,
        jnp.bool_(method.remembers),
        jnp.bool_(method.uses_gold),
        jnp.float32(settings.batch_size),
        jnp.float32(settings.dropout),
        jnp.float32(settings.weight_decay),
        jnp.float32(settings.lr * shares),
        jnp.int32(steps),
    )
    buffer = buffers.empty(problems, settings.buffer_size, BUCKETS[-1].tree_size)
    params, optimizer = _init_weights(key, model)
    return State(rules, params, optimizer, buffer)


@functools.partial(jax.jit, static_argnames="model")
def _init_weights(key: jax.Array, model: Gts) -> tuple[Params, optax.OptState]:
    params = model.init(key, jnp.ones((1, 1), int), jnp.zeros((1, 1), int))
    return params, optax.scale_by_adam().init(params)


@functools.partial(jax.jit, donate_argnames="state")
def train_step(state: State, batch: Batch, key: jax.Array) -> tuple[State, dict[str, jax.Array]]:
    rules, model = state.rules, state.rules.model
    explore_key, encoder_key, decoder_key = jax.random.split(key, 3)
    dropout = Dropout(encoder_key, rules.dropout)
    memory, through_encoder = jax.vjp(
        lambda params: model.bind(params).encode(batch.words, batch.positions, dropout),
        state.params,
    )

    known = buffers.read(state.buffer, batch.problems, batch.gold.shape[1])
    forgotten = buffers.empty(*known.trees.shape)
    known = jax.tree.map(functools.partial(jnp.where, rules.remembers), known, forgotten)
    known = buffers.add(known, jnp.where(rules.uses_gold, batch.gold, PAD), buffers.KEEP)
    rows = -(-len(batch.problems) // 2)  # Decoded together; more would often be padding.
    found, unaided = jnp.full(batch.gold.shape, PAD), jnp.zeros(len(batch.problems), bool)
    if rules.explores:
        found, unaided = exploring.explore(
            model,
            state.params,
            memory,
            batch,
            explore_key,
            rules.fix_steps,
            rows,
        )
        known = buffers.add(known, found)

    problems = jnp.maximum((batch.needed > 0).sum(), 1)
    dropout = Dropout(decoder_key, rules.dropout)
    log_probs, (gradient, d_memory) = _learn(
        model, state.params, memory, known.trees, dropout, rows
    )
    gradient = optax.tree.add(gradient, *through_encoder(d_memory))
    # A mean over tokens, as in the released code, or batches of long trees would outweigh the rest.
    tokens = jnp.maximum((known.trees != PAD).sum(), rules.batch_size)
    state = _update(state, optax.tree.scale(1 / tokens, gradient))

    filled = known.trees[..., 0] != PAD
    scores = jnp.where(filled & (known.scores < buffers.KEEP), log_probs, known.scores)
    buffer = buffers.write(state.buffer, batch.problems, known._replace(scores=scores))
    metrics = {
        "problems": problems,
        "loss": -log_probs.sum() / problems,
        "unaided": unaided.sum() / problems,
        "found": (found[:, 0] != PAD).sum() / problems,
        "trees": filled.sum() / problems,
    }
    return state.replace(buffer=buffer), metrics


def _learn(
    model: Gts, params: Params, memory: Memory, trees: jax.Array, dropout: Dropout, rows: int
) -> tuple[jax.Array, tuple[Params, Memory]]:
    """ln p of [batch, capacity, size] trees, and the gradient of their summed -ln p.

    Trees are decoded `rows` at a time, sorted by size and shape, and empty slots not at all.
    """
    batch, capacity, size = trees.shape
    flat = trees.reshape(-1, size).astype(int)
    flat = jnp.pad(flat, ((0, -len(flat) % rows), (0, 0)), constant_values=PAD)
    shapes = (expressions.is_operator(flat) * 0.5 ** jnp.arange(1, size + 1)).sum(1)
    order = jnp.argsort(-(expressions.sizes(flat) + shapes)).reshape(-1, rows)

    def learn_rows(index: jax.Array, carry: tuple[jax.Array, Any]) -> tuple[jax.Array, Any]:
        chosen = order[index]

        def loss(params: Params, memory: Memory) -> tuple[jax.Array, jax.Array]:
            theirs = jax.tree.map(lambda x: x.at[chosen // capacity].get(mode="clip"), memory)
            each = decoding.log_likelihood(model, params, theirs, flat[chosen], dropout.at(index))
            return -each.sum(), each

        gradients, each = jax.grad(loss, (0, 1), has_aux=True)(params, memory)
        return carry[0].at[chosen].set(each), optax.tree.add(carry[1], gradients)

    start = (jnp.zeros(len(flat)), optax.tree.zeros_like((params, memory)))
    count = -(-(flat[:, 0] != PAD).sum() // rows)
    log_probs, gradients = jax.lax.fori_loop(0, count, learn_rows, start)
    return log_probs[: batch * capacity].reshape(batch, capacity), gradients


def _update(state: State, gradient: Params) -> State:
    """Adam, with weight decay added to the gradient as PyTorch's Adam does."""
    rules = state.rules
    place = state.optimizer.count / rules.steps * len(rules.rates)
    rate = rules.rates.at[place.astype(int)].get(mode="clip")
    gradient = optax.tree.add_scale(gradient, rules.weight_decay, state.params)
    direction, optimizer = optax.scale_by_adam().update(gradient, state.optimizer)
    return state.replace(
        params=optax.tree.add_scale(state.params, -rate, direction), optimizer=optimizer
    )
