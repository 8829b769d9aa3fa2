"""Rows that head other rows, and labels merged down a column."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabmath.tables import looks, totals
from tabmath.tables.outline import Outline
from tabmath.tables.sheet import SMALL, Sheet, as_mask, matching

_PERIOD = r"^((as|at|for|fiscal|years?|q\d|\d+|\w+ \d\d?,?|\w+ months)\b.*|fy ?)?(19|20)\d\d\W*$"
_MOST_YEARS_APART = 6
_NO_LABEL = r"^[-–—−+?*$€£¥%().,:/ 0-9]*$|^(n/?a|nan|null|tbd)$"


class Sections(NamedTuple):
    names: pa.Array  # The first is "", for rows in no section.
    codes: np.ndarray  # By row, into `names`.


def split(outline: Outline, kinds: list[str]) -> tuple[Sheet, Sections | None]:
    """The data, less section rows and repeats of the header."""
    data = outline.data
    repeats = _repeats(outline)
    stacked, periods = _stacked(outline, kinds)
    if repeats.any() and not periods:  # Like a period, a block's title goes on through sections.
        periods = block_titles(outline)
        stacked[[place for place in periods if place >= 0]] = True
    places = _headings(data, kinds, repeats | stacked, outline)
    dropped = repeats | stacked
    dropped[places] = True
    if dropped.all() or not (len(places) or periods):
        return (data.take(slice(0)) if repeats.all() else data.without(repeats)), None
    texts = data.texts.take(data.index[places, data.filled[places].argmax(1)])
    is_period = matching(texts, _PERIOD)
    if periods or is_period.any():
        for text in _opening(
            outline, [*periods.values(), *texts.filter(is_period)[:9].to_pylist()]
        ):
            periods.setdefault(-1, text)
    places = np.append(places, np.array(list(periods), int))
    texts = pa.concat_arrays([texts, pa.array(list(periods.values()), texts.type)])
    is_period = np.append(is_period, np.ones(len(periods), bool))
    order = np.argsort(places, kind="stable")
    names = _nested(pc.utf8_rtrim(texts.take(order), ": "), is_period[order])
    codes = np.searchsorted(places[order], np.flatnonzero(~dropped))
    return data.without(dropped), Sections(names, codes) if codes.any() else None


def _nested(texts: pa.Array, is_period: np.ndarray) -> pa.Array:
    """A period goes on through the sections below it, as "2019 Revenue" and "2019 Costs"."""
    texts = pa.concat_arrays([pa.array([""], texts.type), texts])
    is_period = np.append(True, is_period)
    outer = np.maximum.accumulate(np.arange(len(texts)) * is_period) * ~is_period
    return joined(texts.take(outer), texts)


def joined(first: pa.Array, second: pa.Array) -> pa.Array:
    space = pa.scalar(" ", first.type)
    return pc.utf8_trim_whitespace(pc.binary_join_element_wise(first, second, space))


def block_titles(outline: Outline) -> dict[int, str]:
    """Lone texts above the header and its repeats, by place. The first block's is at -1."""
    data, repeats = outline.data, _repeats(outline)
    places = np.flatnonzero((data.counts[:-1] == 1) & repeats[1:] & ~repeats[:-1])
    above = outline.top[: len(outline.top) - len(outline.header_downs)]
    if not len(places) or not above or len(looks.entries(above[-1])) > 1:
        return {}
    rows = zip([-1, *places.tolist()], [above[-1], *data.rows(places)], strict=True)
    titles = {place: looks.entries(row)[0] for place, row in rows}
    return titles if len(set(titles.values())) > 1 else {}


def _repeats(outline: Outline) -> np.ndarray:
    data, header = outline.data, outline.top[len(outline.top) - len(outline.header_downs) :]
    found = np.zeros(len(data), bool)
    for row in header if data.width > 1 else ():
        places = np.arange(len(data))
        for across, text in enumerate(row):
            places = places[data.initials[places, across] == (text.encode() or b"\0")[0]]
        for across, text in enumerate(row if len(places) else ()):
            places = places[as_mask(pc.equal(data.column(across, places), text))]
        found[places] = True
    return found


def _stacked(outline: Outline, kinds: list[str]) -> tuple[np.ndarray, dict[int, str]]:
    """Rows that repeat the header with other periods, and what each such header is called."""
    data, found = outline.data, np.zeros(len(outline.data), bool)
    known = {text for row in outline.top for text in row} | {""}
    measures = [i for i, kind in enumerate(kinds) if i and kind == looks.FIGURE]
    is_dated = any(looks.of(text) == looks.PERIOD for text in known)
    if len(data) > SMALL or not measures or not is_dated:
        return found, {}
    names: dict[int, list[str]] = {}
    start = 0
    for place, row in enumerate(data.rows()):
        new = [text for text in looks.entries(row) if text not in known]
        is_header = any(row[i] for i in measures) and not {looks.FIGURE, looks.MISSING} & {
            *map(looks.of, row[1:])
        }
        if is_header and all(_is_other_period(text, row, outline) for text in new):
            start = start if place and found[place - 1] else place
            found[place] = True
            names.setdefault(start, []).extend(t for t in new if looks.of(t) == looks.PERIOD)
    return found, {place: " ".join(new) for place, new in names.items() if new}


def _is_other_period(text: str, row: list[str], outline: Outline) -> bool:
    """Whether it stands where a period does above, and so is no amount such as 2000."""
    if looks.of(text) != looks.PERIOD:
        return looks.of(text) == looks.NOTE
    part = slice(1) if text == row[0] else slice(1, None)
    above = [each for top in outline.top for each in top[part] if looks.of(each) == looks.PERIOD]
    if text == row[0] and any(
        each.isdigit() and each not in outline.header.names for each in row[1:]
    ):
        return False
    years = [int(year) for each in above for year in re.findall(r"\d{4}", each)]
    if text.isdigit():
        return any(abs(int(text) - year) < _MOST_YEARS_APART for year in years)
    return text == row[0] or bool(above)


def _opening(outline: Outline, later: list[str]) -> list[str]:
    """The period of the first rows, where the title or header has it in place of a section row."""
    shape = {re.sub(r"\d+", "0", text.strip(": ")) for text in later}
    dated = [t for row in outline.top for t in looks.entries(row) if re.search(looks.YEAR, t)]
    alike = [t for t in (*dated, " ".join(dated)) if re.sub(r"\d+", "0", t.strip(": ")) in shape]
    return alike if len(alike) == 1 or len(dated) == 1 else []


def _headings(data: Sheet, kinds: list[str], taken: np.ndarray, outline: Outline) -> np.ndarray:
    """The places of section rows. A lone label may also be a row whose values are missing."""
    if data.width == 1:
        return np.zeros(0, int)
    repeated = _repeated(data, kinds)
    places = np.flatnonzero(((data.counts == 1) | repeated) & ~taken)
    if not len(places):
        return places
    acrosses = data.filled[places].argmax(1)
    texts = data.texts.take(data.index[places, acrosses])
    is_year = matching(texts, r"^(19|20)\d\d:?$") & (kinds[0] == looks.WORDS)
    is_label = ~matching(texts, _NO_LABEL) | (is_year & ((acrosses == 0) | repeated[places]))
    is_label &= (acrosses == 0) | ~matching(texts, r"^\W*\d") | repeated[places]
    is_plain = repeated[places] | matching(texts, ":$")
    is_lone = is_label & ~is_plain & (places < len(data) - 1)
    if data.width == 2:
        is_lone &= acrosses == 0
    has_others = bool((is_label & is_plain).any())
    if is_lone.any() and _lone_labels_head(data, kinds, places[is_lone], outline, has_others):
        is_plain |= is_lone
    return places[is_label & is_plain]


def _lone_labels_head(
    data: Sheet, kinds: list[str], places: np.ndarray, outline: Outline, has_others: bool
) -> bool:
    if 2 * len(places) > len(data):
        return False
    has_totals = len(data) <= SMALL and (totals.named(data.column(0)) >= totals.TOTAL).any()
    if has_totals and data.width == 2:
        texts = data.column(0).to_pylist()
        if any(totals.is_of(text, texts[place]) for place in places for text in texts[place:]):
            return True
    opens = places[0] == 0 or data.after_gap[places].all()
    if data.width == 2:
        are_long = np.diff(places, append=len(data)).min() > 2
        are_several = len(places) > 1 and kinds[1] == looks.FIGURE
        return bool(opens and are_several and (has_totals or are_long))
    if looks.FIGURE not in kinds:
        return bool(opens and len(places) > 1 and np.diff(places).min() > 1)
    is_account = bool(outline.header_downs) and (
        not outline.header.names[0] or outline.header.scale > 1
    )
    is_misplaced = kinds[0] != looks.WORDS and not matching(data.column(0, places), r"\d").any()
    return bool(
        opens or has_others or is_account or (is_misplaced and data.filled[places, 0].all())
    )


def _repeated(data: Sheet, kinds: list[str]) -> np.ndarray:
    """Rows with one text in every cell, or in all but the first."""
    found = np.zeros(len(data), bool)
    if data.width < 4 and looks.FIGURE not in kinds[1:]:
        return found
    start = int(data.width > 3)
    initials = data.initials
    places = np.flatnonzero((initials[:, start] == initials[:, -1]) & data.filled[:, -1])
    for across in range(data.width - 1):
        places = places[
            (initials[places, across] == initials[places, -1])
            | ((across < start) & ~data.filled[places, across])
        ]
    for across in range(data.width - 1 if len(places) else 0):
        same = as_mask(pc.equal(data.column(across, places), data.column(-1, places)))
        places = places[same | ~data.filled[places, across]]
    found[places] = True
    return found


def closed(sections: Sections, is_total: np.ndarray, overall: np.ndarray, data: Sheet) -> Sections:
    """Each section ends after the total that bears its name, or else after its first."""
    codes = sections.codes * ~overall
    places = np.flatnonzero(is_total & (np.diff(codes, prepend=-1) == 0))
    ends = np.full(len(sections.names), len(codes))
    np.minimum.at(ends, codes[places], places)
    if len(places) <= SMALL:
        names = sections.names.take(codes[places]).to_pylist()
        for place, name, row in zip(places, names, data.rows(places), strict=True):
            if name.lower() in row[0].lower():
                ends[codes[place]] = place
    return sections._replace(codes=codes * (np.arange(len(codes)) <= ends[codes]))
