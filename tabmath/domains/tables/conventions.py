"""A question's numbers and dates, read by the conventions of its table."""

import re
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from tabmath.tables import cells, habits, quantities, units, words
from tabmath.tables.grid import Grid
from tabmath.tables.lines import Line
from tabmath.tables.quantities import NoValue, Quantity
from tabmath.tables.texts import Texts
from tabmath.tables.words import Word

_MOST_DATES = 2000  # That are looked at, to learn a column's conventions.
_ONE_OF_A_UNIT = re.compile("(for|over|under|than|within|least|most) an?")  # As in "over an hour".
_THOUSAND = 1000
_BEFORE_A_UNIT = re.compile(r"(?i)\b(in|into|many|convert\w* to)$")


def as_in_table(question: Sequence[Word], grid: Grid) -> tuple[Word, ...]:
    """A date takes the table's year or order, and "5 million" is never on a column's own scale."""
    found = [_reread(word, grid) for word in question]
    for position in range(1, len(found) - 1):
        said = f"{found[position - 1].text} {found[position].text}".lower()
        is_one = _ONE_OF_A_UNIT.fullmatch(said) and units.named(found, position + 1)
        if is_one and (not said.startswith("for") or _has_rates(grid)):
            one = words.split(f"1 {found[position + 1].text}")[0]
            found[position] = one._replace(text=found[position].text)
    return tuple(found)


def _has_rates(grid: Grid) -> bool:
    return any(line.sample and line.sample.per for line in grid.columns)


def _reread(word: Word, grid: Grid) -> Word:
    quantity = word.quantity
    if habits.is_slashed(word.text) and (dates := _dates(grid)):
        texts = filter(habits.is_slashed, dates.texts.distinct[:_MOST_DATES].to_pylist())
        read = cells.read_column("date", Texts.of([word.text, *texts]))
        is_date = read and read.sample.kind == quantities.DATE
        quantity = (read.at(0) if read and is_date else None) or quantity
    if quantity and quantity.kind == quantities.DATE:
        quantity = _in_year_of_table(quantity, grid) or quantity
    elif (
        quantity
        and re.search(r"\d ?[^\W\d_]|illion|thousand", word.text)
        and _is_scaled(quantity, grid)
    ):
        return word._replace(quantity=_in_thousands(quantity))
    return Word(word.text, words.key_of(quantity), quantity) if quantity else word


def _is_scaled(amount: Quantity, grid: Grid) -> bool:
    samples = (line.sample for line in grid.columns)
    return amount.value >= _THOUSAND and any(each and each.scale > 1 for each in samples)


def _in_thousands(amount: Quantity) -> Quantity:
    return amount._replace(value=amount.value * amount.scale / _THOUSAND, scale=_THOUSAND)


def _dates(grid: Grid) -> Line | None:
    return next((line for line in grid.columns if line.holds_dates), None)


def _in_year_of_table(date: Quantity, grid: Grid) -> Quantity | None:
    line = _dates(grid)
    if not (line and line.numbers and line.sample) or (date.unit and line.sample.unit):
        return None
    places = np.flatnonzero(line.numbers.known)[:_MOST_DATES].tolist()
    day, theirs = date.day, [each.day for place in places if (each := line.numbers.at(place))]
    nearest = min(
        theirs,
        key=lambda other: abs(other.replace(year=words.NO_YEAR) - day.replace(words.NO_YEAR)),
    )
    return words.date(nearest.year if line.sample.unit else None, day.month, day.day)


def asked_unit(question: Sequence[Word]) -> str | None:
    """The unit of "in grams" or "how many hours"; or "/year", for "per year" or "yearly"."""
    texts = [word.text for word in question]
    leads = (p for p in range(1, len(texts)) if _BEFORE_A_UNIT.search(" ".join(texts[:p][-2:])))
    named = next(filter(None, (units.named(question, position) for position in leads)), None)
    starts = (p for p, word in enumerate(question) if word.text.lower() not in ("a", "an"))
    rates = {units.per_at(question, position)[0] for position in starts} - {""}
    return named or (f"/{rates.pop()}" if len(rates) == 1 else None)


def asked_unit_words(question: Sequence[Word]) -> set[str]:
    """They may have a capital, as "Fahrenheit" and the F of "°F" do, and yet name no row."""
    unit = asked_unit(question)
    starts = [p for p in range(len(question)) if unit and units.named(question, p) == unit]
    spans = (question[p : p + (2 if question[p].text == "°" else 1)] for p in starts)
    return {word.text for span in spans for word in span}


def converted(number: Quantity, unit: str) -> Quantity | None:
    """None if it is not converted. A table with no stated scale may be on the one that is asked."""
    try:
        if unit.startswith("/"):
            return _for_one(number, unit[1:])
        result = quantities.in_unit(number, unit)
    except NoValue:
        return None
    is_doubtful = result and number.scale == 1 and abs(number.value) < result.scale
    return (
        None
        if not result or result.value == number.value or (is_doubtful and result.scale > 1)
        else result
    )


def _for_one(rate: Quantity, unit: str) -> Quantity | None:
    """$12 a month is $144 a year."""
    if (
        rate.per == unit
        or not units.measure(unit)
        or units.measure(rate.per) != units.measure(unit)
    ):
        return None
    amount = quantities.multiply(rate, Quantity(Fraction(1), quantities.NUMBER, unit))
    return amount and amount._replace(per=unit)
