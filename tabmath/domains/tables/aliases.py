"""The further keys by which a word may be matched: "won" by W, and a date by its year."""

import collections
import functools
import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from importlib import resources

from tabmath.tables import quantities, words
from tabmath.tables.words import Word

_FISCAL_YEAR = re.compile(r"(?:fy?|q[1-4])(\d\d|\d{4})")
_MONTH_KEYS = [word.key for word in words.split(words.MONTHS)]
_CAPITALS_ONLY = {"us", "no", "a", "can"}  # In lower case these are common words.


@functools.lru_cache(2**16)
def key(word_key: str) -> str:
    """Without accents, which people leave out."""
    marked = unicodedata.normalize("NFKD", word_key)
    return "".join(letter for letter in marked if not unicodedata.combining(letter))


def periods(word: Word) -> list[str]:
    """The keys of a date's year and day, or of the year in a code such as FY19."""
    if word.quantity and word.quantity.kind == quantities.DATE:
        day = word.quantity.day
        return [f"#{day.year}"] * bool(word.quantity.unit) + [f"#{day.month}/{day.day}/"]
    found = _FISCAL_YEAR.fullmatch(word.key)
    return [f"#{words.whole_year(found[1])}"] if found else []


def of_question(question: Sequence[Word]) -> list[set[str]]:
    """For each word."""
    found = [set(periods(word)) | _of_word(word) for word in question]
    keys = [word.key for word in question]
    for position, word in enumerate(question):
        turn = Fraction(1) if word.key == "first" else word.quantity and word.quantity.value
        if word.key == "first":
            found[position].add("#1")
        if turn in (1, 2, 3, 4) and keys[position + 1 : position + 2] == ["quarter"]:
            found[position].add(f"q{turn}")
            found[position + 1].add(f"q{turn}")
        if turn in (1, 2, 3, 4) and position and keys[position - 1] == "quarter":
            found[position].add(f"q{turn}")
        if keys[position : position + 2] == ["unit", "stat"]:
            found[position + 1] |= {"usa", "us"}
    return found


def _of_word(word: Word) -> set[str]:
    if word.quantity and word.quantity.kind == quantities.DATE:
        return {_MONTH_KEYS[word.quantity.day.month - 1]}
    if word.key.startswith("un") and word.text.endswith(("ed", "paid", "sold", "able")):
        return {words.split(word.text[2:])[0].key}
    is_common = word.text.lower() in _CAPITALS_ONLY and not word.text.isupper()
    return set() if is_common else _groups().get(word.key, set())


@functools.cache
def _groups() -> dict[str, set[str]]:
    """A word of one letter is found by the others, and finds none."""
    found = collections.defaultdict[str, set[str]](set)
    lines = resources.files(__package__).joinpath("aliases.txt").read_text("utf-8").splitlines()
    for line in lines[1:]:
        keys = {word.key for word in words.split(line)}
        spelled_out = {"stat"} if "usa" in keys else set()
        for each in keys:
            found[each] |= (keys | spelled_out) - {each} if each[1:] else set()
    return dict(found)
