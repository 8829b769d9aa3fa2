"""1-FIX and m-FIX (Hong et al., 2021).

The paper's priority queue returns the change of one token with the best p(new) / p(old) among all
that reach the answer. Here every change is tried at once, which needs no heap and no inverses.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp

from tabmath.domains import token_arrays
from tabmath.domains.arithmetic import evaluator
from tabmath.domains.arithmetic.evaluator import Shape
from tabmath.domains.arithmetic.operators import DIVIDE, FIRST_OPERAND, POWER
from tabmath.domains.programs import PAD
from tabmath.networks.gts import IMPOSSIBLE

type _Apply = Callable[[jax.Array, jax.Array, jax.Array], jax.Array]


class Fix(NamedTuple):
    trees: jax.Array  # [batch, size]; as they were given, where no fix was found.
    found: jax.Array  # [batch]
    log_priority: jax.Array  # [batch]; ln p(new) - ln p(old) of the last change, or 0 for none.


@jax.jit
def one_fix(trees: jax.Array, log_probs: jax.Array, operands: jax.Array, answers: jax.Array) -> Fix:
    """The most probable change of one token that makes each tree reach its answer.

    Args:
        trees: [batch, size] tokens in prefix order, padded with -1.
        log_probs: [batch, size, 5 + operands], the network's ln p of each token at each node.
        operands: [batch, operands] values, padded with NaN.
        answers: [batch].

    Returns:
        A `Fix`. A tree that is right already is returned as it is.

    >>> tree = jnp.array([[0, 5, 6]])  # 3 + 4, which should make 12.
    >>> one_fix(tree, jnp.zeros((1, 3, 7)), jnp.array([[3, 4]]), jnp.array([12])).trees
    Array([[2, 5, 6]], dtype=int32)
    """
    return m_fix(jax.random.key(0), trees, log_probs, operands, answers, steps=1)


@functools.partial(jax.jit, static_argnames=("steps", "strict"))
def m_fix(
    key: jax.Array,
    trees: jax.Array,
    log_probs: jax.Array,
    operands: jax.Array,
    answers: jax.Array,
    steps: int = 50,
    strict: bool = False,
) -> Fix:
    """Tries 1-FIX up to `steps` times, changing one token at random after each failure.

    Args:
        key: For the random changes.
        trees, log_probs, operands, answers: As for `one_fix`.
        steps: The paper's m.
        strict: Refuses what mostly reaches an answer by luck: x / 1, x ^ 1 and 1 ^ x, and values
            of zero or less in a problem whose own numbers are all positive.

    Returns:
        A `Fix`, with the first change along each tree's walk that reaches its answer.
    """
    import chex  # Solving imports this module, and should not wait for chex.

    chex.assert_rank([trees, operands], 2)
    chex.assert_shape(log_probs, (*trees.shape, FIRST_OPERAND + operands.shape[1]))
    chex.assert_shape(answers, (len(trees),))
    log_probs, operands, answers = (x.astype(float) for x in (log_probs, operands, answers))

    def fix(*row: jax.Array) -> Fix:
        key, tree, log_probs, operands, answer = row
        choices = _choices(tree, log_probs, operands)
        return _first_fix(_walk(key, tree, choices, steps), choices, operands, answer, strict)

    keys = jax.random.split(key, len(trees))
    return jax.vmap(fix)(keys, trees.astype(int), log_probs, operands, answers)


class _Choices(NamedTuple):
    """What each node could hold, numbered within its class: operators, or operands."""

    first: jax.Array  # [size]; the token of choice 0.
    log_probs: jax.Array  # [size, choices]; -inf for what is no token.


def _choices(tree: jax.Array, log_probs: jax.Array, operands: jax.Array) -> _Choices:
    branch = token_arrays.is_operator(tree, FIRST_OPERAND)
    first = jnp.where(branch, 0, FIRST_OPERAND)
    tokens = first[:, None] + jnp.arange(max(FIRST_OPERAND, len(operands)))
    operand = jnp.isfinite(evaluator.leaf_values(tokens, operands))
    exists = jnp.where(branch[:, None], tokens < FIRST_OPERAND, operand) & (tree != PAD)[:, None]
    chosen = jnp.take_along_axis(jnp.maximum(log_probs, IMPOSSIBLE), tokens, axis=1, mode="clip")
    return _Choices(first, jnp.where(exists, chosen, -jnp.inf))


def _walk(key: jax.Array, tree: jax.Array, choices: _Choices, steps: int) -> jax.Array:
    """[size, steps]: the tree after each random change. It does not depend on 1-FIX's failures."""

    def change(tree: jax.Array, draws: jax.Array) -> tuple[jax.Array, jax.Array]:
        node = (draws[0] * token_arrays.sizes(tree)).astype(int)
        tokens = choices.first[node] + jnp.arange(choices.log_probs.shape[1])
        others = jnp.where(tokens == tree[node], -jnp.inf, choices.log_probs[node])
        shares = jnp.cumsum(jnp.exp(others - others.max()))
        token = tokens[(shares > draws[1] * shares[-1]).argmax()]
        here = (jnp.arange(len(tree)) == node) & jnp.isfinite(others.max())
        return jnp.where(here, token, tree), tree

    return jax.lax.scan(change, tree, jax.random.uniform(key, (steps, 2)))[1].T


def _values_after_changes(
    walk: jax.Array, shape: Shape, first: jax.Array, operands: jax.Array, apply: _Apply
) -> jax.Array:
    """[size, choices, steps]: the value of each step's tree, with each choice at each node."""
    nodes = jnp.arange(len(walk))[:, None, None]
    tokens = first[:, None, None] + jnp.arange(max(FIRST_OPERAND, len(operands)))[:, None]

    def reduce(index: jax.Array, carry: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        values, changed = carry  # `changed` has reached the highest node so far above each change.
        node = shape.branches[index]
        left, right, end = node + 1, shape.ends[node + 1], shape.ends[node]
        result = apply(
            jnp.where(nodes == node, tokens, walk[node]),
            jnp.where((left <= nodes) & (nodes < right), changed, values[left]),
            jnp.where(right <= nodes, changed, values[right]),
        )
        values = values.at[node].set(apply(walk[node], values[left], values[right]))
        return values, jnp.where((node <= nodes) & (nodes < end), result, changed)

    leaves = evaluator.leaf_values(tokens, operands)
    changed = jnp.broadcast_to(leaves, (*leaves.shape[:2], walk.shape[1]))
    start = (evaluator.leaf_values(walk, operands), changed)
    return jax.lax.fori_loop(0, shape.operators, reduce, start)[1]


def _strict_apply(operands: jax.Array, answer: jax.Array) -> _Apply:
    floor = jnp.where((operands <= 0).any() | (answer <= 0), -jnp.inf, 0)

    def apply(operator: jax.Array, left: jax.Array, right: jax.Array) -> jax.Array:
        idle = ((operator >= DIVIDE) & (right == 1)) | ((operator == POWER) & (left == 1))
        value = evaluator.apply(operator, left, right)
        return jnp.where(idle | (value <= floor), jnp.nan, value)

    return apply


def _first_fix(
    walk: jax.Array, choices: _Choices, operands: jax.Array, answer: jax.Array, strict: bool
) -> Fix:
    tree, (size, width) = walk[:, 0], choices.log_probs.shape
    shape = evaluator.shape_of(tree)
    apply = _strict_apply(operands, answer) if strict else evaluator.apply
    values = _values_after_changes(walk, shape, choices.first, operands, apply)
    near = jnp.abs(values - answer) <= evaluator.tolerance(answer)
    near &= jnp.isfinite(choices.log_probs)[..., None]

    def try_best(carry: tuple[Fix, jax.Array]) -> tuple[Fix, jax.Array]:
        """Rounding can bring a wrong tree near the answer, so the best one is checked."""
        _, near = carry
        step = near.any((0, 1)).argmax()
        before = walk[:, step]
        same = (before - choices.first)[:, None] == jnp.arange(width)
        gains = choices.log_probs - jnp.where(same, choices.log_probs, 0).sum(1, keepdims=True)
        ranks = jnp.where(near[..., step], jnp.where(same, jnp.inf, gains), -jnp.inf)
        node, choice = jnp.unravel_index(ranks.argmax(), (size, width))
        fixed = before.at[node].set(choices.first[node] + choice)
        found = evaluator.reaches(fixed, operands, answer)
        fix = Fix(jnp.where(found, fixed, tree), found, found * gains[node, choice])
        return fix, near.at[node, choice, step].set(False)

    nothing = Fix(tree, jnp.bool_(False), jnp.float32(0))
    return jax.lax.while_loop(
        lambda carry: ~carry[0].found & carry[1].any(), try_best, (nothing, near)
    )[0]
