"""What the words around a number say: that "doubled" is one, and that 2003年 is a mere label."""

import re
from collections.abc import Callable

from tabmath.numerals import english
from tabmath.numerals.digits import Number

_PART = "third|quarter|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
# "A third of them" is a share, but "a third friend" is an ordinal and "a quarter" alone a coin.
_AFTER_SHARE = "of|as|the|that|what|more|less|fewer|off|are|were|pound|mile|hour|cup|inch"
# "Double the price" multiplies, but "a double room" does not.
_AFTER_VERB = "the|that|this|what|his|her|their|its|my|your|of|as|in|it|every|each|next"
_MULTIPLES = {"doubl": 2, "tripl": 3, "quadrupl": 4, "quintupl": 5}
_MULTIPLE = rf"\b({'|'.join(_MULTIPLES)})(?:e[sd]\b|ing\b|e(?= (?:{_AFTER_VERB}|\w+'s)\b|[.,?]))"

_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\btwice\b", "2 times"),
    (r"\bthrice\b", "3 times"),
    (_MULTIPLE, lambda match: f"{_MULTIPLES[match[1].lower()]} times"),
    (r"\bhalved\b", "1/2 times"),
    (r"\bdozens?\b(?! of\b)", "dozen dozens"),  # 12, and a word.
    (r"(?<=\d) and (?:a|one)[ -]half\b", " 1/2"),
    (rf"(?<!\band )\ban?[ -]({_PART})(?=[ -](?:{_AFTER_SHARE})\b)", r"one-\1"),
    (r"(?<=\d):00\b", ""),
    (r"\bper cent\b", "percent"),
    (r"(?<=\d[)）])-(?=\d)", " - "),  # (1/3)-15 has no negative number.
    (r"(?<=[\u4e00-\u9fff])\.(?=\d)", "。"),  # A full stop, and no decimal point.
    (r"(?<![a-z])(kg|[kcdm]?m)(?=\d+\.\d)", r"\1 "),
]

# 3rd, 第3, 2003年, 5月份, 12日, 5•12, and the class 6(2)班.
_BEFORE_LABEL = re.compile(r"(?:第|[•·]|\d月|\bgrade )\Z", re.IGNORECASE)
_AFTER_LABEL = re.compile(
    r"(?:st|nd|rd|th)\b|(?<=(?:19|20)\d\d)年|月|年级|[•·届]|周年|季度|\)?班|\(\w{1,2}\)"
)


def spelled_out(text: str) -> str:
    """
    >>> spelled_out("At 7:00 she doubled a third of it, less ten percent.")
    'At 7 she 2 times one-third of it, less 10 percent.'
    """
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    for number in reversed(english.find_number_words(text)):
        if re.match(r"(?i) percent\b", text[number.end :]):
            text = f"{text[: number.start]}{float(number.value):g}{text[number.end :]}"
    return text


def is_label(text: str, number: Number) -> bool:
    """Whether a whole number in plain text names something, as a date or an ordinal does."""
    before = text[max(number.start - 7, 0) : number.start]
    return bool(_BEFORE_LABEL.search(before) or _AFTER_LABEL.match(text, number.end))
