"""How far a tree is from using each leaf that the question mentions once, and nothing else.

Costs are in nats: each is roughly -ln of how often a right tree does such a thing.
"""

from typing import Any, NamedTuple


class Price(NamedTuple):
    unused: float
    first_use: float
    further_use: float


def cost(uses: Any, prices: Any) -> Any:
    """Of using leaves [..., leaves] times, at [..., leaves, 3] prices. NumPy's or JAX's."""
    unused, first, further = (prices[..., column] for column in range(3))
    return ((uses == 0) * unused + (uses > 0) * (first + (uses - 1) * further)).sum(-1)
