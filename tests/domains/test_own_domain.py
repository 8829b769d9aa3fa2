"""A tiny domain, which the learner has never heard of: joining and comparing quoted words."""

import dataclasses
import itertools
import random
import re

import pytest

from tabmath import Problem, domains, evaluation, lbf
from tabmath.domains import arrays
from tabmath.domains.operators import Operator
from tabmath.networks.gts import Gts

TEXT = 1
OPERATORS = (
    Operator("join", TEXT, TEXT, TEXT, lambda a, b: a + b, "{} joined to {}", ("pairs",)),
    Operator("longer", TEXT, TEXT, TEXT, lambda *both: max(both, key=len), "{} or {}", ("pairs",)),
)
BUCKET = arrays.Bucket(words=12, leaves=2, tree_size=3)


@dataclasses.dataclass(frozen=True)
class Quoted:
    problem: Problem
    words: list
    leaves: list
    gold_tree = None

    @property
    def answer(self):
        return self.problem.answer

    def tokens(self, with_features):
        return self.words

    def run(self, tokens):
        """The value and wording of the subtree that comes next."""
        if (token := next(tokens)) >= len(OPERATORS):
            return [self.leaves[token - len(OPERATORS)]] * 2
        values, wordings = zip(self.run(tokens), self.run(tokens), strict=True)
        return OPERATORS[token].function(*values), OPERATORS[token].wording.format(*wordings)

    def is_reached_by(self, tree):
        return self.run(iter(tree))[0] == self.answer

    def is_solved_by(self, solution):
        return solution.value == self.answer

    def solution(self, tree, probability):
        value, wording = self.run(iter(tree))
        return domains.Solution(value, wording, probability, value, tree)


@domains.register
class Words(domains.Domain):
    name, example_type, network_type = "words", Quoted, Gts
    operators, max_tree_size = OPERATORS, BUCKET.tree_size

    def read(self, problem):
        if len(leaves := re.findall(r"'(\w+)'", problem.question)) != 2:
            raise ValueError("The question must quote two words.")
        return Quoted(problem, re.sub(r"'\w+'", "<quoted>", problem.question).split(), leaves)

    @staticmethod
    def to_arrays(examples, vocabulary, with_gold, epochs):
        def row(place, bucket):
            words = examples[place].words
            ids = vocabulary.ids([[word] for word in words], 1)
            positions = [index for index, word in enumerate(words) if word == "<quoted>"]
            return arrays.Batch(place, ids, positions, 2, None, [[0, 0, 0]] * 2, None, [])

        sizes = [(len(example.words), 2, 0) for example in examples]
        return arrays.group(sizes, [BUCKET], lambda bucket: arrays.shapes(bucket, 1, 0), row)

    def search(self, examples, limit, cache_dir):
        trees = [(root, *pair) for root in (0, 1) for pair in itertools.permutations((2, 3))]
        return [list(filter(example.is_reached_by, trees))[:limit] for example in examples]


def problems(count, seed):
    draw = random.Random(seed)
    for number in range(count):
        a, b = ("".join(draw.choices("abcdef", k=size)) for size in draw.sample(range(2, 9), 2))
        yield [
            Problem(f"put '{a}' before '{b}'", a + b),
            Problem(f"put '{a}' after '{b}'", b + a),
            Problem(f"which is longer, '{a}' or '{b}'", max(a, b, key=len)),
        ][number % 3]


@pytest.mark.slow
def test_the_learner_trains_stores_and_scores_it(tmp_path):
    sizes = {"embedding_size": 16, "hidden_size": 16, "batch_size": 16}
    settings = lbf.TrainSettings(
        domain="words", epochs=5, visits=12, optimizer="adam", lr=0.02, **sizes
    )
    lbf.train([*problems(96, 0)], [*problems(6, 1)], settings, tmp_path)
    solver = lbf.Solver.load(tmp_path)
    best = solver.solve("put 'set' after 'sun'")[0]
    assert (best.answer, best.expression) == ("sunset", "sun joined to set")
    assert evaluation.score_solver(solver, [*problems(30, 2)]).accuracy == 100
