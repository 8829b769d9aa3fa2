"""Answers in words, or in symbols, where there are no options to pick from."""

import re

from tabmath.answers import formulas, gold, options, records

_REASON = re.compile(r"(?i),? (?:because|since)\b|(?<=^yes),|(?<=^no),")
_NAMED = re.compile(
    rf"(?im)(?:^[-# ]*(?:\w+ )?|\bthe (?:\w+ )?)(?:{records.LABEL_NAMES})(?: ?:| is:?) *(.+)"
)
_ANY_NAME = re.compile(r"\A[A-Za-z][A-Za-z ]{0,24}: +(?=[^:]+\Z)")
_DENIAL = re.compile(
    r"(?i)\b(?:not|no|never|wrong|incorrect|rejected|excluded?|other|except|alternative|second)\b"
)


def read(text: str, statements: list[str], claims: list[str]) -> str | None:
    """The answer as stated, without its reason or a name before it, such as "Label:"."""
    named = [
        re.split(r"\. | \([a-z]+ [a-z]+ ", match[1])[0]
        for match in _NAMED.finditer(text)
        if not _DENIAL.search(match[0].removesuffix(match[1]))
    ]
    phrases = statements or (named[-1:] if claims else []) or claims
    if not phrases:
        return None
    phrase = _REASON.split(phrases[0])[0]
    name = _ANY_NAME.match(phrase)
    return phrase[name.end() :] if name and not _DENIAL.search(name[0]) else phrase


def agree(phrase: str, answer: str) -> bool:
    ours, theirs = (gold.plain_text(text.removesuffix(".")) for text in (phrase, answer))
    if options.canonical(ours) == options.canonical(theirs):
        return True
    return formulas.is_formula(theirs) and formulas.are_equal(ours, theirs)
