"""What a header or a title says about the numbers under it."""

import functools
import re
from collections.abc import Sequence

from tabmath.tables import quantities, units, words
from tabmath.tables.quantities import Quantity

_OPENING = r"(?:[($€£¥]|\b(?:USD|EUR|GBP|RMB|CHF|in)\b) ?"
_SCALES = {
    10**3: rf"thousand|(?:{_OPENING}|(?<!\d)(?=['’‘]))['’‘,]?000(?:['’]?s)?\b(?!,)|\b000['’]?s\b"
    rf"|{_OPENING}k\b|\bk[$€£]|\b[kt](?:eur|usd)\b|(?:\bx|×) ?1[,.]?000\b(?![,.]\d| ?m)",
    10**6: r"million|(?:[$€£¥]|\b(?:USD|EUR|GBP)\b) ?['’]?(?:m|mn|mm|mil)\b|\bm[$€£]|\((?-i:M)\)"
    r"|\b(?:mn|mln|mio|meur|musd)\b",
    10**9: rf"billion|{_OPENING}bn?\b(?<!\(b)|\bbn\b",
    10**12: "trillion",
}
# In "per million" and "top 5 million", the word is not about the cells.
_NO_SCALE = re.compile(r"(?i)(?:\bper |/ ?|\d )(?:thousand|million|billion)|thousand oaks")
_UNSCALED = re.compile(
    r"(?i)\bper\b|\b(?:eps|years?|fy|date|rank|id|no|age|ratio|rate|margin|price)\b(?! ended)"
)
_YEARLY = re.compile(r"(?i)(?:19|20)\d\d|\bended\b|\bending\b|(?:\d|than \w+) years?\b")
_PERCENT = re.compile(r"(?i)%|percent(age)?\b|pct")
_PRICE = re.compile(r"(?i)price|cost|\brate\b|wage|salary|\b(?:fee|fare|rent|pay|charge)s?\b")
LENGTH = re.compile(
    r"(?i)height|length|distance|width|depth|elevation|altitude|span|mark\b|result|event|"
    r"record|jump|throw|perf|diameter|radius|\bmet(er|re)"
)
LARGE = re.compile(
    r"(?i)view|follower|subscriber|population|revenue|sales|budget|user|visit|download|stream|"
    r"gross|profit|income|audience|passenger|turnover|worth|cost|price|fee\b|[$€£¥]"
)
# Alone, these are more often wins, goals, a minimum or a date's part than a unit.
_DOUBTFUL = {"min", "ms", "mo", "sec", "ha", "cc", "cl", "in", "gb", "ft", "gm", "hr", "hp", "cup"}
_PERIODS = {"second", "minute", "hour", "day", "week", "month", "year", "yr", "wk"}


@functools.lru_cache(2**12)
def scale_in(text: str) -> int:
    """
    >>> [scale_in(text) for text in ("Sales ($'000)", "in millions", "Height (m)")]
    [1000, 1000000, 1]
    """
    text = _NO_SCALE.sub("", text)
    found = [(m.start(), size) for size, p in _SCALES.items() if (m := re.search(p, text, re.I))]
    if not found and "(m)" in text and LARGE.search(text):
        return 10**6
    return min(found, default=(0, 1))[1]


@functools.lru_cache(2**14)
def style_in(header: str, title_scale: int) -> Quantity:
    """The kind, unit and scale that a header gives to bare numbers."""
    split, scale = words.split(header), scale_in(header)
    if scale == 1 and (_YEARLY.search(header) or not _UNSCALED.search(header)):
        scale = 1 if re.search(r"(?i)per share(?! (?:data|amount))", header) else title_scale
    sign = currency_in(header)
    if _PERCENT.search(header) and not re.search("[$€£¥]", header):
        return Quantity(0, quantities.PERCENT)
    is_price = bool(sign or _PRICE.search(header))
    per = _per_in(split, is_price)
    if sign:
        return Quantity(0, quantities.MONEY, sign, scale, per)
    unit = _unit_in(header, split)
    if unit.unit == "meter" and scale == 10**6:
        unit = units.Found("", "", 0)
    is_bare_price = is_price and not unit.unit
    return Quantity(
        0, quantities.NUMBER, unit.unit, scale, unit.per or per or units.EACH * is_bare_price
    )


def currency_in(text: str) -> str:
    if sign := re.search(r"(?:\b[ACRS]|\bHK|\bNZ)?\$|[€£¥₹]", text):
        return sign[0]
    names = re.findall(r"(?i)(?<![a-z])(?:usd|eur|gbp|chf|jpy|inr|dollars|euros)(?![a-z])", text)
    return units.currency(names[0]) if names else ""


def _per_in(split: Sequence[words.Word], is_price: bool) -> str:
    """The "daily" of "Daily high" makes no rate, but that of "Daily fee" does."""
    for place, word in enumerate(split):
        opens = word.text.lower() in ("per", "/") or (is_price and len(word.text) > 2)
        if opens and (per := units.per_at(split, place)[0]):
            if len(split) == 3 and len(split[2].text) == 1 and not is_price:
                break  # F/G is fouls per game.
            return per
    return ""


def _unit_in(header: str, split: Sequence[words.Word]) -> units.Found:
    if degrees := re.search(r"(?i)temp.*\b([CF])\)?$", header.replace("_", " ")):
        return units.Found(f"deg{degrees[1].upper()}", "", 0)
    bracketed, bare, place = [], [], 0
    while place < len(split):
        found, text = units.found_at(split, place), split[place].text.lower()
        before = split[place - 1] if place else words.Word("", "")
        if found.unit and not before.quantity and before.key not in ("per", "/"):
            is_last = found.end == len(split)
            is_doubtful = (len(text) == 1 or text in _DOUBTFUL) and found.end == place + 1
            if before.key in ("(", "[", "in", ",") and (is_last or split[found.end].key in ")],"):
                if not re.search(r"\w\(s\)", header):  # As in "Writer(s)".
                    bracketed.append(found)
            elif text not in _PERIODS and (not is_doubtful or (is_last and _measures(before))):
                bare.append(found)
        place = max(found.end, place + 1)
    if bare and bracketed and bare[0].end < bracketed[0].end and _alike(bare[0], bracketed[0]):
        return bare[0]  # Under "km² (sq mi)" stands "93 (36)".
    return (bracketed or (bare if len(bare) == 1 else None) or [units.Found("", "", 0)])[0]


def _alike(a: units.Found, b: units.Found) -> bool:
    return units.measure(a.unit) == units.measure(b.unit) != "time"


def _measures(word: words.Word) -> bool:
    return word.text.lower() in ("weight", "mass", "volume", "time", "duration") or bool(
        LENGTH.search(word.text)
    )
