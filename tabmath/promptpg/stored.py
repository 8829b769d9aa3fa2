"""The weights of a selector that format 1 stored, as this release holds them."""

from collections.abc import Sequence

import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import pairs, reranker, similarity
from tabmath.promptpg.policy import Params

_REWARD_PER_LOGIT = 0.06


def upgraded_weights(
    params: Params, pool: Sequence[Problem], features: np.ndarray, prompt_format: str
) -> Params:
    """Its `correction` becomes each example's own effects, which give the same scores."""
    if not (correction := params.get("correction")):
        return params
    keys = similarity.keys(params["resemblance"], pool, features, prompt_format)
    own = np.pad(correction["own"], ((0, len(pool) - len(correction["own"])), (0, 0)))
    effects = (keys @ correction["shared"] + own) / _REWARD_PER_LOGIT
    weights = {
        "log_trust": np.zeros((), np.float32),
        "own": effects / reranker.PRIOR_DEVIATIONS["own"],
        "shared": np.zeros(pairs.COUNT, np.float32),
    }
    return {"resemblance": params["resemblance"], "reranker": weights}
