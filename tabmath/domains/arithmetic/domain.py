"""Plain word problems, as a `Domain`."""

from collections.abc import Sequence
from pathlib import Path
from typing import override

from tabmath import domains
from tabmath.data import everyday
from tabmath.domains.arithmetic import (
    alterations,
    arrays,
    confidence,
    evaluator,
    examples,
    fixing,
    patterns,
    refusals,
    search,
    text,
)
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.arithmetic.operators import OPERATORS
from tabmath.domains.programs import Tree
from tabmath.domains.protocol import Domain, Fixer
from tabmath.domains.solutions import Solution
from tabmath.domains.vocabulary import Vocabulary
from tabmath.networks.gts import Gts
from tabmath.problems import Problem

_MOST_CONSTANTS = 100


@domains.register
class Arithmetic(Domain):
    """Its constants are numbers that any tree may use."""

    name = "arithmetic"
    example_type, network_type = Example, Gts
    max_tree_size = examples.MAX_TREE_SIZE
    default_constants = ("1", "3.14")
    unusable_answer = "The answer is not one number."
    fixer = Fixer(evaluator.reaches, fixing.m_fix)
    prior = confidence.PRIOR
    operators = OPERATORS
    to_arrays = staticmethod(arrays.to_arrays)

    def __init__(self, constants: Sequence[str] = ()) -> None:
        self.constants = tuple(constants)
        if len(constants) > _MOST_CONSTANTS:
            raise ValueError(f"There may be {_MOST_CONSTANTS} constants, not {len(constants)}.")
        examples.read_constants(self.constants)

    @override
    def read(self, problem: Problem) -> Example:
        return Example.read(problem, self.constants)

    @override
    def search(
        self, examples: Sequence[Example], limit: int, cache_dir: str | Path | None
    ) -> list[list[Tree]]:
        return search.search_all(examples, limit, cache_dir)

    @override
    def write(self, example: Example, tree: Tree) -> str:
        return text.write(example.expression(tree))

    @override
    def run(self, example: Example, reply: str, repair: bool = True) -> Solution:
        return text.run(reply, repair)

    @override
    def grammar(self, example: Example) -> str:
        return text.grammar(example)

    @override
    def synthetic_problems(self, count: int) -> list[Problem]:
        return everyday.generate(count)

    @override
    def refusals(self, example: Example, vocabulary: Vocabulary) -> dict[str, str]:
        return refusals.of(example.reading, vocabulary)

    @override
    def describe(
        self, example: Example, beam: Sequence[Solution], vocabulary: Vocabulary
    ) -> list[Solution]:
        return confidence.described(example, beam, vocabulary)

    @override
    def explain(
        self, example: Example, answers: Sequence[Solution], vocabulary: Vocabulary
    ) -> Solution:
        return confidence.explained(example, answers, vocabulary)

    @override
    def calibration_problems(
        self, held_out: Sequence[Problem], training: Sequence[Problem]
    ) -> list[Problem]:
        novel = patterns.novel(held_out, training)
        return novel + alterations.of(novel)
