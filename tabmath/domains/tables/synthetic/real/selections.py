"""The words by which people pick rows of a list: cells, parts of cells, periods and outcomes."""

import functools
import random
import re

from tabmath.domains.tables.synthetic.real.blanks import bare
from tabmath.domains.tables.synthetic.real.fields import TEXT, TIME, YEAR, Field, Value
from tabmath.tables import words

_MONTHS = {name[:3]: name for name in words.MONTHS.split()}
_MONTH = re.compile(rf"\b({'|'.join(_MONTHS)})[a-z]*\b")
_DAY_FIRST = re.compile(r"(\d\d?) ([A-Z][a-z]+) (\d{4})")
_OUTCOMES = {
    "won": re.compile(r"(?i)(w|won|win|winner)(\W*$|,? \d)"),
    "lost": re.compile(r"(?i)(l|lost|loss)(\W*$|,? \d)"),
    "drew": re.compile(r"(?i)(d|t|draw|drew|tie)(\W*$|,? \d)"),
    "home": re.compile(r"(?i)(h|home)$"),
    "away": re.compile(r"(?i)(a|away)$"),
}
_RIVALS = {"won": "lost", "home": "away"}


@functools.lru_cache(1024)
def values(variable: str, field: Field) -> list[Value]:
    """What a variable of lists.txt may stand for, in a column."""
    if variable in _OUTCOMES:
        found = field.grouped(lambda text: [variable] * bool(_OUTCOMES[variable].match(text)))
        is_letter = found and len(field.texts[min(found[0].rows)]) == 1
        # A lone W or H may be a position, and is an outcome only beside an L or an A.
        is_other = is_letter and variable in _RIVALS and not values(_RIVALS[variable], field)
        return [] if is_other else found
    if variable in ("a", "b", "c", "mate", "mate2"):
        return field.names
    if size := {"lone": 1, "duo": 2, "usual": len(field.texts) - 1}.get(variable):
        return [value for value in field.values if len(value.rows) == size and len(value.text) < 40]
    if variable in ("mon", "mon2"):
        found = field.grouped(lambda text: [_MONTHS[m] for m in _MONTH.findall(text.lower())[:1]])
    elif variable == "yr":
        found = field.grouped(lambda text: YEAR.findall(text)[:1])
    elif variable == "era":
        found = field.grouped(lambda text: [f"{year[:3]}0s" for year in YEAR.findall(text)[:1]])
    else:
        found = _categories(field)
    return [
        value for value in found if len(value.rows) < len(field.texts) or "gappy" in field.forms
    ]


def _categories(field: Field) -> list[Value]:
    """Cells and parts between commas. Those that several rows share are listed more often."""
    parts = field.grouped(lambda text: [part.strip() for part in re.split("[,/;]", bare(text))])
    whole = {value.text for value in field.values}
    found = field.values + [p for p in parts if p.text not in whole and len(p.text) > 3]
    short = [value for value in found if len(value.text) < 40]
    shared = [value for value in short if len(value.rows) > 1]
    lone = [value for value in short if len(value.rows) == 1 and value.text in whole]
    return shared * 3 + lone[: 2 * len(shared)]


def spoken(draw: random.Random, value: Value) -> str:
    """People shorten names, put titles in quotes and write dates their own way."""
    text, luck = bare(value.text) if draw.random() < 0.9 else value.text, draw.random()
    if value.field.kind == TIME:
        if text.endswith("0s"):
            return draw.choice([text, text, f"{text[:4]}'s", f"{text[2:4]}'s"])
        return _DAY_FIRST.sub(r"\2 \1, \3", text) if luck < 0.5 else text
    if value.field.kind != TEXT:
        return text
    text = re.sub(r"^(at|vs\.?|@) ", "", text)
    split = text.split(",")[0].split()
    if luck < 0.2 and split:
        short = " ".join(draw.choice([split, split, split[-1:], split[:2], split[1:]]))
        others = (t for row, t in value.field.texts.items() if row not in value.rows)
        if len(short) > 3 and not any(short in other for other in others):
            return short
    return f'"{text}"' if luck > (0.5 if value.text.startswith('"') else 0.96) else text
