"""Rows at a table's foot that are neither data nor totals, such as "Carriage" or "Left over"."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from tabmath.tables import totals
from tabmath.tables.sheet import Sheet, matching

_MOST_ROWS = 8
_REMARK = (
    r"^(\w+ )?(budget(ed)?|target|goal|limit|allowance|left( ?over| to \w+)?|remain(ing|der)"
    r"|difference|variance|surplus|shortfall|per (person|head|day|week|month))\W*$"
    r"|^(largest|smallest|highest|lowest|average)$|^(number|%|percent(age)?) of "
)


def find(
    data: Sheet,
    said: np.ndarray,
    is_total: np.ndarray,
    measured: Callable[[], np.ndarray],
    label: Callable[[int], str],
) -> np.ndarray:
    """Their places. `measured` gives the sizes of `totals.find`, and is called only at need."""
    start = _unnumbered(data, said, measured) or _after_total(is_total, measured, label)
    return np.arange(len(data)) >= (start or len(data))


def _unnumbered(data: Sheet, said: np.ndarray, measured: Callable[[], np.ndarray]) -> int | None:
    """An invoice's last lines have no number. They start with its sum, and name a total."""
    start = int(data.filled[:, 0].argmin())
    if not start or len(data) - start > _MOST_ROWS or data.filled[start:, 0].any():
        return None
    if said[start:].max() < totals.HINTED:
        return None
    is_sum = (np.isclose(np.nansum(line[:start]), line[start], rtol=1e-9) for line in measured())
    return start if any(is_sum) else None


def _after_total(
    is_total: np.ndarray, measured: Callable[[], np.ndarray], label: Callable[[int], str]
) -> int | None:
    """Rows that are called remarks on the last total, or an amount and what the total leaves."""
    count = int(is_total[::-1].argmax())
    start = len(is_total) - count
    if not 0 < count <= _MOST_ROWS or start < 3:
        return None
    if matching(pa.array(map(label, range(start, len(is_total)))), _REMARK).all():
        return start
    if count == 2 and len(sizes := measured()) == 1:
        total, amount, rest = sizes[0, -3:]
        return start if np.isclose(amount - total, rest, rtol=1e-9) else None
    return None
