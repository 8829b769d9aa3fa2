"""Reading the gold answer, which says what kind of answer a reply must give."""

import functools
import re
from typing import NamedTuple

from tabmath import numerals
from tabmath.answers import formulas, units
from tabmath.numerals import Number

# Up to four words, as in "12 km" or "60 miles per hour".
_UNIT = re.compile(r" ?(?:[€£¥₹°]|°?[^\W\d_]+\.?(?:\^\{?[23]\}?)?(?:[ /]|$)){1,4}")
# After a number these make a time, a name, a direction or a term of algebra: 4 pm, 5th, 9% up, 3x.
_NOT_A_UNIT = re.compile(
    r"""
    (?i:\ ?[ap]\.?\ ?m\b|(?:st|nd|rd|th)\b|\ (?:or|and|BCE?|AD|CE)\b|\ ?π
      |.*\ (?:more|less|fewer|north|south|east|west|up|down|higher|lower|above|below|off
        |(?:in|de)crease|rise|fall|drop|gain|profit|loss|surplus|deficit|earl(?:y|ier)|later?
        |jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
        |sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|street|road|avenue|lane)\b)
    |\ ?(?![mglLshWVNJ]\b)[A-Za-z]\b|(?:[xyz]{2}|ab)\b
    """,
    re.VERBOSE,
)


class Amount(NamedTuple):
    number: Number
    unit: units.Unit | None


def plain_text(answer: str) -> str:
    """Without LaTeX's wrapping."""
    text = numerals.plain_text(answer).strip()
    text = re.sub(r"\A\\boxed\{(.*)\}\Z|\A\$([^$]*)\$\Z", r"\1\2", text)
    return formulas.simplified(text).strip()


@functools.lru_cache(4096)
def amount(answer: str) -> Amount | None:
    """The number and its unit, if the answer is that and nothing else.

    >>> amount("12 km").unit, amount("((1)/(4))").number.value, amount("4 pm")
    (Unit(measure='km', per=None), Fraction(1, 4), None)
    """
    text = formulas.with_values(numerals.plain_amount(plain_text(answer)))
    numbers = numerals.find_numbers(text)
    if not numbers or text[: numbers[0].start] not in ("", "₹"):
        return None
    rest = text[numbers[0].end :]
    if rest and (_NOT_A_UNIT.match(rest) or not _UNIT.fullmatch(rest)):
        return None
    return Amount(numbers[0], units.beside(text, numbers[0]))
