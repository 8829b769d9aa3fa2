"""Stories, and variations of real problems, as examples that bring their own trees."""

import dataclasses
import functools
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence

from tabmath.data import stories
from tabmath.domains.arithmetic import canonical
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.programs import Tree
from tabmath.problems import Problem

_VARIED = 0.2  # The share that are variations, if there are enough problems to vary.
_MOST_VARIATIONS = 12  # Of one problem.
_LONGEST_SURE = 7  # In tokens. A longer tree reaches an answer by chance too often.


class Synthetic(Example):
    """Its equation is no person's, so every method may learn it."""

    is_synthetic = True

    @functools.cached_property
    def gold_tree(self) -> Tree | None:
        """In the form that the search gives the real problems' trees."""
        tree = super().gold_tree
        return tree and canonical.form(tree, [float(operand.value) for operand in self.operands])


def generate(
    count: int, constants: Sequence[str], real: Iterable[tuple[Example, Sequence[Tree]]]
) -> list[Example]:
    """Up to `count`. `real` has problems to vary, each with the trees that the search found."""
    varied = list(itertools.islice(_variations(real), int(_VARIED * count)))
    made = [*stories.generate(count - len(varied)), *varied]
    return [example for problem in made if (example := _read(problem, constants))]


def _read(problem: Problem, constants: Sequence[str]) -> Example | None:
    try:
        example = Synthetic.read(problem, constants)
    except ValueError:  # A variation may pass the limits on a question.
        return None
    return example if example.gold_tree else None


def _variations(real: Iterable[tuple[Example, Sequence[Tree]]]) -> Iterator[Problem]:
    sure = [(each.problem, each.text(trees[0])) for each, trees in real if _stands_out(trees)]
    draw = random.Random(0)
    draw.shuffle(sure)
    for problem, equation in sure * _MOST_VARIATIONS:
        if varied := stories.vary(problem, draw):
            yield dataclasses.replace(varied, equation=equation)


def _stands_out(trees: Sequence[Tree]) -> bool:
    """Whether the search's first tree is short, and shorter than any other."""
    sizes = [len(tree) for tree in trees]
    return bool(sizes) and sizes[0] < min([_LONGEST_SURE + 1, *sizes[1:]])
