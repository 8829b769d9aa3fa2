"""What a pool's programs teach for no calls: which examples' programs would solve a problem.

One would if it has the shape of the problem's own, since the model then only changes the names.
"""

from collections.abc import Callable, Sequence

import numpy as np

from tabmath.promptpg import pairs, reranker, similarity

MOST_PROBLEMS = 1500
_RIDGE = 10.0
_LEAST_SLOPE = 0.1  # Below this the start's logits say too little to measure the rest by.


def fit(
    places: Sequence[int],
    queries: np.ndarray,
    keys: np.ndarray,
    profile: Callable[[int], pairs.Profile],
) -> np.ndarray:
    """What each pair feature adds to the start's logit, by regression within each shortlist.

    The pool's examples at `places` stand in for problems, and have these `queries`.
    """
    shapes, inputs, targets = keys[:, -similarity.WORDING_SIZE :], [], []
    for place, logits in zip(places, similarity.products(queries, keys), strict=True):
        listed = np.argpartition(-logits, min(reranker.SHORTLIST, len(keys) - 1))
        listed = np.setdiff1d(listed[: reranker.SHORTLIST + 1], place)
        found = pairs.features(profile(place), [*map(profile, listed.tolist())])
        known, solves = np.c_[logits[listed], found], (shapes[listed] == shapes[place]).all(1)
        inputs.append(known - known.mean(0))
        targets.append(solves - solves.mean())
    x, y = np.vstack(inputs), np.concatenate(targets)
    slope, *others = np.linalg.solve(x.T @ x + _RIDGE * np.eye(x.shape[1]), x.T @ y)
    return np.array(others, np.float32) / np.float32(max(slope, _LEAST_SLOPE))
