"""The rules of sets that have their own, so that figures compare with the published ones."""

import functools
from collections.abc import Sequence
from typing import Protocol

from tabmath import problems
from tabmath.answers import denotations, financial
from tabmath.problems import Problem, split_items


class Rule(Protocol):
    """What one problem takes for a right answer."""

    @property
    def size(self) -> int:
        """How many items are wanted. WikiTableQuestions counts repeated items once."""

    @property
    def numbers(self) -> tuple[float, ...]:
        """A single number can be right only within `tolerance` of one of these."""

    @property
    def tolerance(self) -> float: ...

    def accepts(self, items: Sequence[str]) -> bool:
        """The items are cells' texts, or one number, as in "12.5" or "100/3"."""


def rule_for(problem: Problem) -> Rule | None:
    """The rule that the problem's `ans_type` names, or None where the general scorer applies.

    >>> rule = rule_for(Problem("How long did it last?", "9 years", ans_type="wtq"))
    >>> rule.accepts(["9"]), rule.accepts(["9 Years"]), rule.accepts(["9", "10"]), rule.numbers
    (True, True, False, (9.0,))
    """
    return _rule(problem.answer, problem.ans_type, problem.canonical_answer)


@functools.lru_cache(1 << 15)
def _rule(answer: str | None, ans_type: str | None, canonical: str | None) -> Rule | None:
    if answer is None:
        return None
    match ans_type:
        case problems.WTQ:
            forms = None if canonical is None else split_items(canonical)
            return denotations.Denotation(split_items(answer), forms)
        case problems.TATQA_SPANS:
            return financial.Spans(split_items(answer))
        case problems.TATQA_NUMBER | problems.TATQA_PERCENT:
            return financial.Amount(answer, is_percentage=ans_type == problems.TATQA_PERCENT)
    return None
