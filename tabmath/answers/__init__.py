"""The one scorer, for rewards and reports alike.

It first reads the reply's answer, knowing only what kind of answer is wanted, and then compares.
A reply that gives no answer, or several, is wrong: the scorer never guesses.
"""

import functools
import json
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from tabmath import equations, numerals
from tabmath.answers import amounts, gold, lists, options, phrases, records, replies, units
from tabmath.answers.rules import Rule as Rule
from tabmath.answers.rules import rule_for as rule_for
from tabmath.problems import Problem, join_items, split_items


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
    if not choices and answer.startswith("{") and (wanted := records.parse(answer)):
        record = records.parse(replies.own_words(reply))
        return Verdict(json.dumps(record, ensure_ascii=False) if record else None, record == wanted)
    text = replies.own_text(reply)
    statements = replies.statements(text, cut_off=cut_off)
    claims = [] if cut_off else replies.claims(text)
    if choices:
        choice = options.read(statements, claims, choices)
        return Verdict(choice, choice is not None and is_same_option(choice, answer))
    if wanted_amount := gold.amount(answer):
        return _judge_amount(amounts.read(statements, claims), wanted_amount)
    # An answer such as "Note: fragile" is not a name and a label.
    if answer.strip() and not cut_off and options.canonical(text) == options.canonical(answer):
        return Verdict(text, True)
    phrase = phrases.read(text, statements, claims)
    return Verdict(phrase, phrase is not None and phrases.agree(phrase, answer))


def judge_value(value: str | None, answer: str, choices: Sequence[str] | None = None) -> Verdict:
    """For a result that was computed, and so needs no finding."""
    if value is None:
        return Verdict(None, False)
    if is_same_option(value, answer):
        return Verdict(value, True)
    if value in (choices or ()):
        return Verdict(value, False)
    return Verdict(value, is_correct(f"The answer is {value}.", answer, choices))


def judge_reply(problem: Problem, reply: str, *, cut_off: bool = False) -> Verdict:
    """As `judge`, but by the rule of the problem's set, if it has one."""
    if not (rule := rule_for(problem)):
        return judge(reply, str(problem.answer), problem.choices, cut_off=cut_off)
    items = None
    for items in lists.readings(reply, rule, cut_off=cut_off):
        if rule.accepts(items):
            return Verdict(join_items(items), True)
    return Verdict(join_items(items) if items else None, False)


def judge_result(problem: Problem, value: str | None, items: Sequence[str] = ()) -> Verdict:
    """As `judge_value`, by that rule too. `items` are a solution's, where it has them."""
    if value is None or not (rule := rule_for(problem)):
        return judge_value(value, str(problem.answer), problem.choices)
    items = items or split_items(value)
    return Verdict(join_items(items), rule.accepts(items))


def read(reply: str, choices: Sequence[str] | None = None) -> str | None:
    """The answer that a reply gives, where the right one is not known.

    >>> read("3 × 1.5, so she spends $4.50."), read("The answer is (B).", ["red", "blue"])
    ('4.5', 'blue')
    """
    if record := records.parse(replies.own_words(reply)):
        return records.answer_in(record) or json.dumps(record, ensure_ascii=False)
    text = replies.own_text(reply)
    statements, claims = replies.statements(text, cut_off=False), replies.claims(text)
    if choices:
        return options.read(statements, claims, choices)
    phrase = phrases.read(text, statements, claims)
    # A stated answer such as "Route 66" or "3:15 P.M." is more than its number.
    is_name = statements and phrase and not gold.amount(phrase)
    amount = None if is_name else amounts.read(statements, claims)
    return equations.number_text(amount.number.value) if amount else phrase


@functools.lru_cache(4096)
def normalize(answer: str) -> str:
    """One spelling for an answer, to show it: a rounded number, or else canonical text."""
    number = numerals.parse_number(answer)
    return _shown(number.value) if number else options.canonical(answer)


def _shown(value: Fraction) -> str:
    """To three decimals, or as many as give a small number three significant figures."""
    places = next((n for n in range(3, 99) if abs(value) * 10**n >= 100), 3)
    return numerals.format_number(value, places)


def _judge_amount(amount: gold.Amount | None, wanted: gold.Amount) -> Verdict:
    if amount is None:
        return Verdict(None, False)
    number = units.converted(amount.number, amount.unit, wanted.unit)
    return Verdict(_shown(amount.number.value), bool(number and number.agrees_with(wanted.number)))


def is_same_option(choice: str, answer: str) -> bool:
    first, second = numerals.parse_number(choice), numerals.parse_number(answer)
    if first and second:
        return first.value == second.value
    return options.canonical(choice) == options.canonical(answer)
