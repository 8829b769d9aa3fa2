"""Numbers written in English words."""

import re
from fractions import Fraction

from tabmath.numerals.digits import SCALES, Number

SMALL_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
_TENS_WORDS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORD_VALUES = {word: value for value, word in enumerate(SMALL_WORDS)} | {
    word: 10 * tens for tens, word in enumerate(_TENS_WORDS, 2)
}
_PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6}
_PARTS |= {"seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10}
_WORD = "|".join(_WORD_VALUES)
_WORDS = re.compile(
    rf"\b(?P<sign>(negative|minus) )?({_WORD})"
    rf"([ -]({'|'.join(SCALES)})|(?<=ty)[ -]({'|'.join(SMALL_WORDS[1:10])})"
    rf"|(?:(?<=hundred)|(?<=thousand)|(?<=illion))(?:[ -]| and )({_WORD})){{0,12}}\b"
    rf"(?:(?: and (?P<top>a|{'|'.join(SMALL_WORDS)}))?[ -](?P<part>{'|'.join(_PARTS)})s?\b)?",
    re.IGNORECASE,
)

# Words that are numbers in a question, though in a reply they seldom are its answer.
NAMED = {"half": Fraction(1, 2), "twice": Fraction(2), "dozen": Fraction(12)}


def find_number_words(text: str) -> list[Number]:
    """The numbers written in English words."""
    numbers = []
    for match in _WORDS.finditer(text):
        total = group = 0
        whole = text[match.start() : match.start("top")] if match["top"] else match[0]
        for word in re.split(r"[ -]", whole.lower()):
            if word == "hundred":
                group *= 100
            elif word in SCALES:
                total, group = total + group * SCALES[word], 0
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
