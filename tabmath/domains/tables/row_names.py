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
from tabmath.tables.lines import ROWS

MOST_TEXTS = 2000  # Of a column with more, only those that share words with the question are read.
_LONGEST_NAME = 12  # In words.


class Names:
    """Some of a column's distinct texts. Those that differ only in case are one."""

    def __init__(self, grid: Grid, column: int, codes: Iterable[int]) -> None:
        self.grid, self.column, line = grid, column, grid.columns[column]
        firsts = np.full(len(line.texts.distinct), -1)
        firsts[line.texts.codes[::-1]] = np.arange(grid.height)[::-1]
        by_group: dict[int, int] = {}
        for place in sorted(firsts[list(codes)].tolist()):
            if place >= 0 and not line.texts.blank[place]:
                by_group.setdefault(line.texts.groups[place], place)
        self._groups = np.array([*by_group])
        self.texts = [line.texts[place] for place in by_group.values()]
        self.phrases = mentions.phrases(self.texts)
        if (numbers := line.numbers) and not numbers.loose:
            for index, place in enumerate(by_group.values()):
                if numbers.known[place] and (number := numbers.at(place)):
                    self.phrases[index] = Phrase((key := words.key_of(number),), {key: 1})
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
        groups = self.grid.columns[self.column].texts.groups
        wanted = np.zeros(groups.max() + 1, bool)
        wanted[self._groups[list(indexes)]] = True
        mask = wanted[groups]
        if (data := mask & ~self.grid.records.is_total).any():  # A subtotal is none of its rows.
            mask = data
        return Selection(self.grid, ROWS, mask, named=np.count_nonzero(mask) == 1)

    def _leaf(self, index: int) -> Leaf:
        return links.rows_leaf(self.texts[index], self.rows([index]))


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
    distinct = grid.columns[column].texts.distinct
    if len(distinct) <= MOST_TEXTS:
        return _all(grid, column)
    return Names(grid, column, _likely(pc.utf8_lower(distinct), said.lower().split()))


@kept_with_first
def _all(grid: Grid, column: int) -> Names:
    return Names(grid, column, range(len(grid.columns[column].texts.distinct)))


def _likely(texts: pa.Array, said: Sequence[str]) -> set[int]:
    """The texts that are said in full, and those that have a word which few others have."""
    bare = [re.sub(r"^\W+|('s)?\W*$", "", word) for word in said]
    spans = [
        " ".join(split[start : start + size])
        for split in (said, bare)
        for start in range(len(said))
        for size in range(1, _LONGEST_NAME)
    ]
    found = set(pc.indices_nonzero(pc.is_in(texts, pa.array(spans, texts.type))).to_pylist())
    stems = {word.removesuffix("s") for word in bare if word.isalpha() and len(word) > 2}
    if stems and pc.any(pc.match_substring_regex(texts[:MOST_TEXTS], r"\pL{3}")).as_py():
        near = pc.indices_nonzero(pc.match_substring_regex(texts, "|".join(sorted(stems))))
        for stem in stems:
            having = near.filter(pc.match_substring(texts.take(near), stem))
            found.update(having.to_pylist() if len(having) <= MOST_TEXTS else ())
    return found
