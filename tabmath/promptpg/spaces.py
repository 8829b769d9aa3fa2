"""Problems and examples as vectors on the host, whose products are a selector's first scores.

With no weights they are cosines. Weights are either the paper's layer `h`, or our `resemblance`
and its `reranker`.
"""

from collections.abc import Sequence

import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import pairs, prompts, reranker, similarity
from tabmath.promptpg.policy import Params


def of_problems(params: Params, problems: Sequence[Problem], features: np.ndarray) -> np.ndarray:
    if "resemblance" in params:
        queries = similarity.queries(params["resemblance"], problems, features)
        traits = similarity.traits(params["resemblance"], queries)
        return np.hstack([traits, reranker.trust(params["reranker"]) * queries])
    if "h" in params:  # `Policy`'s layer in NumPy, since JAX would compile for every count of rows.
        return features @ np.asarray(params["h"]["kernel"]) + np.asarray(params["h"]["bias"])
    return similarity.unit(features)


def of_examples(
    params: Params,
    examples: Sequence[Problem],
    features: np.ndarray,
    prompt_format: str,
    first: int = 0,
) -> np.ndarray:
    """For a pool's examples from place `first` on."""
    if "resemblance" not in params:
        return of_problems(params, examples, features)
    keys = similarity.keys(params["resemblance"], examples, features, prompt_format)
    # Examples that were added after training have no effects of their own.
    own = reranker.own_effects(params["reranker"])[first:]
    return np.hstack([np.pad(own, ((0, len(examples) - len(own)), (0, 0))), keys])


def pair_weights(params: Params) -> np.ndarray:
    """What each of a pair's features adds to its score: the start's share, and what was learned."""
    if "resemblance" not in params:
        return np.zeros(pairs.COUNT)
    learned, start = params["reranker"], params["resemblance"]["pair_weights"]
    return reranker.trust(learned) * start + reranker.shared_effects(learned)


def repetition(
    params: Params, pool: np.ndarray, places: np.ndarray, picked: int, prompt_format: str
) -> np.ndarray | float:
    """What the scores of the pool's vectors at `places` lose once `picked` is in the prompt.

    A program's shape or a label is best shown again and again, since the model is to follow it.
    """
    if "resemblance" not in params or prompt_format in (prompts.PROGRAMS, prompts.PLAIN):
        return 0.0
    solutions, trust = pool[:, -similarity.WORDING_SIZE :], reranker.trust(params["reranker"])
    return trust * similarity.REPETITION * (solutions[places] @ solutions[picked])
