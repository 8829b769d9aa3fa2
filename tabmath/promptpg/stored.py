"""The weights in selectors' files, of any format."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tabmath.formats import SELECTOR_FILE
from tabmath.problems import Problem
from tabmath.promptpg import pairs, reranker, similarity
from tabmath.promptpg.policy import Params
from tabmath.training import checkpoints

_REWARD_PER_LOGIT = 0.06


def digest(folders: Sequence[str | Path]) -> str:
    """Of the weights as they are stored, so that it is the same in every release."""
    files = (Path(folder).expanduser() / SELECTOR_FILE for folder in folders)
    return checkpoints.digest([checkpoints.load(file)[0].get("params", {}) for file in files])


def upgraded_weights(
    params: Params, pool: Sequence[Problem], features: np.ndarray, prompt_format: str
) -> Params:
    """Format 1's `correction` becomes each example's own effects, which give the same scores."""
    if not (correction := params.get("correction")):
        return params
    keys = similarity.keys(params["resemblance"], pool, features, prompt_format)
    own = np.pad(correction["own"], ((0, len(pool) - len(correction["own"])), (0, 0)))
    effects = (keys @ correction["shared"] + own) / _REWARD_PER_LOGIT
    no_pairs = np.zeros(pairs.COUNT, np.float32)
    weights = {
        "log_trust": np.zeros((), np.float32),
        "own": effects / reranker.PRIOR_DEVIATIONS["own"],
        "shared": no_pairs,
    }
    return {"resemblance": params["resemblance"] | {"pair_weights": no_pairs}, "reranker": weights}
