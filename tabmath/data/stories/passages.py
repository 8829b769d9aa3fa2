"""A problem that a person wrote, as sentences, with the names and things that it is known to hold.

The text may be ordinary, or in lower case with spaces around its punctuation, as in MAWPS.
"""

import functools
import re

from tabmath.data.stories import english, files

_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[MmDd][rs]\.)(?<!\b[Mm]rs\.)(?<!\.[A-Za-z]\.)\s+")
WORD = re.compile(r"[A-Za-z]+")


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text.strip())


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


@functools.cache
def listed(name: str) -> frozenset[str]:
    """One of the lists in words/variations.txt."""
    return frozenset(files.settings("variations")[0][name])


def has(name: str, text: str) -> bool:
    """Whether the text has a word of that list."""
    return not listed(name).isdisjoint(words(text))


@functools.cache
def genders() -> dict[str, str]:
    """Of the first names, in lower case, that are no other word."""
    people = [*files.settings("common")[0]["A"], *files.settings("variations")[0]["names"]]
    found = {person[1:].lower(): person[0] for person in people if " " not in person}
    return {name: gender for name, gender in found.items() if name not in listed("two_meanings")}


@functools.cache
def kindred(table: str) -> dict[str, list[str]]:
    """For each plural of one word and one meaning, those of its kind."""
    kinds = [
        [noun for noun in setting["things"] if noun.isalpha() and noun != english.singular(noun)]
        for setting in files.settings(table)
    ]
    kinds = [[noun for noun in kind if noun not in listed("two_meanings")] for kind in kinds]
    return {noun: kind for kind in reversed(kinds) for noun in kind}


def replace(text: str, replacements: dict[str, str]) -> str:
    """Whole words, given in lower case. Capitals stay, and an article follows suit."""

    def new(match: re.Match[str]) -> str:
        article, old = match.groups("")
        word = replacements[old.lower()]
        if article:
            article = article[0] + ("n " if word[0] in "aeiou" else " ")
        return article + (word.capitalize() if old[0].isupper() else word)

    return re.sub(rf"\b(an? )?({'|'.join(replacements)})\b", new, text, flags=re.IGNORECASE)


def noun_change(old: str, new: str) -> dict[str, str]:
    return {old: new, english.singular(old): english.singular(new)}
