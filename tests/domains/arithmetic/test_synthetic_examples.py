"""Stories and variations bring trees, and no real problem's equation comes with them."""

from tabmath import Problem, lbf
from tabmath.domains.arithmetic import synthetic

CONSTANTS = ["1", "100"]
# Its equation reaches the answer by a way that the search would never take.
REAL = Problem(
    "Ann has 12 apples. She eats 5 apples. How many apples does Ann have left?",
    "7",
    equation="(12 - 5) * 100 / 100",
)


def generated(count):
    real = lbf.Example.read(REAL, CONSTANTS)
    return real, synthetic.generate(count, CONSTANTS, [(real, lbf.simplest_trees(real, 1))])


def test_each_tree_reaches_its_answer_and_variations_take_the_searchs():
    _, made = generated(200)
    assert len(made) > 195 and all(each.is_reached_by(each.gold_tree) for each in made)
    varied = [each for each in made if each.problem.equation == "12 - 5"]
    assert varied and {each.text(each.gold_tree) for each in varied} == {"12 - 5"}


def test_batches_hold_only_synthetic_trees():
    real, made = generated(20)
    examples = [real, *made]
    groups = lbf.batches.group(examples, lbf.Vocabulary.count(examples, 1))
    with_trees = {place for whole in groups for place in whole.problems[whole.gold[:, 0] >= 0]}
    assert with_trees == set(range(1, len(examples)))


def test_a_problem_with_rival_trees_is_not_varied():
    twos = lbf.Example.read(Problem("Ann has 2 bags of 2 pens. How many pens?", "4"), CONSTANTS)
    made = synthetic.generate(30, CONSTANTS, [(twos, lbf.simplest_trees(twos))])
    assert not any("variation" in each.problem.pid for each in made)
