"""Work on a large table's blocks or columns, shared among cores. Arrow and NumPy allow that."""

import concurrent.futures
import itertools
import os
from collections.abc import Callable, Iterable, Iterator

LEAST_ROWS = 100_000  # With fewer, a column is not worth a thread.
_AT_ONCE = min(os.cpu_count() or 1, 4)


def mapped[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """As `map`, a few at a time, so that little is held and a fault soon stops it.

    >>> list(mapped(abs, range(-3, 3)))
    [3, 2, 1, 0, 1, 2]
    """
    for first, *others in itertools.batched(items, _AT_ONCE):
        with concurrent.futures.ThreadPoolExecutor(_AT_ONCE) as pool:  # It starts none unasked.
            later = pool.map(function, others)
            results = [function(first), *later]
        yield from results
