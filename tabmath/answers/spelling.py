"""Spellings of a number that an answer may have, and that in a question would be ambiguous."""

import re
from decimal import Decimal

_SCALES = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9}
_AMOUNT = r"(?<![\w.,])(\d{1,9}(?:\.\d{1,9})?)"
_ABBREVIATED = re.compile(
    rf"(?<=[$€£¥₹]){_AMOUNT}(?i:([kmb]| ?[mb]n))\b|{_AMOUNT}(k| ?bn)\b(?![/^])"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\(\((\d+)\)/\((\d+)\)\)", r" \1/\2"),  # Math23K's ((1)/(4)) and 2((3)/(4)).
        (r"(?<![\w)])\((\d+)\)/\((\d+)\)", r"\1/\2"),
        (r"(?<=\d) ?[×x*·] ?10\^(?:[{(]([-+]?\d\d?)[})]|([-+]?\d\d?)(?!\.?\d))", r"e\1\2"),
        (r"(?<=\\boxed\{)(\d+!)(?=\})", r"{\1}"),  # Outside braces, it would end a sentence.
        (r" ?\^ ?(?:\{\\circ\}|\\circ)", "°"),
        (r"(?<=\d)\^\{?(st|nd|rd|th)\}?", r"\1"),
        (rf"{_AMOUNT}K\b", r"\1 thousand"),  # It may also be a unit, so both readings stay.
        (rf"{_AMOUNT}M\b", r"\1 million"),
    ]
]
# 18 500 and 1'200, but not "step 2 120 + 30", "3 100-page books" or the mixed number 3 125/200.
_SPACED = re.compile(
    r"(?<![\w.,/:])(?<!\d )(?<!(?i:step) )(?<!(?i:row|day) )[1-9]\d{0,2}(?:[ ']\d{3}){1,6}"
    r"(?![\d/]|-[a-z]| \d|,\d)"
)
_INDIAN = re.compile(r"(?<![\d.,])[1-9]\d?(?:,\d\d){1,6},\d{3}(?!,?\d)")  # 12,50,000


def with_plain_numbers(text: str) -> str:
    """
    >>> with_plain_numbers("$45k, 18 500 or 3.2 × 10^{4}")
    '$45000, 18500 or 3.2e4'
    """
    for grouped in (_SPACED, _INDIAN):
        text = grouped.sub(lambda number: re.sub(r"\D", "", number[0]), text)
    text = _ABBREVIATED.sub(_in_full, text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _in_full(match: re.Match[str]) -> str:
    digits, letters = filter(None, match.groups())
    return f"{Decimal(digits).scaleb(_SCALES[letters.strip().lower()]):f}"
