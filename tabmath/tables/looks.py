"""What a cell looks like at a glance, which is all that finding a table's parts needs."""

import functools
import re
from collections.abc import Iterable, Sequence

from tabmath.tables import cells

EMPTY, MISSING, WORDS = "empty", "missing", "words"
PERIOD, NOTE, FIGURE = "period", "note", "figure"
YEAR = r"(^|[^\d.,])(1[89]|20)\d\d([^\d.,%]|[.,] |[.,]?$)|\bFY? ?'?\d\d\b|^2 0 \d \d$"

_MISSING = re.compile(r"[$€£ ]*[-–—―−?]+[ %]*|n/?a|nan|null|tb[ad]|#.*[!?#]|#n/a", re.IGNORECASE)
_FIGURE = re.compile(r"[-−–+(~<>$€£¥ ]*\.?\d[\d.,:/ ]*[%)$€£*† ]*(\(\w\))?")
# Only these are worth parsing, which is slow.
_PERHAPS_FIGURE = re.compile(
    r"(\W*|[A-Z]{1,3}\W*|Rs\W*|kr )\d[\d.,:/]*(?![\d.,:/–-]|st|nd|rd|th\b).{0,22}"
)
_MONTH = r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_PERIOD = re.compile(rf"{YEAR}|{_MONTH} ?\d\d?\b|\d {_MONTH}", re.IGNORECASE)
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥]|USD|EUR|GBP|RMB|CHF|JPY|dollars)"
_SCALE = r"(?:thousand|million|billion)s?"
_NOTE = re.compile(
    rf"\W*(?:{_CURRENCY} ?['’‘]?(?:m|mn|bn|k|000s?|{_SCALE})|['’‘]?000s|['’‘]000|{_SCALE})\W*"
    rf"|\W*(?:(?:all|amounts?|figures|shares|U\.?S\.?|{_CURRENCY}) )*in ?(?:{_CURRENCY} ?)?"
    rf"(?:{_SCALE}|['’‘]000).*",
    re.IGNORECASE,
)


@functools.lru_cache(1 << 14)
def of(text: str) -> str:
    """A year or date is a period, and a note gives a scale.

    >>> [of(text) for text in ("n/a", "Sales", "2019 €m", "(in millions)", "$(1,200)", "12 kg")]
    ['missing', 'words', 'period', 'note', 'figure', 'figure']
    """
    if not text:
        return EMPTY
    if _MISSING.fullmatch(text):
        return MISSING
    if _NOTE.fullmatch(text):
        return NOTE
    if _PERIOD.search(text) and text[0] not in "$€£¥-":
        return PERIOD
    if _FIGURE.fullmatch(text) or (_PERHAPS_FIGURE.fullmatch(text) and cells.parse(text)):
        return FIGURE
    return WORDS


def of_column(texts: Iterable[str]) -> str:
    """What most entries look like. Numbers such as 2000 among other figures are figures."""
    found = [look for look in map(of, texts) if look not in (EMPTY, MISSING)]
    figures, periods = found.count(FIGURE), found.count(PERIOD)
    if 2 * (figures + periods) < len(found) or not found:
        return WORDS if found else EMPTY
    return FIGURE if 3 * figures >= periods else PERIOD


def of_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    return [of_column(column) for column in zip(*rows, strict=True)]


def entries(row: Iterable[str]) -> list[str]:
    """The different texts of a row, in order."""
    return [text for text in dict.fromkeys(row) if text]
