"""Cells that hold several values: a stem's leaves, and lists of numbers."""

import re

import numpy as np

from tabmath.tables.sheet import SMALL, Sheet

STEMS = re.compile(r"(?i)stems?\b[^|]*\|lea(f|ves)\b[^|]*")

_NUMBER = r"[-−]?[$€£]?\d{1,30}(,\d{3})*(\.\d{1,30})?%?"
_LIST = re.compile(rf"{_NUMBER}([,;] +{_NUMBER})+")
_ITEMS = re.compile(rf"({_NUMBER}([,;] +{_NUMBER})*)?")
_NOT_MEASURES = re.compile(r"(?i)\b(years?|seasons?|pages?|episodes?|ref\w*|notes?)\b")
_MOST_COLUMNS = 4


def leaves(data: Sheet) -> Sheet:
    """One column, with a row for each leaf."""
    found = [
        (place, re.sub(r"^0(?=\d)", "", stem + leaf))
        for place, (stem, row) in enumerate(data.rows())
        for leaf in re.findall(r"\d+", row)
    ]
    rows = [[value] for _, value in found]
    return data.take_columns([1]).with_rows(rows, [place for place, _ in found])


def listing(data: Sheet, names: list[str]) -> list[int]:
    """The columns of a small table that hold only plain numbers, some of them in lists."""
    if len(data) > SMALL or data.width > _MOST_COLUMNS:
        return []
    return [
        across
        for across, column in enumerate(zip(*data.rows(), strict=True))
        if any(map(_LIST.fullmatch, column))
        and all(map(_ITEMS.fullmatch, column))
        and not _NOT_MEASURES.search(names[across])
    ]


def one_each(data: Sheet, listed: list[int], measures: list[int]) -> tuple[Sheet, np.ndarray]:
    """A row for each item, and the row that each comes from. Other measures count once."""
    rows: list[tuple[str, ...]] = []
    sources = []
    for place, row in enumerate(data.rows()):
        lists = [re.split(r"[,;] +", text) if i in listed else [text] for i, text in enumerate(row)]
        count = max(map(len, lists))
        for i, each in enumerate(lists):
            each += ["" if i in listed or i in measures else each[0]] * (count - len(each))
        rows += zip(*lists, strict=True)
        sources += [place] * count
    return data.with_rows(rows, sources), np.array(sources)
