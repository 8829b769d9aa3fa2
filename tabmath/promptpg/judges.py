"""Rewards in place of the scorer: for labels, JSON fields and overlap. Each runs from 0 to 1."""

import collections
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from tabmath.answers import records, replies
from tabmath.problems import Problem

_LEAD_IN = re.compile(r"(?i)\A(?:[\w ]{1,30}:|the [\w ]{1,30}? is:?)\s+")
_WRAPPING = " \t\"'`*_“”‘’"
_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def label(problem: Problem, reply: str) -> float:
    """1 if the reply is the label, whatever its letter case, wrapping or lead-in.

    >>> billing = Problem("I was charged twice.", "billing")
    >>> label(billing, "**Queue:** Billing."), label(billing, "Not billing")
    (1.0, 0.0)
    """
    return float(read_label(reply, [_answer(problem)]) is not None)


def read_label(reply: str, labels: Iterable[str]) -> str | None:
    """The one of the labels that the reply gives."""
    text, known = replies.own_words(reply).strip(), {_spelling(each): each for each in labels}
    if record := records.parse(text):
        text = records.answer_in(record)
    first = re.sub(r"\*\*|```\w*", "", text).strip().partition("\n")[0]
    readings = map(_spelling, (text, first, _LEAD_IN.sub("", first)))
    return next((known[reading] for reading in readings if reading in known), None)


def json_fields(problem: Problem, reply: str) -> float:
    """The share of the fields of either JSON object that are alike in both.

    >>> json_fields(Problem("Ann, 3", {"name": "Ann", "age": 3}), '{"name": "ann", "age": 4}')
    0.5
    """
    if (wanted := read_object(_answer(problem))) is None:
        raise ValueError(
            f"{problem.name}: the reward json needs an answer that is a JSON object, not "
            f"{problem.answer!r:.80}."
        )
    if (found := read_object(replies.own_words(reply))) is None:
        return 0.0
    ours, theirs = dict(_leaves(wanted)), dict(_leaves(found))
    alike = [_is_same(ours.get(path), theirs.get(path)) for path in ours | theirs]
    return sum(alike) / len(alike) if alike else 1.0


def read_object(text: str) -> dict[str, Any] | None:
    """What lies between the text's outermost braces, if that is JSON."""
    try:
        return json.loads(text[text.index("{") : text.rindex("}") + 1])
    except (ValueError, RecursionError):
        return None


def overlap(problem: Problem, reply: str) -> float:
    """The F1 of the reply's words against the answer's.

    >>> overlap(Problem("Where?", "in New York"), "New York!")
    0.8
    """
    texts = _answer(problem), replies.own_words(reply)
    ours, theirs = (collections.Counter(_TOKEN.findall(_folded(text))) for text in texts)
    if not ours:
        return float(texts[0].strip() == texts[1].strip())
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


BUILT_IN = {"label": label, "json": json_fields, "overlap": overlap}


def _answer(problem: Problem) -> str:
    if problem.answer is None:
        raise ValueError(f"{problem.name} has no answer to judge a reply by.")
    return problem.answer


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _spelling(text: str) -> str:
    """One for tech_support, Tech-Support and "tech support"."""
    bare = text.strip().lstrip(_WRAPPING).rstrip(f"{_WRAPPING}.。") or text
    return re.sub(r"(?<=[^\W_])[-_](?=[^\W_])", " ", _folded(bare))


def _leaves(record: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple, Any]]:
    """A field that is null or empty counts as absent."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*path, name))
        elif value not in (None, "", []):
            yield (*path, name), value


def _is_same(ours: Any, theirs: Any) -> bool:
    """Lists may be in any order. A number may come as text, but 007 and 7 are different texts."""
    match ours, theirs:
        case dict(), dict():
            first, second = dict(_leaves(ours)), dict(_leaves(theirs))
            return all(_is_same(first.get(path), second.get(path)) for path in first | second)
        case list(), list():
            left = list(theirs)
            for item in ours:
                if (at := next((i for i, e in enumerate(left) if _is_same(item, e)), None)) is None:
                    return False
                del left[at]
            return not left
        case str(), str():
            return _folded(ours) == _folded(theirs)
        case (str(text), int() | float() as number) | (int() | float() as number, str(text)):
            try:
                return _is_same(json.loads(text.lower()), number)
            except (ValueError, RecursionError):
                return False
    return ours == theirs and isinstance(ours, bool) == isinstance(theirs, bool)
