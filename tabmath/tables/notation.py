"""The values that one text holds, whatever its column."""

import functools
import re
from fractions import Fraction

from tabmath import numerals
from tabmath.tables import quantities, units, words
from tabmath.tables.quantities import Quantity

_PLAIN = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_SIGN = "[$€£¥]"
_AMOUNT = rf"{_SIGN}? ?[\d.,]+(?: ?(?:[kKmMB]|bn|million|billion))?"
_NOTE = r"[*†‡§^]+|\[\w{1,8}(?: \w{1,8})?\]|\((?i:[a-z\d]|est\.?|approx\.?|estimated?)\)"
# Superscripts after a letter are powers, as in m².
_REMARKS = re.compile(
    r"^(?:[~≈] ?|(?i:ca?\. ?|circa |approx(?:\.|imately)? ?|est\. ?)|about |around )"
    rf"|^\*(?=[$€£¥\d])|(?<=[^\s$€£¥])(?: ?(?:{_NOTE})|(?<=[\d%)⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]|(?<=\d{{3}})e)+$"
)
_CODES = "|".join(code.upper() for code in units.CURRENCIES if len(code) == 3)
_CURRENCY = re.compile(
    rf"^([-(]?)(US ?\$|(?:[ACRS]|HK|NZ)\$|[₹₽₩₺₪₫฿₱₦]|Rs\.?|kr\.?|{_CODES}) ?(?=[-(\d])"
)
_OTHER_SIGNS = {"us$": "$", "us $": "$", "rs": "₹"}
_CODE_AFTER = re.compile(rf"^(-?)\$([\d.,]+) ?({_CODES})$")
_RARE_SCALES = {"lakh": 10**5, "crore": 10**7}  # Any other is a trillion.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^[−‐-—-] ?(?=[$€£¥.\d])", "-"),
        (r"^[+▲↑] ?", ""),
        (r"^[▼↓] ?-?", "-"),
        (
            r"(\d[\d,]*(?:\.\d+)?) ?(lakh|crore|trillion)s?$|(?<=[$€£¥])(\d+(?:\.\d+)?) ?(T|tn)$",
            lambda found: _scaled(*filter(None, found.groups())),
        ),
        (rf"(?i)^(\d\d?-{words.MONTH}-)(\d\d)$", lambda m: f"{m[1]}{words.whole_year(m[2])}"),
        (r"^(\d\d?)h([0-5]\d)$", r"\1h \2m"),
        (r"^(\d+) ?h (\d\d?)(?= ?m(?:in)? \d\d? ?s$)", lambda m: str(60 * int(m[1]) + int(m[2]))),
        (rf"^({_SIGN}?) ?\( ?({_AMOUNT} ?%?) ?\) ?([%€£$]?)$", r"-\1\2\3"),
        (rf"^({_AMOUNT})-$", r"-\1"),
        (rf"(?<={_SIGN}) +", ""),
        (r"(?<=\d) ?(?:mn|mil|mln|Mio\.?|MM)\b", " million"),
        (r"^([-\d.,]+) ?[km](?= ?(?:[€£$]|EUR|USD|GBP)$)", lambda m: m[0].upper().replace(" ", "")),
        (rf"^(-?{_SIGN}[\d.,]+) (?=[kKmMbB]$)", r"\1"),
        (r"^(\d)['′] ?(\d\d?)(?:[\"″]|'')?$", r"\1 ft \2 in"),
    )
]
_IN_TWO_UNITS = {
    re.compile(r"(\d+) ?(?:ft|feet) (\d\d?(?:\.\d+)?) ?in(?:ch(?:es)?)?\b"): (12, "inches"),
    re.compile(r"(\d+) ?lbs? (\d\d?) ?oz\b"): (16, "oz"),
    re.compile(r"(\d+) ?st (\d\d?) ?lbs?\b"): (14, "lb"),
    re.compile(r"(\d+) ?kg (\d{1,3}) ?g\b"): (1000, "g"),
    re.compile(r"^(\d+) ?d(?:ays?)?,? (\d\d?) ?h(?:(?:ou)?rs?)?$"): (24, "hours"),
    re.compile(r"^(\d+) ?y(?:(?:ea)?rs?)?,? (\d\d?) ?m(?:onths?|os?)?$"): (12, "months"),
    re.compile(r"(?<!h )\b(\d+) ?m(?:ins?)? ?(\d\d?) ?s(?:ecs?)?\b"): (60, "seconds"),
}
_AFTER_A_NUMBER = re.compile(r"(?:/ ?|per |°|a )?[^\W\d_]{0,12}[²³23]?(?: ?/ ?\w+| ft)?\.?|[€$£¢]")
_AFTER_MONEY = re.compile(r"(?i)(?:(?:/|per|an?) ?[^\W\d_]+(?: ft)?|each|ea)?\.?")
_MONTH_OF_YEAR = re.compile(rf"(?i)(?<!\w)({words.MONTH}),?[ -]((?:1[4-9]|20)\d\d)(?!\d)")
_SEASON = re.compile(r"(?<![\d.,])((?:1[4-9]|20)\d\d) ?[-/] ?(\d\d|\d{4})(?![\d/.-]?\d)")
_DAYS_RANGE = re.compile(
    rf"(?i)({words.MONTH} \d\d?) ?- ?\d\d?(?=,? \d{{4}})|\b(\d\d?) ?- ?\d\d?(?= {words.MONTH})"
)


@functools.lru_cache(2**17)
def parse(text: str) -> Quantity | None:
    """The value of a text that is one number, time or date, perhaps with a unit.

    >>> [parse(text).shown for text in ("$3/kg", "(1,200.50)", "12 kg*", "1 h 5 min", "7pm")]
    ['$3.00 per kg', '-1200.5', '12 kg', '1 hour and 5 minutes', '7:00 P.M.']
    """
    if _PLAIN.fullmatch(text):  # Most cells are, and this is far quicker.
        return Quantity(Fraction(text))
    if len(text) > 100 or not any(map(str.isnumeric, text)):
        return None
    text = without_remarks(text)
    if month := _MONTH_OF_YEAR.fullmatch(text):
        return month_of(int(month[2]), words.MONTH_NUMBERS[month[1][:3].lower()])
    text = _CODE_AFTER.sub(r"\1\3 \2", text)
    currency = _CURRENCY.match(text)
    text = f"{currency[1]}${text[currency.end() :]}" if currency else text
    text = numerals.join_groups(re.sub(r"(?<=\d)['’](?=\d{3}\b)", ",", text))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    quantity = _whole(words.split(_in_one_unit(text)))
    if quantity and currency:
        name = currency[2].lower().removesuffix(".")
        return quantity._replace(unit=(units.CURRENCIES | _OTHER_SIGNS).get(name, currency[2]))
    return quantity


def _scaled(digits: str, word: str) -> str:
    size = _RARE_SCALES.get(word, units.SCALES["trillion"])
    return numerals.format_number(Fraction(digits.replace(",", "")) * size)


def without_remarks(text: str) -> str:
    """Without footnote marks, or words that call it an estimate."""
    return _REMARKS.sub("", text)


def _in_one_unit(text: str) -> str:
    for pattern, (size, unit) in _IN_TWO_UNITS.items():
        if found := pattern.search(text):
            total = numerals.format_number(size * int(found[1]) + Fraction(found[2]))
            text = f"{text[: found.start()]}{total} {unit}{text[found.end() :]}"
    return text


def _whole(split: tuple[words.Word, ...]) -> Quantity | None:
    """The first word's value, if the others only give its unit."""
    if not split or not (quantity := split[0].quantity) or not split[0].in_digits:
        return None
    is_money = quantity.kind == quantities.MONEY
    second = split[1].text.lower() if split[1:] else ""
    start = 1 + (is_money and (bool(units.currency(second)) or second in ("cent", "cents", "¢")))
    end = units.per_at(split, start)[1] if is_money else units.found_at(split, start).end
    if end == len(split) and (end == 1 or is_money or quantity.measured_in or quantity.per):
        return quantity
    after = " ".join(word.text for word in split[start:]).replace("° ", "°")
    # What follows a sum of money may change it, as "CR" does.
    is_unit = (_AFTER_MONEY if is_money else _AFTER_A_NUMBER).fullmatch(after)
    return quantity if is_unit and not any(word.in_digits for word in split[1:]) else None


def in_words(text: str) -> Quantity | None:
    """The value of a text such as "nine hundred"."""
    split = words.split(without_remarks(text))
    is_number = len(split) == 1 and numerals.find_number_words(split[0].text)
    return split[0].quantity if is_number else None


def month_of(year: int, month: int) -> Quantity | None:
    first = words.date(year, month, 1)
    return first and first._replace(unit=quantities.MONTH)


def numbers_in(text: str) -> list[Quantity]:
    """Every value that is written in digits, in order.

    >>> [[each.shown for each in numbers_in(text)] for text in ("1999-00", "W 24–17 (May 2009)")]
    [['1999', '2000'], ['24', '17', 'May 2009']]
    """
    return list(_numbers_in(text))


@functools.lru_cache(2**16)
def _numbers_in(text: str) -> tuple[Quantity, ...]:
    if not any(map(str.isnumeric, text)):
        return ()
    if (whole := parse(text)) and not _SEASON.fullmatch(text) and "(" not in text[1:]:
        return (whole,)
    text = re.sub(r"\[\w{1,3}\]", "", re.sub("[−‐-—]", "-", text))
    text = re.sub(r"^[TR](?=\d\d?$)", "", text)  # Tied for a place, or a round.
    text = _SEASON.sub(_both_years, _DAYS_RANGE.sub(r"\1\2", text))
    text = re.sub(r"(?<=\d) -(?=\d)|(?<=\d)[x×](?=\d)", " - ", _in_one_unit(text))
    found: list[Quantity] = []
    previous = ""
    for word in words.split(text):
        if word.in_digits and (quantity := word.quantity):
            if month := _MONTH_OF_YEAR.fullmatch(f"{previous} {word.text}"):
                number = words.MONTH_NUMBERS[month[1][:3].lower()]
                quantity = month_of(int(month[2]), number) or quantity
            found.append(quantity)
        previous = previous if word.text in ".," else word.text
    return tuple(found)


def _both_years(season: re.Match[str]) -> str:
    first, last = int(season[1]), int(season[2])
    return f"{first} - {last if len(season[2]) > 2 else first + (last - first) % 100}"
