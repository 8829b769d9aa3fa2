"""A pool with what its prompt format shows: the tree learner's programs, as data for PromptPG."""

import logging
from collections.abc import Sequence

from tabmath import lbf
from tabmath.problems import Problem
from tabmath.promptpg import prompts

_log = logging.getLogger(__name__)


def for_format(
    problems: Sequence[Problem], prompt_format: str, solver: str | None, cache_dir: str | None
) -> list[Problem]:
    """For programs, those that have one. `solver` is the folder of a tree solver to rank them."""
    if prompt_format != prompts.PROGRAMS:
        return list(problems)
    found = lbf.with_programs(problems, lbf.Solver.load(solver) if solver else None, cache_dir)
    solved = [problem for problem in found if problem.program]
    # The few that are found for other tasks are mostly right by chance.
    if 2 * len(solved) < len(problems):
        raise ValueError(
            f"Only {len(solved):,} of the {len(problems):,} problems have a program that gives "
            "their answer. With --prompt_format=TQ-SA, the model writes worked solutions itself."
        )
    if left_out := len(problems) - len(solved):
        _log.warning("Leaving out %d problems for which no program was found.", left_out)
    return solved
