"""From a beam to answers with their chances, in the same way for every domain.

The domain describes each tree by signs, `calibration` weighs them, and the domain explains the best
answer. The weights are a solver's `value_weights`. None keeps the beam's own order, as the paper
does. Weights that `calibration` did not fit, such as an earlier release's, rank but are never sure.
"""

import collections
from collections.abc import Iterable, Mapping, Sequence

from tabmath.domains import Domain, Example, Solution, calibration, solutions
from tabmath.domains.calibration import Signs
from tabmath.domains.vocabulary import Vocabulary

_UNMEASURED = "This solver's confidence has not been measured; lbf.calibrate does that."
_FEWEST_BEAMS = 30  # Fewer cannot show that nine answers in ten are right.
_WAIVED = "answers despite: "  # Begins the name under which the weights record a waiver.
# A refusal is waived if it meets more than this share, and count, of problems that have answers.
_MOST_REFUSED, _FEW = 0.05, 1


def keeps_order(domain: Domain, weights: Signs | None) -> bool:
    return weights is None and not domain.finds_no_answer


def rank(
    domain: Domain,
    example: Example,
    described: Sequence[Solution],
    vocabulary: Vocabulary,
    weights: Signs | None,
) -> list[Solution]:
    """The likeliest answer's trees first, and the first of them explained."""
    if not described or described[0].refused:
        return list(described)
    unfitted = domain.prior if domain.finds_no_answer else calibration.UNMEASURED
    weights = {**({} if _is_fitted(weights) else unfitted), **(weights or {})}
    first, *others = ranked = calibration.weigh(described, weights)
    best = domain.explain(example, solutions.merge(ranked), vocabulary)
    return [best._replace(probability=first.probability), *others]


def answers(domain: Domain, beam: Sequence[Solution], weights: Signs | None) -> list[Solution]:
    """What a user is given for a ranked beam. Having no answer can only come first."""
    found = solutions.merge(beam)
    if keeps_order(domain, weights):
        found = [e._replace(probability=e.probability * calibration.MOST_UNMEASURED) for e in beam]
    if not domain.finds_no_answer:
        found = [each for each in found if each.value is not None]
    if not found:
        return [solutions.NO_ANSWER]
    best, *others = found
    if not (domain.finds_no_answer or _is_fitted(weights)):
        best = best._replace(reasons=(_UNMEASURED,))
    return [best, *(each for each in others if each.value is not None)]


def fit(
    domain: Domain, judged: Iterable[tuple[Sequence[Solution], Sequence[bool]]], start: Signs
) -> dict[str, float]:
    """From described beams and their verdicts. With few, the weights stay near `start`."""
    beams = [(beam, verdicts) for beam, verdicts in judged if beam and not beam[0].refused]
    if len(beams) < _FEWEST_BEAMS:
        return dict(start)
    return calibration.fit(beams, {**domain.prior, **start})


def refusal(reasons: Mapping[str, str], weights: Signs | None) -> str | None:
    """The first of a domain's `refusals` that is not waived."""
    return next((reasons[name] for name in reasons if _WAIVED + name not in (weights or {})), None)


def waivers(refusals: Sequence[Mapping[str, str]]) -> dict[str, float]:
    """From the `refusals` of problems that have answers. A user's may never ask, for example."""
    counts = collections.Counter(name for each in refusals for name in each)
    most = max(_MOST_REFUSED * len(refusals), _FEW)
    return {_WAIVED + name: 1.0 for name, count in counts.items() if count > most}


def _is_fitted(weights: Signs | None) -> bool:
    return calibration.LOG_P in (weights or {})
