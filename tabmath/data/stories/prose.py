"""Joins clauses into sentences, leaving out what a writer would."""

import random
from typing import NamedTuple

from tabmath.data.stories import english
from tabmath.data.stories.blanks import phrase, pick
from tabmath.data.stories.facts import MONEY, STUFF, Fact


class Clause(NamedTuple):
    wording: Fact | str  # In text, # stands for the number, and $# for a sum of money.
    number: str | None  # None where the story says "some".


def write(
    clauses: list[Clause], question: str, order: str, may_suppose: bool, draw: random.Random
) -> str:
    """`order` is time if the clauses happen in turn, fixed if they must stay so, or free."""
    if not clauses:
        return question
    writer = _Writer(order, draw)
    first = clauses[0].wording
    takes_condition = (
        may_suppose and question.startswith(("how", "what")) and question.endswith("?")
    )
    condition = ""
    if takes_condition and order == "time" and len(clauses) > 1 and draw.random() < 0.1:
        has_twin = isinstance(twin := clauses[1].wording, Fact) and twin.dating
        if isinstance(first, Fact) and first.dating and clauses[0].number and not has_twin:
            condition = first.with_amount(writer.amount(first, clauses[0].number), first.ending)
            clauses, writer = clauses[1:], _Writer(order, draw)

    groups = _group(clauses, draw)
    has_numbers = all(clause.number for clause in groups[-1])
    ends_in_condition = takes_condition and has_numbers and not condition and draw.random() < 0.3
    sentences = [writer.sentence(group) for group in groups[: len(groups) - ends_in_condition]]
    if ends_in_condition:
        condition = writer.sentence(groups[-1], is_condition=True)
    if condition:
        question = phrase("condition", draw).format(condition=condition, question=question[:-1])
    return " ".join([*(f"{sentence}." for sentence in sentences), question])


def money(number: str, draw: random.Random) -> str:
    if number[0].isalpha() or draw.random() < 0.3:
        return f"{number} dollars"
    return f"${number}0" if number[-2:-1] == "." else f"${number}"


def _shares(first: Clause, second: Clause) -> int:
    """1 for the same subject, and 2 for the same verb too."""
    one, other = first.wording, second.wording
    if isinstance(one, str) or isinstance(other, str) or one.subject != other.subject:
        return 0
    if one.subject and one.finite == other.finite:
        return 2 * (one.dating == other.dating and bool(one.ending) == bool(other.ending))
    return int(one.subject not in ("", "there") and one.tense == other.tense and not one.time)


def _group(clauses: list[Clause], draw: random.Random) -> list[list[Clause]]:
    groups = [[clauses[0]]]
    for clause in clauses[1:]:
        last = groups[-1]
        shared = _shares(last[-1], clause)
        may_join = len(last) == 1 or shared == _shares(last[0], last[1]) > 0
        if may_join and draw.random() < (0.15, 0.3, 0.7)[shared]:
            last.append(clause)
        else:
            groups.append([clause])
    return groups


class _Writer:
    def __init__(self, order: str, draw: random.Random) -> None:
        self.order, self.draw = order, draw
        self.nouns: set[str] = set()  # Those counted so far, with "" for any in plain text.
        self.has_gained = False  # After a gain, "3 of them" would mean of those gained.

    def sentence(self, group: list[Clause], is_condition: bool = False) -> str:
        first, is_first = group[0].wording, not self.nouns
        shared = _shares(group[0], group[1]) if len(group) > 1 else 0
        is_event = self.order == "time" and isinstance(first, Fact) and bool(first.change)
        if shared:
            text = self._list(group, shared)
        elif len(group) == 1:
            text = self._clause(group[0], may_front=not is_condition)
        else:
            second = group[1].wording
            is_result = isinstance(second, Fact) and second.tail.startswith("left")
            kind = "after" if is_event and is_result and not is_condition else "and"
            join = phrase("while" if self.order == "free" and not is_condition else kind, self.draw)
            return join.format(first=self._clause(group[0]), second=self._clause(group[1]))
        if is_event and isinstance(first, Fact) and not (first.time or is_first or is_condition):
            return f"{phrase('then', self.draw)} {text}"
        return text

    def amount(self, fact: Fact, number: str | None, follows_same: bool = False) -> str:
        """The number with its noun, as in "3 more plums" or "3 of them"."""
        is_known, is_plain = fact.noun in self.nouns, self.nouns == {fact.noun}
        is_plain = is_plain and not (self.has_gained and fact.change == "-")
        self.nouns.add(fact.noun)
        self.has_gained |= fact.change == "+"
        if fact.noun == MONEY:
            return money(number, self.draw) if number else "some money"
        if not number and (stuff := STUFF.match(fact.noun)):
            return f"some {stuff[1]}"
        change = fact.change if is_known else ""
        if number and (follows_same or (is_plain and change)) and self.draw.random() < 0.4:
            kind = {"+": "bare_gain", "-": "bare_loss", "": "bare"}[change]
            return phrase("bare" if follows_same else kind, self.draw).format(number=number)
        kind = {"+": "gain", "-": "loss", "": "amount"}[change] if number else f"some{change}"
        return phrase(kind, self.draw).format(number=number, noun=fact.noun)

    def _clause(self, clause: Clause, may_front: bool = False) -> str:
        fact, number = clause
        if isinstance(fact, str):
            self.nouns.add("")
            if "$#" in fact:
                return fact.replace("$#", money(number, self.draw) if number else "some money")
            if number in ("2", "two") and "# times as" in fact:
                return fact.replace("# times", pick(["twice", f"{number} times"], self.draw))
            return fact.replace("#", number or "some")
        amount, dating = self.amount(fact, number), self._dating(fact)
        if may_front and fact.time and self.draw.random() < 0.35:
            comma = pick(["", ","], self.draw)
            return f"{fact.time}{comma} {fact.with_amount(amount, f'{fact.tail} {dating}')}"
        return fact.with_amount(amount, f"{fact.tail} {fact.time} {dating}")

    def _dating(self, fact: Fact) -> str:
        is_said = self.order == "free" or self.draw.random() < 0.15
        return fact.dating if is_said and fact.dating != "before" else ""

    def _list(self, group: list[Clause], shared: int) -> str:
        """Clauses with one subject, which is said once, as is a shared verb or ending."""
        told = [(fact, number) for fact, number in group if isinstance(fact, Fact)]
        first, items = told[0][0], list[str]()
        shares_ending = shared == 2 and len({fact.ending for fact, _ in told}) == 1
        shares_noun = shared == 2 and len({fact.noun for fact, _ in told}) == 1
        for fact, number in told:
            verb = fact.finite if shared == 1 or not items else ""
            amount = self.amount(fact, number, follows_same=shares_noun and bool(items))
            items.append(f"{verb} {amount} {'' if shares_ending else f'{fact.tail} {fact.time}'}")
        ending = f"{first.tail} {first.time}" if shares_ending else ""
        dating = self._dating(first) if shared == 2 else ""
        return f"{first.subject} {english.listed(items)} {ending} {dating}"
