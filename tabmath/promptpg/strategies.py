"""Ways to choose examples that need no training."""

import random
from collections.abc import Sequence

from tabmath.problems import Problem


def draw_pool(
    problems: Sequence[Problem], cand_number: int, train_number: int, seed: int
) -> tuple[list[Problem], list[Problem]]:
    """Disjoint candidates and training problems. The candidates do not depend on `train_number`."""
    if cand_number + train_number > len(problems):
        raise ValueError(
            f"{cand_number} candidates and {train_number} training problems were asked for, "
            f"but the training split has only {len(problems)} problems."
        )
    shuffled = random.Random(seed).sample(problems, len(problems))
    return shuffled[:cand_number], shuffled[cand_number : cand_number + train_number]


def may_show(example: Problem, problem: Problem) -> bool:
    """A problem is never its own example."""
    return (example.question, example.table) != (problem.question, problem.table)


def random_examples(
    problem: Problem, pool: Sequence[Problem], shot_number: int, seed: int
) -> list[Problem]:
    """A draw of the problem's own, the same whichever other problems are scored."""
    others = [example for example in pool if may_show(example, problem)]
    generator = random.Random(f"{seed} {problem.question} {problem.table}")
    return generator.sample(others, min(shot_number, len(others)))
