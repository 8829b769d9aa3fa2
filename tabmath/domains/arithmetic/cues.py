"""The words that call for an everyday constant, such as hours beside minutes for 60."""

import re
from fractions import Fraction

from tabmath.domains.arithmetic.reader import Reading

STRONG, WEAK = "strong", "weak"  # The constant is needed more often than not; or now and then.

_SECOND, _MINUTE = r"\d seconds?|per second|seconds|secs?|秒", r"minutes?|mins?|分钟"
_HOUR = r"hours?|hourly|hrs?|mph|小时|\d 时"
_DAY = r"days?|daily|nights?|mornings?|evenings?|everyday|\w*天"
_WEEK = r"weeks?|weekly|\w*星期|\w?周"
_MONTH, _YEAR = r"months?|monthly|\w*月", r"years?|yearly|annual\w*|全年|一年|每年|年利率"
_CENT, _DOLLAR = r"cents?|penny|pennies", r"\$|dollars?"
_QUARTER, _DIME, _NICKEL = "quarters?", "dimes?", "nickels?"
_FOOT = "foot|feet|ft"
_MEAN = "average|mean"
_LEGS = "legs|paws|wheels|tires|腿|脚|轮子"
_ROUND = r"circles?|circular|radius|diameter|cylinder|pi|π|\w*(?:圆|半径|直径|针|轮)\w*|周长"
_TWO = (
    "pairs?|couples?|twins?|both|double|halfway|halves|midpoint|weekends?|round trip|and back|"
    "each way|perimeter|triangle|triangular|parents|"
    r"往返|来回|中点|对折|半径|直径|周长|表面积|三角形|梯形|相等|同样\w*|一样\w*"
)

# Each cue is the words that must all be there.
_CUES: dict[str, dict[str, list[tuple[str, ...]]]] = {
    STRONG: {
        "3": [("yards?", _FOOT), ("triplets?|tricycles?|圆锥\\w*",)],
        "4": [("quarts?", "gallons?"), (_LEGS,)],
        "5": [("weekdays?|monday (?:to|through) friday",), (_NICKEL,)],
        "7": [(_WEEK, _DAY)],
        "10": [(_DIME,), ("decades?",), ("分米", "米|厘米"), ("毫米", "厘米"), ("角", "元")],
        "12": [(_YEAR, _MONTH), (_FOOT, "inch|inches")],
        "16": [("pounds?|lbs?", "ounces?|oz")],
        "25": [(_QUARTER, f"{_CENT}|{_DIME}|{_NICKEL}")],
        "52": [(_YEAR, _WEEK)],
        "60": [(_HOUR, _MINUTE), (_MINUTE, _SECOND)],
        "100": [
            (r"(?<!\d )percent(?:age)?",),
            (_CENT, _DOLLAR),
            ("met(?:er|re)s?|m|米", "centimet(?:er|re)s?|cm|厘米"),
            ("century|centuries",),
        ],
        "1000": [
            ("kilograms?|kg|千克", "grams?|g|克"),
            ("kilomet(?:er|re)s?|km|千米", "met(?:er|re)s?|m|米"),
            ("lit(?:er|re)s?|升", "millilit(?:er|re)s?|ml|毫升"),
            ("吨", "千克"),
        ],
        "0.25": [(_QUARTER, f"{_DOLLAR}|money")],
        "0.1": [(_DIME, f"{_DOLLAR}|money")],
        "0.05": [(_NICKEL, f"{_DOLLAR}|money")],
    },
    WEAK: {
        "2": [(_TWO,), (_MEAN,), (_LEGS,), ("pints?",), ("equally|evenly|split|splits",)],
        "3": [(_MEAN,), ("triple|triangle|third",)],
        "4": [(_MEAN,), (_MONTH, _WEEK), ("square|quarterly|quarters?|正方形",)],
        "5": [(_MEAN,), ("monday", "friday"), (_WEEK, "school|works?")],
        "12": [(r"am|a \. m|noon|上午", r"pm|p \. m|下午")],
        "24": [(_DAY, "hourly|(?:every|per|each|many|of the) (?:\\d+ )?hours?"), ("一?昼夜",)],
        "30": [(_MONTH, _DAY), ("april|june|september|november",)],
        "60": [(r"\d : [0-5]\d",)],
        "100": [(_CENT,)],
        "3.14": [(_ROUND,)],
        "365": [(_YEAR, _DAY)],
    },
}
CONSTANTS = sorted({Fraction(constant) for cues in _CUES.values() for constant in cues})


def of(reading: Reading) -> dict[Fraction, str]:
    """The constants that the question calls for, and how strongly.

    >>> from tabmath.lbf.reading import read
    >>> of(read("She runs 20 minutes a day. How many hours is that in 6 days?"))
    {Fraction(24, 1): 'weak', Fraction(60, 1): 'strong'}
    """
    text = " ".join(reading.as_written)
    said = {words for words, pattern in _PATTERNS.items() if pattern.search(text)}
    return {
        Fraction(constant): strength
        for strength in (WEAK, STRONG)
        for constant, cues in _CUES[strength].items()
        if any(map(said.issuperset, cues))
    }


_PATTERNS = {
    words: re.compile(rf"(?:^| |(?=\d))(?:{words})(?![^ ])")
    for by_constant in _CUES.values()
    for cues in by_constant.values()
    for cue in cues
    for words in cue
}
