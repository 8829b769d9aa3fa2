"""Which problems the report draws."""

import itertools
from collections.abc import Mapping, Sequence

from tabmath.domains.arithmetic.arrays import BUCKETS
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.programs import Tree
from tabmath.lbf import pictures
from tabmath.lbf.accuracy import Attempt
from tabmath.lbf.pictures import Picture
from tabmath.lbf.solver import Solver
from tabmath.problems import Problem

type Sections = dict[str, list[Picture]]
_EACH = 4
_FIX_TRIES = 50


def of_attempts(
    solvers: Mapping[str, Solver], attempts: Mapping[str, Sequence[Attempt]]
) -> Sections:
    """The first few that the first solver gets right, and the first few that it gets wrong."""
    solver, first = next(iter(solvers.values())), next(iter(attempts.values()))
    usable = {
        place: each.example for place, each in enumerate(first) if isinstance(each.example, Example)
    }
    right, wrong = ([p for p in usable if first[p].right() == verdict] for verdict in (1, 0))

    def beams(place: int) -> Picture:
        theirs = {name: each[place] for name, each in attempts.items()}
        return pictures.of_beams(
            {n: (a.example, a.beam) for n, a in theirs.items() if isinstance(a.example, Example)}
        )

    def short_first(places: list[int]) -> list[int]:  # They fit the page, and share one shape.
        return sorted(places, key=lambda p: len(usable[p].reading.words) > BUCKETS[0].words)

    best = {place: first[place].beam[0].tree for place in usable}
    fixable = (
        place
        for place in short_first(wrong)[:_FIX_TRIES]
        if pictures.try_fix(solver, usable[place], best[place])[0] not in (None, best[place])
    )
    return {
        "Top five trees: right answers": [beams(place) for place in right[:_EACH]],
        "Top five trees: wrong answers": [beams(place) for place in wrong[:_EACH]],
        "Attention": [
            pictures.attention(solver, first[place].problem, best[place])
            for place in short_first(right or wrong)[:2]
        ],
        "1-FIX, step by step": [
            pictures.fix(solver, first[place].problem, best[place])
            for place in itertools.islice(fixable, 2)
        ],
    }


def of_training(
    solver: Solver, train: Sequence[Problem], buffered: Mapping[int, list[Tree]]
) -> Sections:
    """The first few buffers, taking those with several trees first."""
    filled = [(place, trees) for place, trees in buffered.items() if trees]
    shown = sorted(filled, key=lambda entry: len(entry[1]) < 2)[:_EACH]
    return {"Buffers": [pictures.buffer(solver, train[place], trees) for place, trees in shown]}
