import itertools
import random
from fractions import Fraction

import jax.numpy as jnp
import pytest

from tabmath import Problem, equations, lbf
from tabmath.domains.arithmetic import canonical, catalogue, search
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.lbf import buffer
from tabmath.problems import ROUNDED

PRIMES = [Fraction(number) for number in (10007, 2003, 401, 83)]


def every_tree(leaves):
    """Over + - * /, with each leaf once, in any order."""
    if len(leaves) == 1:
        yield tuple(leaves)
    for size in range(1, len(leaves)):
        for places in itertools.combinations(range(len(leaves)), size):
            left = [leaves[place] for place in places]
            right = [leaf for place, leaf in enumerate(leaves) if place not in places]
            for sign, *sides in itertools.product("+-*/", every_tree(left), every_tree(right)):
                yield (sign, *sides[0], *sides[1])


def sizes(leaves):
    """Of the trees with no part, such as a / a, that comes to 0 or 1."""

    def apply(*parts):
        value = equations.apply(*parts)
        return None if value in (0, 1, -1) else value

    values = (equations.fold(tree, lambda leaf: leaf, apply) for tree in every_tree(leaves))
    return {abs(value) for value in values if value}


def example(numbers, answer, constants=("1", "3.14")):
    return lbf.Example.read(Problem(" and ".join(map(str, numbers)), str(answer)), constants)


def found(numbers, answer):
    problem = example(numbers, answer)
    return [problem.text(tree) for tree in lbf.simplest_trees(problem)]


@pytest.mark.parametrize("counts", [(0, 1, 1, 1, 1), (1, 1, 1, 1), (2, 1, 1), (0, 2, 1), (1, 2, 1)])
def test_the_catalogue_has_each_function_that_needs_all_its_leaves_once(counts):
    symbols = [Fraction(1), *PRIMES][: len(counts)]
    leaves = [symbol for symbol, count in zip(symbols, counts, strict=True) for _ in range(count)]
    fewer = (part for n in range(1, len(leaves)) for part in itertools.combinations(leaves, n))
    expected = sizes(leaves).difference({1}, *map(sizes, fewer))
    values = abs(catalogue.of(counts).values([float(symbol) for symbol in symbols]))
    assert sorted(values) == pytest.approx(sorted(map(float, expected)), rel=1e-9)


def test_all_trees_of_a_function_have_one_form_with_positive_parts():
    problem, forms = example(PRIMES, 1, constants=()), {}
    for items in every_tree(PRIMES):
        tree = tuple(
            equations.OPERATORS.index(x) if isinstance(x, str) else FIRST_OPERAND + PRIMES.index(x)
            for x in items
        )
        form, size = canonical.form(tree, list(map(float, PRIMES))), abs(equations.value(items))
        assert forms.setdefault(size, form) == form

    def positive(*parts):
        assert (value := equations.apply(*parts)) > 0
        return value

    assert len(forms) == 733
    for size, form in forms.items():
        assert equations.fold(problem.expression(form), lambda leaf: leaf, positive) == size


def test_a_function_of_each_number_once_is_found_and_no_other_twice():
    draw = random.Random(0)
    for _ in range(40):
        numbers = [Fraction(n) for n in draw.sample(range(5, 900), draw.randint(2, 4))]
        gold = draw.choice([t for t in every_tree(numbers) if (equations.value(t) or 0) > 0])
        problem = example(numbers, equations.value(gold))
        trees = [problem.expression(tree) for tree in lbf.simplest_trees(problem)]
        assert all(abs(equations.value(tree) - problem.answer) < 1e-4 for tree in trees)
        assert any(equations.same_function(gold, tree, numbers) for tree in trees)
        for pair in itertools.combinations(trees, 2):
            assert not equations.same_function(*pair, numbers)


@pytest.mark.parametrize(
    ("numbers", "answer", "first"),
    [
        ((17, 131), 148, "17 + 131"),
        ((17, 131), -114, "17 - 131"),
        ((-17, 131), 114, "(-17) + 131"),
        ((13, 25, 7), -84, "(13 - 25) * 7"),
        ((171, 53, 4), "-29.5", "(53 - 171) / 4"),
        ((17, 17), 0, "17 - 17"),
        ((0, 131), 131, "0 + 131"),
        ((17, 2019, 131), 148, "17 + 131"),
        ((13,), "530.66", "3.14 * 13 * 13"),
        ((13, "3.14"), "40.82", "13 * 3.14"),
        ((1, 131), 130, "131 - 1"),
        ((200, 7), "28.5714", "200 / 7"),
        ((37, 53), "1961/90", "1 / (1 / 37 + 1 / 53)"),
    ],
)
def test_the_simplest_tree_comes_first(numbers, answer, first):
    assert found(numbers, answer)[0] == first


def test_a_sum_may_pass_through_zero():
    assert "13 + 24 + 59 - 37" in found((13, 24, 37, 59), 59)[:2]


def test_an_answer_from_a_users_file_may_be_rounded():
    problem = lbf.Example.read(Problem("10 pies for 3", "3.33", ans_type=ROUNDED), ["1"])
    assert problem.text(lbf.simplest_trees(problem)[0]) == "10 / 3"
    assert not problem.is_answer(Fraction("3.336"))


def test_a_new_tree_replaces_the_least_simple_of_a_full_buffer():
    known = buffer.seeded(buffer.empty(1, 3, 1), [[(5,), (6,), (7,), (8,)]])
    assert set(buffer.add(known, jnp.array([[9]])).trees.ravel().tolist()) == {5, 6, 9}


def test_a_short_answer_is_not_matched_by_rounding():
    assert "1001 / 20021" not in found((1001, 20021), "0.05")


@pytest.mark.parametrize("constants", [1, 100])
def test_the_work_is_bounded_for_the_largest_problem(monkeypatch, constants):
    work, values = [], catalogue.Catalogue.values
    counting = lambda self, symbols: work.append(self.nodes.shape[1]) or values(self, symbols)  # noqa: E731
    monkeypatch.setattr(catalogue.Catalogue, "values", counting)
    problem = example(range(100, 120), 10**30 + 7 * 10**25, list(map(str, range(1, constants + 1))))
    assert lbf.simplest_trees(problem) == []
    assert 0 < sum(work) < 2_000_000


def test_results_are_cached_by_the_numbers_and_the_answer(tmp_path, monkeypatch):
    problems = [example((17, 131), answer) for answer in (148, 114)]
    first = search.search_all(problems, cache_dir=tmp_path)
    assert first == [lbf.simplest_trees(problem) for problem in problems]
    monkeypatch.setattr(search, "simplest_trees", lambda *_: [])
    again = search.search_all([*problems, example((17, 131), 2227)], cache_dir=tmp_path)
    assert again == [*first, []]
