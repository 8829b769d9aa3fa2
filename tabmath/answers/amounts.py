"""Which of the numbers in a reply is its answer."""

import itertools
import re

from tabmath import numerals
from tabmath.numerals import Number

_HEDGE = r"(?:(?:about|approximately|exactly|only|just|equal to|a total of) )?"
# Between the first term of a sum and its result: " bags × $4 per bag = ".
_ARITHMETIC = re.compile(r"(?:[-+*/×÷x()\d.,$ ]|(?<=[\d)])(?: [a-z]+){1,3} (?=[-+*/×÷=]))*= ?")
_OPERATOR_AFTER = re.compile(r"\)? ?[-+*×÷x] ?\(?\$?\d")
_ALTERNATIVE_AFTER = re.compile(r",? or (?:[a-z]+ )?-?\$?\d")
_LIST_AFTER = re.compile(r"(?:(?:,? and|,| to) -?\$?\d[\d.]*)+\Z")

# The words just before a number, by what they say about it.
_RESULT = re.compile(r"= ?\$?\Z")
_LINKED = re.compile(
    rf"(?::|\b(?:is|are|was|were|be|equals?|gets?|gives?)) ?{_HEDGE}\Z|\b(?:has|have|total of) \Z",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:at (?:least|most)|than|between|(?:between|from) \S+ (?:and|to)|from|out of"
    r"|the|all|these|those|his|her|their|its|step|row|day|part|to buy|(?<!results )in"
    r"|january|february|march|april|may|june|july|august|september|october|november|december) \Z",
    re.IGNORECASE,
)


def read(statements: list[str], claims: list[str]) -> Number | None:
    """The number in the last statement that has one, or else in the last claim that has one."""
    for statement in statements:
        numbers, words = numerals.find_numbers(statement), numerals.find_number_words(statement)
        if words and (not numbers or words[0].start == 0):
            return words[0]
        if numbers and re.fullmatch(rf"\W*(?:not )?{_HEDGE}", statement[: numbers[0].start]):
            return _alone(statement, _result_of_sum(statement, numbers), numbers)
        if number := _likeliest(statement, numbers):
            return _alone(statement, number, numbers)
    if any(re.match(r"not\b|un(?:known|clear|defined)", statement) for statement in statements):
        return None
    if claims and "=" not in "".join(claims) and (opening := _bare_amount(claims[0])):
        return opening
    for find in (numerals.find_numbers, numerals.find_number_words):
        for claim in reversed(claims):
            numbers = find(claim)
            if number := _likeliest(claim, numbers):
                return _alone(claim, number, numbers)
    return None


def _bare_amount(claim: str) -> Number | None:
    """The number, if the claim is only that and perhaps a unit."""
    return numerals.parse_number(re.sub(r" [a-z]+\.?\Z", "", claim))


def _likeliest(sentence: str, numbers: list[Number]) -> Number | None:
    """The last result of a sum, else the last number after "is", else the first sum of money or
    the first number. Numbers that repeat the question's conditions never count."""
    leads = {number: sentence[max(number.start - 30, 0) : number.start] for number in numbers}
    free = [number for number in numbers if not _CONDITION.search(leads[number])]
    ranked = itertools.chain(
        (number for number in reversed(free) if _RESULT.search(leads[number])),
        (number for number in reversed(free) if _LINKED.search(leads[number])),
        (number for number in free if "$" in sentence[number.start : number.end]),
        free,
    )
    return next(ranked, None)


def _result_of_sum(statement: str, numbers: list[Number]) -> Number:
    """The first number, or the result of the sum that it starts."""
    number = numbers[0]
    for later in numbers[1:]:
        if _ARITHMETIC.fullmatch(statement, number.end, later.start):
            number = later
    return number


def _alone(sentence: str, number: Number, numbers: list[Number]) -> Number | None:
    """The number, unless it is denied, a term of an unfinished sum, or one of several answers."""
    if sentence.endswith("not ", 0, number.start):
        return None
    if _OPERATOR_AFTER.match(sentence, number.end) or _LIST_AFTER.match(sentence, number.end):
        return None
    if _ALTERNATIVE_AFTER.match(sentence, number.end):
        other = next((other for other in numbers if other.start >= number.end), number)
        # "1/3, or 0.33" and "0.171, or 17%" give one answer twice.
        return number if abs(other.value - number.value) <= 0.005 else None
    return number
