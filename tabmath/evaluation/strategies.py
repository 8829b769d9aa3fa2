"""Ways of choosing examples that need no training, in the form that scoring takes."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from tabmath import promptpg
from tabmath.data import own
from tabmath.problems import ROUNDED, Problem
from tabmath.promptpg import prompts, strategies
from tabmath.settings import DEFAULT_SEED

NAMES = ("random", "nearest", *strategies.ALIKE_IN, *strategies.LARGEST_BY, "zero_shot")


class Selects(Protocol):
    """A `Selector`, or a `Strategy`."""

    @property
    def pool(self) -> Sequence[Problem]: ...

    def select_many(self, problems: Sequence[Problem], /) -> Sequence[Sequence[Problem]]: ...


class Strategy(NamedTuple):
    pool: Sequence[Problem]
    select: Callable[[Sequence[Problem]], Sequence[Sequence[Problem]]]

    def select_many(self, problems: Sequence[Problem]) -> Sequence[Sequence[Problem]]:
        return self.select(problems)


ZERO_SHOT = Strategy([], lambda problems: [[] for _ in problems])


def strategy(
    name: str,
    problems: own.Problems,
    shot_number: int = 2,
    cand_number: int | None = None,
    seed: int = DEFAULT_SEED,
    encoder: Callable[[], "promptpg.Encoder"] | None = None,
    prompt_format: str = "TQ-SA",
) -> Strategy:
    """One of the PromptPG paper's ways to choose examples.

    Args:
        name: random, nearest, question_type, answer_type, grade, most_cells, most_words or
            zero_shot.
        problems: All that may be shown.
        shot_number: Examples in each prompt.
        cand_number: How many of the problems to draw as the pool: 20, or all for nearest.
        seed: For the pool and the draws.
        encoder: Makes the encoder that nearest needs, when it first does.
        prompt_format: In which that encoder reads the problems.

    Returns:
        A strategy, which `score_selectors` takes like a selector.
    """
    if name not in NAMES:
        raise ValueError(f"There is no strategy {name!r} here; use {', '.join(NAMES)}.")
    if name == "zero_shot":
        return ZERO_SHOT
    problems = prompts.showable(own.read(problems), prompt_format)
    default = len(problems) if name == "nearest" else strategies.PAPER_CANDIDATES
    count = cand_number or min(default, len(problems))
    pool = problems if count == len(problems) else strategies.draw_pool(problems, count, 0, seed)[0]
    if name == "nearest":
        if not encoder:
            raise ValueError("The strategy nearest needs an encoder.")
        nearest = functools.cache(
            lambda: promptpg.Selector.nearest(pool, encoder(), prompt_format, shot_number)
        )
        return Strategy(pool, lambda test: nearest().select_many(test))
    field = strategies.ALIKE_IN.get(name)
    if field and not {getattr(each, field) for each in pool} - {None, ROUNDED}:
        raise ValueError(f"The problems have no {field}, which the strategy {name} goes by.")

    def choose(problem: Problem) -> list[Problem]:
        if name in strategies.ALIKE_IN:
            return strategies.alike_examples(problem, pool, shot_number, seed, name)
        if name in strategies.LARGEST_BY:
            return strategies.largest_examples(problem, pool, shot_number, name)
        return strategies.random_examples(problem, pool, shot_number, seed)

    return Strategy(pool, lambda test: list(map(choose, test)))


def title(name: str) -> str:
    """What reports call the strategy of this name."""
    return "Zero-shot" if name == "zero_shot" else name.replace("_", " ").capitalize()


def manual(problems: Sequence[Problem], pids: Sequence[str], source: str) -> Strategy:
    """Shows those with these ids, in this order. `source` names the problems in an error."""
    by_pid = {problem.pid: problem for problem in problems}
    if missing := [pid for pid in pids if pid not in by_pid]:
        raise ValueError(f"{source} has no problem {missing[0]}.")
    pool = [by_pid[pid] for pid in pids]
    return Strategy(
        pool, lambda test: [[e for e in pool if strategies.may_show(e, p)] for p in test]
    )
