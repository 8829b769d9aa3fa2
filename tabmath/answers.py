"""The one scorer, for rewards and reports alike.

It first reads the reply's answer, knowing only what kind of answer is wanted, and then compares.
A reply that gives no answer, or several, is wrong: the scorer never guesses.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tabmath import numerals, options, replies
from tabmath.numerals import Number

_ARITHMETIC = re.compile(r"(?:[-+*/×÷x()\d.,$ ]|(?<=[\d)]) [a-z]+ (?=[-+*/×÷=]))*= ?")
# What follows a number that is only one term of a sum, or one of several answers.
_NOT_ALONE = re.compile(
    r"\)? ?[-+*×÷x] ?\(?\$?\d|,? or (?:maybe |perhaps )?-?\$?\d"
    r"|(?:(?:,? and|,| to) -?\$?\d[\d.]*)+\Z"
)
_DIRECT_REPLY = re.compile(r"\(?[A-Z][.)]|(?i:yes|no)\b")
_LINKING = re.compile(
    r"(?:=|:|\b(?:is|are|was|were|be|equals?|gets?|gives?))"
    r"(?: (?:about|approximately|exactly|only|just|equal to|a total of))? ?\Z",
    re.IGNORECASE,
)
_CONCLUDING = re.compile(r"(?:so|therefore|thus|hence)\b", re.IGNORECASE)


class Verdict(NamedTuple):
    prediction: str | None  # What the reply answers, or None if it gives no single answer.
    correct: bool


def is_correct(reply: str, answer: str, choices: Sequence[str] | None = None) -> bool:
    """Whether a reply gives the answer.

    >>> is_correct("so she spends $4.50.", "4.5")
    True
    >>> is_correct("I cannot tell.", "yes", choices=["yes", "no"])
    False
    """
    return judge(reply, answer, choices).correct


def judge(
    reply: str, answer: str, choices: Sequence[str] | None = None, *, cut_off: bool = False
) -> Verdict:
    """Reads and judges a reply. One that was `cut_off` counts only if it states an answer."""
    answer = str(answer)
    text = replies.own_text(reply)
    statements = replies.statements(text, cut_off=cut_off)
    sentences = [] if cut_off else replies.claims(text)
    if choices:
        choice = _read_choice(statements, sentences, choices)
        return Verdict(choice, choice is not None and normalize(choice) == normalize(answer))
    if gold := numerals.parse_number(answer):
        number = _read_number(statements, sentences)
        if number is None:
            return Verdict(None, False)
        return Verdict(numerals.format_number(number.value), number.matches(gold))
    phrase = _read_phrase(statements, sentences)
    return Verdict(phrase, phrase is not None and normalize(phrase) == normalize(answer))


def normalize(answer: str) -> str:
    """One spelling for an answer: a number to three decimals, or else canonical text."""
    number = numerals.parse_number(answer)
    return numerals.format_number(number.value) if number else options.canonical(answer)


def _read_choice(statements: list[str], sentences: list[str], choices: Sequence[str]) -> str | None:
    def picks() -> Iterator[set[int]]:
        """What the reply may mean, from its plainest sign to its weakest."""
        yield from (options.picked(statement, choices) for statement in statements)
        if statements or not sentences:
            return
        if _DIRECT_REPLY.match(sentences[0]):
            yield options.picked(re.split(r"[,;] ", sentences[0])[0], choices)
        # A last sentence with figures in it may be only the end of a list of facts.
        last = sentences[-1]
        if _CONCLUDING.match(last) or not re.search(r"\d|^(Or|Maybe|Perhaps)\b", last):
            yield options.picked(last, choices)
        yield set().union(*(options.picked(sentence, choices) for sentence in sentences))

    places = next(filter(None, picks()), set())
    if len(places) != 1 or min(places) >= len(choices):
        return None
    return choices[min(places)]


def _read_number(statements: list[str], sentences: list[str]) -> Number | None:
    for statement in statements:
        numbers = numerals.find_numbers(statement)
        words = numerals.find_number_words(statement)
        if words and (not numbers or words[0].start == 0):
            return words[0]
        if numbers:
            return _stated_number(statement, numbers)
    if any(re.match(r"not\b|un(?:known|clear|defined)", s) for s in statements):
        return None
    # A bare number that opens the reply is its answer, unless it opens a numbered list.
    if sentences and sentences[0] != "1." and (opening := numerals.parse_number(sentences[0])):
        return opening
    for find in (numerals.find_numbers, numerals.find_number_words):
        for sentence in reversed(sentences):
            if numbers := find(sentence):
                return _concluding_number(sentence, numbers)
    return None


def _stated_number(statement: str, numbers: list[Number]) -> Number | None:
    """The first number, or the result of the sum that it starts."""
    number = numbers[0]
    for later in numbers[1:]:
        if _ARITHMETIC.fullmatch(statement, number.end, later.start):
            number = later
    if statement[: number.start].endswith("not "):
        return None
    if _NOT_ALONE.match(statement, number.end):
        return number if _is_restated(statement, number, numbers) else None
    return number


def _is_restated(statement: str, number: Number, numbers: list[Number]) -> bool:
    """Whether the next number is this one in another form, as in "0.171, or 17%"."""
    for other in numbers[numbers.index(number) + 1 :][:1]:
        is_percentage = other.value != other.bare_value
        return statement.startswith((" or", ", or"), number.end) and (
            other.matches(number) or is_percentage and abs(other.value - number.value) <= 0.005
        )
    return False


def _concluding_number(sentence: str, numbers: list[Number]) -> Number | None:
    """The last result of a sum, else the last number after "is", else the last amount or number."""
    before = [sentence[max(number.start - 30, 0) : number.start] for number in numbers]
    for marks in (
        [lead.rstrip(" $").endswith("=") for lead in before],
        [bool(_LINKING.search(lead)) for lead in before],
        ["$" in sentence[number.start : number.end] for number in numbers],
    ):
        if any(marks):
            last = max(index for index, marked in enumerate(marks) if marked)
            return _stated_number(sentence, numbers[last:])
    return None if re.search(r"(?:\d ?[-+*×÷]|\d or|\bnot) ?\Z", before[-1]) else numbers[-1]


def _read_phrase(statements: list[str], sentences: list[str]) -> str | None:
    phrase = next(iter(statements or sentences), None)
    return (
        phrase and re.split(r",? (?:because|since)\b|(?<=^yes),|(?<=^no),", phrase, flags=re.I)[0]
    )
