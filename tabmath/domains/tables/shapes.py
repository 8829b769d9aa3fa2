"""Preferring, among the trees that reach an answer, shapes that explain other problems too."""

import collections
import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from tabmath.domains.programs import Tree
from tabmath.domains.tables import linking, operators
from tabmath.domains.tables.examples import TableExample

_ROUNDS = 20
_PRIOR = 0.3  # The count that a shape has for nothing.
_MARGIN = 5.0  # In nats behind a problem's best tree.
# Half of all conditions give the right yes or no.
_PRIOR_OF_TRUTHS, _MARGIN_OF_TRUTHS = 0.02, 2.0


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
    candidates = [
        [_Candidate.of(example, tree, cost) for tree, cost in theirs]
        for example, theirs in zip(examples, found, strict=True)
    ]
    support: dict[Hashable, float] = {}
    for _ in range(_ROUNDS):
        support = _support(candidates, support)
    kept = []
    for theirs in candidates:
        ranked = sorted(theirs, key=lambda each: -each.odds(support))[:limit]
        kept.append(
            [c.tree for c in ranked if c.odds(support) >= ranked[0].odds(support) * c.share]
        )
    return kept


class _Candidate(NamedTuple):
    tree: Tree
    shape: Hashable
    weight: float
    outcome: str | None  # The answer, if a condition picks it.

    @classmethod
    def of(cls, example: TableExample, tree: Tree, cost: float) -> "_Candidate":
        root = operators.OPERATORS[example.language.operators[tree[0]]]
        outcome = (
            str(example.answer).lower() if operators.TRUTH in (root.left, root.result) else None
        )
        return cls(tree, shape(example, tree), math.exp(-cost), outcome)

    def odds(self, support: dict[Hashable, float]) -> float:
        return (
            support.get(self.shape, 0) + (_PRIOR_OF_TRUTHS if self.outcome else _PRIOR)
        ) * self.weight

    @property
    def share(self) -> float:
        """Of the best tree's odds, that this one must have."""
        return math.exp(-(_MARGIN_OF_TRUTHS if self.outcome else _MARGIN))


def _support(
    candidates: list[list[_Candidate]], earlier: dict[Hashable, float]
) -> dict[Hashable, float]:
    """How many problems each shape explains. A condition that always comes out one way has none."""
    counts = collections.defaultdict[Hashable, dict[str | None, float]](dict)
    for theirs in candidates:
        odds = [each.odds(earlier) for each in theirs]
        whole = sum(odds)
        for each, ours in zip(theirs, odds, strict=True):
            by_outcome = counts[each.shape]
            by_outcome[each.outcome] = by_outcome.get(each.outcome, 0) + ours / whole
    return {
        name: each.get(None) or 2 * (sum(each.values()) - max(each.values()))
        for name, each in counts.items()
    }
