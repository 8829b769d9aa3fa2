"""Ways of writing that a cell leaves open, and that the rest of its column settles."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from tabmath.tables import captions, notation, quantities, words
from tabmath.tables.quantities import Quantity

TIME_OF_DAY = r"[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AaPp][Mm]|Z|UTC|[-+]\d\d(?::?\d\d)?)?"
_STAMP = re.compile(rf"(.*\d{{4}}.*?|[\d./]+),?{TIME_OF_DAY}")
_SLASHED = re.compile(r"(\d\d?)[./](\d\d?)(?:[./](\d{4}|\d\d))?|(\d\d?)-(\d\d?)-(\d{4})")
_ISO_MONTH = re.compile(r"(\d{4})-(0[1-9]|1[0-2])")
_SHORT_MONTH = re.compile(rf"(?i)({words.MONTH})-(\d\d)")
_DIGITS = re.compile(r"\D{0,5}?(\.?\d[\d.,]*\d)\D*")
_DOTTED = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_CONTINENTAL = re.compile(r"(\d+|\d{1,3}(\.\d{3})+),\d\d?|\d+(\.\d{3})+,\d+|\d{1,3}(\.\d{3}){2,}")
_ENGLISH = re.compile(r"0?\.\d+|[\d,]+\.(\d\d?|\d{4,})|\d+,\d{3}[.,].*")
_M = re.compile(r"(\D{0,3}[\d.,]+)( ?)([mbB])(\)?\*?)")
_COLONS = re.compile(r"\+?(\d+):(\d\d)(:\d\d)?(\.\d+)?")
_ELAPSED = re.compile(r"(?i)length|duration|run ?time|\blap|pace|split|result|record|mm?:ss|best")
_HOURS = re.compile(r"(?i)\bh(?:ou)?rs?\b|\bhh?:mm\b(?!:)|flight|shift|sleep|start|arriv|depart")


class Habits(NamedTuple):
    day_first: bool | None  # None where slashed numbers are no dates, or their order is unknown.
    months: bool  # 2024-03 is a month and no season, and Mar-24 is no day.
    dots: bool  # 1.200,50
    millions: bool  # 1.2m is no length.
    money: bool  # 75c and "free" are amounts.
    stopwatch: bool  # 3:45 is minutes and seconds.

    @classmethod
    def of(cls, header: str, texts: Sequence[str], commas: bool = False) -> "Habits":
        joined = "\n".join(texts)
        money = bool(re.search("[$€£¢]", header + joined))
        return cls(
            _day_first(header, texts) if re.search(r"\d[-./]\d", joined) else None,
            "-" in joined and _are_months(header, texts),
            ("." in joined or "," in joined) and _has_dots(header, texts, commas),
            bool(re.search(r"\d ?[mbB]\b", joined)) and _has_millions(header, texts, money),
            money,
            ":" in joined and _is_stopwatch(header, texts),
        )

    def parse(self, text: str) -> Quantity | None:
        """The value of a cell that is one value. A timestamp gives its day."""
        if ":" in text and (stamp := _STAMP.fullmatch(text)):
            day = self.parse(stamp[1])
            return day if day and day.kind == quantities.DATE else None
        if self.day_first is not None and (parts := _slashed(text)):
            first, second, year = parts
            month, day_number = (second, first) if self.day_first else (first, second)
            return words.date(year, month, day_number)
        if self.months and (found := _ISO_MONTH.fullmatch(text)):
            return notation.month_of(int(found[1]), int(found[2]))
        if self.months and (found := _SHORT_MONTH.fullmatch(text)):
            return notation.parse(f"{found[1]} {words.whole_year(found[2])}")
        quantity = notation.parse(self.rewritten(text)) or notation.in_words(text)
        return quantity and self.timed(quantity, text)

    def rewritten(self, text: str) -> str:
        if self.dots:
            text = re.sub(r"(?<=\d)\.(?=\d{3}(?!\d))", "", text)
            text = re.sub(r"(?<=\d),(?=\d)", ".", text)
        if self.millions and (found := _M.fullmatch(text)):
            text = f"{found[1]} {found[3].lower()}illion{found[4]}"
        if self.money:
            text = "0" if text.lower() == "free" else re.sub(r"^(\d+) ?c$", r"\1¢", text)
            text = re.sub(r"^(\d\d?)p(?=$|/| per )", lambda pence: f"£0.{pence[1]:0>2}", text)
        return text

    def timed(self, quantity: Quantity, text: str) -> Quantity:
        """As a stopwatch shows it, if the column is of such times."""
        if not self.stopwatch:
            return quantity
        if quantity.unit == quantities.COLONS:
            first = _COLONS.search(text)
            minutes = quantity.value / (1 if first and first[3] else 60)
        elif quantity.unit in ("", "second") and quantity.kind == quantities.NUMBER:
            minutes = quantity.value / Fraction(60)
        else:
            return quantity
        return Quantity(minutes, quantities.DURATION, quantities.STOPWATCH)


def is_stamp(text: str) -> bool:
    """Whether it is a date with a time of day other than midnight."""
    return ":" in text and bool(_STAMP.fullmatch(text)) and not text.endswith("00:00:00")


def is_slashed(text: str) -> bool:
    """Whether it is a date whose day and month are both numbers. 3/4 may be one, and 3.4 is not."""
    parts = _slashed(text)
    return bool(parts and (parts[2] or "/" in text))


def _slashed(text: str) -> tuple[int, int, int | None] | None:
    """The first two parts and the year, of a date that a remark may follow."""
    found = _SLASHED.fullmatch(text.partition(" ")[0].removesuffix(","))
    if not found:
        return None
    first, second, *year = filter(None, found.groups())
    return int(first), int(second), words.whole_year(year[0]) if year else None


def _day_first(header: str, texts: Sequence[str]) -> bool | None:
    """With years, it must be plain which part is the month."""
    found = [parts for text in texts if (parts := _slashed(text))]
    dated = [parts for parts in found if parts[2]]
    if not found or not (2 * len(dated) >= len(found) or "date" in header.lower()):
        return None
    day_first = any(first > 12 for first, _, _ in found)
    month_first = any(second > 12 for _, second, _ in found)
    if day_first == month_first and (order := re.search(r"(?i)\b(dd?\W|mm?\W)(dd?|mm?)\b", header)):
        return order[1][0] in "dD"
    return None if dated and day_first == month_first else day_first


def _are_months(header: str, texts: Sequence[str]) -> bool:
    found = [match for text in texts if (match := re.fullmatch(r"(\d{4})-(\d\d)", text))]
    if found:
        are_seasons = all((int(match[1]) + 1) % 100 == int(match[2]) for match in found)
        return not are_seasons and all(_ISO_MONTH.fullmatch(match[0]) for match in found)
    return "date" not in header.lower() and any(map(_SHORT_MONTH.fullmatch, texts))


def _digits(texts: Iterable[str]) -> list[str]:
    return [match[1] for text in texts if (match := _DIGITS.fullmatch(text))]


def has_decimal_commas(texts: Iterable[str]) -> bool:
    """Whether some of a table's figures show them, and none shows a decimal point."""
    found = _digits(texts)
    return any(map(_CONTINENTAL.fullmatch, found)) and not any(map(_ENGLISH.fullmatch, found))


def _has_dots(header: str, texts: Sequence[str], commas: bool) -> bool:
    found = _digits(texts)
    if any(map(_ENGLISH.fullmatch, found)):
        return False
    continental = sum(bool(_CONTINENTAL.fullmatch(each)) for each in found)
    either = sum(bool(re.fullmatch(r"\d+,\d{3}", each)) for each in found)
    if continental:  # One "1,20" among many like "1,200" is a slip.
        return continental * min(continental, 2) >= either
    wholes = [int(each) for each in found if each.isdecimal()]
    if commas:  # But beside 980, 1,200 is more than a thousand.
        return not either or max(wholes, default=0) < 100
    dotted = [each for each in found if not each.isdecimal()]
    if not dotted or not all(map(_DOTTED.fullmatch, dotted)):
        return False
    in_euros = "€" in header + "".join(texts) and not re.search(r"(?i)/|\bper\b|rate", header)
    return in_euros or (len(wholes) > 0 and all(100 <= whole < 1000 for whole in wholes))


def _has_millions(header: str, texts: Sequence[str], is_money: bool) -> bool:
    if is_money or captions.LARGE.search(header):
        return True
    if captions.LENGTH.search(header) or _ELAPSED.search(header) or "time" in header.lower():
        return False
    large = r"[\d.,]+(?:[kKM]|\.\d+B| ?bn| ?million)|\d{2,}(?:,?\d{3})+"  # 12B is a seat.
    if any(re.fullmatch(large, text) for text in texts):
        return True
    return any(re.fullmatch(r"\d+\.\dm", text) for text in texts) and not any(
        re.search(r"\d(?: m|[ck]m| [ck]m)\b", text) for text in texts
    )


def _is_stopwatch(header: str, texts: Sequence[str]) -> bool:
    found = [match for text in texts if (match := _COLONS.match(text))]
    if not found or any(re.search(r"(?i)\d ?[ap]\.?m\b", text) for text in texts):
        return False
    if any(match[4] for match in found) or re.search(r"(?i)(?<!:)\bm+:ss", header):
        return True
    if _HOURS.search(header):
        return False
    is_elapsed, is_time = bool(_ELAPSED.search(header)), "time" in header.lower()
    if len({bool(match[3]) for match in found}) > 1:  # 59:30 beside 1:02:10
        return True
    are_round = all(int(match[2]) % 5 == 0 and not match[3] for match in found)
    if is_elapsed:  # Meetings last 1:30 and 0:45, but songs seldom all end on a multiple of 5.
        return not (are_round and len(found) > 3)
    firsts = [match[1] for match in found]
    if not is_time or any(len(first) == 2 and first[0] == "0" for first in firsts):
        return False
    latest = max(map(int, firsts))
    if latest < 7:  # Few timetables stop so early, so only quarter hours suggest one.
        are_round = all(int(match[2]) % 15 == 0 and not match[3] for match in found)
    return latest > 24 or (not are_round and (latest < 10 or not found[0][3]) and latest < 13)
