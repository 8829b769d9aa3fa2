"""Results that live as long as the table or line that they were worked out from."""

import functools
from collections.abc import Callable
from typing import Any


def kept_with_first[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """A cache in the first argument itself. A global one would hold large tables in memory."""

    @functools.wraps(function)
    def cached(owner: Any, *others: Any) -> Result:
        kept, key = vars(owner).setdefault("_kept", {}), (function, *others)
        if key not in kept:
            kept[key] = function(owner, *others)  # type: ignore[call-arg]
        return kept[key]

    return cached  # type: ignore[return-value]
