"""Several tables in one sheet, side by side or one below another."""

import itertools
import re

import numpy as np

from tabmath.tables import looks, outline
from tabmath.tables.outline import Outline
from tabmath.tables.sheet import Sheet, matching

_MOST_TABLES, _MOST_DOUBTS = 20, 200
_SETTINGS = r"^(settings|assumptions|parameters|inputs|constants):?$"  # These need no header.
_MEASURE = re.compile(
    r"(\w+ )?(price|cost|salary|pay|wage|amount|quantity|qty|sales|revenue|score|value|budget"
    r"|hours|age|rate|units|stock|population|weight)s?( \(.*\))?",
    re.IGNORECASE,
)


def split(sheet: Sheet) -> list[Outline]:
    found: list[Outline] = []
    for rest in _side_by_side(sheet.packed()):
        while True:
            first = outline.split(rest)
            start = _next_table(first) if len(found) < _MOST_TABLES else None
            if start is None:
                found.append(first)
                break
            above = rest.downs < first.data.downs[start]
            found.append(outline.split(rest.without(~above).packed()))
            rest = rest.without(above).packed()
    return found


def _side_by_side(sheet: Sheet) -> list[Sheet]:
    """Split at blank columns that have labels and figures on both sides."""
    starts = (np.flatnonzero(np.diff(sheet.acrosses) > 1) + 1).tolist()
    if not starts:
        return [sheet]
    kept = [0]
    for start, end in itertools.pairwise([*starts, sheet.width]):
        left, right = (
            sheet.take_columns(range(*span)).packed() for span in ((kept[-1], start), (start, end))
        )
        if _is_table(left) and _is_table(right):
            kept.append(start)
    spans = itertools.pairwise([*kept, sheet.width])
    return [sheet.take_columns(range(*span)).packed() for span in spans]


def _is_table(sheet: Sheet) -> bool:
    kinds = looks.of_columns(sheet.rows(slice(1, 13)))
    return len(kinds) > 1 and kinds[0] != looks.FIGURE and looks.FIGURE in kinds[1:]


def _next_table(first: Outline) -> int | None:
    """The place, in the first table's data, of another's title or header."""
    data = first.data
    if len(data) < 3 or data.width < 2:
        return None
    lone = np.flatnonzero(data.after_gap[1:-1] & (data.counts[1:-1] == 1))[:_MOST_DOUBTS] + 1
    settings = lone[matching(data.column(0, lone), _SETTINGS)].tolist()
    return min([*settings, *filter(None, [_next_header(first)])], default=None)


def _next_header(first: Outline) -> int | None:
    data = first.data
    end = min([12, *(np.flatnonzero(data.after_gap[1:12]) + 1)])
    kinds = looks.of_columns(data.rows(slice(end)))
    measures = [i for i, kind in enumerate(kinds) if kind == looks.FIGURE]
    is_worded = data.initials[:, measures] >= ord("A")
    is_apart = data.after_gap | np.append(False, data.after_gap[:-1] & (data.counts[:-1] == 1))
    doubts = np.flatnonzero((is_worded.any(1) | is_apart)[1:-1] & (data.counts[1:-1] > 1)) + 1
    # After a gap first, so that a column with many words in it hides nothing.
    doubts = np.sort(doubts[np.argsort(~is_apart[doubts], kind="stable")[:_MOST_DOUBTS]])
    known = {text.lower() for row in first.top for text in row}
    for place in doubts.tolist():
        row = data.rows(slice(place, place + 1))[0]
        below = data.take(slice(place + 1, place + 9))
        if _is_header(row, below, known, measures, is_apart[place]):
            is_titled = place > 1 and data.counts[place - 1] == 1 and data.after_gap[place - 1]
            return place - 1 if is_titled else place
    return None


def _is_header(
    row: list[str], below: Sheet, known: set[str], measures: list[int], is_apart: bool
) -> bool:
    """New names above figures. With no gap above them, they must be usual names of measures."""
    names = [text for text in row if text]
    is_dated = any(looks.of(text) == looks.PERIOD for text in known)  # Then it is a section.
    years = [int(text) for text in names[1:] if re.fullmatch(r"(19|20)[0-9]{2}", text)]
    are_years = len(years) > 1 and (abs(np.diff(years)) == 1).all() and not is_dated
    words = [text for text in names if looks.of(text) == looks.WORDS]
    if len(set(names)) < len(names) or len(words) + are_years * len(years) < len(names):
        return False
    if not (is_apart or (all(row) and any(map(_MEASURE.fullmatch, row[1:])))):
        return False
    rows = below.rows()
    kinds = looks.of_columns(rows[:2])
    heads = [text for text, kind in zip(row, kinds, strict=True) if kind == looks.FIGURE]
    if not heads and is_apart and measures and len(rows) > 1:  # A table of words alone.
        ends = not any(looks.of(each[i]) == looks.FIGURE for each in rows for i in measures)
        return ends and all(row[i] and row[i] != rows[0][i] for i in measures)
    return all(heads) and any(text.lower() not in known for text in heads)
