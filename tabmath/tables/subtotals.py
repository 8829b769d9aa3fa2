"""Subtotals with no telling name, such as "Q1" below its months or "Europe" above its cities."""

import numpy as np

LEAST_ROWS, MOST_ROWS = 6, 60
_LEAST_STEPS = 40  # A smaller sum, in units of the line's rounding, too often fits by chance.


def subtotals(sizes: np.ndarray, steps: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """If all places fall into several groups, each with its exact sum first, or each with it last.

    `sizes` has a line for each measure, and `steps` the power of ten that each is rounded to.
    """
    found, places = np.zeros(len(left_out), bool), np.flatnonzero(~left_out)
    if LEAST_ROWS <= len(places) <= MOST_ROWS:
        if np.allclose(2 * sizes[:, places[-1]], sizes[:, places[:-1]].sum(1), rtol=1e-9):
            found[places[-1]] = len(_heads(sizes[:, places[-2::-1]] / steps)) > 1
            places = places[: len(places) - found.sum()]  # Their grand total.
        for order in (places, places[::-1]):
            heads = _heads(sizes[:, order] / steps)
            found[order[heads]] = len(heads) > 1
            if len(heads) > 1:
                break
    return found


def _heads(lines: np.ndarray) -> list[int]:
    heads, place = [], 0
    while place < lines.shape[1]:
        sums = lines[:, place + 1 :].cumsum(1)
        fits = np.flatnonzero(np.isclose(sums, lines[:, [place]], rtol=1e-9).all(0))
        if not len(fits) or fits[0] == 0 or lines[:, place].max() < _LEAST_STEPS:
            return []
        heads.append(place)
        place += int(fits[0]) + 2
    return heads
