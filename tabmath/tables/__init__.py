"""The one reader of tables. Start at `grid.read`, which takes a table's text to a `Grid`.

In and out: `text` is the form that a problem keeps, `frames` and `arrow_text` write frames in
it, and `images` draws it. `threads` shares out the work on a large one.

From text to a grid, in order:
    sheet         cuts the text into cells, which `looks` sorts at a glance
    splitting     parts several tables in one sheet
    outline       finds titles, footnotes and the header, whose rows `headers` joins
    records       makes columns of the rest, with `sections`, `labels`, `lists` and `unit_columns`
    totals        finds the rows that are no data, with `subtotals` and `footers`
    grid          holds the result, as `lines` of `texts` and `numbers`

From a column's texts to its values:
    cells         is the way in
    notation      reads one text, by way of `words`, which also splits questions
    captions      reads the unit and scale in a header or title
    habits        settles what only the whole column shows, such as the order of day and month
    entries       reads each cell in the light of those, and `bulk` does so for a large column

Values:
    quantity      is a number with its kind, unit and scale, which `wording` writes
    quantities    does their arithmetic, with `products` and `units`
    rationals     are exact arrays, made of `integers`
"""

from tabmath.tables.images import draw
from tabmath.tables.text import to_columns, to_rows, to_text

__all__ = ["draw", "to_columns", "to_rows", "to_text"]
