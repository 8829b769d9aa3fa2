"""Arrays of integers that never overflow."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

_LIMIT = 2**63
_EXACT_IN_FLOATS = 2**53


class Integers:
    """An array, or one Python integer that stands for all places."""

    __slots__ = ("is_single", "most", "values")

    def __init__(self, values: Any, most: int):
        self.values = values
        self.most = most  # No value is further from 0, which spares looking before each step.
        self.is_single = not isinstance(values, np.ndarray)

    @classmethod
    def of(cls, values: int | list[int] | np.ndarray) -> "Integers":
        if isinstance(values, np.ndarray):
            most = max(int(values.max(initial=0)), -int(values.min(initial=0)))
        elif isinstance(values, list):
            most = max(map(abs, values), default=0)
        else:
            return cls(int(values), abs(int(values)))
        return cls(np.asarray(values, np.int64 if most < _LIMIT else object), most)

    def _fitting(self, most: int) -> Any:
        """The values, in a type that holds `most`."""
        return self.values if most < _LIMIT or self.is_single else self.values.astype(object)

    def at(self, place: int) -> int:
        return self.values if self.is_single else int(self.values[place])

    def take(self, places: np.ndarray) -> "Integers":
        return self if self.is_single else Integers(self.values[places], self.most)

    def mapped(self, function: Callable) -> "Integers":
        """By a function that moves no value further from 0."""
        return Integers(function(self.values), self.most)

    def __add__(self, other: "Integers") -> "Integers":
        most = self.most + other.most
        return Integers(self._fitting(most) + other._fitting(most), most)

    def __mul__(self, other: "Integers") -> "Integers":
        if other.is_single and other.values == 1:
            return self
        most = (self.most or 1) * (other.most or 1)
        return Integers(self._fitting(most) * other._fitting(most), most)

    def __floordiv__(self, other: "Integers") -> "Integers":
        most = max(self.most, other.most)
        return Integers(self._fitting(most) // other._fitting(most), self.most)

    def over(self, other: "Integers") -> np.ndarray:
        """The floats nearest to the quotients, so that their order is never wrong."""
        if max(self.most, other.most) <= _EXACT_IN_FLOATS:
            return np.asarray(self.values / other.values, np.float64)
        tops, bottoms = self._fitting(_LIMIT), other._fitting(_LIMIT)
        if self.most >> 1000:  # Python refuses a quotient that no float holds.
            tops = np.clip(tops * Fraction(1) / bottoms, -(2**1000), 2**1000)
            return tops.astype(np.float64)
        return (tops / bottoms).astype(np.float64)

    def sum(self) -> int:
        count = len(self.values)
        if count > 64 and self.most < _LIMIT <= self.most * count:  # Each half's sum fits.
            return (int((self.values >> 32).sum()) << 32) + int((self.values & 2**32 - 1).sum())
        return sum(self.values.tolist()) if count <= 64 else int(self.values.sum())

    def sums(self, groups: np.ndarray, count: int) -> "Integers":
        """One for each of `count` groups."""
        values = self._fitting(self.most * len(groups))
        sums = np.zeros(count, values.dtype)
        np.add.at(sums, groups, values)
        return Integers.of(sums)

    def ranks(self) -> np.ndarray:
        if self.values.dtype != object and self.most < len(self.values):  # Quicker than sorting.
            shifted = self.values + self.most
            return (np.cumsum(np.bincount(shifted) > 0) - 1)[shifted]
        return np.unique(self.values, return_inverse=True)[1]
