"""A quantity as a clause with a gap for its number, and the ways to ask for it or compare it."""

import random
import re
from typing import NamedTuple

from tabmath.data.stories import english
from tabmath.data.stories.blanks import phrase, pick

MONEY = "$"
_FACT = re.compile(r"(.*?) ?<(?:(\w+):)?(.*?)> \(([+-]?)(.*?)\)(.*)")
_FACT_WITH_NO_SUBJECT = re.compile(r"\(([+-]?)(.*?)\) <(?:(\w+):)?(.*?)>(.*)")
_VERB = re.compile(r"<(?:(\w+):)?(.*?)(\+?)>")
STUFF = re.compile(
    r"(?:cup|inche|gallon|liter|ounce|pound|\w*gram|quart|pint|ton|yard|\w*meter)s of (\w*[^s])$"
)
_IN_ALL = re.compile(r" ?\b(?:in all|al(?:l )?together|(?:in )?total|combined)$")
_ASKED_AS = dict.fromkeys(("miles", "kilometers"), "far") | {"hours": "long", "minutes": "long"}
_PLACE_OR_TIME = re.compile(r"(?:in|on|at|for|to|from|during|last|this|yesterday|today)\b")


class Fact(NamedTuple):
    subject: str  # Empty in "5 birds flew away".
    verb: str
    noun: str
    tail: str
    time: str  # It may open the sentence.
    dating: str  # Such as "at first", which goes without saying while the story is in order.
    tense: str
    plural: bool
    change: str  # + if it adds to what there was, and - if it is some of that.

    @property
    def finite(self) -> str:
        return english.inflect(self.verb, self.tense, self.plural)

    @property
    def ending(self) -> str:
        return f"{self.tail} {self.time} {self.dating}".strip()

    @property
    def stated(self) -> str:
        """All but the amount: "Ann ate on Monday"."""
        return f"{self.subject} {self.finite} {self.ending}"

    @property
    def asked(self) -> str:
        """The same in a question's order: "did Ann eat on Monday"."""
        if not self.subject:
            return self.stated
        before, after = english.inverted(self.verb, self.tense, self.plural)
        return f"{before} {self.subject} {after} {self.ending}"

    @property
    def named(self) -> str:
        """The same as a noun: "the number of plums that Ann ate on Monday"."""
        what = "the amount" if self.noun == MONEY else f"the number of {self.noun}"
        if self.subject == "there" and self.tail:
            return f"{what} {self.ending}"
        return f"{what} that {self.stated}"

    def with_amount(self, amount: str, ending: str) -> str:
        if self.subject:
            return f"{self.subject} {self.finite} {amount} {ending}"
        return f"{amount} {self.finite} {ending}"


def inflected(text: str, tense: str) -> str:
    return _VERB.sub(lambda verb: english.inflect(verb[2], verb[1] or tense, any(verb[3])), text)


def read(text: str, tense: str) -> Fact | str:
    """A filled template as a fact or, if it marks no noun, as text with its verbs inflected."""
    if "(" not in text:
        return inflected(text, tense)
    if match := _FACT_WITH_NO_SUBJECT.match(text):
        subject, (change, noun, own_tense, verb, tail) = "", match.groups()
    else:
        subject, own_tense, verb, change, noun, tail = _FACT.findall(text)[0]
    verb, _, after = verb.partition(" _")
    tail, _, dating = (after + tail).partition("~")
    tail, _, time = tail.partition("^")
    plural = noun != MONEY if subject in ("", "there") else subject.endswith("+")
    if subject.startswith("«") and not plural:
        subject = f"@{subject}"
    ending = tail.strip(), time.strip(), dating.strip()
    return Fact(subject.rstrip("+"), verb, noun, *ending, own_tense or tense, plural, change)


def question(fact: Fact, draw: random.Random, noun_is_plain: bool = False) -> str:
    """`noun_is_plain` if the story counts nothing else, so that the noun can go unsaid."""
    chance, asked = draw.random(), fact.asked
    if chance > 0.9 and (in_all := _IN_ALL.search(fact.tail)) and in_all[0].strip() != "total":
        rest = question(fact._replace(tail=fact.tail[: in_all.start()]), draw, noun_is_plain)
        return f"{in_all[0]}, {rest}" if rest.startswith("how") else rest
    if chance < 0.12 and fact.noun != MONEY and _IN_ALL.search(fact.ending):
        named = aligned([fact])[0].named.replace("the number", "the total number", 1)
        return phrase("ask_by_name", draw).format(named=named)
    if chance < 0.04:
        return phrase("ask_by_name", draw).format(named=fact.named)
    if fact.subject == "there" and fact.tail.startswith(("in ", "on ", "left")) and chance < 0.5:
        asked = fact._replace(subject="").asked
    if fact.noun == MONEY:
        return f"how {phrase('much_money', draw)} {asked}?"
    noun = "" if noun_is_plain and draw.random() < 0.2 else fact.noun
    if fact.subject not in ("", "there") and draw.random() < 0.35:
        if stuff := STUFF.match(noun):
            return f"how much {stuff[1]} {asked}?"
        if noun in _ASKED_AS:
            return f"how {_ASKED_AS[noun]} {asked}?"
    return f"how many {noun} {asked}?"


def aligned(facts: list[Fact]) -> list[Fact]:
    """Without "in all", and with one way to say "at first", so that what is alike looks alike."""
    datings = [_IN_ALL.sub("", fact.dating) for fact in facts]
    return [
        fact._replace(tail=_IN_ALL.sub("", fact.tail), dating=dating and max(datings))
        for fact, dating in zip(facts, datings, strict=True)
    ]


def total(facts: list[Fact], draw: random.Random) -> Fact | None:
    """Their sum, if they differ in just their subjects, nouns or endings."""
    subjects, nouns = [fact.subject for fact in facts], [fact.noun for fact in facts]
    endings, first = [fact.ending for fact in facts], facts[0]
    sizes = [len(set(each)) for each in (subjects, nouns, endings)]
    if len({fact.verb for fact in facts}) > 1 or sorted(sizes) != [1, 1, len(facts)]:
        return None
    in_all = phrase("in_all", draw)
    if sizes[0] > 1:
        subject = english.listed([each.lstrip("@") for each in subjects])
        return first._replace(subject=subject, plural=True, dating=f"{first.dating} {in_all}")
    if sizes[1] > 1:
        return first._replace(noun=english.listed(nouns), dating=f"{first.dating} {in_all}")
    if not all(_PLACE_OR_TIME.match(each) for each in endings):
        return None
    return first._replace(tail=english.listed(endings), time="", dating=in_all)


def _other_side(fact: Fact, other: Fact, draw: random.Random) -> str:
    """What follows "than", leaving out what the two facts share."""
    same_verb = fact.verb == other.verb
    if fact.noun != other.noun:
        return other.noun if fact.stated == other.stated else other.named
    if same_verb and fact.ending == other.ending:
        does = english.inverted(other.verb, other.tense, other.plural)[0]
        return f"{other.subject.lstrip('@')} {pick(['', '', does], draw)}"
    is_short = same_verb and fact.subject == other.subject and _PLACE_OR_TIME.match(other.ending)
    return other.ending if is_short and draw.random() < 0.8 else other.stated


def comparison(fact: Fact, other: Fact, how: str, draw: random.Random) -> str:
    """States one by the other. `how` is more, fewer or times, and # stands for the number."""
    slots = {"noun": fact.noun, "other": _other_side(fact, other, draw)}
    kind = f"{how}_money" if fact.noun == MONEY else how
    amount, _, than = phrase(f"tell_{kind}", draw).format(**slots).partition("/")
    if fact.stated == other.stated:
        return fact.with_amount(f"{amount} {than}", fact.ending)
    if how != "times" and draw.random() < 0.06:
        return phrase(f"tell_{how}_by_name", draw).format(named=fact.named, other=other.named)
    return fact.with_amount(amount, f"{fact.ending} {than}")


def comparing_question(large: Fact, small: Fact, how: str, draw: random.Random) -> str:
    """Asks for their difference if `how` is more, or their ratio if it is times."""
    chance = draw.random()
    if how == "more" and chance < 0.1:
        first, second = draw.sample([large.named, small.named], 2)
        return phrase("ask_difference", draw).format(named=first, other=second)
    if how == "more" and chance < 0.3:
        large, small, how = small, large, "fewer"
    kind = f"{how}_money" if large.noun == MONEY else how
    slots = {"noun": large.noun, "other": _other_side(large, small, draw)}
    amount, _, than = phrase(f"ask_{kind}", draw).format(**slots).partition("/")
    if large.stated == small.stated and chance < 0.8:
        return f"{amount} {than} {large.asked}?"
    return f"{amount} {large.asked} {than}?"
