"""Ways to choose examples that need no training."""

import random
from collections.abc import Callable, Sequence

from tabmath import numerals
from tabmath.problems import Problem

PAPER_CANDIDATES = 20
ALIKE_IN = {"question_type": "ques_type", "answer_type": "ans_type", "grade": "grade"}
LARGEST_BY: dict[str, Callable[[Problem], int]] = {
    "most_cells": lambda problem: sum(map(len, problem.rows)),
    "most_words": lambda problem: len(problem.question.split()),
}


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


def identity(problem: Problem) -> tuple[str, ...]:
    """What copies of a problem share, whatever their ids, spacing and letter case."""
    texts = (problem.question, problem.small_table, *(problem.choices or ()))
    question, table, *choices = ("".join(text.lower().split()) for text in texts)
    return question, table, *sorted(choices)


def may_show(example: Problem, problem: Problem) -> bool:
    """A problem is never its own example."""
    return identity(example) != identity(problem)


def _generator(problem: Problem, seed: int) -> random.Random:
    """The problem's own, so that its draw is the same whichever other problems are scored."""
    return random.Random(f"{seed} {problem.question} {problem.table}")


def random_examples(
    problem: Problem, pool: Sequence[Problem], shot_number: int, seed: int
) -> list[Problem]:
    others = [example for example in pool if may_show(example, problem)]
    return _generator(problem, seed).sample(others, min(shot_number, len(others)))


def alike_examples(
    problem: Problem, pool: Sequence[Problem], shot_number: int, seed: int, strategy: str
) -> list[Problem]:
    """Drawn from those of the same type or grade. If those are too few, others come first."""
    field = ALIKE_IN[strategy]
    if (wanted := getattr(problem, field)) is None:
        raise ValueError(f"{problem.name} has no {field}, which the strategy {strategy} goes by.")
    alike, others = ([e for e in pool if (getattr(e, field) == wanted) == same] for same in (1, 0))
    chosen = random_examples(problem, alike, shot_number, seed)
    return random_examples(problem, others, shot_number - len(chosen), seed) + chosen


def largest_examples(
    problem: Problem, pool: Sequence[Problem], shot_number: int, strategy: str
) -> list[Problem]:
    """Those with the most cells or words, the largest last."""
    others = [example for example in pool if may_show(example, problem)]
    return sorted(others, key=LARGEST_BY[strategy], reverse=True)[:shot_number][::-1]


def guess(problem: Problem, seed: int) -> str:
    """The paper's heuristic: any option, or else any number in the question or the table."""
    text = numerals.plain_text(f"{problem.question}\n{problem.small_table}")
    numbers = [text[number.start : number.end] for number in numerals.find_numbers(text)]
    return _generator(problem, seed).choice(problem.choices or numbers or [""])
