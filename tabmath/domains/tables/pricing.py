"""What it costs a tree, in nats, to use each of a problem's leaves or to leave it out."""

import collections

from tabmath.domains.prices import Price
from tabmath.domains.tables import links
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.linking import Reading

# For leaving out a mention.
_IN_THE_QUESTION, _IN_THE_STORY, _DOUBTFUL_NUMBER = 3, 1.5, 0.5
_CELL_DISCOUNT, _COLUMN_DIVISOR = 0.5, 3  # These matter less than a number does.

_FREE = Price(0, 0, 0)
_UNMENTIONED_CELL = Price(0, 2, 2)
_WORD_FIRST = Price(0, 0.6, 0)  # It is mostly about the order, and names no cell or column.


def of_leaves(example: TableExample) -> list[Price]:
    return [_FREE] * example.language.fixed_leaves + of_links(example.reading)


def of_links(reading: Reading) -> list[Price]:
    in_names = {p for link in reading.links if link.role != links.NUMBER for p in link.positions}
    rivals = collections.Counter((link.role, link.positions) for link in reading.links)
    story_end, rows = reading.sentence_ends[-1], reading.grid.body.sum()

    def price(link: links.Link) -> Price:
        said = [reading.words[position] for position in link.positions]
        unused = _IN_THE_QUESTION if link.positions > (story_end,) else _IN_THE_STORY
        share = link.score / rivals[link.role, link.positions]
        if link.role == links.NUMBER:
            is_doubtful = link.positions[0] in in_names or not said[0].in_digits
            return Price(_DOUBTFUL_NUMBER if is_doubtful else unused, 0, 0)
        if [word.key for word in said] == ["first"]:
            return _WORD_FIRST
        if link.role == links.COLUMN:  # Of two columns, a tree has no choice.
            has_choice = len(reading.grid.columns) > 2
            return Price(unused / _COLUMN_DIVISOR * share, 0, 0) if has_choice else _FREE
        if not share:
            return _UNMENTIONED_CELL
        needs_naming = rows > 2  # Two rows may be named, or be "all".
        return Price(max(unused * needs_naming - _CELL_DISCOUNT, 0) * share, 0, 0)

    return [price(link) for link in reading.links]
