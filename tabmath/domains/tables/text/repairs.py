"""The nearest valid program, as 1-FIX finds it: by changing leaves. The answer is never read.

A leaf is only ever replaced by one that the question mentions, so a row that the table lacks
gives no value, and never another row's.
"""

from collections.abc import Iterator

from tabmath.domains.tables import cell_links, language, linking
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.language import Leaf
from tabmath.domains.tables.links import FRAGMENT, Link
from tabmath.domains.tables.operators import OPERATORS, SELECTION, TEXTS
from tabmath.domains.tables.text import names
from tabmath.domains.tables.text.parser import Items

_CLEAR_MENTION = 0.6


def nearest_valid(example: TableExample, items: Items) -> Items:
    items = _with_mentions(example, items)
    if (solution := example.solution_of(items)).value is not None or solution.refused:
        return items
    changed = (each for each in _neighbours(example, items))
    return next((each for each in changed if example.solution_of(each).value is not None), items)


def fault(example: TableExample, items: Items) -> str:
    """Why a program has no value."""
    leaves = (item for item in items[1:] if isinstance(item, Leaf))
    if unknown := next(filter(_is_unknown, leaves), None):
        return f"The table has no {unknown.name!r}." if unknown.name else "No column is named."
    has_result = language.evaluate(example.reading.grid, items) is not None
    return "The result is none of the choices." if has_result else "The program has no value."


def _mentions(example: TableExample) -> list[Link]:
    links = (link for link in example.reading.links if link.role != linking.NUMBER)
    return sorted(
        (link for link in links if link.score > _CLEAR_MENTION and link.kind != FRAGMENT),
        key=_position,
    )


def _position(link: Link) -> tuple[int, ...]:
    return link.positions


def _wanted_types(items: Items) -> list[int]:
    """The type that each item's place takes."""
    open_places, found = [0], []
    for item in items:
        found.append(open_places.pop())
        if isinstance(item, str):
            open_places += [OPERATORS[item].right, OPERATORS[item].left]
    return found


def _with_mentions(example: TableExample, items: Items) -> Items:
    """A name that the question lacks, or a cell read twice, gives way to a name left out."""
    reading = example.reading
    leaves = [item for item in items if isinstance(item, Leaf) and item.selection]
    others = [link for leaf in leaves for link in cell_links.named_in(reading.grid, leaf.name)]
    links = {_key(link.leaf): link for link in others + reading.links}
    used = {_key(leaf)[1] for leaf in leaves}
    left_out = [link for link in _mentions(example) if _key(link.leaf)[1] not in used]
    fixed = list(items)
    for place, (leaf, wanted) in enumerate(zip(items, _wanted_types(items), strict=True)):
        if not isinstance(leaf, Leaf):
            continue
        link = links.get(_key(leaf)) if leaf.selection else None
        fits = [each for each in left_out if _may_replace(example, each, link, wanted)]
        if link and link.matches:
            fits = [each for each in fits if _is_spare(tuple(fixed), place, link, each)]
        if fits and (_is_unknown(leaf) or (link and wanted != TEXTS)):
            left_out.remove(fits[0])
            fixed[place] = fits[0].leaf
    return tuple(fixed)


def _is_spare(items: Items, place: int, own: Link, other: Link) -> bool:
    """Whether the leaf at `place` is in a call that is made twice, and is the one to change.

    The calls then follow the question's order. A ratio often does read a cell twice.
    """
    starts = [start for start in range(len(items) - 2) if isinstance(items[start], str)]
    calls = {
        s: items[s : s + 3]
        for s in starts
        if all(isinstance(x, Leaf) for x in items[s + 1 : s + 3])
    }
    ours = next((start for start in calls if start < place <= start + 2), None)
    twins = [start for start in calls if ours is not None and calls[start] == calls[ours]]
    if len(twins) < 2 or "/" in items:
        return False
    return ours == (twins[0] if other.positions < own.positions else twins[-1])


def _key(leaf: Leaf) -> tuple[str, tuple | None]:
    return leaf.name, leaf.selection.key if leaf.selection else None


def _is_unknown(leaf: Leaf) -> bool:
    return leaf.value is None and leaf.selection is None


def _may_replace(example: TableExample, mention: Link, stray: Link | None, wanted: int) -> bool:
    """A row stands in for a row of the same column, and a measure for a measure."""
    if not mention.leaf.types & wanted:
        return False
    if stray is None:
        return mention.role == (linking.CELL if wanted == SELECTION else linking.COLUMN)
    if stray.role == linking.CELL:
        return (mention.role, mention.column) == (linking.CELL, stray.column)
    measures = example.reading.grid.measures
    return mention.role == linking.COLUMN and {mention.column, stray.column} <= set(measures)


def _neighbours(example: TableExample, items: Items) -> Iterator[Items]:
    """With one column changed, or with the rows that are mentioned in place of all."""
    mentions, everything = _mentions(example), names.constants(example)["all"]
    columns = [link.leaf for link in example.reading.links if link.role == linking.COLUMN]
    named = [link.leaf for link in mentions if link.role == linking.COLUMN]
    rows = [link.leaf for link in mentions if link.role == linking.CELL]
    measure = names.only_measure(example)
    for place, (leaf, wanted) in enumerate(zip(items, _wanted_types(items), strict=True)):
        changes: list[Items] = []
        if leaf is everything and len(rows) > 1:
            changes = [(*["or"] * (len(rows) - 1), *rows)]
        elif isinstance(leaf, Leaf) and wanted != SELECTION and leaf not in named:
            others = [*named, *filter(None, [measure]), *(columns[:1] if wanted == TEXTS else [])]
            changes = [(other,) for other in others if other.types & wanted]
        yield from ((*items[:place], *change, *items[place + 1 :]) for change in changes)
