"""Numbers written in digits."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from tabmath.numerals.typesetting import plain_text

SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_ABBREVIATIONS = {"k": 10**3, "m": 10**6, "mn": 10**6, "mm": 10**6, "b": 10**9, "bn": 10**9}

# 1,250,000; India's 12,50,000; or 1250000.
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,20}(?!\d)|[1-9]\d?(?:,\d\d){1,6},\d{3}(?!,?\d)|\d{1,60})"
_DECIMAL = rf"(?:{_DIGITS}(?:\.\d{{1,60}})?|\.\d{{1,60}})"
_NUMBER = re.compile(
    rf"""
    (?<![\d.])(?<!\d:)(?<![a-z^_](?=\d))   # not inside a number, a time of day or a name like x1
    (?P<sign>(?<![\w)%])(?:-[$€£¥]?|[$€£¥]-|negative\ [$€£¥]?))?[$€£¥]?
    (?:(?P<whole>{_DIGITS})\ (?:and\ )?(?=\d{{1,9}}/\d))?
    (?P<top>{_DECIMAL})
    (?:\ ?/\ ?(?P<bottom>-?{_DECIMAL}))?
    (?:e(?P<exponent>[-+]?\d\d?))?
    (?![:.]?\d)
    (?:\ (?P<scale>thousand|million|billion)\b)?
    (?P<percent>\ ?%|\ percent\b)?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_AFTER_MONEY = re.compile(r"(?i:[kmb]|mm| ?[mb]n)\b")
_AFTER_ANY_NUMBER = re.compile(r"(?:[kKM]| ?bn|(?<=[\d.]{3})B)\b")  # 7B is a seat, and 3m a length.
# 18 500 and 1'200, but not "step 2 120 + 30", "3 100-page books" or the mixed number 3 125/200.
_SPACED = re.compile(
    r"(?<![\w.,/:])(?<!\d )(?<!(?i:step) )(?<!(?i:row|day) )"
    r"(?<!(?i:in week|in year|on page) )(?<!(?i:in month|in round) )"
    r"[1-9]\d{0,2}(?:[ \xa0']\d{3}){1,6}(?![\d/]|-[a-z]| \d|,\d)"
)


class Number(NamedTuple):
    value: Fraction
    start: int
    end: int
    # What the digits alone say: 25 in "25%" and 3 in "3 million". A question may supply the unit.
    bare_value: Fraction
    places: int = 0  # How many decimals `bare_value` is written to.

    def agrees_with(self, gold: "Number") -> bool:
        """Whether they are equal, or one is the other rounded.

        `gold` may be rounded to two decimals or more. This number may be rounded to three or more,
        if that leaves it two significant figures.
        """
        if self._scale == gold._scale != 1:  # 33.3% is 1/3 to three decimals, but 33.34% to one.
            return self._bare.agrees_with(gold._bare)
        step = self.last_place
        is_precise = self.places > 0 and step <= Fraction(1, 1000) and abs(self.value) >= 10 * step
        # A float's last digits are noise.
        noise = abs(gold.value) / 10**14 if max(self.places, gold.places) > 14 else 0
        return (
            abs(self.value - gold.value) <= noise
            or (gold.places >= 2 and rounded(self.value, gold.last_place) == gold.value)
            or (is_precise and rounded(gold.value, step) == self.value)
            or ((self._scale == 1) != (gold._scale == 1) and self._bare.agrees_with(gold._bare))
        )

    @property
    def _scale(self) -> Fraction:
        return self.value / self.bare_value if self.bare_value else Fraction(1)

    @property
    def _bare(self) -> "Number":
        return self._replace(value=self.bare_value)

    @property
    def last_place(self) -> Fraction:
        """What a 1 in the last written place adds to `value`."""
        return self._scale / 10**self.places


def find_numbers(text: str) -> list[Number]:
    """The numbers written in digits in plain text. Times of day are not numbers."""
    numbers = []
    for match in _NUMBER.finditer(text):
        # Arithmetic on fractions is slow, so it is done only for the parts that are there.
        bare = _decimal(match["top"])
        if match["bottom"]:
            if not (bottom := _decimal(match["bottom"])):
                continue
            bare = _decimal(match["whole"] or "0") + bare / bottom
        if match["exponent"]:
            bare *= Fraction(10) ** int(match["exponent"])
        bare = -bare if match["sign"] else bare
        value = bare * SCALES[match["scale"].lower()] if match["scale"] else bare
        value = value / 100 if match["percent"] else value
        decimals = 0 if match["bottom"] else len(match["top"].partition(".")[2])
        places = max(decimals - int(match["exponent"] or 0), 0) if decimals else 0
        number = Number(value, *match.span(), bare, places)
        numbers.append(number if match["scale"] else _with_abbreviation(text, number))
    return numbers


def _with_abbreviation(text: str, number: Number) -> Number:
    """As in $45k. With no currency, K and M may be units, so the digits alone still count."""
    is_money = any(sign in text[max(number.start - 1, 0) : number.end] for sign in "$€£¥₹")
    if not (found := (_AFTER_MONEY if is_money else _AFTER_ANY_NUMBER).match(text, number.end)):
        return number
    value = number.value * _ABBREVIATIONS[found[0].strip().lower()]
    if is_money or found[0].islower():
        return Number(value, number.start, found.end(), value)
    return number._replace(value=value, end=found.end())


def join_groups(text: str) -> str:
    """Closes the spaces in 18 500. Not for questions, where a space mostly parts two numbers."""
    return _SPACED.sub(lambda number: re.sub(r"\D", "", number[0]), text)


def _decimal(text: str) -> Fraction:
    whole, _, decimals = text.replace(",", "").partition(".")
    return Fraction(int(whole + decimals), 10 ** len(decimals))


def plain_amount(text: str) -> str:
    """A text that is one amount, in the form that `find_numbers` reads."""
    text = join_groups(plain_text(text)).strip().removeprefix("+").removesuffix(".")
    mixed = re.fullmatch(r"(-?)(\d*)\((\d+/\d+)\)", text)  # Math23K's 2(3/4) is 2.75.
    return mixed[1] + f"{mixed[2]} {mixed[3]}".strip() if mixed else text.removesuffix("$")


def parse_number(text: str) -> Number | None:
    """The number, if the text is one number in digits and nothing else."""
    text = plain_amount(text)
    numbers = find_numbers(text)
    return numbers[0] if numbers and (numbers[0].start, numbers[0].end) == (0, len(text)) else None


def rounded(value: Fraction, step: Fraction) -> Fraction:
    """To a multiple of `step`. Halves go away from zero, as in school."""
    return math.floor(abs(value) / step + Fraction(1, 2)) * (-step if value < 0 else step)


def format_number(value: Fraction, places: int = 3) -> str:
    """Rounded, without separators or trailing zeros."""
    count = int(rounded(value * 10**places, Fraction(1)))
    whole, decimals = divmod(abs(count), 10**places)
    return f"{'-' if count < 0 else ''}{whole}.{decimals:0{places}}".rstrip("0").removesuffix(".")
