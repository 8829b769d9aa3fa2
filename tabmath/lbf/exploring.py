"""Looking for a tree that reaches each problem's answer."""

import jax
import jax.numpy as jnp

from tabmath.lbf import decoding, expressions, fixing
from tabmath.lbf.batches import Batch
from tabmath.lbf.decoding import Params
from tabmath.lbf.expressions import FIRST_OPERAND, PAD
from tabmath.networks.gts import Gts, Memory

_SIZES = 3  # 2n - 1, 2n + 1 and 2n + 3, for n numbers.
_TRIES_AT_A_SIZE = 2
_TRIES = _SIZES * _TRIES_AT_A_SIZE


def explore(
    model: Gts,
    params: Params,
    memory: Memory,
    batch: Batch,
    key: jax.Array,
    fix_steps: int,
    rows: int,
) -> tuple[jax.Array, jax.Array]:
    """A right tree for each problem, or all PAD; and whether it was right with no fix.

    Trees are decoded greedily and fixed or, with no `fix_steps`, sampled. Problems queue for
    `rows` places, so that those that are done cost nothing more.
    """
    size, tokens = batch.gold.shape[1], memory.token_bias.shape[1]

    def attempt(carry: tuple) -> tuple:
        key, tries, trees, unaided = carry
        key, noise_key, walk_key = jax.random.split(key, 3)
        wanted = 2 * (batch.needed + tries // _TRIES_AT_A_SIZE) - 1
        queue = jnp.argsort(jnp.where(tries < _TRIES, wanted, size + 1))[:rows]  # Like with like.
        active = tries[queue] < _TRIES
        sizes = jnp.where(active, wanted[queue], 1)
        if fix_steps:
            bias = _random_shapes(noise_key, tries[queue] % _TRIES_AT_A_SIZE > 0, size, tokens)
        else:
            bias = jax.random.gumbel(noise_key, (rows, size, tokens))
        their_memory = jax.tree.map(lambda array: array[queue], memory)
        decoded = decoding.decode(model, params, their_memory, bias, sizes, sizes)
        operands, answers = batch.operands[queue], batch.answers[queue]
        if fix_steps:
            given = (decoded.trees, decoded.log_probs, operands, answers)
            tree, found, *_ = fixing.m_fix(walk_key, *given, steps=fix_steps, strict=True)
        else:
            tree = decoded.trees
            found = jax.vmap(expressions.reaches)(tree, operands, answers)
        done = jnp.where(active & found, queue, len(tries))
        return (
            key,
            tries.at[queue].add(1).at[done].set(_TRIES, mode="drop"),
            trees.at[done].set(tree, mode="drop"),
            unaided.at[done].set((tree == decoded.trees).all(1), mode="drop"),
        )

    tries = jnp.where(batch.needed > 0, 0, _TRIES)
    start = (key, tries, jnp.full(batch.gold.shape, PAD), jnp.zeros(len(tries), bool))
    return jax.lax.while_loop(lambda carry: carry[1].min() < _TRIES, attempt, start)[2:]


def _random_shapes(key: jax.Array, rows: jax.Array, size: int, tokens: int) -> jax.Array:
    """A bias by which, in the given rows, a coin decides between an operator and an operand.

    Fixing keeps a tree's shape. A model that only ever tried its own would learn a / (b - c),
    and never once meet (a - b) / c.
    """
    coins = 1e3 * jax.random.rademacher(key, (len(rows), size, 1))
    return coins * rows[:, None, None] * (jnp.arange(tokens) < FIRST_OPERAND)
