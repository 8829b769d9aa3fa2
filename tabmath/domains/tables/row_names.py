"""The texts of a column by which a question can name its rows."""

import collections
import functools
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabmath.domains.tables import links, mentions
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.memo import kept_with_first
from tabmath.domains.tables.mentions import Phrase
from tabmath.domains.tables.selections import Selection
from tabmath.tables import words
from tabmath.tables.grid import Grid
from tabmath.tables.lines import ROWS, Line
from tabmath.tables.sheet import as_mask
from tabmath.tables.texts import Texts

MOST_TEXTS = 2000  # Of a column with more, only those that share words with the question are read.
_LONGEST_NAME = 12  # In words.


class Names:
    """Some of a column's distinct texts. Those that differ only in case are one."""

    def __init__(self, grid: Grid, column: int, places: np.ndarray | None = None) -> None:
        """`places` are those of every row that has one of the texts. By default, all."""
        self.grid, self.column, line = grid, column, grid.columns[column]
        self.is_whole = places is None
        self._places = slice(None) if places is None else places
        self._texts = texts = line.texts if places is None else line.texts.take(places)
        firsts = np.zeros(len(texts.unique), int)
        firsts[texts.codes[::-1]] = np.arange(len(texts))[::-1]
        by_group: dict[int, int] = {}
        for place in firsts.tolist():
            if not texts.blank[place]:
                by_group.setdefault(texts.groups[place], place)
        self._groups = np.array([*by_group])
        self.texts = [texts[place] for place in by_group.values()]
        rows = [place if places is None else int(places[place]) for place in by_group.values()]
        self.phrases = _phrases(line, self.texts, rows)
        self.leaf = functools.cache(self._leaf)

    @functools.cached_property
    def having(self) -> dict[str, dict[str, set[int]]]:
        """Which texts have each key, under the key's first letters."""
        found = collections.defaultdict[str, dict[str, set[int]]](dict)
        for index, phrase in enumerate(self.phrases):
            for key in phrase.weights:
                found[key[: mentions.PREFIX]].setdefault(key, set()).add(index)
        return dict(found)

    def rows(self, indexes: Iterable[int]) -> Selection:
        groups, mask = self._texts.groups, np.zeros(self.grid.height, bool)
        wanted = np.zeros(groups.max() + 1, bool)
        wanted[self._groups[list(indexes)]] = True
        mask[self._places] = wanted[groups]
        if (data := mask & ~self.grid.records.is_total).any():  # A subtotal is none of its rows.
            mask = data
        return Selection(self.grid, ROWS, mask, named=np.count_nonzero(mask) == 1)

    def _leaf(self, index: int) -> Leaf:
        return links.rows_leaf(self.texts[index], self.rows([index]))


def _phrases(line: Line, texts: list[str], places: list[int]) -> list[Phrase]:
    """A number or a date is one key, however it is written."""
    if not (numbers := line.numbers) or numbers.loose:
        return mentions.phrases(texts)
    values = [numbers.at(place) if numbers.known[place] else None for place in places]
    worded = [] if all(values) else mentions.phrases(texts)
    return [
        Phrase((key := words.key_of(value),), {key: 1}) if value else worded[index]
        for index, value in enumerate(values)
    ]


def naming_columns(grid: Grid) -> list[int]:
    """Rows are selected by the others' numbers through a filter."""
    return [
        index
        for index, line in enumerate([] if grid.has_stems else grid.columns)
        if not (index and line.numbers)
        or line.numbers.loose
        or line.holds_dates
        or line.holds_years
    ]


def of(grid: Grid, column: int, said: str) -> Names:
    """All of them or, in a large column, those that the text `said` may name."""
    texts, split = grid.columns[column].texts, said.lower().split()
    if _seldom_repeats(texts):
        return Names(grid, column, np.flatnonzero(_likely(texts.array, split)))
    if len(texts.unique) <= MOST_TEXTS:
        return _all(grid, column)
    return Names(grid, column, np.flatnonzero(_likely(texts.distinct, split)[texts.codes]))


def _seldom_repeats(texts: Texts) -> bool:
    """As ids do. Finding the distinct ones would then take long, and save nothing."""
    head = 2 * MOST_TEXTS
    return len(texts) > head and len(texts.take(np.arange(head)).unique) > 0.99 * head


@kept_with_first
def _all(grid: Grid, column: int) -> Names:
    return Names(grid, column)


def _likely(texts: pa.Array, said: Sequence[str]) -> np.ndarray:
    """Marks the texts that are said in full, and those that have a word which few others have."""
    bare = [re.sub(r"^\W+|('s)?\W*$", "", word) for word in said]
    spans = [
        " ".join(split[start : start + size])
        for split in (said, bare)
        for start in range(len(said))
        for size in range(1, _LONGEST_NAME)
    ]
    lowered = pc.utf8_lower(texts)
    found = as_mask(pc.is_in(lowered, pa.array(spans, texts.type)))
    stems = {word.removesuffix("s") for word in bare if word.isalpha() and len(word) > 2}
    if stems and pc.any(pc.match_substring_regex(lowered[:MOST_TEXTS], r"\pL{3}")).as_py():
        near = pc.indices_nonzero(pc.match_substring_regex(lowered, "|".join(sorted(stems))))
        for stem in stems:
            having = near.filter(pc.match_substring(lowered.take(near), stem))
            if pc.count_distinct(texts.take(having)).as_py() <= MOST_TEXTS:
                found[having.to_numpy()] = True
    return found
