"""The rows that a question names: by whole cells, by words inside cells, or by periods."""

import collections
from collections.abc import Iterator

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
_FRAGMENT_SCORE = 0.55  # Of one word. Each further word adds a tenth.
_ASKING = """what which who whom when where how many much was were are did does do has have had be
been that this these those there their his her they he she its than then not only most least more
less first last next after before number total name list listed table chart other same time one"""
_ASKING_KEYS = {word.key for word in words.split(_ASKING)}


def find(grid: Grid, question: str, matcher: Matcher, others: list[Link]) -> list[Link]:
    """The likeliest, in the order of their mention. `others` are the numbers and the columns."""
    columns = [row_names.of(grid, index, question) for index in row_names.naming_columns(grid)]
    # A cell such as "Total sales" must not claim words that a header has in full.
    headers = [link for link in others if link.role == COLUMN and link.score == 1]
    found = [link for names in columns for link in periods.in_column(grid, names.column, matcher)]
    named = {link.column for link in others if link.matches}
    found += _whole_cells(columns, matcher, named, [link.matches for link in headers + found])

    whole = [match.positions for link in found if link.score == 1 for match in link.matches]
    in_headers = {p for link in headers for match in link.matches for p in match.positions}
    fragments = [
        link
        for names in columns
        for link in _fragments(names, matcher)
        if not in_headers.issuperset(link.positions)
        and not any(set(link.positions) < set(positions) for positions in whole)
    ]
    found = _with_fragments(found, fragments)
    found += [each for link in found for each in _repeats(grid, link, matcher)]
    kept = sorted(found, key=lambda link: -link.score)[:_MOST_CELLS]
    return sorted(kept, key=lambda link: link.positions or (len(matcher.question),))


def _whole_cells(
    columns: list[Names], matcher: Matcher, named: set[int | None], rivals: list[list[Match]]
) -> list[Link]:
    candidates = []
    for names in columns:
        line = names.grid.columns[names.column]
        most = _FEW if names.column == 0 else _FEW // 2 * (names.column in named)
        is_few = len(names.texts) <= most and len(line.texts.distinct) <= row_names.MOST_TEXTS
        is_few &= not line.numbers or line.numbers.loose
        for index, phrase in enumerate(names.phrases):
            if (matches := matcher.find(phrase)) or is_few:
                candidates.append((names, index, is_few, matches))
    claims = links.split_claims([each[-1] for each in candidates] + rivals)
    kept = [(each, claim) for each, claim in zip(candidates, claims) if claim[0] or each[2]]  # noqa: B905
    kept.sort(key=lambda pair: -max(pair[1][0], default=Match(0, ())).score)
    return [
        Link(names.leaf(index), CELL, names.column, *claim)
        for (names, index, *_), claim in kept[: 4 * _MOST_CELLS]
    ]


def _fragments(names: Names, matcher: Matcher) -> Iterator[Link]:
    """For each longest run of the question's words that some cells all contain."""
    line = names.grid.columns[names.column]
    if len(line.texts.distinct) > row_names.MOST_TEXTS or (line.numbers and not line.numbers.loose):
        return
    hits = [_having(names, matcher, *each) for each in enumerate(matcher.keys)]
    reached = 0
    for start, shared in enumerate(hits):
        end = start + 1
        while end < len(hits) and shared & hits[end]:
            shared, end = shared & hits[end], end + 1
        positions = tuple(matcher.positions[start:end])
        said = [matcher.question[position] for position in positions]
        if shared and end > reached and _is_telling(said, bool(line.numbers)):
            reached, rows = end, names.rows(shared)
            if (names.grid.body > rows.mask).any():
                leaf = links.rows_leaf(" ".join(word.text for word in said), rows)
                match = Match(min(_FRAGMENT_SCORE + (len(said) - 1) / 10, 0.95), positions)
                yield Link(leaf, CELL, names.column, [match], [], links.FRAGMENT)


def _having(names: Names, matcher: Matcher, turn: int, key: str) -> set[int]:
    position, found = matcher.positions[turn], set[int]()
    for start in {each[:4] for each in (key, *matcher.aliases[position])}:
        for theirs, indexes in names.having.get(start, {}).items():
            found |= indexes if matcher.fit(position, key, [theirs]) else set()
    return found


def _is_telling(said: list[words.Word], among_numbers: bool) -> bool:
    """A small number alone is inside too many scores and times."""
    if len(said) == 1 and among_numbers and said[0].quantity and said[0].quantity.value < 100:
        return False
    return any(word.key not in _ASKING_KEYS for word in said)


def _with_fragments(found: list[Link], fragments: list[Link]) -> list[Link]:
    known = {(link.column, link.selection.key) for link in found if link.matches}
    new = {(link.column, link.selection.key): link for link in fragments}
    fragments = [link for key, link in new.items() if key not in known]
    fragments.sort(key=lambda link: (-link.score, link.selection.size))
    fragments = fragments[:_MOST_FRAGMENTS]
    tied = collections.Counter((link.column, link.positions) for link in found if link.score < 1)
    covered = {(link.column, link.positions) for link in fragments}
    crowded = {key for key in covered if tied[key] > _MOST_TIED}
    found = [x for x in found if x.score == 1 or (x.column, x.positions) not in crowded]
    return found + fragments


def _repeats(grid: Grid, link: Link, matcher: Matcher) -> Iterator[Link]:
    """A label that comes again in another section, or in a statement, is another row."""
    is_apart = grid.sections is not None or grid.header_line.numbers
    if not (is_apart and link.matches and link.column == 0 and not link.kind):
        return
    places = link.selection.places.tolist() if 1 < link.selection.size <= _MOST_REPEATS else []
    sections = [
        "" if grid.sections is None else grid.columns[grid.sections].texts[p] for p in places
    ]
    phrases = mentions.phrases(sections)
    for place, section, phrase in zip(places, sections, phrases, strict=True):
        ours, theirs = link.matches[-1], max(matcher.find(phrase), default=Match(0, ()))
        score = ours.score * (0.6 + 0.4 * theirs.score)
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
