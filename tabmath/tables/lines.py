"""A column or a row of a table, or one that is worked out from them."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np

from tabmath.tables import quantities
from tabmath.tables.numbers import Numbers
from tabmath.tables.quantities import Quantity
from tabmath.tables.texts import Texts

ROWS, COLUMNS = "row", "column"


@dataclasses.dataclass(frozen=True, eq=False)
class Line:
    along: str  # ROWS for a column, which has a place in each row.
    texts: Texts
    body: np.ndarray  # Marks the places that "all" stands for.
    read: Callable[[], Numbers | None]  # Called on first need, as a large column is slow to read.
    origins: Callable[[int], tuple[tuple[int, int], ...]]  # A place's cells in `Problem.rows`.

    @functools.cached_property
    def numbers(self) -> Numbers | None:
        return self.read()

    @property
    def sample(self) -> Quantity | None:
        return self.numbers.sample if self.numbers else None

    @property
    def holds_dates(self) -> bool:
        return self.sample is not None and self.sample.kind == quantities.DATE

    @functools.cached_property
    def holds_years(self) -> bool:
        numbers = self.numbers
        if not numbers or not numbers.sample.is_plain or numbers.sample.scale > 1:
            return False
        return quantities.are_years(numbers.values.sizes[numbers.known & self.body])
