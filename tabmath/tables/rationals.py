"""Arrays of exact fractions: in int64 while they fit, and in Python's integers past that."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from tabmath.tables.integers import Integers

type Operand = Rationals | Fraction | int | np.ndarray
_ONE = Integers(1, 1)


class Rationals:
    """The denominators are positive, and are one number until a division by an array."""

    __array_ufunc__ = None  # NumPy then leaves `array + rationals` to this class.

    def __init__(self, tops: Integers, bottoms: Integers = _ONE, undefined: Any = False):
        self.tops, self.bottoms = tops, bottoms
        self.undefined = undefined  # False, or a mask of the places that were divided by 0.

    @classmethod
    def of(cls, values: Sequence[Fraction | int] | np.ndarray) -> "Rationals":
        if isinstance(values, np.ndarray):
            return cls(Integers.of(values))
        tops, bottoms = [v.numerator for v in values], [v.denominator for v in values]
        bottom = 1
        for each in set(bottoms):
            if (bottom := math.lcm(bottom, each)) > 10**40:
                return cls(Integers.of(tops), Integers.of(bottoms))
        tops = [top * (bottom // each) for top, each in zip(tops, bottoms, strict=True)]
        return cls(Integers.of(tops), Integers(bottom, bottom))

    def __len__(self) -> int:
        return len(self.tops.values)

    def __bool__(self) -> bool:
        return True  # So that a test for a divisor of 0 passes, and `undefined` takes over.

    def __getitem__(self, place: int) -> Fraction:
        return Fraction(self.tops.at(place), self.bottoms.at(place))

    def take(self, places: np.ndarray) -> "Rationals":
        """By their numbers, or by a mask."""
        return Rationals(self.tops.take(places), self.bottoms.take(places))

    @functools.cached_property
    def sizes(self) -> np.ndarray:
        """The nearest floats."""
        return self.tops.over(self.bottoms)

    @functools.cached_property
    def ranks(self) -> np.ndarray:
        """From 0 with no gaps, and equal for equal values."""
        if self.bottoms.is_single:
            return self.tops.ranks()
        _, firsts, ranks = np.unique(self.sizes, return_index=True, return_inverse=True)
        if self.equals(self.take(firsts[ranks])).all():
            return ranks
        exact = np.array([self[place] for place in range(len(self))], object)
        return np.unique(exact, return_inverse=True)[1]

    def sum(self, mask: np.ndarray) -> Fraction:
        if self.bottoms.is_single:
            return Fraction(self.tops.take(mask).sum(), self.bottoms.values)
        bottoms, groups = np.unique(self.bottoms.values[mask], return_inverse=True)
        tops = self.tops.take(mask).sums(groups, len(bottoms))
        parts = list(map(Fraction, tops.values.tolist(), bottoms.tolist()))
        while len(parts) > 1:  # In pairs, since the common denominator grows with each part.
            parts = [sum(parts[at + 1 : at + 2], parts[at]) for at in range(0, len(parts), 2)]
        return parts[0] if parts else Fraction(0)

    def sum_by(self, groups: np.ndarray, mask: np.ndarray) -> "Rationals":
        """At each place, the sum of its group's masked places. Groups are numbered from 0."""
        count = int(groups.max(initial=0)) + 1
        if self.bottoms.is_single:
            sums = self.tops.take(mask).sums(groups[mask], count)
            return Rationals(sums.take(groups), self.bottoms)
        places = np.flatnonzero(mask)[np.argsort(groups[mask])]
        parts = np.split(places, np.searchsorted(groups[places], np.arange(1, count)))
        return Rationals.of([self.sum(part) for part in parts]).take(groups)

    def _aligned(self, other: "Rationals") -> tuple[Integers, Integers, Integers]:
        """Both numerators, and the denominator that they are then over."""
        ours, theirs = self.bottoms, other.bottoms
        if ours.is_single and theirs.is_single:
            shared = math.gcd(ours.values, theirs.values)
            ours, theirs = Integers.of(ours.values // shared), Integers.of(theirs.values // shared)
        return self.tops * theirs, other.tops * ours, self.bottoms * theirs

    def __add__(self, operand: Operand) -> "Rationals":
        ours, theirs, bottoms = self._aligned(other := _lifted(operand))
        return Rationals(ours + theirs, bottoms, self.undefined | other.undefined)

    def __mul__(self, operand: Operand) -> "Rationals":
        other = _lifted(operand)
        undefined = self.undefined | other.undefined
        return Rationals(self.tops * other.tops, self.bottoms * other.bottoms, undefined)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Rationals":
        return Rationals(self.tops.mapped(operator.neg), self.bottoms, self.undefined)

    def __abs__(self) -> "Rationals":
        return Rationals(self.tops.mapped(abs), self.bottoms, self.undefined)

    def __floor__(self) -> "Rationals":
        return Rationals(self.tops // self.bottoms, _ONE, self.undefined)

    def __sub__(self, operand: Operand) -> "Rationals":
        return self + -_lifted(operand)

    def __rsub__(self, operand: Operand) -> "Rationals":
        return -self + operand

    def __truediv__(self, operand: Operand) -> "Rationals":
        if isinstance(operand, Fraction | int):
            return self * (1 / Fraction(operand))
        return self * _lifted(operand)._inverse

    def __rtruediv__(self, operand: Operand) -> "Rationals":
        return self._inverse * operand

    @functools.cached_property
    def _inverse(self) -> "Rationals":
        zero = self.tops.values == 0
        signs = Integers(np.sign(self.tops.values), 1)
        bottoms = Integers(abs(self.tops.values) + zero, max(self.tops.most, 1))
        return Rationals(self.bottoms * signs, bottoms, self.undefined | zero)

    def _compared(self, test: Callable, operand: Operand) -> np.ndarray:
        if self.bottoms.is_single and isinstance(operand, Fraction | int):
            limit, rest = divmod(operand.numerator * self.bottoms.values, operand.denominator)
            if rest and test is operator.eq:
                return np.zeros(len(self), bool)
            limit += bool(rest) and test in (operator.lt, operator.ge)
            return test(self.tops.values, limit)
        ours, theirs, _ = self._aligned(_lifted(operand))
        return test(ours.values, theirs.values)

    def __lt__(self, operand: Operand) -> np.ndarray:
        return self._compared(operator.lt, operand)

    def __le__(self, operand: Operand) -> np.ndarray:
        return self._compared(operator.le, operand)

    def __gt__(self, operand: Operand) -> np.ndarray:
        return self._compared(operator.gt, operand)

    def __ge__(self, operand: Operand) -> np.ndarray:
        return self._compared(operator.ge, operand)

    def equals(self, operand: Operand) -> np.ndarray:
        return self._compared(operator.eq, operand)


def _lifted(operand: Operand) -> Rationals:
    if isinstance(operand, Rationals):
        return operand
    if isinstance(operand, np.ndarray):
        return Rationals.of(operand)
    return Rationals(Integers.of(operand.numerator), Integers.of(operand.denominator))
