"""Headers of several rows, joined into one short name for each column."""

import itertools
import re
from typing import NamedTuple

from tabmath.tables import cells, looks, units

type Rows = list[list[str]]

_DEEPEST = 6
_OF_TIME = re.compile(r"\b(end(ed|ing)|as (of|at)|fiscal|by period)\b|^years?$", re.IGNORECASE)


class Header(NamedTuple):
    title: str
    names: list[str]
    scale: int  # Of every measure whose own name gives none.
    note: str  # What was said of all columns' units, such as "€m".


def depth(rows: Rows) -> int:
    """How many rows the header has, given that the first is one of them."""
    with_figures = (p for p, row in enumerate(rows) if p and looks.FIGURE in map(looks.of, row[1:]))
    first = next(with_figures, 1)
    kinds = looks.of_columns(rows[first : first + 12])
    count = 1
    for place in range(1, min(len(rows) - 1, _DEEPEST)):
        row = rows[place]
        if not any(row[1:]):
            if looks.of(row[0]) != looks.NOTE:
                break
        elif not _continues(rows[:place], row, kinds):
            break
        count = place + 1
    return count


def _continues(above: Rows, row: list[str], kinds: list[str]) -> bool:
    """It names columns of figures, and either has no label or completes the rows above."""
    measures = [i for i, kind in enumerate(kinds) if i and kind == looks.FIGURE]
    found = [looks.of(row[i]) for i in measures if row[i]]
    if looks.of(row[0]) == looks.NOTE:  # Beside which "53 weeks" is a name.
        found = [
            looks.WORDS if row[i][-1].isalpha() else looks.of(row[i]) for i in measures if row[i]
        ]
    is_like_data = kinds[0] in (looks.FIGURE, looks.PERIOD) and looks.of(row[0]) == kinds[0]
    if looks.FIGURE in found or looks.MISSING in found or is_like_data:
        return False
    names = list(zip(*above, strict=True))
    is_merged = len(set(names[1:])) < len(names[1:]) or not all(map(any, names[1:]))
    if not measures:
        is_stacked = any(text and text == over for text, over in zip(row, above[-1], strict=True))
        return is_merged and (is_stacked or not row[0]) and len(looks.entries(row)) > 1
    said = looks.entries(row)
    if len(said) == 1 and (row[0] or not is_merged) and _is_heading(said[0], row):
        return False
    if looks.of(row[0]) in (looks.EMPTY, looks.NOTE) or row[0] == above[-1][0]:
        has_years = any(looks.of(text) == looks.PERIOD for text in above[-1])
        is_data = has_years and not is_merged and any(row[i].isdigit() for i in measures)
        return bool(found) and not (is_data and above[-1][0])
    is_open = is_merged or any(text.endswith(",") for text in above[-1])
    return is_open and 2 * len(found) > len(measures)


def _is_heading(text: str, row: list[str]) -> bool:
    """Whether a row's one text names a section, and no unit."""
    is_unit = (
        text[0] == "(" or len(text) < 4 or units.spelt(text.removeprefix("in ")) in units.KNOWN
    )
    is_words = looks.of(text) == looks.WORDS and not is_unit
    return all(row) or (is_words and row.count(text) == 1)


def join(titles: list[str], rows: Rows, data: Rows) -> Header:
    """From the lowest row up. What is said of all columns alike goes to the title."""
    kinds = looks.of_columns(data[:12])
    measures = [i for i, kind in enumerate(kinds) if i and kind == looks.FIGURE]
    measures = measures or list(range(1, len(kinds)))
    dated = any(looks.of(text) == looks.PERIOD for row in rows for text in row[1:])
    names, shared = [""] * len(kinds), list[str]()
    for row in map(list, reversed(rows)):
        if looks.of(row[0]) == looks.NOTE and kinds[0] != looks.FIGURE:
            shared.insert(0, row[0])
            row[0] = ""
        said = looks.entries(row[1:])
        if len(rows) > 1 and len(said) == 1 and _is_of_all(row, names, measures, dated):
            shared.insert(0, said[0])
            row[1:] = [""] * len(row[1:])
        names = [
            name if name.startswith(f"{text} ") or name == text else f"{text} {name}".strip()
            for text, name in zip(_spread(row, names), names, strict=True)
        ]
    names = _told_apart(names, data)
    title = " ".join(looks.entries([*titles, *shared]))
    corner = names[0] if kinds[0] != looks.FIGURE else ""
    notes = [text for text in [*shared, *titles] if looks.of(text) == looks.NOTE]
    return Header(title, names, cells.scale_in(f"{title} {corner}"), next(iter(notes), ""))


def _told_apart(names: list[str], data: Rows) -> list[str]:
    """In "2019 | Share | 2018 | Share" each share is of its year, and so is an unnamed one."""
    found, period = list[str](), ""
    for place, name in enumerate(names):
        name = name.replace(" ", "") if re.fullmatch(r"2 0 \d \d", name) else name
        if place and looks.of(name) == looks.PERIOD:
            period = name
        elif not name and place and names[place - 1] and any("%" in row[place] for row in data):
            name = f"{found[-1]} %"
        elif name and names.count(name) > 1:
            name = f"{period} {name}".strip()
        found.append(name)
    return found


def _is_of_all(row: list[str], names: list[str], measures: list[int], dated: bool) -> bool:
    """Whether a row's one text speaks of every measure, and not only of those beneath it."""
    places = [i for i, text in enumerate(row) if i and text]
    text, is_repeated = row[places[0]], set(measures) <= set(places) and len(places) > 1
    if looks.of(text) == looks.NOTE:
        is_centred = len(measures) > 2 and measures[0] < places[0] < measures[-1]
        return is_repeated or dated or is_centred
    below = [names[i] for i in measures]
    if not all(below) or len(set(below)) < len(below):
        return False
    if _OF_TIME.search(text) or looks.of(text) == looks.PERIOD:
        return len(below) > 1 or looks.of(below[0]) == looks.PERIOD
    is_centred = len(places) == 1 and places[0] > measures[0]
    return len(below) > 1 and (
        all(looks.of(name) == looks.PERIOD for name in below) or (is_centred and not row[0])
    )


def _spread(row: list[str], names: list[str]) -> list[str]:
    """A merged cell's text in each of its columns, whether it stands first or in the middle."""
    under = [i for i, name in enumerate(names) if i and name]
    labels = [i for i in under if row[i]]
    if not labels or len(labels) == len(under):
        return row
    row = list(row)
    groups = _by_periods(_groups(labels, under, names), row, names)
    for label, group in zip(labels, groups, strict=True):
        for place in group:
            row[place] = row[label]
    return row


def _groups(labels: list[int], under: list[int], names: list[str]) -> list[list[int]]:
    """The columns of each label: a run of names that recurs, an equal share, or those after it."""
    below = [names[i] for i in under]
    recurring = [name for name in below if below.count(name) > 1]
    starts = [p for p, name in enumerate(below) if name in recurring[:1]]
    longest = max((end - start for start, end in itertools.pairwise(starts)), default=0)
    runs = [under[a : min(b, a + longest)] for a, b in itertools.pairwise([*starts, len(under)])]
    size = len(under) // len(labels)
    shares = [under[start : start + size] for start in range(0, len(under), size)]
    for groups in (runs, shares if len(labels) > 1 else []):
        if len(groups) == len(labels) and all(map(list.__contains__, groups, labels)):
            return groups
    ends = [*labels[1:], len(names)]
    return [
        list(itertools.takewhile(names.__getitem__, range(label, end)))
        for label, end in zip(labels, ends, strict=True)
    ]


def _by_periods(groups: list[list[int]], row: list[str], names: list[str]) -> list[list[int]]:
    """The last year takes no more columns than the others, and "Year ended" takes all the years."""
    first, *rest = groups
    labels = [next(row[place] for place in group if row[place]) for group in groups]
    if rest and all(looks.of(label) == looks.PERIOD for label in labels):
        *others, last = groups
        if all(group[0] == next(p for p in group if row[p]) for group in groups):
            return [*others, last[: max(map(len, others))]]
    is_frame = _OF_TIME.search(labels[0]) or looks.of(labels[0]) == looks.PERIOD
    if is_frame and not re.search(looks.YEAR, labels[0]) and names[first[0]].isdigit():
        earlier = itertools.takewhile(lambda p: names[p].isdigit(), range(first[0] - 1, 0, -1))
        return [[*earlier, *first], *rest]
    return groups
