"""Facts about a table's columns and named rows, which tell the encoder what each is good for."""

import math
import re
from collections.abc import Iterator

import numpy as np

from tabmath.domains.tables import aliases, links
from tabmath.domains.tables.linking import Reading
from tabmath.domains.tables.links import Link
from tabmath.domains.tables.memo import kept_with_first
from tabmath.domains.tables.operators import NUMBERS
from tabmath.tables import cells, quantities, words
from tabmath.tables.grid import Grid
from tabmath.tables.lines import Line

_SAMPLE = 500  # Rows, from which a long column is judged.


@kept_with_first
def extent(line: Line) -> tuple[float, float]:
    """Its least and greatest number."""
    sizes = line.numbers.values.sizes[line.numbers.known] if line.numbers else ()
    return (float(np.min(sizes)), float(np.max(sizes))) if len(sizes) else (math.inf, -math.inf)


@kept_with_first
def _sample(line: Line) -> list[str]:
    places = np.flatnonzero(line.body[:_SAMPLE] & ~line.texts.blank[:_SAMPLE])
    return [line.texts[place] for place in places.tolist()]


def repeats(line: Line) -> bool:
    """Whether it holds texts, of which some come again."""
    is_text = not line.numbers or line.numbers.loose
    return is_text and len(set(_sample(line))) < len(_sample(line))


def has_pairs(line: Line) -> bool:
    """Whether its cells hold two numbers, as scores and spans of years do."""
    texts = _sample(line)[:5]
    return 2 * sum(len(cells.numbers_in(text)) > 1 for text in texts) > len(texts)


def _trend(line: Line) -> str | None:
    if not line.numbers:
        return None
    steps = np.diff(line.numbers.values.sizes[:_SAMPLE][(line.body & line.numbers.known)[:_SAMPLE]])
    if len(steps) > 1 and np.mean(steps == 1) > 0.7:
        return "counts up"
    rising, falling = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return "rises" if rising > 5 * falling else "falls" if falling > 5 * rising else None


@kept_with_first
def time_trend(grid: Grid) -> str | None:
    """Of the first column of dates or years, if there is one."""
    times = next((line for line in grid.columns if line.holds_dates or line.holds_years), None)
    return str(_trend(times)) if times else None


@kept_with_first
def of_table(grid: Grid) -> list[object]:
    rows = np.count_nonzero(grid.body)
    return [
        time_trend(grid) and f"time {time_trend(grid)}",
        grid.header_line.numbers and "numbers as headers",
        "sections" if grid.sections is not None else rows < grid.height and "totals",
        "long" if rows > 14 else "short" if rows < 7 else None,
    ]


def of_link(link: Link, reading: Reading) -> Iterator[object]:
    if link.role == links.NUMBER:
        numbers = [x.leaf.value for x in reading.links if x.role == links.NUMBER]
        if len(sizes := {each.value for each in numbers}) > 1:
            yield {min(sizes): "least number", max(sizes): "greatest number"}.get(
                link.leaf.value.value
            )
        return
    rivals = [x for x in reading.links if x.role == link.role and x is not link]
    yield link.matches and all(link.score >= x.score for x in rivals) and f"best {link.role}"
    ours = _words_of(link)
    if sharing := [x for x in rivals if ours & _words_of(x)]:
        lead = link.coverage - max(x.coverage for x in sharing)
        yield "fits best" if lead > 0.01 else "fits alike" if lead > -0.01 else "fits worse"
    yield from _of_cell(link, reading) if link.role == links.CELL else _of_column(link, reading)


def _words_of(link: Link) -> set[int]:
    return {position for match in link.matches + link.echoes for position in match.positions}


def _of_column(link: Link, reading: Reading) -> Iterator[object]:
    grid, index = reading.grid, link.column or 0
    yield from _column_facts(grid, index)
    yield any(x.column == index for x in reading.named_cells) and "has a named cell"
    years = header_years(grid)
    said = [years[x.column or 0] for x in reading.links if x.role == links.COLUMN and x.matches]
    if (year := years[index]) and (said := [each for each in said if each]):
        if not link.matches:
            yield year + 1 in said and "year before one named"
            yield min(said) < year < max(said) and "year between those named"
        elif len(set(said)) > 1:
            yield {min(said): "earliest named", max(said): "latest named"}.get(year)


@kept_with_first
def header_years(grid: Grid) -> list[int]:
    """0 for a header that has none."""
    found = []
    for header in grid.headers:
        keys = [key for word in words.split(header) for key in (word.key, *aliases.periods(word))]
        found.append(next((int(k[1:]) for k in keys if re.fullmatch(r"#(19|20)\d\d", k)), 0))
    return found


@kept_with_first
def _column_facts(grid: Grid, index: int) -> list[object]:
    line = grid.columns[index]
    texts, numbers = _sample(line), line.numbers
    variety = len(set(texts)) / max(len(texts), 1)
    length = np.mean([len(text.split()) for text in texts[:20]] or [0])
    first_names = next((i for i, each in enumerate(grid.columns) if not each.numbers), None)
    facts: list[object] = [
        "all different" if variety == 1 else "few values" if variety < 0.4 else "some repeats",
        index == first_names and "first names",
        index == grid.sections and "sections column",
        _trend(line),
    ]
    if not numbers:
        return [*facts, "one word" if length < 1.3 else "few words" if length < 4 else "prose"]
    high = extent(line)[1]
    return [
        *facts,
        numbers.loose and ("loose years" if line.holds_years else "loose numbers"),
        "pairs"
        if numbers.loose and has_pairs(line)
        else index not in grid.measures and "no measure",
        "small numbers" if high <= 20 else "large numbers" if high > 3000 else None,
    ]


def _of_cell(link: Link, reading: Reading) -> Iterator[object]:
    grid, rows = reading.grid, link.selection
    yield link.kind
    if link.matches and grid.header_line.numbers and (row := link.leaf.of_type(NUMBERS)):
        yield row.sample and row.sample.kind == quantities.PERCENT and "row of percentages"
        yield extent(row)[1] < 0 and "negative row"
    yield "no row" if not rows.size else rows.size > 3 and "many rows"
    yield rows.size and not (rows.mask & grid.body).any() and "a total"
    yield len(link.positions) > 1 and f"{min(len(link.positions), 3)} words named"
    others = [x for x in reading.named_cells if set(x.positions).isdisjoint(link.positions)]
    if link.matches and others:
        met = [x for x in others if (x.selection.mask & rows.mask).any()]
        yield "meets another" if met else "meets no other"
        yield any(x.column == grid.sections for x in met) and "in a named section"
        later = [x.selection.mask.argmax() > rows.mask.argmax() for x in others]
        yield "above the others" if all(later) else not any(later) and "below the others"
