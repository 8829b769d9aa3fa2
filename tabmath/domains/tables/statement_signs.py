"""Signs about periods and negative amounts, which matter most in financial statements."""

import re
from collections.abc import Iterator

from tabmath.domains.tables import links, matching, profiles, summaries
from tabmath.domains.tables.linking import Reading
from tabmath.domains.tables.links import Link
from tabmath.domains.tables.memo import kept_with_first
from tabmath.domains.tables.traces import Node
from tabmath.tables import quantities, words
from tabmath.tables.grid import Grid

# A cost in brackets may be meant with its sign or without, and people answer either way.
NEGATIVES = "negative amounts"
RATES = "percentage change of percentages"  # It may be meant in points.

_OF_PERIODS = re.compile(
    rf"(?i)\b(?:{words.MONTH}|(?:fy?)?\d+\b|fiscal|years?\b|end(?:ed|ing)|weeks|restated)|[^\w%$]"
)
_IN_POINTS = re.compile(r"(change|crease\)?) in (the )?(percent(age)?|%) of|absolute|age points?\b")
_UNSIGNED = re.compile(r"differen(?!.*\bfrom\b)")  # "The difference from May to June" has a sign.
_SHARE = re.compile(r"proportion|percent(age)? of|share of|fraction|constitut")


def of(reading: Reading, question: str, root: Node, used: list[Link]) -> Iterator[str]:
    if mixes_series(reading, used):
        yield "mixed series"
    if root.name in ("since", "growth", "drop"):
        yield from _of_change(reading, question, root, used)
    if root.name in ("mean", "percent", "/") and _has_negatives(root):
        yield NEGATIVES
    if root.name in ("percent", "/") and _SHARE.search(question):
        share = matching.as_number(root.result)
        if share and share.value > (100 if share.kind == quantities.PERCENT else 1):
            yield "part above its whole"


def mixes_series(reading: Reading, used: list[Link]) -> bool:
    """As "2018 %" with "2019 Amount" does, where the table has "2018 Amount" too."""
    grid = reading.grid
    years, series = profiles.header_years(grid), _series(grid)
    places = {x.column or 0 for x in used if x.role == links.COLUMN and years[x.column or 0]}
    is_pair = (
        len({years[p] for p in places}) == len({series[p] for p in places}) == len(places) == 2
    )
    if not is_pair or all(x.score == 1 for x in used if x.role == links.COLUMN):
        return False
    first, second = places
    crossed = {(years[first], series[second]), (years[second], series[first])}
    return not crossed.isdisjoint(zip(years, series, strict=True))


@kept_with_first
def _series(grid: Grid) -> list[str]:
    """What each header says beside its period."""
    return [_OF_PERIODS.sub("", header).casefold() for header in grid.headers]


def _of_change(reading: Reading, question: str, root: Node, used: list[Link]) -> Iterator[str]:
    old, new = root.operands()
    if not (old and new):
        return
    if old.value < 0 and (new.value < 0 or root.name != "since"):
        yield NEGATIVES
    if root.name != "since" and old.kind == quantities.PERCENT:
        yield RATES
    if root.name != "since" and _IN_POINTS.search(question):
        yield "percentage for points"
    if root.name == "since" and new.value < old.value and _UNSIGNED.search(question):
        yield "negative difference"
    years = profiles.header_years(reading.grid)
    start, end = (
        {years[x.column or 0] for x in used if x.role == links.COLUMN and x.leaf in side.items}
        - {0}
        for side in root.children
    )
    if start and end and max(start) > max(end):
        yield "backwards in time"


def _has_negatives(root: Node) -> bool:
    """Whether some sum or mean is of negative cells alone."""
    for node in root.branches():
        if node.name in ("total", "mean") and node.result and node.result.value < 0:
            highest = summaries.greatest(*node.operands())
            if highest and highest.value <= 0:
                return True
    return False
