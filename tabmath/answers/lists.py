"""Reading a reply as items, for a set's own rule. It knows only how many items are wanted."""

import re
from collections.abc import Iterator

from tabmath import equations
from tabmath.answers import amounts, denotations, financial, gold, phrases, replies
from tabmath.answers.rules import Rule
from tabmath.problems import split_items

# An item may hold a comma or an "and" itself, so each way to separate them is tried.
_SEPARATORS = (r"; (?:and )?", r", (?:and )?", r",? and ", r",? and |, ", r",(?!\d{3}\b)")
_BULLET = re.compile(r"(?m)^\s*(?:[-*•]|\d\d?[.)]) (.+)")
_STATED = re.compile(
    r"(?i)(?:.*[.!] )?(?:(?:so|thus|therefore),? )?(?:the )?(?:final )?answer(?: is:?|:) (.+?)\.?"
)


def readings(reply: str, rule: Rule, *, cut_off: bool) -> Iterator[list[str]]:
    """Ways to write the reply's one answer, if it gives one. The last is the plainest."""
    words, text = replies.own_words(reply).strip(), replies.own_text(reply)
    statements = replies.statements(text, cut_off=cut_off)
    claims = [] if cut_off else replies.claims(text)
    if words and not cut_off:
        # As it stands, since a cell such as "John A. Macdonald" looks like two sentences.
        stated = _STATED.fullmatch(words.splitlines()[-1].strip())
        if stated or not (statements or "\n" in words):
            yield from _splits(stated[1] if stated else words, rule.size)
        is_listed = rule.size > 1 and (not statements or _BULLET.match(statements[0]))
        if is_listed and (listed := _BULLET.findall(text)):
            yield listed
    if phrase := phrases.read(text, statements, claims):
        phrase = phrase.removesuffix(".")
        yield from _splits(phrase, rule.size)
        wanted = rule.numbers and _holds_amount(phrase, rule)
        if amount := wanted and amounts.read(statements, claims):
            yield [equations.number_text(amount.number.value)]


def _splits(phrase: str, size: int) -> list[list[str]]:
    if size == 1 or "|" in phrase:
        return [split_items(phrase)]
    splits = (re.split(separator, phrase) for separator in _SEPARATORS)
    return [items for items in splits if len(items) == size] or [[phrase]]


def _holds_amount(phrase: str, rule: Rule) -> bool:
    """A score such as 4-2 is no sum, and TAT-QA's rule reads (12) and 0.25% for itself."""
    if not isinstance(rule, denotations.Denotation) and financial.number(phrase) is not None:
        return False
    return "|" not in phrase and bool(gold.amount(phrase) or re.search(r"=|[a-z] ", phrase))
