"""As much of a table as a language model needs to write a program for it."""

import dataclasses

import numpy as np

from tabmath import tables
from tabmath.domains.tables import links
from tabmath.domains.tables.examples import TableExample
from tabmath.problems import Problem

_MOST_ROWS = 8
_OF_A_LINK = 2
_LONGEST_CELL = 60


def of(example: TableExample) -> Problem:
    """The header, some rows for each cell that the question names, and the first and last rows."""
    grid, problem = example.reading.grid, example.problem
    if grid.height <= _MOST_ROWS:
        return problem
    named = sorted(
        (link for link in example.reading.links if link.role == links.CELL and link.matches),
        key=lambda link: -link.score,
    )
    body = np.flatnonzero(grid.body)
    wanted = [place for link in named for place in link.selection.places[:_OF_A_LINK]]
    places = sorted([*dict.fromkeys([*wanted, *body[[0, -1]], *body[:3]])][:_MOST_ROWS])
    rows = [[line.texts[int(place)][:_LONGEST_CELL] for line in grid.columns] for place in places]
    note = f"({len(places)} of {grid.height:,} rows)"
    return dataclasses.replace(
        problem,
        table=tables.to_text([grid.headers, *rows] if any(grid.headers) else rows),
        table_title=" ".join([*example.reading.title.split(), note]),
        table_for_pd=None,
    )
