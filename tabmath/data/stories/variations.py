"""Changes to a problem that a person wrote, which keep its answer and need no equation.

Each change takes the sentences, the last of which asks, and gives None unless it is safe.
"""

import dataclasses
import random
import re
from collections.abc import Callable

from tabmath import numerals
from tabmath.data.stories import english, passages
from tabmath.data.stories.passages import has, words
from tabmath.problems import Problem

type Change = Callable[[list[str], random.Random], list[str] | None]

_ASKS = r"(?:[Hh]ow (?:many|much|long|far|old)|[Ww]hat (?:is|was))\b"
_CONDITIONAL = re.compile(rf"[Ii]f (.+?)[ ,]+(?:then )?({_ASKS}.*?) ?\?")
_ASKED_THING = re.compile(r"how many (?:\w+ ){0,2}?(\w{3,}) (?:do|did|does|are|were|will|has)\b")
_ASKED_PERSON = re.compile(r"\b(?:did|does|will|has|would|can) (\w+) (?!and\b|'|’)")
_UNWRITTEN = (2, 3, 7, 12, 24, 60, 100)  # An equation may get them from "twice", "week" and so on.
_IN_ALL = re.compile(r"(?:in all|(?:in )?total|altogether) ?\?$")
_WHOLE_NUMBER = re.compile(r"(?<![\w.,/:-])\d+(?= [a-z])")


def vary(problem: Problem, draw: random.Random) -> Problem | None:
    """The problem in other words, with no equation or solution; or None if no change applied.

    Its numbers keep their text, though not their order, and an added one equals none of them.
    """
    if problem.table or problem.choices:
        return None
    original = sentences = passages.sentences(problem.question)
    for change, chance in _CHANGES:
        if draw.random() < chance:
            sentences = change(sentences, draw) or sentences
    if sentences == original:
        return None
    pid = f"synthetic-{problem.pid or 'variation'}-{draw.getrandbits(32):08x}"
    return dataclasses.replace(
        problem, question=" ".join(sentences), equation=None, solution=None, program=None, pid=pid
    )


def _rename(sentences: list[str], draw: random.Random) -> list[str] | None:
    present, genders = dict.fromkeys(words(" ".join(sentences))), passages.genders()
    names: dict[str, str] = {}
    for old in present:
        if old in genders:
            names[old] = _new_name(genders[old], {*present, *names.values()}, draw)
    return [passages.replace(sentence, names) for sentence in sentences] if names else None


def _new_name(gender: str, taken: set[str], draw: random.Random) -> str:
    names = passages.genders()
    return draw.choice([name for name in names if names[name] == gender and name not in taken])


def _other_things(sentences: list[str], draw: random.Random) -> list[str] | None:
    text, kindred = " ".join(sentences), passages.kindred("food") | passages.kindred("belongings")
    counted = [noun for noun in re.findall(r"\d ([a-z]+)\b(?! of)", text) if noun in kindred]
    if not counted or not (new := _new_noun(kindred[old := draw.choice(counted)], text, draw)):
        return None
    return [passages.replace(sentence, passages.noun_change(old, new)) for sentence in sentences]


def _new_noun(kind: list[str], text: str, draw: random.Random) -> str | None:
    unused = [noun for noun in kind if english.singular(noun)[:-1] not in text.lower()]
    return draw.choice(unused) if unused else None


def _add_other_thing(sentences: list[str], draw: random.Random) -> list[str] | None:
    """Repeats a sentence about the thing asked for, with another thing and number."""
    text, kindred = " ".join(sentences), passages.kindred("several") | passages.kindred("goods")
    asked = _ASKED_THING.search(sentences[-1].lower())
    if not asked or has("wholes", text) or re.search("[$%/]", text):
        return None
    thing = asked[1]
    # One of the same kind suits any verb, but could count towards a word such as "fruits".
    is_kindred = thing in kindred and not has("kinds", text)
    verbs = "" if is_kindred else "|".join(sorted(passages.listed("handling")))
    counted = re.compile(rf"((?:{verbs}) ?\b\d+ )((?:[a-z]+ )?){thing}\b(?! of)")
    places = [
        place
        for place, sentence in enumerate(sentences[:-1])
        if counted.search(sentence) and _stands_alone(sentence)
    ]
    kind = kindred[thing] if is_kindred else sorted(passages.listed("unrelated"))
    if not places or not (other := _new_noun(kind, text, draw)):
        return None
    place = draw.choice(places)
    twin = counted.sub(rf"\1\2{other}" if is_kindred else rf"\1{other}", sentences[place])
    if english.singular(thing)[:-1] in twin.lower():
        return None
    later = " ".join(sentences[place + 1 :])
    is_explicit = not re.search(rf"\d\b(?! (?:more )?{thing})", later)
    return _insert(twin, sentences, place, is_explicit and not has("pointers", later), draw)


def _add_other_owner(sentences: list[str], draw: random.Random) -> list[str] | None:
    """Repeats the first sentence about someone new, where the question is about one person."""
    text, genders, (name, verb, *rest) = " ".join(sentences), passages.genders(), _lead(sentences)
    asked = _ASKED_PERSON.search(sentences[-1].lower())
    if not asked or (asked[1] not in genders and asked[1] not in ("he", "she")):
        return None
    if name not in genders or verb not in passages.listed("owning") or genders.keys() & rest:
        return None
    is_shared = has("several", _IN_ALL.sub("", text))
    if has("wholes", text) or is_shared or not _stands_alone(sentences[0]):
        return None
    # Another gender keeps later pronouns clear, and the same one keeps "his" and "her" right.
    is_gendered = has("f", sentences[0]) or has("m", sentences[0])
    gender = genders[name] if is_gendered else {"f": "m", "m": "f"}[genders[name]]
    twin = passages.replace(sentences[0], {name: _new_name(gender, set(words(text)), draw)})
    later = " ".join(sentences[1:])
    points_back = has(gender, later) or has("pointers", later) or "the" in words(later)
    return _insert(twin, sentences, 0, not points_back, draw)


def _lead(sentences: list[str]) -> list[str]:
    """The first sentence's words, of which there are at least two."""
    return [*words(sentences[0]), "", ""]


def _stands_alone(sentence: str) -> bool:
    """Whether it states one whole number, and leans on no other sentence."""
    has_one = len(_values(sentence)) == len(_WHOLE_NUMBER.findall(sentence)) == 1
    leans = has("pointers", sentence) or has("links", sentence)
    return has_one and sentence.endswith(".") and not leans and not re.search(r"\b1 ", sentence)


def _values(text: str) -> list[object]:
    return [each.value for each in numerals.find_numbers(text) + numerals.find_number_words(text)]


def _insert(
    twin: str, sentences: list[str], place: int, may_follow: bool, draw: random.Random
) -> list[str] | None:
    """Puts it beside its model, with a new number of about the same size."""
    old = int(_WHOLE_NUMBER.findall(twin)[0])
    new = draw.randint(max(2, old // 2), 2 * old + 3)
    if new in (*_values(" ".join(sentences)), *_UNWRITTEN):
        return None
    place += may_follow and draw.random() < 0.6
    return [*sentences[:place], _WHOLE_NUMBER.sub(str(new), twin), *sentences[place:]]


def _reorder(sentences: list[str], draw: random.Random) -> list[str] | None:
    """Swaps neighbours that say what two people have, or what there is and what each holds."""
    for place in range(len(sentences) - 2):
        first, second = pair = sentences[place : place + 2]
        later = " ".join(sentences[place + 2 :])
        if not all(map(_stands_alone, pair)) or has("pointers", later):
            continue
        (one, verb, *_), (other, other_verb, *_) = _lead([first]), _lead([second])
        are_owners = one != other and {one, other} <= passages.genders().keys()
        are_alike = are_owners and verb == other_verb and verb in passages.listed("owning")
        rest = f"{first} {second} {later}"
        if (are_alike or {one, other} == {"there", "each"}) and not (
            has("f", rest) or has("m", rest)
        ):
            return [*sentences[:place], second, first, *sentences[place + 2 :]]
    return None


def _move_condition(sentences: list[str], draw: random.Random) -> list[str] | None:
    """Between "A. How many?", "If A, how many?" and "How many if A?"."""
    *body, last = sentences
    gap, is_cased = " " * last.endswith(" ?"), not " ".join(sentences).islower()
    if len(re.findall(r"\bif\b", last.lower())) > 1 or len(re.findall(_ASKS, last)) != 1:
        return None
    if conditional := _CONDITIONAL.fullmatch(last):
        condition, question = conditional.groups()
        forms = [] if has("modals", last) else ["{condition}{gap}.\n{question}{gap}?"]
    elif (
        body and re.fullmatch(rf"{_ASKS}[^,]*\?", last) and "if" not in words(f"{body[-1]} {last}")
    ):
        condition, question = body.pop().removesuffix(".").strip(), last[:-1].strip()
        first = _lead([condition])[0]
        if first in passages.listed("openers") and condition.lower().startswith(first):
            condition = condition[0].lower() + condition[1:]
        elif first not in passages.genders() and not condition[:1].isdecimal():
            return None
        forms = ["if {condition}{gap}, {question}{gap}?"]
    else:
        return None
    if re.search(r"[?!\"]", condition):
        return None
    # In front of its condition, a question's pronoun might find another antecedent, or none.
    if not any(has(kind, question) for kind in ("f", "m", "pointers")):
        forms.append("{question} if {condition}{gap}?")
    if not forms:
        return None
    question = question[0].lower() + question[1:]
    moved = draw.choice(forms).format(condition=condition, question=question, gap=gap).split("\n")
    return body + [each[0].upper() + each[1:] if is_cased else each for each in moved]


_CHANGES: tuple[tuple[Change, float], ...] = (
    (_move_condition, 0.2),  # This may free a sentence to be repeated.
    (_reorder, 0.5),
    (_add_other_owner, 0.6),
    (_add_other_thing, 0.8),
    (_move_condition, 0.4),
    (_other_things, 0.6),
    (_rename, 0.8),
)
