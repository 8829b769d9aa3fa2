"""The rows that a question names: by whole cells, by words inside cells, or by periods."""

import collections
from collections.abc import Iterator
from typing import NamedTuple

from tabmath.domains.tables import links, mentions, periods, row_names
from tabmath.domains.tables.links import CELL, COLUMN, Link
from tabmath.domains.tables.mentions import Match, Matcher
from tabmath.domains.tables.row_names import Names
from tabmath.domains.tables.selections import Selection
from tabmath.tables import words
from tabmath.tables.grid import Grid
from tabmath.tables.lines import ROWS

_MOST_CELLS, _MOST_FRAGMENTS = 12, 4
_FEW = 7  # Up to this many rows, or half as many values, need no mention to be leaves.
_MOST_TIED = 3  # Of more cells that fit some words alike, only their fragment is a leaf.
_MOST_REPEATS = 4
_MOST_CANDIDATES = 4 * _MOST_CELLS
_FRAGMENT_SCORE, _BEST_FRAGMENT = 0.55, 0.95  # Of one word, and at most. A word adds a tenth.
_BY_LABEL, _BY_SECTION = 0.6, 0.4  # The shares of a repeated label's score.
_SMALL_NUMBER = 100
_ASKING = """what which who whom when where how many much was were are did does do has have had be
been that this these those there their his her they he she its than then not only most least more
less first last next after before number total name list listed table chart other same time one"""
_ASKING_KEYS = {word.key for word in words.split(_ASKING)}
_NO_MATCH = Match(0, ())


class _Candidate(NamedTuple):
    """Of a link to whole cells. Its leaf takes a pass over the column, so is made only if kept."""

    names: Names
    text: int  # Its index in `names.texts`.
    is_one_of_few: bool
    matches: list[Match]
    echoes: list[Match]


def find(grid: Grid, question: str, matcher: Matcher, others: list[Link]) -> list[Link]:
    """The likeliest, in the order of their mention. `others` are the numbers and the columns."""
    columns = [row_names.of(grid, index, question) for index in row_names.naming_columns(grid)]
    # A cell such as "Total sales" must not claim words that a header has in full.
    headers = [link for link in others if link.role == COLUMN and link.score == 1]
    found = [link for names in columns for link in periods.in_column(grid, names.column, matcher)]
    named = {link.column for link in others if link.matches}
    found += _whole_cells(columns, matcher, named, [link.matches for link in headers + found])

    whole = [set(match.positions) for link in found if link.score == 1 for match in link.matches]
    in_headers = {position for link in headers for position in link.mentioned_at}
    fragments = [
        link
        for names in columns
        for link in _fragments(names, matcher)
        if not in_headers.issuperset(link.positions)
        and not any(set(link.positions) < positions for positions in whole)
    ]
    fragments = _best_new(fragments, found)
    found = _without_crowds(found, fragments) + fragments
    found += [each for link in found for each in _repeats(grid, link, matcher)]
    kept = sorted(found, key=lambda link: -link.score)[:_MOST_CELLS]
    return sorted(kept, key=lambda link: link.positions or (len(matcher.question),))


def _whole_cells(
    columns: list[Names], matcher: Matcher, named: set[int | None], rivals: list[list[Match]]
) -> list[Link]:
    """`named` are the columns that the question names, and `rivals` may claim its words too."""
    candidates = []
    for names in columns:
        is_few = _has_few_texts(names, names.column in named)
        for index, phrase in enumerate(names.phrases):
            if (matches := matcher.find(phrase)) or is_few:
                candidates.append(_Candidate(names, index, is_few, matches, []))
    claims = links.split_claims([each.matches for each in candidates] + rivals)
    kept = [
        each._replace(matches=matches, echoes=echoes)
        for each, (matches, echoes) in zip(candidates, claims, strict=False)
        if matches or each.is_one_of_few
    ]
    kept.sort(key=lambda each: -max(each.matches, default=_NO_MATCH).score)
    return [
        Link(each.names.leaf(each.text), CELL, each.names.column, each.matches, each.echoes)
        for each in kept[:_MOST_CANDIDATES]
    ]


def _has_few_texts(names: Names, is_named: bool) -> bool:
    most = _FEW if names.column == 0 else _FEW // 2 if is_named else 0
    return len(names.texts) <= most and _is_all_read_as_text(names)


def _is_all_read_as_text(names: Names) -> bool:
    line = names.grid.columns[names.column]
    is_text = not line.numbers or line.numbers.loose
    return is_text and names.is_whole


def _fragments(names: Names, matcher: Matcher) -> Iterator[Link]:
    """For each longest run of the question's words that some cells all contain."""
    if not _is_all_read_as_text(names):
        return
    line, keys = names.grid.columns[names.column], zip(matcher.positions, matcher.keys, strict=True)
    hits = [_having(names, matcher, position, key) for position, key in keys]
    reached = 0  # The end of the last run, within which no other is longest.
    for start, shared in enumerate(hits):
        end = start + 1
        while end < len(hits) and shared & hits[end]:
            shared, end = shared & hits[end], end + 1
        positions = tuple(matcher.positions[start:end])
        said = [matcher.question[position] for position in positions]
        if shared and end > reached and _is_telling(said, bool(line.numbers)):
            reached, rows = end, names.rows(shared)
            if (names.grid.body & ~rows.mask).any():  # Words that all rows have select nothing.
                leaf = links.rows_leaf(" ".join(word.text for word in said), rows)
                match = Match(
                    min(_FRAGMENT_SCORE + (len(said) - 1) / 10, _BEST_FRAGMENT), positions
                )
                yield Link(leaf, CELL, names.column, [match], [], links.FRAGMENT)


def _having(names: Names, matcher: Matcher, position: int, key: str) -> set[int]:
    """The texts that have the question's word at this position."""
    found = set[int]()
    for start in {each[: mentions.PREFIX] for each in (key, *matcher.aliases[position])}:
        for theirs, indexes in names.having.get(start, {}).items():
            if matcher.fit(position, key, [theirs]):
                found |= indexes
    return found


def _is_telling(said: list[words.Word], among_numbers: bool) -> bool:
    """A small number alone is inside too many scores and times."""
    number = said[0].quantity
    if len(said) == 1 and among_numbers and number and number.value < _SMALL_NUMBER:
        return False
    return any(word.key not in _ASKING_KEYS for word in said)


def _best_new(fragments: list[Link], found: list[Link]) -> list[Link]:
    """The likeliest of those that select other rows than any mention found so far."""
    known = {(link.column, link.selection.key) for link in found if link.matches}
    by_rows = {(link.column, link.selection.key): link for link in fragments}
    new = [link for key, link in by_rows.items() if key not in known]
    return sorted(new, key=lambda link: (-link.score, link.selection.size))[:_MOST_FRAGMENTS]


def _without_crowds(found: list[Link], fragments: list[Link]) -> list[Link]:
    """Many cells that fit some words only in part are left to the fragment of those words."""
    tied = collections.Counter((link.column, link.positions) for link in found if link.score < 1)
    covered = {(link.column, link.positions) for link in fragments}
    crowded = {key for key in covered if tied[key] > _MOST_TIED}
    return [x for x in found if x.score == 1 or (x.column, x.positions) not in crowded]


def _repeats(grid: Grid, link: Link, matcher: Matcher) -> Iterator[Link]:
    """A label that comes again in another section, or in a statement, is another row."""
    is_apart = grid.sections is not None or grid.header_line.numbers
    is_label = link.matches and link.column == 0 and not link.kind
    if not (is_apart and is_label and 1 < link.selection.size <= _MOST_REPEATS):
        return
    places = link.selection.places.tolist()
    sections = [
        "" if grid.sections is None else grid.columns[grid.sections].texts[p] for p in places
    ]
    phrases = mentions.phrases(sections)
    for place, section, phrase in zip(places, sections, phrases, strict=True):
        ours, theirs = link.matches[-1], max(matcher.find(phrase), default=_NO_MATCH)
        score = ours.score * (_BY_LABEL + _BY_SECTION * theirs.score)
        match = Match(score, tuple(sorted({*ours.positions, *theirs.positions})))
        name = f"{link.leaf.name} ({section if len(set(sections)) > 1 else f'row {place + 1}'})"
        leaf = links.rows_leaf(name, Selection.of(grid, ROWS, [place]))
        yield Link(leaf, CELL, 0, [match], [], links.REPEAT)


def named_in(grid: Grid, text: str) -> list[Link]:
    """Cells that a program may name, whether or not the question does."""
    columns = (row_names.of(grid, index, text) for index in row_names.naming_columns(grid))
    return [
        Link(names.leaf(index), CELL, names.column, [], [])
        for names in columns
        for index, name in enumerate(names.texts)
        if name.casefold() == text.casefold() or grid.height <= row_names.MOST_TEXTS
    ]
