"""Which rows, or columns, are totals and summaries of the others."""

import functools
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from tabmath.tables import subtotals
from tabmath.tables.sheet import SMALL, matching

# What a label says, from least to most. All but the last must be borne out by the numbers.
PLAIN, UNNAMED, SUMMARY, HINTED, NET, TOTAL, CERTAIN = range(7)

_SUMMARIES: dict[str, Callable[[np.ndarray], float]] = {
    r"\b(average|avg|mean|overall)\b": np.mean,
    r"\bmedian\b": np.median,
    r"^(max|maximum|highest|top|best|high)\b": np.max,
    r"^(min|minimum|lowest|worst|low)\b": np.min,
    r"\bcount\b": len,
    r"^range$": np.ptp,
}
_NAMES = {
    SUMMARY: "|".join(_SUMMARIES),
    HINTED: r"total|\b(sum|overall|combined|altogether|consolidated|aggregate|career|ytd|gesamt)\b"
    r"|\b(in all|so far|to date|payable|to pay|together|every(one|thing))\b|wide$"
    r"|^(tot|ttl)$|(carried|brought) forward"
    r"|^(all|both|whole|entire|full year|world$|worldwide|nationwide|summe|suma)( |:|$)|[合总]计",
    NET: r"\b(net|gross profit)\b",
    TOTAL: r"\b(sub)?totals?\b",
    CERTAIN: r"^[ *(=_-]*((grand |sub[- ]?)?totals?( due| payable| ?\(.*\)|:.*)?|sum"
    r"|tot\.|[Σ∑]|st(andar)?d\.? ?dev(iation)?|of which .+"
    r"|(amount|balance) due|(\S+ ){1,2}(sub)?totals?|(grand |sub-?)total .*)[ *):.=_†-]*$",
}
_ROUNDS, _MOST_SUMMARIES, _LONGEST_RUN, _FEW = 6, 200, 15, 8


def named(labels: pa.Array) -> np.ndarray:
    """What each label says of its row."""
    said = np.zeros(len(labels), np.int8)
    places = np.flatnonzero(matching(labels, "|".join(_NAMES.values())))
    if len(places):
        labels = labels.take(places)
        for level, pattern in _NAMES.items():
            said[places[matching(labels, pattern)]] = level
    return said


def is_of(label: str, name: str) -> bool:
    """Whether it is "Total income", say, for the name "Income"."""
    name = name.lower().rstrip(": ")
    return label.lower().rstrip(": ") in (f"total {name}", f"{name} total", f"{name} subtotal")


def find(
    said: np.ndarray, sizes: np.ndarray, label: Callable[[int], str], opens: list[np.ndarray]
) -> np.ndarray:
    """The places of totals.

    `sizes` has a line for each measure, with NaN where there is no number. Each of `opens`
    marks the places at which a section or a group of like labels starts.
    """
    found = said == CERTAIN
    if len(sizes):
        tally = _Tally(sizes, found)
        summaries = _summaries(tally, said, label, opens)
        found = found | summaries
        for _ in range(_ROUNDS):  # A total of totals adds up only once those are left out.
            more = _sums(_Tally(sizes, found), said, opens)
            if not more.any():
                break
            found |= more
        found |= _unnamed(_Tally(sizes, found))
        found |= subtotals.subtotals(sizes, tally.steps, found)
    return np.zeros_like(found) if found.all() else found


class _Tally:
    """Running sums of the places that are still taken for data."""

    def __init__(self, sizes: np.ndarray, left_out: np.ndarray) -> None:
        self.sizes, self.left_out = sizes, left_out

    @functools.cached_property
    def _running(self) -> tuple[np.ndarray, np.ndarray]:
        terms = np.zeros((len(self.sizes), len(self.left_out) + 1))
        np.copyto(terms[:, 1:], self.sizes, where=~(np.isnan(self.sizes) | self.left_out))
        return terms.cumsum(1), (terms != 0).cumsum(1, np.int32)

    def between(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each line's sums, and how many terms other than zero they have."""
        sums, counts = self._running
        return sums[:, ends] - sums[:, starts], counts[:, ends] - counts[:, starts]

    @functools.cached_property
    def steps(self) -> np.ndarray:
        """The power of ten that each line is rounded to."""
        sizes = np.nan_to_num(np.hstack([self.sizes[:, :SMALL], self.sizes[:, -2:]]))
        powers = 10.0 ** np.arange(-6, 7)
        scaled = sizes[:, :, None] / powers
        whole = np.isclose(scaled, scaled.round(), rtol=1e-12, atol=1e-9).all(1)
        return powers[np.maximum(whole.sum(1) - 1, 0)][:, None]

    def near(self, values: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Equal, but for what rounding each term can do."""
        slack = np.minimum(np.minimum(self.steps, 1) * np.sqrt(counts), abs(values) / 80)
        return abs(values - sums) <= slack + abs(values) * 1e-9


def _bounds(marks: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The nearest mark at or before each place and the nearest after it, or the table's ends."""
    edges = np.concatenate([[0], np.flatnonzero(marks), [len(marks)]])
    after = np.searchsorted(edges, places, "right")
    return edges[after - 1], edges[after]


def _sums(tally: _Tally, said: np.ndarray, opens: list[np.ndarray]) -> np.ndarray:
    """Places with a telling label, or none, that half of their lines add up to."""
    found = np.zeros(len(said), bool)
    doubtful = ((said == UNNAMED) | (said > SUMMARY)) & ~tally.left_out
    places = np.flatnonzero(doubtful)
    if not len(places):
        return found
    values, level = tally.sizes[:, places], said[places]
    known = (~np.isnan(values) & (values != 0)).sum(0)
    spans = []
    for marks in (found, *opens):
        starts, ends = _bounds(marks, places)
        spans += [(starts, places), (places + 1, np.where(starts == places, ends, places + 1))]
    for marks in (tally.left_out, tally.left_out | doubtful):
        spans.append((_bounds(np.append(False, marks[:-1]), places)[0], places))
    natural = len(spans)
    spans.append((places + 1, np.where(level >= TOTAL, _bounds(marks, places)[1], places + 1)))
    if len(said) <= SMALL:  # Accounts add up any run of rows.
        runs = range(2, min(_LONGEST_RUN, len(said)))
        spans += [(np.maximum(places - length, 0), places) for length in runs]
    starts, ends = (np.stack(each) for each in zip(*spans, strict=True))
    is_natural = (np.arange(len(spans)) < natural)[:, None]
    fits = np.zeros(len(places), bool)
    for part in np.array_split(np.arange(len(spans)), 1 if len(said) <= SMALL else len(spans)):
        sums, counts = (each.swapaxes(0, 1) for each in tally.between(starts[part], ends[part]))
        equal = tally.near(values, sums, counts)
        if (level == NET).any():  # The first, less the rest.
            firsts = tally.sizes[:, np.minimum(starts[part], len(said) - 1)].swapaxes(0, 1)
            equal |= (level == NET) & tally.near(values, 2 * firsts - sums, counts)
        agreeing, terms = (equal & (counts > 0)).sum(1), counts.max(1)
        enough = terms > np.where((level == TOTAL) & is_natural[part], 0, 1)
        enough &= is_natural[part] | (level == TOTAL) | (agreeing > 1)
        fits |= (enough & (2 * agreeing >= known) & (agreeing > 0)).any(0)
        # Where cells are missing or rows left out, a total is more than its terms.
        above = ((values > sums) & (sums > 0) & (counts > 1)).sum(1)
        fits |= (
            (is_natural[part] & (2 * above > known)).any(0)
            & (level == TOTAL)
            & (places == len(said) - 1)
        )
    fits |= (level == TOTAL) & (places == len(said) - 1) & np.isnan(values).all(0)
    for each in np.unique(level):  # Among many such labels, a few add up by chance.
        if (level == each).sum() > _FEW and 2 * fits[level == each].sum() < (level == each).sum():
            fits &= (level != each) | (places == len(said) - 1) | (known > 1) & (len(said) <= SMALL)
    found[places] = fits
    return found


def _summaries(
    tally: _Tally, said: np.ndarray, label: Callable[[int], str], opens: list[np.ndarray]
) -> np.ndarray:
    """Means, extremes and counts that are so called, and are right."""
    found = np.zeros(len(said), bool)
    places = np.flatnonzero((said == SUMMARY) | (said == HINTED))
    if not 0 < len(places) <= _MOST_SUMMARIES:
        places = places[places >= len(said) - len(_SUMMARIES)]
    if not len(places):
        return found
    labels = pa.array([label(place) for place in places.tolist()], pa.string())
    data = (said < SUMMARY) & ~tally.left_out
    bounds = [_bounds(marks, places) for marks in (found, *opens)]
    for pattern, summary in _SUMMARIES.items():
        for which in np.flatnonzero(matching(labels, pattern)):
            place = int(places[which])
            # Max may be a name, and a tie. Alone, it needs several lines to bear it out.
            is_alone = (
                data[max(place - 1, 0) : place + 2].sum() == len(data[place - 1 : place + 2]) - 1
            )
            least = 2 if summary is not np.mean and is_alone and len(label(place)) < 4 else 1
            for starts, ends in bounds:
                start, end = starts[which], ends[which]
                if data[start:place].any() and data[place:end].any():
                    continue  # Not at an edge.
                terms = tally.sizes[:, start:end][:, data[start:end]]
                fits = [
                    _rounds_to(summary(line[~np.isnan(line)]), value)
                    for line, value in zip(terms, tally.sizes[:, place], strict=True)
                    if not np.isnan(value) and (~np.isnan(line)).sum() > 1
                ]
                found[place] |= sum(fits) >= max(least, len(fits) / 2)
    return found


def _rounds_to(exact: float, written: float) -> bool:
    decimals = len(f"{written:.6f}".rstrip("0").partition(".")[2])
    return abs(exact - written) <= max(0.5001 / 10**decimals, abs(written) / 200)


def _unnamed(tally: _Tally) -> np.ndarray:
    """The first or last place, if it is the sum of too much else for that to be chance."""
    found = np.zeros(len(tally.left_out), bool)
    for place, start, end in ((0, 1, len(found)), (len(found) - 1, 0, len(found) - 1)):
        values = tally.sizes[:, [place]]
        sums, counts = tally.between(np.array([start]), np.array([end]))
        agree = np.isclose(values, sums, rtol=1e-9, atol=0) & (counts > 1)
        if agree.any() and 4 * agree.sum() >= 3 * (counts > 1).sum():
            digits = np.log10(np.maximum(abs(values) / tally.steps, 1))[agree].sum()
            terms = counts[agree].sum()
            is_many = terms >= 5 and digits >= (2 if counts.max() > 2 else 4)
            found[place] = is_many or (counts.max() > 2 and digits >= 2.5)
    return found
