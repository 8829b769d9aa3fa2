"""Looking for a tree that reaches each problem's answer."""

import jax
import jax.numpy as jnp

from tabmath.domains import Fixer
from tabmath.domains.programs import PAD, largest_explored
from tabmath.lbf import beams, buffer, decoding
from tabmath.lbf.batches import Batch
from tabmath.lbf.decoding import Params
from tabmath.networks.gts import Gts, Memory

_SIZES = 3  # 2n - 1, 2n + 1 and 2n + 3, for n numbers.
BEAM_SIZE = 4


def explore(
    fixer: Fixer,
    model: Gts,
    params: Params,
    memory: Memory,
    batch: Batch,
    key: jax.Array,
    fix_steps: int,
    rows: int,
    known: jax.Array | None = None,
) -> tuple[jax.Array, jax.Array]:
    """A right tree for each problem, or all PAD; and whether it was right with no fix.

    Trees are decoded greedily and fixed or, with no `fix_steps`, sampled. The earliest try that
    succeeds counts. Tries queue for `rows` places, so a problem that is done costs nothing more,
    and places that would be empty run later tries ahead of time. A try does not succeed with a
    tree that is among the `known` ones, [problems, count, size].
    """
    (problems, size), tokens = batch.gold.shape, memory.token_bias.shape[1]
    at_a_size = 2 if fix_steps else 1  # The second has a random shape.
    turns = jnp.arange(_SIZES * at_a_size)
    wanted = 2 * (batch.expected_leaves[:, None] + turns // at_a_size) - 1  # [problems, tries]
    order = turns * (size + 1) + wanted  # By turn, and then like sizes together.

    def attempt(carry: tuple) -> tuple:
        key, pending, trees, unaided = carry
        key, noise_key, walk_key = jax.random.split(key, 3)
        queue = jnp.argsort(jnp.where(pending, order, order.max() + 1), axis=None)[:rows]
        tries = owners, their_turns = jnp.divmod(queue, len(turns))
        sizes = jnp.where(pending[tries], wanted[tries], 1)
        if fix_steps:
            bias = _random_shapes(
                noise_key, their_turns % at_a_size > 0, size, tokens, model.operators
            )
        else:
            bias = jax.random.gumbel(noise_key, (rows, size, tokens))
        their_memory = jax.tree.map(lambda array: array[owners], memory)
        decoded = decoding.decode(model, params, their_memory, bias, sizes, sizes)
        operands, answers = batch.operands[owners], batch.answers[owners]
        if fix_steps:
            given = (decoded.trees, decoded.log_probs, operands, answers)
            tree, found, *_ = fixer.fix(walk_key, *given, steps=fix_steps, strict=True)
        else:
            tree = decoded.trees
            found = jax.vmap(fixer.reaches)(tree, operands, answers)
        if known is not None:
            found &= ~buffer.holds(known[owners], tree)

        won = jnp.zeros_like(pending).at[tries].set(found & pending[tries])
        first = won[tries] & (their_turns == won.argmax(1)[owners])
        winners = jnp.where(first, owners, problems)
        return (
            key,
            pending.at[tries].set(False) & ~won.any(1, keepdims=True),
            trees.at[winners].set(tree, mode="drop"),
            unaided.at[winners].set((tree == decoded.trees).all(1), mode="drop"),
        )

    pending = jnp.broadcast_to(batch.expected_leaves[:, None] > 0, wanted.shape)
    start = (key, pending, jnp.full(batch.gold.shape, PAD), jnp.zeros(problems, bool))
    return jax.lax.while_loop(lambda carry: carry[1].any(), attempt, start)[2:]


def fix_beams(
    fixer: Fixer,
    model: Gts,
    params: Params,
    memory: Memory,
    batch: Batch,
    key: jax.Array,
    fix_steps: int,
) -> jax.Array:
    """[problems, width, size]: each beam as it is if right, or else fixed, or else all PAD."""
    problems, size = batch.gold.shape
    most = jnp.asarray(largest_explored((batch.positions >= 0).sum(1)))
    found, nodes = beams.of_memory(model, params, memory, most, size, BEAM_SIZE)
    trees, nodes = (array.reshape(-1, *array.shape[2:]) for array in (found.trees, nodes))
    given = (jnp.repeat(array, BEAM_SIZE, axis=0) for array in (batch.operands, batch.answers))
    fix = fixer.fix(key, trees, nodes, *given, steps=fix_steps, strict=True)
    return jnp.where(fix.found[:, None], fix.trees, PAD).reshape(problems, BEAM_SIZE, size)


def _random_shapes(
    key: jax.Array, rows: jax.Array, size: int, tokens: int, operators: int
) -> jax.Array:
    """A bias by which, in the given rows, a coin decides between an operator and an operand.

    Fixing keeps a tree's shape. A model that only ever tried its own would learn a / (b - c),
    and never once meet (a - b) / c.
    """
    coins = 1e3 * jax.random.rademacher(key, (len(rows), size, 1))
    return coins * rows[:, None, None] * (jnp.arange(tokens) < operators)
