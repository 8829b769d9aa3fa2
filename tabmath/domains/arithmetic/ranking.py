"""Ordering a beam by its values, not its trees.

Trees with one value add up their probabilities. And whoever sets problems picks numbers that come
out well, so each kind of value has a weight, fitted on the tuning problems.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from tabmath.domains.solutions import Solution, by_value

KINDS = ("negative", "whole", "two decimals", "simple fraction", "other")
_SHRINKAGE = 2.0  # Towards no preference, which a few tuning problems cannot outweigh.


def kind(value: Fraction | str) -> str:
    if isinstance(value, str):
        return KINDS[-1]
    below = value.denominator
    return KINDS[(value < 0, below == 1, 100 % below == 0, below <= 30, True).index(True)]


def rank(beam: Sequence[Solution], weights: Mapping[str, float]) -> list[Solution]:
    """The best value's trees first. The beam's probability is shared out anew by the weights."""
    valued = [each.probability for each in beam if each.value is not None]
    odds = [
        0 if each.value is None else each.probability * math.exp(weights[kind(each.value)])
        for each in beam
    ]
    scale = sum(valued) / (sum(odds) or 1)
    shared = [each._replace(probability=scale * p) for each, p in zip(beam, odds, strict=True)]
    return by_value(shared)


def fit(beams: Iterable[tuple[Sequence[Solution], Sequence[bool]]]) -> dict[str, float]:
    """The weights under which the right values are most probable. Each beam has its verdicts."""
    masses, wanted = [], np.zeros(len(KINDS))
    for beam, verdicts in beams:
        trees = [
            (KINDS.index(kind(each.value)), each.probability, verdict)
            for each, verdict in zip(beam, verdicts, strict=True)
            if each.value is not None and each.probability
        ]
        if any(verdict for *_, verdict in trees):
            kinds, probabilities, right = zip(*trees, strict=True)
            masses.append(np.bincount(kinds, probabilities, len(KINDS)))
            wanted[kinds[right.index(True)]] += 1
    weights = np.zeros(len(KINDS))
    for _ in range(200):  # Newton's method, on a bound of the curvature's diagonal.
        shares = np.reshape(masses, (-1, len(KINDS))) * np.exp(weights)
        shares = shares / shares.sum(1, keepdims=True)
        slope = wanted - shares.sum(0) - _SHRINKAGE * weights
        weights += np.clip(slope / (2 * (shares * (1 - shares)).sum(0) + _SHRINKAGE), -0.5, 0.5)
    return dict(zip(KINDS, weights.round(3).tolist(), strict=True))
