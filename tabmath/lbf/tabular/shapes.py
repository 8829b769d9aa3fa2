"""Preferring, among the trees that reach an answer, shapes that explain other problems too."""

import collections
import math
from collections.abc import Hashable, Sequence

from tabmath.lbf.examples import Tree
from tabmath.lbf.tabular import language, linking
from tabmath.lbf.tabular.examples import TableExample

_ROUNDS = 12
_PRIOR = 0.3  # The count that a shape has for nothing.
_MARGIN = 5.0  # In nats behind a problem's best tree.
_MARGIN_OF_TRUTHS = 2.0  # Half of all conditions give the right yes or no.


def shape(example: TableExample, tree: Tree) -> Hashable:
    """The tree with each of the problem's own leaves replaced by its role and turn."""
    links = example.reading.links
    order = sorted((link for link in links if link.matches), key=lambda link: link.positions)

    def of_token(token: int) -> Hashable:
        if token < example.first_link:
            return token
        link = links[token - example.first_link]
        if link.role == linking.COLUMN and not (
            link.matches and len(example.reading.grid.measures) > 1
        ):
            return link.role, link.column
        turns = [each.leaf for each in order if each.role == link.role]
        return link.role, "turn", turns.index(link.leaf) if link.matches else None

    return tuple(map(of_token, tree))


def likeliest(
    examples: Sequence[TableExample], found: Sequence[Sequence[tuple[Tree, float]]], limit: int
) -> list[list[Tree]]:
    """Up to `limit` of each problem's trees, by expectation maximisation over their shapes."""
    shaped = [
        [(shape(example, tree), math.exp(-cost)) for tree, cost in theirs]
        for example, theirs in zip(examples, found, strict=True)
    ]
    counts: dict[Hashable, float] = {}
    for _ in range(_ROUNDS):
        odds = [[(counts.get(s, 0) + _PRIOR) * weight for s, weight in each] for each in shaped]
        counts = collections.defaultdict(float)
        for theirs, their_odds in zip(shaped, odds, strict=True):
            whole = sum(their_odds)
            for (name, _), each in zip(theirs, their_odds, strict=True):
                counts[name] += each / whole
    ranked = (
        sorted(zip(o, f, strict=True), reverse=True) for o, f in zip(odds, found, strict=True)
    )
    return [
        [tree for each, (tree, _) in theirs[:limit] if each >= theirs[0][0] * _share(tree)]
        for theirs in ranked
    ]


def _share(tree: Tree) -> float:
    """Of the best tree's odds, that this one must have."""
    root = list(language.OPERATORS.values())[tree[0]]
    return math.exp(-(_MARGIN_OF_TRUTHS if language.TRUTH in (root.left, root.result) else _MARGIN))
