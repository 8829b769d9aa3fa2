"""Which held-out problems are worded unlike every training problem.

Sets of word problems are full of copies with other names and numbers, on which a solver does far
better than on a new problem.
"""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from tabmath.problems import Problem

_TOKEN = re.compile(r"[\u4e00-\u9fff]|[^\W\d\u4e00-\u9fff]+|#")
_NUMBER = re.compile(r"\d[\d.,/%]*")
_MOST_SHARED = 0.65  # Of two problems' pairs of neighbouring words, by Dice's coefficient.


def novel(held_out: Sequence[Problem], training: Sequence[Problem]) -> list[Problem]:
    wanted = [_pairs(problem) for problem in held_out]
    holders: dict[tuple[str, str], list[int]] = {pair: [] for pairs in wanted for pair in pairs}
    sizes = np.zeros(len(training))
    for place, pairs in enumerate(map(_pairs, training)):
        sizes[place] = len(pairs)
        for pair in pairs & holders.keys():
            holders[pair].append(place)
    places = {pair: np.array(theirs, int) for pair, theirs in holders.items()}

    def likeness(pairs: set[tuple[str, str]]) -> float:
        shared = np.bincount(np.concatenate([places[p] for p in pairs]), minlength=len(training))
        return (2 * shared / (sizes + len(pairs))).max(initial=0)

    return [p for p, pairs in zip(held_out, wanted, strict=True) if likeness(pairs) <= _MOST_SHARED]


def _pairs(problem: Problem) -> set[tuple[str, str]]:
    tokens = _TOKEN.findall(_NUMBER.sub("#", problem.question.lower()))
    return set(itertools.pairwise(["", *tokens, ""]))
