"""The answers that are no cell of their table, such as "shortage" and "surplus"."""

import collections
import itertools
import math
from collections.abc import Iterable

from tabmath.problems import Problem

_LEAST_COUNT = 5
_MOST_PAIRS = 4


def gather(problems: Iterable[Problem]) -> tuple[str, ...]:
    """Pairs of the common ones, in both orders. Two are a pair if like questions have them.

    Yes and no need no pair, since they are what a condition itself says.
    """
    asked = collections.defaultdict(list)
    for problem in problems:
        answer = (problem.answer or "").strip().lower()
        if answer.replace(" ", "").isalpha() and answer not in (problem.table or "").lower():
            asked[answer].append(problem.question.lower().split())
    used = {
        answer: collections.Counter(itertools.chain.from_iterable(questions))
        for answer, questions in sorted(asked.items())
        if len(questions) >= _LEAST_COUNT and answer not in ("yes", "no")
    }

    def likeness(pair: tuple[str, ...]) -> float:
        ours, theirs = (used[answer] for answer in pair)
        product = sum(count * theirs[word] for word, count in ours.items())
        return product / math.hypot(*ours.values()) / math.hypot(*theirs.values())

    pairs: list[tuple[str, ...]] = []
    for pair in sorted(itertools.combinations(used, 2), key=likeness, reverse=True):
        if not any(set(pair) & set(other) for other in pairs):
            pairs.append(pair)
    return tuple("/".join(order) for pair in pairs[:_MOST_PAIRS] for order in (pair, pair[::-1]))
