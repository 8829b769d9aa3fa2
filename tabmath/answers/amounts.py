"""Which of the numbers in a reply is its answer."""

import itertools
import re
from fractions import Fraction

from tabmath import numerals
from tabmath.answers import formulas, units
from tabmath.answers.gold import Amount
from tabmath.numerals import Number

_MOST_CLAIMS = 50  # A reply that loops can hold thousands.
_HEDGE = r"(?:(?:about|approximately|exactly|only|just|equal to|a total of) )?"
# Between the first term of a sum and its result: " bags × $4 per bag = ".
_ARITHMETIC = re.compile(r"(?:[-+*/×÷x()\d.,$ ]|(?<=[\d)])(?: [a-z]+){1,3} (?=[-+*/×÷=]))*= ?")
_OPERATOR_AFTER = re.compile(
    r"\(\d|\)? ?[-+*×÷x] ?\(?\$?\d|(?:[xyz]{2}|ab)\b|\}?\|(?:\W*\Z)"
    r"| ?\\(?:alpha|beta|gamma|theta|lambda|phi|rfloor|rceil)"
)
_ALTERNATIVE_AFTER = re.compile(r",? or (?!approximately|about|roughly)(?:[a-z]+ )?-?\$?\d")
_LIST_AFTER = re.compile(r"(?:(?:,? and|,| to) -?\$?\d[\d.]*)+\Z")
_BOUND = re.compile(r"(?:[<>≤≥≠]=?|\\[lgn]eq?) ?\Z")
_COMPARISON = (
    r"[^,;]*?(?:\b(?:more|less|fewer|\w+er)\b[^,;]* than|(?:%| percent|/\d+) of| times|"
    r"\b(?:above|below|over|under|up|down|short)\b)"
)
# A clause about another number, as in "It is $52, which is $7 more than last week".
_REMARK = re.compile(
    rf",? \(?(?:(?:which|that) (?:is|was|makes)(?={_COMPARISON})"
    r"|(?:because|since|while|whereas|(?:al)?though|compared|versus)\b)"
    r"|, as (?:the|there|it|each)\b| \((?:the|it|and|but|each|after|before) [^()=]*\)\W*\Z"
)
_REMARK_SENTENCE = re.compile(
    rf"(?!.*=)(?:(?:That|This)(?:'s| is| was){_COMPARISON}|(?:Last \w+|Previously),? it was)"
)
_CONCLUSION = re.compile(r"(?i)=|\b(?:so|therefore|thus|total|in all|altogether)\b")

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


def read(statements: list[str], claims: list[str]) -> Amount | None:
    """The amount in the last statement that has one, or else in the last claim that has one."""
    for statement in map(formulas.with_values, statements):
        numbers, words = numerals.find_numbers(statement), numerals.find_number_words(statement)
        if _is_no_number(statement):
            return None
        if words and (not numbers or words[0].start == 0):
            return _with_unit(statement, words[0])
        if numbers and re.fullmatch(rf"\W*(?:not )?{_HEDGE}", statement[: numbers[0].start]):
            return _alone(statement, _result_of_sum(statement, numbers), numbers)
        if number := _likeliest(statement, numbers):
            return _alone(statement, number, numbers)
    if any(re.match(r"not\b|un(?:known|clear|defined)", statement) for statement in statements):
        return None
    if claims and "=" not in "".join(claims) and (opening := _bare_amount(claims[0])):
        return opening
    if claims[1:] and _REMARK_SENTENCE.match(claims[-1]) and _CONCLUSION.search(claims[-2]):
        claims = claims[:-1]
    for find in (numerals.find_numbers, numerals.find_number_words):
        for claim in map(formulas.with_values, reversed(claims[-_MOST_CLAIMS:])):
            numbers = find(claim)
            if _is_no_number(claim):
                return None
            if number := _likeliest(claim, numbers):
                return _alone(claim, number, numbers)
    return None


def _is_no_number(sentence: str) -> bool:
    """Whether its result is a formula such as x + 1."""
    result = re.split(r"=|\bis ", sentence)[-1]
    return formulas.NO_NUMBER in result and not numerals.find_numbers(result)


def _bare_amount(claim: str) -> Amount | None:
    """The amount, if the claim is only a number and perhaps a unit."""
    without_unit = re.sub(r" [a-z]+\.?\Z", "", claim)
    number = numerals.parse_number(claim) or numerals.parse_number(without_unit)
    return number and _with_unit(claim, number)


def _with_unit(sentence: str, number: Number) -> Amount:
    return Amount(units.with_smaller_part(sentence, number), units.beside(sentence, number))


def _likeliest(sentence: str, numbers: list[Number]) -> Number | None:
    """The last result of a sum, else the last number after "is", else the first sum of money or
    the first number. Numbers that repeat the question's conditions never count, and nor do
    those in a remark after the result."""
    if remark := _REMARK.search(sentence):
        before = [number for number in numbers if number.end <= remark.start()]
        goes_on = re.search(r"=|, (?:so|the|there|s?he|they|we)\b| so ", sentence[remark.end() :])
        if not goes_on and (number := _likeliest(sentence[: remark.start()], before)):
            return number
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


def _alone(sentence: str, number: Number, numbers: list[Number]) -> Amount | None:
    """The amount, unless it is denied, a bound, a term of an unfinished sum, or one of several."""
    if sentence.endswith("not ", 0, number.start) or _BOUND.search(sentence, 0, number.start):
        return None
    if _OPERATOR_AFTER.match(sentence, number.end) or _LIST_AFTER.match(sentence, number.end):
        return None
    if _ALTERNATIVE_AFTER.match(sentence, number.end):
        other = next((other for other in numbers if other.start >= number.end), number)
        if not (_is_rounded(other, number) or _is_rounded(number, other)):
            return None
    return _with_unit(sentence, number)


def _is_rounded(short: Number, exact: Number) -> bool:
    """As in "1/3, or 0.33" and "0.171, or 17%", which give one answer twice."""
    step = short.last_place
    return short.value == exact.value or (
        step <= Fraction(1, 100) and numerals.rounded(exact.value, step) == short.value
    )
