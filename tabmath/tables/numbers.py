"""The values of a line, each with its own kind, unit and scale."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from tabmath.tables import quantities
from tabmath.tables.quantities import NoValue, Quantity
from tabmath.tables.rationals import Rationals

type Arithmetic = Callable[[Quantity, Quantity], Quantity | None]
_ZERO = Fraction(0)


def _no_cause(place: int) -> str:
    return "A cell that this needs holds no usable value."


@dataclasses.dataclass(eq=False)
class Numbers:
    values: Rationals  # As written, so those of two styles do not compare.
    known: np.ndarray
    styles: Sequence[Quantity]  # Their values mean nothing.
    codes: np.ndarray  # Of each place's style.
    faulty: np.ndarray  # Cells such as #REF!, which are not known, and must not be passed over.
    rough: np.ndarray  # Known well enough to order but not to add, as "800-1000" is.
    loose: bool = False  # Whether the numbers were picked out of other text.
    cause: Callable[[int], str] = _no_cause  # What is wrong at a faulty place.
    _joined: dict[tuple[int, ...], Quantity] = dataclasses.field(default_factory=dict, init=False)

    @classmethod
    def of(cls, found: Sequence[Quantity | None]) -> "Numbers":
        styles: dict[tuple, int] = {}
        codes = [styles.setdefault(each[1:], len(styles)) if each else 0 for each in found]
        nowhere = np.zeros(len(found), bool)
        return cls(
            Rationals.of([each.value if each else 0 for each in found]),
            np.array([each is not None for each in found], bool),
            [Quantity(_ZERO, *style) for style in styles or [()]],
            np.array(codes, np.int32),
            nowhere,
            nowhere,
        )

    @classmethod
    def uniform(cls, quantity: Quantity, known: np.ndarray) -> "Numbers":
        """From a quantity whose value is a `Rationals`."""
        values, nowhere = quantity.value, np.zeros(len(known), bool)
        assert isinstance(values, Rationals)
        known = known if values.undefined is False else known & ~values.undefined
        values = Rationals(values.tops, values.bottoms)
        return cls(values, known, [quantity], np.zeros(len(known), np.int32), nowhere, nowhere)

    @functools.cached_property
    def sample(self) -> Quantity:
        """The first of the commonest style."""
        if not self.known.any():
            return self.styles[0]._replace(value=_ZERO)
        code = self._codes_in(self.known)[0]
        first = int((self.known & (self.codes == code)).argmax())
        return self.styles[code]._replace(value=self.values[first])

    def at(self, place: int) -> Quantity | None:
        if self.faulty[place]:
            raise NoValue(self.cause(place))
        if not self.known[place]:
            return None
        return Quantity(self.values[place], *self.styles[self.codes[place]][1:])

    @functools.cached_property
    def _has_faults(self) -> bool:
        return bool(self.faulty.any())

    def _codes_in(self, mask: np.ndarray) -> tuple[int, ...]:
        """The styles of the masked places, commonest first."""
        if len(self.styles) == 1:
            return (0,)
        counts = np.bincount(self.codes[mask & self.known]).tolist()
        used = (code for code, count in enumerate(counts) if count)
        return tuple(sorted(used, key=lambda code: -counts[code])) or (0,)

    def _in_style(self, code: int) -> Quantity:
        """All values, as if they had this style."""
        return Quantity(self.values, *self.styles[code][1:])

    def common(self, mask: np.ndarray) -> Quantity:
        """The values of all places, in one style that suits the masked ones."""
        if self._has_faults and (faults := self.faulty & mask).any():
            raise NoValue(self.cause(int(faults.argmax())))
        codes = self._codes_in(mask)
        if codes not in self._joined:
            self._joined[codes] = self._join(codes)
        return self._joined[codes]

    def _join(self, codes: tuple[int, ...]) -> Quantity:
        if len(codes) == 1:
            return self._in_style(codes[0])
        style = quantities.shared_style([self.styles[code] for code in codes])
        parts = [(self.codes == code, self._in_style(code).as_kind_of(style)) for code in codes]
        return style._replace(value=_pieced(parts))

    def combined(self, function: Arithmetic, other: "Numbers | Quantity") -> "Numbers":
        """Place by place. Where two styles cannot be combined, the result is faulty."""
        if isinstance(other, Quantity):
            known, faulty, rough, loose = self.known, self.faulty, self.rough, self.loose
            theirs, pairs = [other], self.codes
        else:
            known, faulty = self.known & other.known, self.faulty | other.faulty
            rough, loose = self.rough | other.rough, self.loose or other.loose
            theirs = [other._in_style(code) for code in range(len(other.styles))]
            pairs = self.codes * len(theirs) + other.codes
        is_uniform = len(self.styles) == len(theirs) == 1
        styles: dict[tuple, int] = {}
        parts, causes, codes = [], {}, np.zeros(len(known), np.int32)
        for pair in [0] if is_uniform else np.unique(pairs[known]).tolist():
            here = known if is_uniform else known & (pairs == pair)
            try:
                result = function(self._in_style(pair // len(theirs)), theirs[pair % len(theirs)])
            except NoValue as error:
                result, faulty, causes[pair] = None, faulty | here, str(error)
            if result is None:
                known = known & ~here
                continue
            assert isinstance(result.value, Rationals)
            if result.value.undefined is not False:
                known = known & ~(here & result.value.undefined)
            if code := styles.setdefault(result[1:], len(styles)):
                codes[here] = code
            parts.append((here, result.value))

        def cause(place: int) -> str:
            sources = (each for each in (self, other) if isinstance(each, Numbers))
            source = next((each for each in sources if each.faulty[place]), None)
            return source.cause(place) if source else causes[int(pairs[place])]

        values = _pieced(parts) if parts else self.values
        found = [Quantity(_ZERO, *style) for style in styles or [()]]
        return Numbers(values, known, found, codes, faulty, rough, loose, cause)

    def take(self, places: np.ndarray) -> "Numbers":
        return Numbers(
            self.values.take(places),
            self.known[places],
            self.styles,
            self.codes[places],
            self.faulty[places],
            self.rough[places],
            self.loose,
            lambda place: self.cause(int(places[place])),
        )


def _pieced(parts: Sequence[tuple[np.ndarray, Rationals]]) -> Rationals:
    """Each part's values at its mask."""
    whole = parts[0][1]
    if any(values is not whole for _, values in parts):
        whole = functools.reduce(Rationals.__add__, (values * mask for mask, values in parts))
    return Rationals(whole.tops, whole.bottoms)
