"""From a network's probabilities to the measured chance that an answer is right.

A domain describes each of a beam's trees by signs, which are named numbers. Two log-linear models
are fitted on held-out problems. The first gives each tree's odds against "none of these". The
second gives the chance that the answer with the most odds is right.
"""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tabmath.domains import solutions
from tabmath.domains.solutions import Solution

type Signs = Mapping[str, float]

_SURE = "sure: "  # Begins the names of the second model's weights.
_LOG_ODDS = f"{_SURE}log odds"
_SLIP = f"{_SURE}slip"
_START_OF_SURE = {_LOG_ODDS: 1.0, _SLIP: -4.0}
_IMPOSSIBLE = -1e9
_UNFITTED = {_LOG_ODDS: 1.0, _SLIP: _IMPOSSIBLE}  # The chance is then the first model's.
_FOLDS = 4
_STIFFNESS, _STIFFNESS_OF_SURE = 3.0, 8.0  # The inverse variances of the weights' priors.
_LEAST = 1e-6  # A floor on shares, which keeps odds finite.
_FAINT = 0.003  # A runner-up with a smaller share is as good as none.
_MOST_ITERATIONS = 200
_UNFORESEEN = 0.004  # The chance of a right tree that the network would never think of.
_RIVAL = 0.15
_OFTEN_WRONG = "On held-out questions, answers like this one were too often wrong."

LOG_P, NO_VALUE = "log p", "no value"  # Every fit has a weight for the first.
# The network's own odds, with so many slips that no answer is sure.
UNMEASURED = {LOG_P: 1.0, "log rest": -1.0, NO_VALUE: -50.0, _SLIP: -2.0}
MOST_UNMEASURED = 1 / (1 + math.exp(UNMEASURED[_SLIP]))


class _Choice(NamedTuple):
    options: list[Signs]
    right: list[bool]


def with_signs(
    beam: Sequence[Solution], of_question: Signs, of_tree: Callable[[Solution], Signs]
) -> list[Solution]:
    """Each tree with a domain's signs, and those of the network's probabilities."""
    rest = max(1 - sum(each.probability for each in beam), 0) + _UNFORESEEN
    spread = -sum(p * math.log(p) for each in solutions.merge(beam) if (p := each.probability))
    shared = {**of_question, "log rest": math.log(rest), "spread": spread}
    return [
        each._replace(signs={**shared, **of_tree(each), LOG_P: math.log(probability)})
        for each in beam
        for probability in [each.probability or sys.float_info.min]  # It may have underflowed.
    ]


def reasons_for_guess(
    misfits: Iterable[str], others: Iterable[Solution], if_none: str = "It may have no answer."
) -> list[str]:
    """A guess's `misfits` with its question, and its rivals among the `others` answers."""
    rivals = [
        if_none if each.value is None else f"It may instead be {each.shown or each.answer}."
        for each in others
        if each.probability >= _RIVAL
    ]
    return [*misfits, *rivals] or [_OFTEN_WRONG]


def sure_with(sign: str) -> str:
    """The name of a sign's weight in the log odds that the best answer is right."""
    return _SURE + sign


def slip_with(sign: str) -> str:
    """The name of the weight by which a sign makes a slip likelier, whatever the odds."""
    return f"{_SLIP} {sure_with(sign)}"


def weigh(beam: Sequence[Solution], weights: Signs) -> list[Solution]:
    """With the likeliest answer's trees first, each with its share of that answer's chance."""
    if not (ranked := _shared_out(beam, weights)):
        return []
    share, signs = _lead(ranked)
    chance = _shares(_outcomes(signs), {**_UNFITTED, **weights})[0]
    others = min((1 - chance) / max(1 - share, _LEAST), chance / share)
    return [
        each._replace(probability=each.probability * (chance / share if leads else others))
        for each in ranked
        for leads in [each.value == ranked[0].value]
    ]


def fit(
    beams: Sequence[tuple[Sequence[Solution], Sequence[bool]]], prior: Signs
) -> dict[str, float]:
    """The weights, from beams as `weigh` takes them and their trees' verdicts.

    With few beams they stay near the `prior`. The second model learns from odds that the first
    gave to beams which it was not fitted on.
    """
    choices = [
        _Choice([*(each.signs or {} for each in beam), {}], [*verdicts, not any(verdicts)])
        for beam, verdicts in beams
    ]
    leads = []
    for fold in range(_FOLDS):
        others = [choice for index, choice in enumerate(choices) if index % _FOLDS != fold]
        weights = _fitted(others, prior, _STIFFNESS)
        for beam, verdicts in beams[fold::_FOLDS]:
            if ranked := _shared_out(beam, weights):
                is_right = verdicts[[each.tree for each in beam].index(ranked[0].tree)]
                leads.append(_Choice(_outcomes(_lead(ranked)[1]), [is_right, *[not is_right] * 2]))
    of_sure = _START_OF_SURE | {name: prior[name] for name in prior if name.startswith(_SURE)}
    return _fitted(choices, prior, _STIFFNESS) | _fitted(leads, of_sure, _STIFFNESS_OF_SURE)


def _score(signs: Signs | None, weights: Signs) -> float:
    return sum(weights.get(name, 0) * size for name, size in (signs or {}).items())


def _shares(options: Sequence[Signs | None], weights: Signs) -> list[float]:
    scores = np.array([_score(signs, weights) for signs in options])
    odds = np.exp(scores - scores.max()) + _LEAST**2
    return (odds / odds.sum()).tolist()


def _shared_out(beam: Sequence[Solution], weights: Signs) -> list[Solution]:
    shares = zip(beam, _shares([*(each.signs for each in beam), {}], weights), strict=False)
    return solutions.by_value([each._replace(probability=share) for each, share in shares])


def _outcomes(signs: Signs) -> list[Signs]:
    """Right; wrong; and wrong by a slip, such as a misread cell, which no odds rule out."""
    of_slip = {f"{_SLIP} {name}": size for name, size in signs.items() if name != _LOG_ODDS}
    return [signs, {}, {**signs, _SLIP: 1, **of_slip}]


def _lead(ranked: Sequence[Solution]) -> tuple[float, Signs]:
    """The first answer's share, and the signs by which the second model judges it."""
    best, *others = solutions.merge(ranked)
    share, runner_up = best.probability, others[0].probability if others else 0
    signs = dict(best.signs or {}) | {
        "agreeing trees": math.log(sum(each.value == best.value for each in ranked)),
        "runner-up": math.log(runner_up + _FAINT) - math.log(_FAINT),
    }
    odds = {_LOG_ODDS: math.log(share / max(1 - share, _LEAST))}
    return share, {_SURE + name: size for name, size in signs.items()} | odds


def _fitted(choices: Sequence[_Choice], prior: Signs, stiffness: float) -> dict[str, float]:
    """The weights that make the right options likeliest, under a normal prior."""
    from scipy import optimize, sparse  # Slow to import, and only training needs it.

    if not choices:
        return dict(prior)
    options = [signs for choice in choices for signs in choice.options]
    names = dict.fromkeys(name for signs in (prior, *options) for name in signs)
    columns = {name: column for column, name in enumerate(names)}
    places = [columns[name] for signs in options for name in signs]
    sizes = np.array([size for signs in options for size in signs.values()], float)
    ends = np.cumsum([0, *map(len, options)])
    matrix = sparse.csr_array((sizes, places, ends), (len(options), len(columns)))
    start = np.array([prior.get(name, 0.0) for name in columns])
    owners = np.repeat(np.arange(len(choices)), [len(choice.options) for choice in choices])
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    is_right = np.array([verdict for choice in choices for verdict in choice.right])

    def log_sum(scores: np.ndarray) -> tuple[float, np.ndarray]:
        """Σ ln Σ e^score over each choice's options, and its gradient."""
        totals = np.logaddexp.reduceat(scores, firsts)
        return totals.sum(), np.exp(scores - totals[owners])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, moved = matrix @ weights, weights - start
        whole, d_whole = log_sum(scores)
        right, d_right = log_sum(np.where(is_right, scores, _IMPOSSIBLE))
        gradient = matrix.T @ (d_whole - d_right) + stiffness * moved
        return whole - right + stiffness / 2 * moved @ moved, gradient

    found = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _MOST_ITERATIONS}
    )
    return {name: round(float(found.x[column]), 4) for name, column in columns.items()}
