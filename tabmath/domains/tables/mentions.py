"""Where a question's words match a header's or a cell's."""

import collections
import difflib
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from tabmath.domains.tables import aliases
from tabmath.tables import words
from tabmath.tables.words import Word

_SMALL = "a an the of in on at to for and or with by per from is s it i as no"
_SMALL_KEYS = {word.key for word in words.split(_SMALL)}
_NEAR = 0.6  # What a word counts for that only begins alike, as "temp" and "temperature" do.
_ALIAS = 0.8  # The same for one that `aliases` gives.
_ASIDE = 0.15  # The weight of a word in brackets, and of those around a year:
_AROUND_A_YEAR = {word.key for word in words.split("fiscal year ended")}
_YEAR = re.compile(r"\b(19|20)\d\d\b")
_LONG_WORD, _MISSPELT = 7, 0.85
_MOST_GAP = 2
PREFIX = 4  # Words that differ within so many letters are never alike.


class Phrase(NamedTuple):
    keys: tuple[str, ...]  # Of the words that say something.
    weights: dict[str, float]  # They sum to 1, but for those of dates' years and days.
    only_small: str = ""  # Its text, if it is like "A" or "No", whose case must then match.
    aside: tuple[str, ...] = ()  # The keys in its brackets, which a mention may go on with.


class Match(NamedTuple):
    score: float  # The share of the phrase's weight that is there.
    positions: tuple[int, ...]


def says_something(word: Word) -> bool:
    return word.key not in _SMALL_KEYS and (word.text[0].isalnum() or word.quantity is not None)


def phrases(texts: Sequence[str]) -> list[Phrase]:
    """A word weighs less, the more of the texts have it."""
    split = [[w._replace(key=aliases.key(w.key)) for w in words.split(text)] for text in texts]
    shared = collections.Counter(key for each in split for key in {word.key for word in each})
    found, plain = [], {text.casefold() for text in texts}
    for text, each in zip(texts, split, strict=True):
        bracket = next((i for i, word in enumerate(each) if i and word.text == "("), len(each))
        weights: dict[str, float] = {}
        has_year = bool(_YEAR.search(text))
        for index, word in enumerate(each):
            if says_something(word):
                is_aside = index > bracket or (has_year and word.key in _AROUND_A_YEAR)
                weights.setdefault(word.key, (_ASIDE if is_aside else 1) / shared[word.key])
        keys = tuple(word.key for word in each[:bracket] if says_something(word))
        inside = itertools.takewhile(lambda word: word.text != ")", each[bracket:])
        aside = tuple(word.key for word in inside if says_something(word))
        if text.partition("(")[0].strip().casefold() in plain and "".join(aside).isalpha():
            keys, aside = keys + aside, ()  # "Profit" alone means the other, not "Profit (net)".
        whole = sum(weights.values())
        shares = {key: weight / whole for key, weight in weights.items()}
        for word in filter(says_something, each):
            shares = dict.fromkeys(aliases.periods(word), _ALIAS * shares[word.key]) | shares
        lettered = len(each) > 1 and each[-1].text in ("A", "I")  # Plan A
        if lettered and keys:
            keys, shares = (*keys, each[-1].text), dict.fromkeys(keys, 0.2 / len(keys))
            shares[each[-1].text] = 0.8
        found.append(Phrase(keys, shares, "" if keys else text, aside))
    return found


class Matcher:
    def __init__(self, question: Sequence[Word]) -> None:
        self.question = question
        self.positions = [p for p, word in enumerate(question) if self._key(p)]
        self.keys = [self._key(p) for p in self.positions]
        self.aliases = aliases.of_question(question)
        self.starts = {key[:PREFIX] for key in set(self.keys).union(*self.aliases)}

    def _key(self, position: int) -> str:
        word = self.question[position]
        if word.text == "A" and position and self.question[position - 1].text.isalpha():
            return word.text
        return aliases.key(word.key) if says_something(word) else ""

    def find(self, phrase: Phrase) -> list[Match]:
        if phrase.only_small:
            same = (p for p, word in enumerate(self.question) if word.text == phrase.only_small)
            lower = phrase.only_small.lower()
            alike = [Match(_ALIAS, (p,)) for p, keys in enumerate(self.aliases) if lower in keys]
            return [Match(1, (position,)) for position in same if position] + alike
        if not any(key[:PREFIX] in self.starts for key in phrase.weights):
            return []
        starts = (start for start, key in enumerate(self.keys) if key == phrase.keys[0])
        spans = (
            self._span(start, phrase.keys + phrase.aside) or self._span(start, phrase.keys)
            for start in starts
        )
        whole = [Match(1, span) for span in spans if span]
        return whole + list(self._in_part(phrase, {p for each in whole for p in each.positions}))

    def _span(self, start: int, keys: tuple[str, ...]) -> tuple[int, ...]:
        """The positions of these keys, if they stand there."""
        end = start + len(keys)
        return tuple(self.positions[start:end]) if tuple(self.keys[start:end]) == keys else ()

    def _in_part(self, phrase: Phrase, taken: set[int]) -> Iterator[Match]:
        runs: list[dict[int, tuple[str, float]]] = []
        for position, key in zip(self.positions, self.keys, strict=True):
            found = None if position in taken else self.fit(position, key, phrase.weights)
            if found:
                if not runs or position - max(runs[-1]) > _MOST_GAP + 1:
                    runs.append({})
                runs[-1][position] = (found[0], phrase.weights[found[0]] * found[1])
        for run in runs:
            yield Match(min(sum(dict(sorted(run.values())).values()), 0.99), tuple(run))

    def fit(self, position: int, key: str, theirs: Collection[str]) -> tuple[str, float] | None:
        """The one of their keys that a word stands for, and what that counts for."""
        if key in theirs:
            return key, 1
        if alias := next((each for each in sorted(self.aliases[position]) if each in theirs), None):
            return alias, _ALIAS
        return next(((each, _NEAR) for each in theirs if begin_alike(each, key)), None)


def begin_alike(ours: str, theirs: str) -> bool:
    """As "resolve" and "resolution" do, and "median" and "medium" do not.

    A long word may also be misspelt after its first letters.
    """
    if ours[:PREFIX] != theirs[:PREFIX] or len(ours) < PREFIX or not ours.isalpha():
        return False
    size = max(min(len(ours), len(theirs)) - 1, PREFIX)
    if ours[:size] == theirs[:size] or len(theirs) < _LONG_WORD:
        return ours[:size] == theirs[:size]
    return difflib.SequenceMatcher(None, ours, theirs).ratio() >= _MISSPELT


def best_claims(found: Iterable[list[Match]]) -> list[list[Match]]:
    """Each phrase's best matches, among those that some word fits no other phrase better.

    So "paper towels" is no mention of "paper", nor of "bath towels".
    """
    found, claims = list(found), collections.defaultdict[int, tuple[float, int]](lambda: (0, 0))
    for match in (match for matches in found for match in matches):
        for position in match.positions:
            claims[position] = max(claims[position], (match.score, len(match.positions)))
    own = [
        [m for m in matches if any(claims[p] == (m.score, len(m.positions)) for p in m.positions)]
        for matches in found
    ]
    return [[m for m in matches if m.score == max(matches).score] for matches in own]
