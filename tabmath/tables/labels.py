"""The labels of rows: what they say about totals, and those that are merged or missing."""

import dataclasses
import re

import numpy as np
import pyarrow as pa

from tabmath.tables import looks, sections, totals
from tabmath.tables.sections import Sections
from tabmath.tables.sheet import SMALL, Sheet, matching, spread
from tabmath.tables.texts import Texts

_NO_GROUPS = re.compile(r"\b(rank|pos|position|place|notes?|comments?|remarks?)\b", re.IGNORECASE)
_GROUPS = re.compile(r"(?i)\b(region|category|group|dep(artmen)?t|division|section|continent)\b")
_OF_TOTALS = (
    r"\b(grand|sub|overall|running|career|season|annual|(year|month|week)(ly)?|net|gross)\b"
)
_MOST_COLUMNS = 4


def columns(data: Sheet, kinds: list[str]) -> list[int]:
    """Those in which a total may be named."""
    others = (
        index
        for index, kind in enumerate(kinds)
        if index and kind != looks.FIGURE and data.initials[:, index].max() >= ord("A")
    )
    return [0, *others][:_MOST_COLUMNS]


def said(data: Sheet, labels: dict[int, Texts], measures: list[int]) -> np.ndarray:
    """What each row's labels say of it, as one of the levels in `totals`."""
    found = np.zeros(len(data), np.int8)
    is_first = np.ones(len(data), bool)
    for index, texts in labels.items():
        if data.initials[:, index].max() >= ord("A") or len(data) <= SMALL:
            levels = totals.named(texts.array) if len(data) <= SMALL else _named_once(texts)
            _doubt_name(levels, texts, data, measures)
            # After another label, "Total" may be a kind of eclipse, and a hint is one word.
            later = np.flatnonzero(~is_first & (levels > totals.PLAIN))
            is_kept = (levels[later] >= totals.TOTAL) | matching(texts.array.take(later), r"^\w+$")
            levels[later] = np.minimum(levels[later], totals.TOTAL) * is_kept
            found = np.maximum(found, levels)
        is_first &= ~data.filled[:, index]
    if (found == totals.TOTAL).any():  # As in "Office Total | | 30", whose item is left blank.
        for index in labels:
            filled = data.filled[:, index]
            if index and filled[found < totals.TOTAL].all():
                found[(found == totals.TOTAL) & ~filled] = totals.CERTAIN
    found[is_first] = totals.UNNAMED
    return found


def _named_once(texts: Texts) -> np.ndarray:
    """A long column of labels mostly repeats a few."""
    sample = texts.take(spread(len(texts), SMALL))
    if len(sample.unique) > 0.9 * len(sample):
        return totals.named(texts.array)
    return totals.named(texts.distinct)[texts.codes]


def _doubt_name(levels: np.ndarray, texts: Texts, data: Sheet, measures: list[int]) -> None:
    """A lone "Colgate Total" must add up, unless it ends some rows and outweighs the last."""
    places = np.flatnonzero(levels == totals.CERTAIN)
    places = places[matching(texts.array.take(places), r"^(\S+ ){1,2}totals?\W*$")]
    places = places[~matching(texts.array.take(places), _OF_TOTALS)]
    if len(places) != 1 or not measures:
        return
    place = int(places[0])
    after = data.take(slice(place + 1, place + 2))
    is_last = not len(after) or levels[place + 1] >= totals.TOTAL
    if place and (is_last or after.after_gap[0] or after.downs[0] > data.downs[place] + 1):
        above, own = abs(_rough_sizes(data, np.array([place - 1, place]), measures))
        if 2 * (own >= above).sum() >= len(measures):
            return
    levels[place] = totals.TOTAL


def groups(data: Sheet, texts: Texts) -> np.ndarray:
    """Where the first column takes a new label."""
    return (np.diff(texts.codes, prepend=-1) != 0) & data.filled[:, 0]


def may_end_in_sum(data: Sheet, measures: list[int], is_total: np.ndarray) -> bool:
    """Whether the first or last row is so large that the numbers are worth adding up."""
    if len(data) < 3 or not measures:
        return False
    inner = spread(len(data) - 2, 12) + 1
    places = np.concatenate([[0, len(data) - 1], inner[~is_total[inner]]])
    sizes = _rough_sizes(data, places, measures)
    is_large = sizes[:2] >= 0.99 * (sizes.sum(0) - sizes[:2])
    return bool(((2 * is_large.sum(1) > len(measures)) & ~is_total[[0, -1]]).any())


def _rough_sizes(data: Sheet, places: np.ndarray, measures: list[int]) -> np.ndarray:
    return np.array([[_roughly(row[index]) for index in measures] for row in data.rows(places)])


def _roughly(text: str) -> float:
    found = re.search(r"\d+(\.\d+)?", text.replace(",", "")[:30])
    return float(found[0]) * (-1 if text[0] in "-−(" else 1) if found else 0


def moved(data: Sheet) -> Sheet:
    """An invoice's "Subtotal" and "Tax", from a column of figures to that of the labels."""
    if len(data) > SMALL or data.filled[:, 0].all():
        return data
    for across in range(1, data.width - 1):
        is_label = (data.initials[:, across] >= ord("A")) & ~data.filled[:, :across].any(1)
        texts = data.column(across)
        if not matching(texts.filter(is_label), "total").any():
            continue
        if looks.of_column(texts.filter(~is_label).to_pylist()) == looks.FIGURE:
            index, initials = data.index.copy(), data.initials.copy()
            for each in (index, initials):
                each[is_label, 0], each[is_label, across] = (
                    each[is_label, across],
                    each[is_label, 0],
                )
            return dataclasses.replace(data, index=index, initials=initials)
    return data


def overall(is_total: np.ndarray, found: Sections | None) -> np.ndarray:
    """The totals at the end that are of the whole table, and so of no section or group."""
    last = len(is_total) - int(np.argmin(is_total[::-1]))  # Just after the last row of data.
    has_subtotals = is_total[1:last].any() or (
        found is not None and found.codes[0] == found.codes[-1]
    )
    return np.arange(len(is_total)) >= last + has_subtotals


def with_totals_named(data: Sheet, is_total: np.ndarray, found: Sections | None) -> Sheet:
    """A total with no label is called "Total", with its section's name."""
    places = np.flatnonzero(is_total & ~data.filled[:, 0])
    initials = data.initials[places]
    places = places[~((initials >= ord("A")) & (initials <= ord("z"))).any(1)]
    if not len(places):
        return data
    names = pa.repeat(pa.scalar("Total", data.texts.type), len(places))
    if found:
        names = sections.joined(names, found.names.take(found.codes[places]))
    index, initials = data.index.copy(), data.initials.copy()
    index[places, 0], initials[places, 0] = len(data.texts) + np.arange(len(places)), ord("T")
    texts = pa.concat_arrays([data.texts, names])
    return dataclasses.replace(data, texts=texts, index=index, initials=initials)


def filled_down(data: Sheet, names: list[str], kinds: list[str], skipped: np.ndarray) -> Sheet:
    """Leading columns of labels, with each blank that has another label beside it filled."""
    for across in range(data.width - 1):
        beside = kinds[across + 1] in (looks.WORDS, looks.PERIOD)
        if kinds[across] not in (looks.WORDS, looks.PERIOD) or _NO_GROUPS.search(names[across]):
            break
        filled = data.filled[:, across]
        blanks = ~filled & data.filled[:, across + 1] & ~skipped
        least = 1 if _GROUPS.search(names[across]) else len(data) / 4
        if not (beside and filled[0] and blanks.sum() >= least):
            break
        # An inner label cannot reach into the next outer one's rows.
        if across and not filled[1:][np.diff(data.index[:, across - 1]) != 0].all():
            break
        above = np.maximum.accumulate(np.arange(len(data)) * filled)[blanks]
        index, initials = data.index.copy(), data.initials.copy()
        index[blanks, across] = index[above, across]
        initials[blanks, across] = initials[above, across]
        data = dataclasses.replace(data, index=index, initials=initials)
    return data
