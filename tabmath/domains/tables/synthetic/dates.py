"""Synthetic columns of dates, and the periods by which a question can name their rows."""

import datetime
import random

from tabmath.domains.tables.synthetic.columns import Column

_WRITTEN = [*["{0}"] * 5, "{0:%b} {0.day}, {0.year}", "{0.day} {0:%b %Y}", "{0:%B} {0.day}, {0:%Y}"]
_SAID = ["{0:%B} {0.day}", "{0:%b} {0.day}", "{0.day} {0:%B}"]
_SAID_IN_FULL = ["{0:%B} {0.day}, {0.year}", "{0.day} {0:%B %Y}", "{0}"]
# The grammar's variables for a month, a year, a month of a year and a quarter.
PERIOD_NAMES = {"mo": "{0:%B}", "yr": "{0.year}", "my": "{0:%B %Y}", "qr": "Q{1}"}


def sample(draw: random.Random, header: str, rows: int, in_order: bool) -> Column:
    span = draw.choice([60, 90, 120, 200, 500, 800])
    first = datetime.date(draw.randrange(2015, 2028), draw.randint(1, 6), 1)
    days = [first + datetime.timedelta(day) for day in draw.sample(range(span), rows)]
    days = sorted(days) if in_order else days
    return Column(header, list(map(draw.choice(_WRITTEN).format, days)), key="dated", days=days)


def periods(column: Column, variable: str) -> list[str]:
    """The name of each row's period."""
    return [PERIOD_NAMES[variable].format(day, (day.month + 2) // 3) for day in column.days]


def said(draw: random.Random, day: datetime.date, column: Column) -> str:
    """The year goes without saying if the column has only one."""
    one_year = len({each.year for each in column.days}) == 1
    return draw.choice(_SAID * 3 * one_year + _SAID_IN_FULL).format(day)
