"""Problems and examples as vectors on the host, whose products are a selector's scores.

With no weights they are cosines. Weights are either the paper's layer `h`, or our `resemblance`
and its `correction`.
"""

from collections.abc import Sequence

import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import policy, similarity
from tabmath.promptpg.policy import Params


def of_problems(params: Params, problems: Sequence[Problem], features: np.ndarray) -> np.ndarray:
    if "resemblance" in params:
        queries = similarity.queries(params["resemblance"], problems, features)
        return np.hstack([similarity.traits(params["resemblance"], queries), queries])
    if "h" in params:  # `Policy`'s layer in NumPy, since JAX would compile for every count of rows.
        return features @ np.asarray(params["h"]["kernel"]) + np.asarray(params["h"]["bias"])
    return similarity.unit(features)


def of_examples(
    params: Params, examples: Sequence[Problem], features: np.ndarray, first: int = 0
) -> np.ndarray:
    """For a pool's examples from place `first` on."""
    if "resemblance" not in params:
        return of_problems(params, examples, features)
    keys = similarity.keys(params["resemblance"], examples, features)
    own = params["correction"]["own"][first:]
    # Examples that were added after training have only what they share with the others.
    padded = np.pad(own, ((0, len(examples) - len(own)), (0, 0)))
    return np.hstack([policy.effects(params["correction"] | {"own": padded}, keys), keys])


def repetition(
    params: Params, pool: np.ndarray, places: np.ndarray, picked: int
) -> np.ndarray | float:
    """What the scores of the pool's vectors at `places` lose once `picked` is in the prompt."""
    if "resemblance" not in params:
        return 0.0
    solutions = pool[:, -similarity.WORDING_SIZE :]
    return similarity.REPETITION * (solutions[places] @ solutions[picked])
