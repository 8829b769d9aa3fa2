import heapq
import itertools
import math
import random

import jax
import numpy as np
import pytest
import random_trees
from random_trees import exact

from tabmath import equations, lbf
from tabmath.domains.arithmetic.evaluator import RELATIVE_TOLERANCE
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.programs import PAD

ANY = object()  # A subtree that is multiplied by zero may have any value.


def inverses(sign, target, other, side):
    """The values that one child may have, for the operator to give `target`."""
    if target is ANY:
        return [ANY]
    if sign == "+":
        return [target - other]
    if sign == "-":
        return [other - target if side else target + other]
    if sign == "*":
        return [target / other] if other else [ANY]
    if sign == "/":
        return [target * other] if not side else [other / target] if target else [ANY]
    if (other in (0, 1, -1) if side else other == 0) or not target:
        return [ANY]
    try:
        if side:
            return [math.log(abs(target)) / math.log(abs(other))]
        root = abs(float(target)) ** float(1 / other)
        return [root, -root]
    except (ArithmeticError, ValueError):
        return []


def queue_fix(tree, log_probs, operands, answer):
    """The paper's 1-FIX, with its priority queue. Gives ln p(new) / p(old) and the tree."""

    def end(node):
        return node + 1 if tree[node] >= FIRST_OPERAND else end(end(node + 1))

    def fits(value, target):
        return value is not None and (target is ANY or math.isclose(value, target, rel_tol=1e-9))

    def push_token(node, token):
        gain = log_probs[node][token] - log_probs[node][tree[node]]
        if token != tree[node]:
            heapq.heappush(queue, (-gain, next(ticket), node, None, token))

    def push(node, target):
        if tree[node] >= FIRST_OPERAND:
            for token, value in enumerate(operands, FIRST_OPERAND):
                if fits(value, target):
                    push_token(node, token)
        else:
            p = math.exp(sum(log_probs[each][tree[each]] for each in range(node, end(node))))
            heapq.heappush(queue, (-math.log((1 - p) / p), next(ticket), node, target, None))

    if exact(tree, operands) == answer:
        return 0, tree
    queue, ticket = [], itertools.count()
    push(0, answer)
    while queue:
        loss, _, node, target, token = heapq.heappop(queue)
        if token is not None:
            if exact(fixed := [*tree[:node], token, *tree[node + 1 :]], operands) == answer:
                return -loss, fixed
            continue
        children = (node + 1, end(node + 1))
        values = [exact(tree[child : end(child)], operands) for child in children]
        for other, sign in enumerate(equations.OPERATORS):
            if fits(equations.apply(sign, *values), target):
                push_token(node, other)
        for side, child in enumerate(children):
            if (other := values[1 - side]) is not None:
                for needed in inverses(equations.OPERATORS[tree[node]], target, other, side):
                    push(child, needed)
    return None


def damaged(seed, count, pool, changes):
    """Trees with some tokens changed, and the answers that they had before."""
    draw, cases, answers = random.Random(seed), [], []
    for tree, operands in random_trees.cases(seed, count, pool):
        answer = exact(tree, operands)
        if answer is not None and (answer == 0 or 0.01 < abs(answer) < 1e6):
            for node in draw.choices(range(len(tree)), k=draw.choice(changes)):
                leaf = tree[node] >= FIRST_OPERAND
                tree[node] = leaf * FIRST_OPERAND + draw.randrange(len(operands) if leaf else 5)
            cases.append((tree, operands))
            answers.append(answer)
    logits = 2 * np.random.default_rng(seed).normal(size=(len(cases), 9, 11))
    trees, operands = random_trees.arrays(cases)
    log_probs = np.asarray(jax.nn.log_softmax(logits))
    return cases, answers, (trees, log_probs, operands, np.float32(answers))


def test_one_fix_matches_the_priority_queue():
    cases, answers, arrays = damaged(0, 3000, random_trees.PLAIN, changes=[1, 1, 2, 3])
    fix, compared = jax.device_get(lbf.one_fix(*arrays)), 0
    for row, ((tree, operands), answer) in enumerate(zip(cases, answers, strict=True)):
        fixed = fix.trees[row, : len(tree)].tolist()
        assert sum(a != b for a, b in zip(tree, fixed, strict=True)) <= fix.found[row]
        expected = queue_fix(tree, arrays[1][row], operands, answer)
        if expected and beyond_float32(expected[1], operands):
            continue
        assert fix.found[row] or not expected, cases[row]
        if fix.found[row] and exact(fixed, operands) == answer:  # The queue knows no tolerance.
            assert fix.log_priority[row] == pytest.approx(expected[0], abs=1e-4), cases[row]
            compared += 1
    assert compared > 1500


def beyond_float32(tree, operands):
    """Whether it has a power whose rounding has no useful bound: of a zero, or to a power."""

    def branch(sign, left, right):
        doubtful = left[2] or right[2] or (sign == "^" and (left[0] == 0 or right[1]))
        return (
            equations.apply(sign, left[0], right[0]),
            sign == "^" or left[1] or right[1],
            doubtful,
        )

    items = [[*equations.OPERATORS, *operands][token] for token in tree]
    return equations.fold(items, lambda value: (value, False, False), branch)[2]


@pytest.mark.parametrize("pool", [random_trees.PLAIN, random_trees.AWKWARD])
@pytest.mark.slow
def test_every_fix_reaches_the_answer_in_exact_arithmetic(pool):
    cases, answers, arrays = damaged(1, 1500, pool, changes=[1, 2, 6])
    once = jax.device_get(lbf.one_fix(*arrays))
    walked = jax.device_get(lbf.m_fix(jax.random.key(0), *arrays))
    for fix in (once, walked):
        assert ((fix.trees == PAD) == (arrays[0] == PAD)).all()
        assert (fix.trees[~fix.found] == arrays[0][~fix.found]).all()
        for row in np.flatnonzero(fix.found):
            value, answer = exact(fix.trees[row], cases[row][1]), answers[row]
            assert abs(value - answer) <= equations.TOLERANCE + RELATIVE_TOLERANCE * abs(answer)
    assert (walked.trees[once.found] == once.trees[once.found]).all()
    assert (~walked.found).sum() < (~once.found).sum() / 2


def test_the_walk_follows_the_probabilities():
    # 2 + 2 needs two changes to make 5 + 9, and either of those may be drawn first.
    log_probs = np.log([1e-9] * 5 + [1e-9, 0.75, 0.25])
    one = ([0, 5, 5], [log_probs] * 3, [2.0, 5.0, 9.0], 14.0)
    fix = lbf.m_fix(jax.random.key(0), *(np.array([each] * 3000) for each in one), steps=2)
    assert fix.found.mean() == pytest.approx(2 / 3, abs=0.03)  # A third change the operator.
    fives_first = np.isclose(fix.log_priority[fix.found], log_probs[7] - log_probs[5])
    assert fives_first.mean() == pytest.approx(0.75, abs=0.03)


def test_a_near_miss_of_a_large_answer_is_no_fix():
    arrays = ([[0, 5, 5]], np.zeros((1, 3, 7)), [[100000.0, 100001.0]], [200003.0])
    assert not lbf.one_fix(*map(np.array, arrays)).found.any()


@pytest.mark.parametrize(
    ("tree", "operands", "answer", "loose", "strict"),
    [
        ([0, 5, 6], [7, 1], 7, [3, 5, 6], [2, 5, 6]),  # 7 / 1, and 7 * 1.
        ([0, 5, 1, 6, 5], [7, 2], 12, [1, 5, 1, 6, 5], [0, 5, 1, 6, 5]),  # 7 - (2 - 7), and none.
        ([0, 6, 5], [7, 2], -5, [1, 6, 5], [1, 6, 5]),
    ],
)
def test_strict_fixes(tree, operands, answer, loose, strict):
    log_probs = np.log([[0.1, 0.1, 0.1, 0.4, 0.3, 0.5, 0.5]] * 5)
    trees, operands = random_trees.arrays([(tree, operands)], size=5, operands=2)
    arrays = (trees, log_probs[None], operands, np.float32([answer]))
    fixes = (lbf.m_fix(jax.random.key(0), *arrays, steps=1, strict=each) for each in (False, True))
    assert [fix.trees[0, : len(tree)].tolist() for fix in fixes] == [loose, strict]
