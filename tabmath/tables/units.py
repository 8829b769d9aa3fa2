"""How units are spelt and converted. pint is slow to load, so it only gives their sizes."""

import functools
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from tabmath.tables.words import Word

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
CURRENCIES = {"dollar": "$", "buck": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£"}
CURRENCIES |= {"yen": "¥", "jpy": "¥", "inr": "₹", "rupee": "₹", "cad": "C$", "aud": "A$"}
_CODES = "CHF SEK NOK DKK CNY RMB PLN CZK HUF MXN BRL ZAR KRW AED"
CURRENCIES |= {code.lower(): f"{code} " for code in _CODES.split()}
CURRENCIES |= {"nzd": "NZ$", "hkd": "HK$", "sgd": "S$", "zł": "PLN ", "kr": "kr "}
CURRENCIES |= {sign: sign for sign in "$€£¥₹"}
DOZEN, EACH = "dozen", "each"  # What a price may be per, though they measure nothing.
DELTA = "delta_"  # Before a difference of temperatures.

# By what they measure: pint's name, how it is shown, and other spellings. _ parts words.
_TABLE = {
    "mass": "milligram mg, gram g gm, kilogram kg kgs kilo kilos, tonne tonnes metric_tons,"
    "ounce oz, pound lb lbs, ton tons, microgram mcg μg",
    "length": "millimeter mm, centimeter cm, meter m, kilometer km kms, inch in inches,"
    "foot ft feet, yard yd yds, mile miles mi, nautical_mile nmi",
    "area": "acre acres, hectare ha",
    "volume": "milliliter ml cc, centiliter cl, liter L ltr, gallon gal, quart qt, pint pints,"
    "cup cups, fluid_ounce fl_oz fl_._oz, tablespoon tbsp, teaspoon tsp, deciliter dl",
    "time": "millisecond ms, second seconds sec secs s, minute minutes min mins,"
    "hour hours hr hrs h, day days, week weeks wk wks, month months mo mos, year years yr yrs",
    "energy": "joule J, kilojoule kJ, kilocalorie kcal cal calorie calories, watt_hour Wh,"
    "kilowatt_hour kWh kilowatt_-_hours, megawatt_hour MWh, gigawatt_hour GWh",
    "power": "watt W, kilowatt kW, megawatt MW, gigawatt GW, horsepower hp",
    "data": "byte bytes, kilobyte KB, megabyte MB, gigabyte GB, terabyte TB",
    "bandwidth": "kilobaud Kbps, megabaud Mbps, gigabaud Gbps",
    "temperature": "degC °C °_c celsius degrees_c degrees_celsius deg_c,"
    "degF °F °_f fahrenheit degrees_f degrees_fahrenheit deg_f",
}
_SPEEDS = {"mph": "mile", "kph": "kilometer", "kmh": "kilometer", "knots": "nautical_mile"}
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
_PERIODS |= {"yearly": "year", "annual": "year", "annually": "year"}
# Most questions about time need no more than these, and people's years are not pint's 365.25 days.
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_IN_A_YEAR = {"month": 12, "week": 52, "day": 365}


class Unit(NamedTuple):
    measure: str
    symbol: str


def _short(symbol: str) -> str:
    return "mi" if symbol == "miles" else symbol


def _tables() -> tuple[dict[str, Unit], dict[str, str]]:
    known: dict[str, Unit] = {}
    spellings: dict[str, str] = {}
    for measure, entries in _TABLE.items():
        for name, symbol, *others in map(str.split, entries.split(",")):
            known[name] = Unit(measure, symbol.replace("_", " "))
            british = name.replace("meter", "metre").replace("liter", "litre")
            forms = [name, f"{name}s", british, f"{british}s", symbol, *others]
            forms = [form.replace("_", " ").lower() for form in forms]
            spellings |= dict.fromkeys(forms, name)
            if measure == "temperature":
                known[DELTA + name] = known[name]
            for power, word, short in _POWERS if measure == "length" else ():
                known[f"{word}_{name}"] = Unit(_POWERED[power], _short(symbol) + "²³"[power - 2])
                shapes = (f"{word} @", f"{short} @", f"{short} . @", f"{short}@")
                for shape in (*shapes, f"@{power}", f"@ ^ {power}", f"@ {_RAISED[power]}"):
                    spellings |= {shape.replace("@", form): f"{word}_{name}" for form in forms}
    return known, spellings


_POWERS, _POWERED = ((2, "square", "sq"), (3, "cubic", "cu")), {2: "area", 3: "volume"}
_RAISED = {2: "squared", 3: "cubed"}
KNOWN, _SPELLINGS = _tables()
_OPENINGS = {spelling.split()[0] for spelling in _SPELLINGS}


class Found(NamedTuple):
    unit: str
    per: str  # A unit, perhaps after a count, as in "100 gram".
    end: int  # The place of the next word.


def _spelt(words: Sequence["Word"], position: int) -> tuple[str, int]:
    if position < len(words) and words[position].text.lower() in _OPENINGS:
        for end in range(min(position + 3, len(words)), position, -1):
            spelling = " ".join(word.text for word in words[position:end]).lower()
            is_preposition = spelling == "in" and end < len(words) and words[end].text[0].isalnum()
            if spelling in _SPELLINGS and not is_preposition:
                return _SPELLINGS[spelling], end
    return "", position


def per_at(words: Sequence["Word"], position: int) -> tuple[str, int]:
    """What "per kg", "/100 g", "an hour" or "monthly" says a rate is for, and where it ends."""
    first = words[position].text.lower() if position < len(words) else ""
    if first in _PERIODS:
        return _PERIODS[first], position + 1
    if first not in ("per", "/", "a", "an") or position + 1 == len(words):
        return "", position
    following = words[position + 1]
    if following.text.lower() in (DOZEN, "doz"):
        return DOZEN, position + 2
    count = following.text if following.text.isdecimal() and int(following.text) else ""
    unit, end = _spelt(words, position + 1 + bool(count))
    return (f"{count} {unit}".strip(), end) if unit else ("", position)


def found_at(words: Sequence["Word"], position: int) -> Found:
    """The unit that starts there, and what it is per. Either may be empty."""
    if position < len(words) and (length := _SPEEDS.get(words[position].text.lower())):
        return Found(length, "hour", position + 1)
    unit, end = _spelt(words, position)
    return Found(unit, *per_at(words, end))


def named(words: Sequence["Word"], position: int) -> str | None:
    """The unit, currency or scale that a question's words name there, for `in_unit`."""
    if position >= len(words):
        return None
    word = words[position].text.lower()
    if (single := word.removesuffix("s")) in SCALES or currency(word):
        return currency(word) or single
    unit, per, _ = found_at(words, position)
    if not unit or word in ("in", "second", "s", "min"):  # These are mostly other words.
        return None
    return f"{unit}/{per}" if per else unit


def currency(text: str) -> str:
    """The sign of the currency that a word names, if it names one."""
    name = text.lower()
    return "" if name in _SPELLINGS else CURRENCIES.get(name.removesuffix("s"), "")


def spelt(text: str) -> str:
    """pint's name for a unit in any spelling, or else the text."""
    return text if text in KNOWN else _SPELLINGS.get(text.lower(), text)


def measure(unit: str) -> str | None:
    known = KNOWN.get(unit.rpartition(" ")[2])
    return known.measure if known else None


def symbol(unit: str, is_one: bool = False) -> str:
    count, _, name = unit.rpartition(" ")
    text = KNOWN[name].symbol if name in KNOWN else name
    return f"{count} {text}" if count else name if is_one and text == f"{name}s" else text


@functools.cache
def conversion(source: str, target: str) -> tuple[Fraction, Fraction]:
    """The factor and the offset that take a value to another unit of the same measure."""
    (ours, _, source), (theirs, _, target) = source.rpartition(" "), target.rpartition(" ")
    factor, offset = Fraction(int(ours or 1), int(theirs or 1)), Fraction(0)
    if source == target:
        return factor, offset
    if source in _SECONDS and target in _SECONDS:
        return factor * _SECONDS[source] / _SECONDS[target], offset
    if "year" in (source, target) and _IN_A_YEAR.keys() & {source, target}:
        return factor * _IN_A_YEAR.get(target, 1) / _IN_A_YEAR.get(source, 1), offset
    zero, one = (
        Fraction(registry().Quantity(Fraction(value), _for_pint(source)).m_as(_for_pint(target)))
        for value in (0, 1)
    )
    return factor * (one - zero), offset if DELTA in source + target else zero


def _for_pint(unit: str) -> str:
    for power, word, _ in _POWERS:
        if unit.startswith(word):
            return "*".join([unit.removeprefix(f"{word}_")] * power)
    return {"acre": "international_acre"}.get(unit, unit.removeprefix(DELTA))


@functools.cache
def registry() -> Any:
    """pint's, in exact fractions and with currencies."""
    import pint

    found: Any = pint.UnitRegistry(non_int_type=Fraction)
    for name in ("dollar", "euro", "yen", "rupee"):
        found.define(f"{name} = [{name}s]")
    found.define("cent = dollar / 100")
    found.define("international_acre = 43560 * foot ** 2")  # pint's acre is in survey feet.
    return found
