"""Whether training helped, judged on problems whose replies it never learned from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

FEWEST_PROBLEMS = 3  # Fewer could never show a gain.
_LUCK = 0.1  # The share of runs that pass with no real gain.
_FLIPS = 10_000


class Check(NamedTuple):
    """Mean rewards on the held-out problems for which both selectors got a reply."""

    problems: int
    start: float
    learned: float
    helped: bool

    def __str__(self) -> str:
        if not self.problems:
            return "Too few problems or calls to test any learning, so the starting selector stays."
        measured = (
            f"the mean reward on {self.problems} held-out problems went from {self.start:+.2f} "
            f"to {self.learned:+.2f}"
        )
        if self.helped:
            return f"Learning helped: {measured}."
        return f"Learning did not help beyond chance: {measured}. The starting selector stays."


def compare(start: Sequence[float | None], learned: Sequence[float | None]) -> Check:
    """A paired test: how often gains with random signs add up to more. A tie counts half."""
    pairs = [(a, b) for a, b in zip(start, learned, strict=True) if a is not None and b is not None]
    gains, count = [b - a for a, b in pairs], max(len(pairs), 1)
    before, after = (sum(pair[side] for pair in pairs) / count for side in (0, 1))
    flipped = np.random.default_rng(0).integers(2, size=(_FLIPS, len(gains))) @ np.array(gains)
    by_luck = np.mean(flipped < 0) + np.mean(flipped == 0) / 2
    return Check(len(pairs), before, after, bool(by_luck <= _LUCK))
