"""The numbers in a question.

A scorer may pass over a doubtful number, but a solver needs every one, so the text is first
rewritten until each stands clear of its neighbours.
"""

import re
from fractions import Fraction

from tabmath import numerals
from tabmath.numerals import Number, chinese

GAP = "\u200b"  # Keeps two things apart, and is no word itself.

_NAME = re.compile(rf"\b({'|'.join(numerals.NAMED)})\b", re.IGNORECASE)
_UNIT = re.compile(rf"[ {GAP}]*([^\W\d_]|[°€£¥])", re.IGNORECASE)

# Before Unicode normalisation, which would join the digits on both sides of these into one number.
_WIDE_MARKS = [(r"(?<!\d)．|．(?!\d)", "。"), (r"(?<=\d)[，﹐](?=\d)", " , ")]
_REWRITES = [
    (r"(?<![\d.])(\d+)又?\((\d+/\d+)\)", rf"{GAP}\1 \2{GAP}"),
    (r"(?<=\d)又(?=\d+/\d)", " "),
    (r"\((\d+/\d+)\)", rf"{GAP}\1{GAP}"),
    (r"(?:(?<=[是为到至了作于度温])-|负|零下)(?=\d)", " -"),
    (r"\.{2,}", "…"),
    (r"(?<=\d)[:∶](?=\d)", " : "),
    (r"([a-z]\.|[\d)]\^|\d[a-df-z][a-z]{0,2})(?=\d)", rf"\1{GAP}"),  # Rs.50, 2^3, 3x4, 2kg500g
    (r"\ba(?= (?:hundred|thousand|million|billion)\b)", "one"),
    (r"(?<!\bis )(?<!\bwas )(?<!\bto )(?<!\bof )\bminus ", f"minus{GAP}"),
    (r" (?=quarters?\b(?! of\b| an? )|[a-z]+(?:th|rd)[ -]grade)", GAP),  # Coins and pupils.
]


def plain_text(text: str) -> str:
    for pattern, replacement in _WIDE_MARKS:
        text = re.sub(pattern, replacement, text)
    text = numerals.plain_text(text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text


def parse(text: str) -> Fraction | None:
    """The value of a text that is one number, such as an answer."""
    if text.isdecimal() and len(text) < 30:  # Most answers are, and this is far quicker.
        return Fraction(int(text))
    number = numerals.parse_number(text) or numerals.parse_number(plain_text(text).strip(GAP))
    return number and number.value


def parse_with_unit(text: str) -> Fraction | None:
    """The same, where words may follow the number: 12 apples."""
    in_digits, in_words = find(plain := plain_text(numerals.join_groups(text)).strip(GAP))
    numbers = in_digits + in_words
    if len(numbers) == 1 and not numbers[0].start and _UNIT.match(plain, numbers[0].end):
        return numbers[0].value
    return parse(text)


def find(text: str) -> tuple[list[Number], list[Number]]:
    """The numbers of plain text that are in digits, and those that are in words."""
    in_words = chinese.find_numerals(text) + numerals.find_number_words(text)
    in_digits = [part for each in numerals.find_numbers(text) for part in _split(text, each)]
    named = [
        Number(numerals.NAMED[match[0].lower()], *match.span(), numerals.NAMED[match[0].lower()])
        for match in _NAME.finditer(text)
    ]

    def apart(numbers: list[Number]) -> list[Number]:
        return [n for n in numbers if all(w.end <= n.start or n.end <= w.start for w in in_words)]

    return apart(in_digits), in_words + apart(named)


def _split(text: str, number: Number) -> list[Number]:
    """168/6 and 1.5/0.3 are sums to do, where 3/4, 11/4 and (168/6) are numbers."""
    written = text[number.start : number.end]
    bracketed = text[number.start - 1 : number.start] == GAP
    if bracketed or not re.fullmatch(r"[\d.]+ ?/ ?[\d.]+", written):
        return [number]
    reduced = written.replace(" ", "") == str(number.value)
    if "." not in written and (number.value < 1 or reduced):
        return [number]
    return [
        part._replace(start=number.start + part.start, end=number.start + part.end)
        for part in numerals.find_numbers(written.replace("/", ";"))
    ]
