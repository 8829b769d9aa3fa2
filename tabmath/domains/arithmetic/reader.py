"""From a raw Chinese or English question to its words and numbers."""

import re
from fractions import Fraction
from typing import NamedTuple

from tabmath import equations, limits
from tabmath.domains.protocol import UnanswerableError
from tabmath.domains.vocabulary import NUMBER
from tabmath.numerals import implied, questions

MAX_WORDS = 256
MAX_NUMBERS = 20

HAN = re.compile(r"[\u4e00-\u9fff]")
_PIECE = re.compile(rf"[\u4e00-\u9fff]+|[^\W\u4e00-\u9fff]+|[^\s{questions.GAP}]")
_CURRENCY = re.compile(r"[$€£¥]")
_ONES = ("one", "一")  # Mostly pronouns and articles, and the constant 1 can stand in.


class Slot(NamedTuple):
    value: Fraction
    text: str  # In digits, in the question's own style: 25%, 1/4 or 0.25.
    position: int  # Among the words.
    aside: bool  # Beside numbers in digits, those in words mostly describe the scene.


class Reading(NamedTuple):
    words: list[str]  # With NUMBER for each number.
    slots: list[Slot]

    @property
    def as_written(self) -> list[str]:
        """The words, with the numbers in digits."""
        numbers = {slot.position: slot.text for slot in self.slots}
        return [numbers.get(place, word) for place, word in enumerate(self.words)]

    @property
    def needed(self) -> int:
        """How many of the numbers an equation is expected to use."""
        return sum(not slot.aside for slot in self.slots)


def read(question: str, thorough: bool = False) -> Reading:
    """A `thorough` reading has "doubled" and "a third of" as numbers, and dates as asides.

    >>> reading = read("Ann ate two of 1,200 nuts and sold 25%.")
    >>> [slot.text for slot in reading.slots], reading.words[:4]
    (['2', '1200', '25%'], ['ann', 'ate', '<number>', 'of'])
    """
    limits.check(len(question), limits.SOLVER_QUESTION_CHARACTERS, "characters")
    if thorough:
        question = implied.spelled_out(question)
    text = questions.plain_text(question)
    in_digits, in_words = questions.find(text)
    numbers = in_digits + [n for n in in_words if text[n.start : n.end].lower() not in _ONES]
    numbers = sorted(numbers if len(numbers) > 1 else in_digits + in_words, key=lambda n: n.start)

    words: list[str] = []
    slots, end = [], 0
    for number in numbers:
        written = text[number.start : number.end]
        words += _split_words(text[end : number.start]) + _CURRENCY.findall(written)
        aside = len(in_digits) > 1 and number not in in_digits
        if thorough and number.value.denominator == 1:
            aside = (aside and written.lower() != "dozen") or implied.is_label(text, number)
        elif thorough:  # A share in words is seldom idle.
            aside = False
        slots.append(Slot(number.value, _in_digits(number.value, written), len(words), aside))
        words.append(NUMBER)
        end = number.end
    words += _split_words(text[end:])
    limits.check(len(words), MAX_WORDS, "words")
    limits.check(len(slots), MAX_NUMBERS, "numbers")
    if not slots:
        raise UnanswerableError("The question holds no number.")
    if any(abs(slot.value) > equations.LARGEST for slot in slots):
        raise ValueError(f"The question holds a number above {equations.LARGEST:.0e}.")
    return Reading(words, slots)


def _split_words(text: str) -> list[str]:
    return [
        word
        for piece in _PIECE.findall(text.lower())
        for word in (_chinese_words(piece) if HAN.match(piece) else [piece])
    ]


def _chinese_words(text: str) -> list[str]:
    import rjieba  # It loads its dictionary, which English need not wait for.

    return rjieba.cut(text)


def _in_digits(value: Fraction, written: str) -> str:
    if re.search("%|percent|百分之|[折成]", written):
        return equations.number_text(100 * value) + "%"
    return equations.number_text(value, as_fraction=not re.search("[.点]", written))
