"""From a raw Chinese or English question to its words and numbers."""

import re
from fractions import Fraction
from typing import NamedTuple

import rjieba

from tabmath import chinese_numerals, equations, numerals

NUMBER = "<number>"
MAX_CHARACTERS = 2000
MAX_WORDS = 256
MAX_NUMBERS = 20

_HAN = re.compile(r"[\u4e00-\u9fff]")
_PIECE = re.compile(r"[\u4e00-\u9fff]+|[^\W\u4e00-\u9fff]+|[^\s\u200b]")
_CURRENCY = re.compile(r"[$€£¥]")
# These are as often articles or pronouns ("one of them", 两地) as amounts.
_WEAK_WORDS = ("one", "一", "两")


class Slot(NamedTuple):
    value: Fraction
    text: str  # In digits, in the question's own style: 25%, 1/4 or 0.25.
    position: int  # Among the words.


class Reading(NamedTuple):
    words: list[str]  # With NUMBER for each number.
    slots: list[Slot]
    needed: int  # How many of the numbers an equation is expected to use.


def read(question: str) -> Reading:
    """
    >>> reading = read("Ann ate two of 1,200 nuts and sold 25%.")
    >>> [slot.text for slot in reading.slots], reading.words[:4]
    (['2', '1200', '25%'], ['ann', 'ate', '<number>', 'of'])
    """
    _check_limit(len(question), MAX_CHARACTERS, "characters")
    chinese = bool(_HAN.search(question))
    text = plain_text(question)
    in_words = chinese_numerals.find_numerals(text) if chinese else numerals.find_number_words(text)
    in_digits = [
        part
        for number in numerals.find_numbers(text)
        for part in _split_division(text, number)
        if not any(other.start <= part.start < other.end for other in in_words)
    ]
    strong = [n for n in in_words if text[n.start : n.end].lower() not in _WEAK_WORDS]
    numbers = sorted(
        in_digits + (strong if len(in_digits + strong) > 1 else in_words), key=lambda n: n.start
    )

    words: list[str] = []
    slots, end = [], 0
    for number in numbers:
        written = text[number.start : number.end]
        words += _split_words(text[end : number.start]) + _CURRENCY.findall(written)
        slots.append(Slot(number.value, _in_digits(number.value, written), len(words)))
        words.append(NUMBER)
        end = number.end
    words += _split_words(text[end:])
    _check_limit(len(words), MAX_WORDS, "words")
    _check_limit(len(slots), MAX_NUMBERS, "numbers")
    if not slots:
        raise ValueError("The question holds no number.")
    if any(abs(slot.value) > equations.LARGEST for slot in slots):
        raise ValueError(f"The question holds a number above {equations.LARGEST:.0e}.")
    # Beside digits, number words mostly describe the scene.
    return Reading(words, slots, len(in_digits) if len(in_digits) > 1 else len(slots))


def plain_text(text: str) -> str:
    return numerals.plain_text(chinese_numerals.plain_digits(text))


def _check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise ValueError(f"The question has {count:,} {things}; the solver takes {limit:,}.")


def _split_division(text: str, number: numerals.Number) -> list[numerals.Number]:
    """168/6 and 1.5/0.3 are sums to do, where 3/4 and (7/4) are numbers."""
    written = text[number.start : number.end]
    bracketed = text[number.start - 1 : number.start] == "\u200b"
    if bracketed or not re.fullmatch(r"[\d.]+ ?/ ?[\d.]+", written):
        return [number]
    if "." not in written and (number.value < 1 or re.fullmatch(r"\d/\d", written)):
        return [number]
    return [
        part._replace(start=number.start + part.start, end=number.start + part.end)
        for part in numerals.find_numbers(written.replace("/", ";"))
    ]


def _split_words(text: str) -> list[str]:
    return [
        word
        for piece in _PIECE.findall(text.lower())
        for word in (rjieba.cut(piece) if _HAN.match(piece) else [piece])
    ]


def _in_digits(value: Fraction, written: str) -> str:
    if re.search("%|percent|百分之", written):
        return equations.number_text(100 * value) + "%"
    return equations.number_text(value, as_fraction=not re.search("[.点]", written))
