from fractions import Fraction

import jax
import numpy as np
import pytest
import random_trees

from tabmath import Problem, equations, lbf
from tabmath.domains.arithmetic import evaluator
from tabmath.lbf import batches


@pytest.mark.parametrize("pool", [random_trees.PLAIN, random_trees.AWKWARD])
def test_the_exact_value_lies_within_the_bound(pool):
    cases = list(random_trees.cases(1, 4000, pool))
    values, errors = jax.jit(jax.vmap(evaluator.bounded_value))(*random_trees.arrays(cases))
    exact = [random_trees.exact(*case) for case in cases]
    for case, truth, value, error in zip(
        cases, exact, values.tolist(), errors.tolist(), strict=True
    ):
        assert np.isnan(value) or (truth is not None and abs(truth - value) <= error), case
    assert np.isfinite(values).sum() > 0.95 * sum(truth is not None for truth in exact)


@pytest.mark.parametrize(
    "text",
    ["1/(2-2)", "1/(0.1+0.2-0.3)", "(0-8)^0.5", "9^9^9^9", "1/9^99", "(1/0)^0", "0*(1/0)", "0^0"],
)
def test_invalid_trees(text):
    expression = equations.parse(text)
    operands = [item for item in expression if not isinstance(item, str)]
    tokens = [[*equations.OPERATORS, *operands].index(item) for item in expression]
    assert np.isnan(lbf.evaluate(*random_trees.arrays([(tokens, operands)]))).all()


def test_an_operand_that_float32_makes_whole_is_not_taken_for_exact():
    problem = lbf.Example.read(Problem("1000000.01 1000000", "0"), [])
    (batch,) = batches.group([problem], lbf.Vocabulary.count([problem], 1))
    value, error = evaluator.bounded_value(
        jax.numpy.array([1, 5, 6]), jax.numpy.array(batch.operands[0])
    )
    assert abs(Fraction("0.01") - float(value)) <= error
