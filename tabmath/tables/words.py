"""From a question or a cell to words, of which a number, a time or a date is one."""

import calendar
import datetime
import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from tabmath import numerals
from tabmath.tables import quantities, units
from tabmath.tables.quantities import Quantity

# Not the locale's, since the solver reads English.
MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS.split(), 1)}
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
NO_YEAR = 2000  # A leap year, so that February 29 exists.

_SPELLINGS = {name[:3]: name for name in f"{MONTHS} {_DAYS}".split()}
_SPELLINGS |= {"sept": "september", "tues": "tuesday", "thur": "thursday", "thurs": "thursday"}
_SPELLINGS |= {"qty": "quantity", "avg": "average", "dept": "department", "amt": "amount"}
_SPELLINGS |= {"hr": "hour", "hrs": "hour", "h": "hour", "min": "minute", "mins": "minute"}
_SPELLINGS |= {"lb": "pound", "lbs": "pound", "kg": "kilogram", "kilos": "kilogram", "g": "gram"}
_SPELLINGS |= {"pts": "point", "yr": "year"}
_SPELLINGS |= {"children": "child", "men": "man", "women": "woman", "people": "person"}
_SPELLINGS |= {"sold": "sell", "spent": "spend", "won": "win", "paid": "pay", "bought": "buy"}
_SPELLINGS |= {"lost": "loss", "slept": "sleep", "ran": "run"}
_SPELLINGS |= {"km": "kilometer", "kilometres": "kilometer", "metres": "meter", "mi": "mile"}
_NAMED = {word: Fraction(place) for place, word in enumerate(_ORDINALS.split(), 1) if place > 1}
_NAMED |= {"once": Fraction(1)} | numerals.NAMED

MONTH = rf"(?:{MONTHS.replace(' ', '|')}|{'|'.join(MONTH_NUMBERS)}|sept)\b\.?"
_NTH = r"(?:st|nd|rd|th)?"
_MOMENT = re.compile(
    rf"""(?<![\w.:$])(?:
      (?P<hour>\d\d?)(?:[:.](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?
        \ ?(?P<half>[ap])(?:\.m\b\.?|m\b)
    | (?P<stopwatch>\d{{1,3}}(?::[0-5]\d){{1,2}}\.\d{{1,3}})(?![\d:])
    | (?P<colons>\d{{1,3}}:[0-5]\d(?::[0-5]\d)?)(?![\d:])
    | (?P<noon>noon|midday)\b
    | (?P<hours>\d{{1,3}})\ ?h(?:ou)?r?s?,?(?:\ and)?\ ?(?P<minutes>\d\d?)\ ?m(?:in(?:ute)?s?)?\b
    | (?P<iso>\d{{4}}[-/]\d\d?[-/]\d\d?)(?:[\ T]00:00:00)?(?!\d)
    | (?P<slashed>\d\d?[./]\d\d?[./](?:\d{{4}}|\d\d))(?!\d)
    | (?P<written>(?:{MONTH}\ \d\d?{_NTH}|\d\d?{_NTH}[\ -](?:of\ )?{MONTH}(?!\ \d\d?\b))
        (?:,?[\ -](?:1[4-9]|20)\d\d)?)(?![\w:])
    )""",
    re.VERBOSE | re.IGNORECASE,
)
# Letters, up to the end of the word or of one part of camelCase; digits; or a mark.
_WORD = re.compile(r"[^\W\d_]+?(?:(?![^\W\d_])|(?<=[a-z]{2})(?=[A-Z][a-z]{2}))|\d+|[^\s_]")
_SHARES = {"half": Fraction(1, 2), "quarter": Fraction(1, 4)}
_SCALED = re.compile(
    r"(?i)\b(?:(half|a quarter|\w+ and a half)(?: of)?(?: a)?|a) (thousand|million|billion)\b"
)
# £1.80/100g is no fraction.
_PER_PACK = re.compile(r"(?i)([$€£¥] ?[\d.,]+|\d(?=/100 ?[gm]))/(?=\d\d+ ?(?:k?g|[mc]?l|oz)\b)")
_ORDINAL_ENDING = re.compile(r"(?:st|nd|rd|th)\b")
_ORDINAL = re.compile(r"\d(?:st|nd|rd|th)$")
# Q1, A12 or 7B.
_CODE = re.compile(r"(?<![^\W_])(?:[A-Za-z]{1,3}\d+(?![\w.,]\d)|(?<![$€£¥.])\d\d?[A-Fa-f]\b)")


class Word(NamedTuple):
    text: str  # As written.
    key: str  # The same for the forms of one word, and for the ways to write one number.
    quantity: Quantity | None = None

    @property
    def in_digits(self) -> bool:
        return self.quantity is not None and any(map(str.isdigit, self.text))


@functools.lru_cache(2**16)
def split(text: str) -> tuple[Word, ...]:
    """
    >>> [word.key for word in split("Two unitPrices over $1.5k on Sat at 9.15 A.M.?")]
    ['#2', 'unit', 'pric', 'over', '#1500', 'on', 'saturday', 'at', '#time555', '?']
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", numerals.plain_text(text))
    text = re.sub(r"(?<=\d)\+(?=\d+/\d)", " ", text)  # TabMWP's 3+1/4 is one number.
    text = _PER_PACK.sub(r"\1 per ", text)
    words: list[Word] = []
    end = 0
    for start, stop, quantity in sorted(_quantities(text), key=lambda found: (found[0], -found[1])):
        if start >= end:
            words += map(_word, _WORD.findall(text, end, start))
            words.append(_counted(text[start:stop], quantity))
            end = stop
    words += map(_word, _WORD.findall(text, end))
    if "dozen" in text.lower():
        words = _with_dozens(words)
    return tuple(_with_unit(words, place) for place in range(len(words)))


def _quantities(text: str) -> Iterator[tuple[int, int, Quantity | None]]:
    """Where each starts and stops. They may overlap."""
    if any(map(str.isdigit, text)) or "noon" in text.lower() or "midday" in text.lower():
        yield from ((*match.span(), _moment(match)) for match in _MOMENT.finditer(text))
        yield from ((*match.span(), None) for match in _CODE.finditer(text))
        for number in numerals.find_numbers(text):
            written, value = text[number.start : number.end], number.value
            sign, ending = re.search("[$€£¥]", written), _ORDINAL_ENDING.match(text, number.end)
            if sign:
                quantity = Quantity(value, quantities.MONEY, sign[0])
            elif written.lower().endswith(("%", "percent")):
                quantity = Quantity(number.bare_value, quantities.PERCENT)
            else:
                quantity = Quantity(
                    value, quantities.FRACTION if "/" in written else quantities.NUMBER
                )
            yield number.start, ending.end() if ending else number.end, quantity
    for match in _SCALED.finditer(text):
        before = numerals.find_number_words(match[1] or "")
        size = (
            before[0].value if before else _SHARES[match[1].split()[-1].lower()] if match[1] else 1
        )
        yield *match.span(), Quantity(Fraction(size * units.SCALES[match[2].lower()]))
    for number in numerals.find_number_words(text):
        yield number.start, number.end, Quantity(number.value)


def _moment(match: re.Match[str]) -> Quantity | None:
    if match["half"]:
        hour = int(match["hour"]) % 12 + 12 * (match["half"] in "pP")
        minutes = int(match["minute"] or 0) + Fraction(int(match["second"] or 0), 60)
        return Quantity(60 * hour + minutes, quantities.TIME)
    if match["noon"]:
        return Quantity(Fraction(quantities.DAY, 2), quantities.TIME)
    if match["hours"]:
        return Quantity(
            Fraction(60 * int(match["hours"]) + int(match["minutes"])), quantities.DURATION
        )
    if match["stopwatch"]:
        parts = enumerate(reversed(match[0].split(":")))
        seconds = sum(Fraction(part) * 60**place for place, part in parts)
        return Quantity(seconds / Fraction(60), quantities.DURATION, quantities.STOPWATCH)
    numbers = [int(digits) for digits in re.findall(r"\d+", match[0])]
    if match["colons"]:
        minutes = 60 * numbers[0] + numbers[1] + Fraction(sum(numbers[2:]), 60)
        return Quantity(minutes, quantities.TIME, quantities.COLONS)
    if match["iso"]:
        return date(*numbers[:3])
    if match["written"]:
        month = re.findall(MONTH, match[0], re.IGNORECASE)[0][:3].lower()
        return date(numbers[1] if numbers[1:] else None, MONTH_NUMBERS[month], numbers[0])
    return None  # Only its column can tell 3/4/25's month from its day.


def date(year: int | None, month: int, day: int) -> Quantity | None:
    """Its unit says whether it has a year."""
    if not (0 < month <= 12 and 0 < day <= calendar.monthrange(year or NO_YEAR, month)[1]):
        return None
    ordinal = datetime.date(year or NO_YEAR, month, day).toordinal()
    return Quantity(Fraction(ordinal), quantities.DATE, quantities.FULL_DATE if year else "")


def whole_year(digits: str) -> int:
    """Two digits are read as spreadsheets do, from 1930 to 2029."""
    return int(digits) if len(digits) > 2 else (int(digits) + 70) % 100 + 1930


def key_of(quantity: Quantity) -> str:
    kind = quantity.kind if quantity.kind in (quantities.TIME, quantities.DATE) else ""
    return f"#{kind}{quantity.value}"


def _counted(text: str, quantity: Quantity | None) -> Word:
    return Word(text, key_of(quantity) if quantity else text.lower(), quantity)


@functools.lru_cache(2**16)
def _word(text: str) -> Word:
    lower = text.lower()
    if lower in _NAMED:
        return _counted(text, Quantity(_NAMED[lower]))
    stem = re.sub(r"(?<=\w{2})ies$", "y", _SPELLINGS.get(lower, lower))
    stem = re.sub(r"(?<=\w{3})(?:ings?|ed|es|e)$|(?<=\w[^\Ws])s$", "", stem)
    return Word(text, re.sub(r"(?<=\w{2})([bgmnprt])\1$", r"\1", stem))


def _with_dozens(words: Sequence[Word]) -> list[Word]:
    """Makes one word of "two dozen" or "half a dozen"."""
    joined: list[Word] = []
    for word in words:
        if word.text.lower() == units.DOZEN:
            is_half = [each.text.lower() for each in joined[-2:]] == ["half", "a"]
            start = len(joined) - 1 - is_half
            count = joined[start].quantity if joined else None
            if count and count.kind in (quantities.NUMBER, quantities.FRACTION):
                text = " ".join(each.text for each in (*joined[start:], word))
                word = _counted(text, Quantity(12 * count.value))
                del joined[start:]
        joined.append(word)
    return joined


def _with_unit(words: Sequence[Word], place: int) -> Word:
    word, quantity = words[place], words[place].quantity
    if quantity and quantity.kind == quantities.MONEY:
        return word._replace(quantity=quantity._replace(per=units.per_at(words, place + 1)[0]))
    if not quantity or quantity.kind not in (quantities.NUMBER, quantities.FRACTION):
        return word
    following = words[place + 1] if place + 1 < len(words) else Word("", "")
    value, key = quantity.value, following.key
    is_cents = key in ("cent", "¢")
    if sign := "$" if is_cents else units.currency(following.text):
        per = units.per_at(words, place + 2)[0]
        money = Quantity(value / 100 if is_cents else value, quantities.MONEY, sign, 1, per)
        return _counted(word.text, money)
    if key == "percent":
        return word._replace(quantity=Quantity(value, quantities.PERCENT))
    has_article = key in ("a", "an") and value < 1  # Half a kilo.
    unit, per, _ = units.found_at(words, place + 1 + has_article)
    if word.text.lower().endswith(units.DOZEN):
        unit = units.DOZEN
    elif not unit or _ORDINAL.search(word.text) or (key == "s" and quantities.may_be_year(value)):
        # The 3rd day and the 1990s are no lengths of time.
        unit = key if key.isalpha() and not unit else ""
    return word._replace(quantity=quantity._replace(unit=unit, per=per))
