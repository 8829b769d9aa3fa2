"""As much English grammar as the stories need."""

import functools
import random
import re

from tabmath import numerals
from tabmath.data.stories import files

_MODALS = ("can", "could", "must", "should", "will", "would")
_PERSON = re.compile(r"([@&%]?)«(.)(.*?)»('s)?")
_PRONOUNS = {
    "f": {"@": "she", "&": "her", "%": "her"},
    "m": {"@": "he", "&": "him", "%": "his"},
    "n": {"@": "it", "&": "it", "%": "its"},
}
_BEFORE_VOWEL = re.compile(r" a (?=[aeio]|u[mnp](?!i)|hour)")
_SENTENCE_START = re.compile(r"[.?] [a-z]")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")


@functools.cache
def _irregular(kind: str) -> dict[str, list[str]]:
    forms = (item.split() for item in files.settings("irregular")[0][kind])
    return {first: rest for first, *rest in forms}


@functools.cache
def singular(noun: str) -> str:
    """
    >>> singular("boxes of cherries"), singular("red cherries"), singular("cookies")
    ('box of cherries', 'red cherry', 'cookie')
    """
    head, of, rest = noun.partition(" of ")
    *before, word = head.split()
    regular = re.sub(r"(?:(?<=x)|(?<=ch|sh|ss))es$|s$", "", re.sub("ies$", "y", word))
    return " ".join([*before, *_irregular("nouns").get(word, [regular])]) + of + rest


@functools.cache
def inflect(verb: str, form: str, plural: bool = False) -> str:
    """`form` is past, present, perfect, en or ing. Only the first word changes.

    >>> inflect("give away", "past"), inflect("carry", "present"), inflect("eat", "perfect")
    ('gave away', 'carries', 'has eaten')
    """
    word, space, rest = verb.partition(" ")
    if word in _MODALS:
        return verb
    if form == "perfect":
        return f"{'have' if plural else 'has'} {inflect(verb, 'en')}"
    stem = word + word[-1] if word in _irregular("doubling") else word
    if word == "be" and form in ("past", "present"):
        word = {"past": ("was", "were"), "present": ("is", "are")}[form][plural]
    elif form == "ing":
        word = re.sub("(?<=..[^e])e$|(?<=us)e$", "", stem) + "ing"
    elif form == "present" and not plural:
        word = re.sub("(?<=[^aeou])y$", "ie", word).replace("have", "ha", word == "have")
        word += "es" if word.endswith(("s", "x", "ch", "sh", "o")) else "s"
    elif form != "present":
        regular = re.sub("(?<=[^aeou])y$", "i", stem).removesuffix("e") + "ed"
        word = _irregular("verbs").get(word, [regular])[0 if form == "past" else -1]
    return word + space + rest


@functools.cache
def inverted(verb: str, tense: str, plural: bool) -> tuple[str, str]:
    """What stands before and after the subject in a question."""
    if verb.split()[0] in (*_MODALS, "be") or tense == "perfect":
        before, _, after = inflect(verb, tense, plural).partition(" ")
        return before, after
    return inflect("do", tense, plural), verb


def listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def in_words(number: int) -> str:
    """For a number below a hundred."""
    if number < len(numerals.SMALL_WORDS):
        return numerals.SMALL_WORDS[number]
    tens, ones = divmod(number, 10)
    return _TENS[tens - 2] + (f"-{numerals.SMALL_WORDS[ones]}" if ones else "")


def polish(text: str, draw: random.Random) -> str:
    """Settles pronouns, articles, spaces and capitals.

    A person is written «fAnn», with the gender first. After @ (a subject) or & (an object) a
    pronoun may stand in, for the last subject or the only one of that gender. After % it is
    her or his.
    """
    topic, named = "", {gender: set[str]() for gender in _PRONOUNS}
    body = text.rfind(". ")  # The question has to be the clearest.

    def refer(match: re.Match[str]) -> str:
        nonlocal topic
        role, gender, name, owning = match.groups("")
        is_clear = named[gender] == {name} or (topic == gender + name and match.end() < body)
        is_pronoun = role == "%" or (role and is_clear and draw.random() < 0.8)
        is_first = not any(named.values())
        named[gender].add(name)
        if role == "@" and owning:  # After "Tom's brother", "he" could be either.
            topic = ""
            named[gender].add(name + owning)
        elif role == "@":
            topic = gender + name
        elif topic[:1] == gender and topic[1:] != name:
            topic = ""
        if is_pronoun:
            return _PRONOUNS[gender]["%" if owning else role]
        if is_first and name.startswith("the ") and draw.random() < 0.7:
            name = f"a {name.removeprefix('the ')}"
        return name + owning

    text = " ".join(_PERSON.sub(refer, text).split())
    text = text.replace(" ,", ",").replace(" .", ".").replace(" ?", "?")
    text = _BEFORE_VOWEL.sub(" an ", f". {text}")
    return _SENTENCE_START.sub(lambda start: start[0].upper(), text)[2:]
