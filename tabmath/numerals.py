"""Numbers as people and language models write them, read as exact fractions."""

import math
import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

SMALL_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS_WORDS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORD_VALUES = {word: value for value, word in enumerate(SMALL_WORDS)} | {
    word: 10 * tens for tens, word in enumerate(_TENS_WORDS, 2)
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6}
_PARTS |= {"seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10}
_WORD = "|".join(_WORD_VALUES)
_WORDS = re.compile(
    rf"\b(?P<sign>(negative|minus) )?({_WORD})"
    rf"([ -]({'|'.join(_SCALES)})|(?<=ty)[ -]({'|'.join(SMALL_WORDS[1:10])})"
    rf"|(?:(?<=hundred)|(?<=thousand)|(?<=illion))(?:[ -]| and )({_WORD})){{0,12}}\b"
    rf"(?:(?: and (?P<top>a|{'|'.join(SMALL_WORDS)}))?[ -](?P<part>{'|'.join(_PARTS)})s?\b)?",
    re.IGNORECASE,
)

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,20}(?!\d)|\d{1,60})"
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


def _compiled(*rules: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


_TYPESETTING = _compiled(
    (r"[−‐-–]", "-"),
    (r"—", " — "),
    (r"⁄", "/"),
    (r"[‘’]", "'"),
    (r"\{,\}|,\\!", ","),
    (r"(?<=\d)\\,(?=\d{3})", ","),
    (r"\\(?:text\w*|math\w+|mbox)\{((?:[^{}]|\{[^{}]*\})*)\}", r"\1"),
    (r"\\(?:text\w*|math\w+|mbox)\{([^{}]*)\}", r"\1"),  # One may lie inside another.
    (r"\\[()\[\]]|\\[,;! ]|\\(?:left|right)\b", " "),
    (r"\\([$%])", r"\1"),
    (r"(?<=\d) ?(?=\\[dt]?frac)", " "),
    # Any other fraction stays in LaTeX, since 1+2/3 is not what \frac{1+2}{3} means.
    (r"\\[dt]?frac\{( ?-?[$\d.,]+ ?)\}\{( ?-?[$\d.,]+ ?)\}(?! ?[\\^][ps{\d])", r"\1/\2"),
    (r"\\[dt]?frac(\d)(\d)", r"\1/\2"),
    (r"\\(?:times|cdot)", "×"),
    (r"\\div", "÷"),
    (r"\\overline\{(\d+)\}", r"\1\1\1\1\1\1"),
    (r"(\d/\d+) ?(?:\\approx|≈) ?-?\d*\.\d+%?", r"\1"),  # The exact side is the answer.
    (r"\\approx|≈|→", "="),
)
_REWRITES = _compiled(
    (r"\$\$", "$"),
    (r"[ \t]+", " "),
    (r"\$ (?=\d)", "$"),
    (r"(?:(?<=[={(])|(?<=\bis)|(?<=\bwas)) ?(?:- |minus )(?=\$?\d)", " -"),
    (r"(?<![\d.])(\d+) dollars? and (\d\d) cents", r"$\1.\2"),
    (r"(?<![\d.])(\d+) out of (\d+)(?=\.?$)", r"\1/\2"),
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


def plain_text(text: str) -> str:
    """Rewrites LaTeX and typographic forms of numbers, such as ¼ and −, in plain characters."""
    if not text.isascii() or "\\" in text or "{" in text:  # Most texts have nothing to undo.
        text = _without_typesetting(text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _without_typesetting(text: str) -> str:
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = re.sub(r"(?<![⁰¹²³⁴-⁹⁻])(?=⁻?[⁰¹²³⁴-⁹])", "^", text)
    text = re.sub(r"(?<=\d)[\u2009\u202f](?=\d{3}\b)", ",", text)
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _TYPESETTING:
        text = pattern.sub(replacement, text)
    return text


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
        value = bare * _SCALES.get(match["scale"].lower(), 1) if match["scale"] else bare
        value = value / 100 if match["percent"] else value
        decimals = 0 if match["bottom"] else len(match["top"].partition(".")[2])
        places = max(decimals - int(match["exponent"] or 0), 0) if decimals else 0
        numbers.append(Number(value, *match.span(), bare, places))
    return numbers


def _decimal(text: str) -> Fraction:
    whole, _, decimals = text.replace(",", "").partition(".")
    return Fraction(int(whole + decimals), 10 ** len(decimals))


def find_number_words(text: str) -> list[Number]:
    """The numbers written in English words."""
    numbers = []
    for match in _WORDS.finditer(text):
        total = group = 0
        whole = text[match.start() : match.start("top")] if match["top"] else match[0]
        for word in re.split(r"[ -]", whole.lower()):
            if word == "hundred":
                group *= 100
            elif word in _SCALES:
                total, group = total + group * _SCALES[word], 0
            else:
                group += _WORD_VALUES.get(word, 0)
        value, part = Fraction(total + group), _PARTS.get((match["part"] or "").lower(), 1)
        if match["top"]:  # "three and a half"
            value += Fraction(_WORD_VALUES.get(match["top"].lower(), 1), part)
        else:  # "two fifths", or a whole number
            value /= part
        value = -value if match["sign"] else value
        numbers.append(Number(value, *match.span(), value))
    return numbers


def parse_number(text: str) -> Number | None:
    """The number, if the text is one number in digits and nothing else."""
    text = plain_text(text).strip().removeprefix("+").removesuffix(".").removesuffix("$")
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
