"""TAT-QA's rule for matching. Numbers are compared as written, in the table's own scale."""

import functools
import re
from collections.abc import Sequence

_NUMBER = re.compile(
    r"(?P<before>[-+($£€¥ ]*)(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)"
    r"(?P<exponent>e[-+]?\d+)?(?:/(?P<below>[1-9]\d*))?"
    r"(?:[ )%]|percent|thousand|million|billion)*"
)
_CURRENCY_CODE = re.compile(r"\b(?:us|s|a|hk|nt)(?=\$)|\b(?:usd|eur|gbp|rmb)(?![a-z])")
_ARTICLES = ("a", "an", "the")


class Amount:
    """A computed answer, which the set rounds to two decimals."""

    size, tolerance = 1, 0.011

    def __init__(self, answer: str, *, is_percentage: bool) -> None:
        if (wanted := number(answer)) is None:
            raise ValueError(f"The answer {answer!r} must be a number, by its ans_type.")
        self._wanted, self._is_percentage = wanted, is_percentage
        self.numbers = (wanted, wanted / 100) if is_percentage else (wanted,)

    def accepts(self, items: Sequence[str]) -> bool:
        if len(items) != 1 or (given := number(items[0])) is None:
            return False
        # A ratio may stand for its percentage, but 0.25% is no ratio.
        return abs(given - self._wanted) <= self.tolerance or (
            self._is_percentage
            and abs(100 * given - self._wanted) <= self.tolerance
            and "%" not in items[0]
        )


class Spans:
    """Pieces of the table, in any order. One that is wanted twice must be given twice."""

    tolerance = 1e-6

    def __init__(self, items: Sequence[str]) -> None:
        self._wanted, self.size = sorted(map(_key, items)), len(items)
        value = number(items[0]) if self.size == 1 else None
        self.numbers = () if value is None else (value,)

    def accepts(self, items: Sequence[str]) -> bool:
        return len(items) == self.size and sorted(map(_key, items)) == self._wanted


@functools.lru_cache(1 << 16)
def _key(text: str) -> str:
    """A number's value, or else the words without case, punctuation and articles."""
    if (value := number(text)) is not None:
        return repr(round(value, 6) + 0.0)  # Adding turns -0.0 into 0.0.
    words = re.findall(r"\w+", text.casefold())
    return " ".join([word for word in words if word not in _ARTICLES] or words) or text.strip()


@functools.lru_cache(1 << 16)
def number(text: str) -> float | None:
    """Accountants put a negative number in brackets.

    >>> number("$ (1,212.5)"), number("$1.2 million"), number("-7/2"), number("Note 4")
    (-1212.5, 1.2, -3.5, None)
    """
    plain = _CURRENCY_CODE.sub("", re.sub("[−–]", "-", text.lower().strip()))
    if not (found := _NUMBER.fullmatch(plain)):
        return None
    size = float(found["digits"].replace(",", "") + (found["exponent"] or ""))
    sign = -1 if set("-(") & set(found["before"]) else 1
    return sign * size / float(found["below"] or 1)
