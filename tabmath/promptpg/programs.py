"""Programs that a language model writes: what it may write for a problem, and running that."""

import functools

from tabmath import domains
from tabmath.answers import replies
from tabmath.domains import Domain, Example, Solution
from tabmath.problems import Problem


def run(problem: Problem, reply: str, repair: bool = True) -> Solution:
    """Runs the reply's program exactly. If that gives no answer, the last step says why."""
    try:
        domain, example = _read(problem)
    except ValueError as error:
        return failed(str(error))
    return run_on(domain, example, reply, repair)


def run_on(domain: Domain, example: Example, reply: str, repair: bool = True) -> Solution:
    """As `run`, for a problem that has been read."""
    try:
        return domain.run(example, replies.own_words(reply).strip(), repair)
    except ValueError as error:
        return failed(str(error))


def failed(why: str) -> Solution:
    return Solution(None, "", 0, None, (), steps=(why,))


@functools.lru_cache(1024)
def grammar(problem: Problem) -> str | None:
    """None if the problem's domain cannot read it."""
    try:
        domain, example = _read(problem)
    except ValueError:
        return None
    return domain.grammar(example)


def _read(problem: Problem) -> tuple[Domain, Example]:
    """With no answer in sight."""
    asked = Problem(
        problem.question, None, problem.table, problem.table_title, problem.choices, problem.unit
    )
    domain = domains.for_problems([asked])()
    return domain, domain.read(asked)
