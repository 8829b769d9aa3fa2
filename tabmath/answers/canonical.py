"""Canonical forms of WikiTableQuestions' answers, for the parts that come without them.

The set's authors made theirs with CoreNLP. These follow them for numbers and dates.
"""

import re

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_MONTH = rf"(?P<month>{'|'.join(f'{name}|{name[:3]}' for name in _MONTHS)}|sept)\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?:,? (?P<year>\d{4}))?"
_WEEKDAY = r"(?:[a-z]{3,6}day,? )?"
_DATES = [
    re.compile(f"{_WEEKDAY}{_MONTH}(?: {_DAY})?{_YEAR}"),
    re.compile(f"{_WEEKDAY}{_DAY} (?:of )?{_MONTH}{_YEAR}"),
    re.compile(r"(?P<month>0?[1-9]|1[0-2])/(?P<day>\d\d?)/(?P<year>\d{4})"),
]
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
# A capitalised word makes it a name, as in "47 Ronin". CoreNLP reads dollars, but not pounds.
_AMOUNT = re.compile(
    r"[$#]?(?P<digits>[-+]?(?:(?:\d{1,3}(?:[, ]\d{3})+|\d+)(?:\.\d+)?|\.\d+))"
    rf"(?:st|nd|rd|th|%|k?[gm]|(?: (?P<scale>{'|'.join(_SCALES)}))?(?: (?![A-Z]\w)[^\s\d]+)?)"
)


def form(item: str) -> str:
    """A number, a date with xx for what it leaves out, or else the item as it is.

    >>> [form(item) for item in ("17 sites", "12,467", "1st", "21 December 1790", "May 4", "4-2")]
    ['17.0', '12467.0', '1.0', '1790-12-21', 'xxxx-05-04', '4-2']
    """
    text = " ".join(item.split())
    for pattern in _DATES:
        if date := pattern.fullmatch(text.lower()):
            month = _MONTH_NUMBERS.get(date["month"][:3]) or int(date["month"])
            return f"{date['year'] or 'xxxx'}-{month:02}-{(date['day'] or 'xx').zfill(2)}"
    if amount := _AMOUNT.fullmatch(text):
        return str(float(re.sub("[, ]", "", amount["digits"])) * _SCALES.get(amount["scale"], 1))
    return item
