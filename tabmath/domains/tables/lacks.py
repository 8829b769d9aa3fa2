"""What a question asks for that its table lacks, where something like it is at hand.

There is no tagger, so a word's part is told from its neighbours, and by plain_words.txt.
"""

import functools
from collections.abc import Iterable, Iterator
from importlib import resources
from typing import NamedTuple

from tabmath.domains.tables import links, mentions, omissions
from tabmath.domains.tables.linking import Reading
from tabmath.domains.tables.links import Link
from tabmath.tables import quantities, units, words

_PREPOSITIONS = {"in", "on", "at", "for", "from", "with"}
_RESTRICTING = {*_PREPOSITIONS, "did", "does"}
_OPENERS = {*_PREPOSITIONS, "of", "the", "a", "an", "my", "our", "many"}
_SHORT_NAME = 3  # In words. A longer one is often put another way.


class _Attribute(NamedTuple):
    asked: set[str]  # The keys of the words that ask for it.
    held: set[str]  # Those of a header that may hold it.


def _lines(name: str) -> list[str]:
    lines = resources.files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def _keys(text: str) -> set[str]:
    return {word.key for word in words.split(text)}


@functools.cache
def _attributes() -> list[_Attribute]:
    lines = _lines("attributes.txt")
    return [_Attribute(_keys(line.partition("|")[0]), _keys(line) - {"|"}) for line in lines]


def _are_attributes(headers: Iterable[str]) -> bool:
    """Whether one of them is known to measure something."""
    keys = _keys(" ".join(headers))
    return any(keys & attribute.asked for attribute in _attributes())


@functools.cache
def _plain_keys() -> set[str]:
    return _keys(" ".join(_lines("plain_words.txt")))


class Lacks:
    """Of one question. `used` are the links of a tree."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.said = reading, reading.words
        self._unmatched = omissions.unmatched(reading)
        self._matched = {p for link in reading.links for p in link.mentioned_at}
        known = _plain_keys() | _keys(" ".join([reading.title, *reading.grid.headers]))
        self._loose = [
            p for p in self._unmatched if self.said[p].key not in known and self._may_name(p)
        ]

    def absent(self, used: list[Link]) -> Iterator[str]:
        """Words for which the tree plainly takes other rows, or another column."""
        if all(link.role == links.COLUMN for link in used):
            yield from self._restrictions
        yield from (said for said, word in self._other_kinds(used) if word not in _plain_keys())
        yield from self._other_values(used)
        guessed = (x for x in used if x.role == links.COLUMN and x.score < 1)
        if self._attributes and _are_attributes(
            x.leaf.name for x in guessed if x.leaf.value.numbers
        ):
            yield from self._attributes

    def doubts(self, used: list[Link]) -> dict[str, list[str]]:
        """Words that it may have done so for, under the names of their signs."""
        return {
            "lacking measure": self._attributes + [said for said, _ in self._other_kinds(used)],
            "lacking restriction": self._restrictions,
            "lacking modifier": self._modifiers,
            "lacking name": [*self._longer_names(used)],
        }

    def _may_name(self, position: int) -> bool:
        word = self.said[position]
        is_plain = word.quantity or word.text.endswith("est") or units.named(self.said, position)
        return word.text.isalpha() and not is_plain

    def _at(self, position: int) -> str:
        return self.said[position].text.lower() if 0 <= position < len(self.said) else ""

    def _phrase(self, start: int, end: int) -> str:
        return " ".join(word.text for word in self.said[start : end + 1])

    def _opens_phrase(self, position: int) -> bool:
        """Whether it follows a word that a verb would not, as a noun or an adjective does."""
        before = self._at(position - 1)
        is_counted = position > 0 and self.said[position - 1].quantity
        return bool(before in _OPENERS or is_counted or before.endswith("est"))

    @functools.cached_property
    def _restrictions(self) -> list[str]:
        """Lower-case words that seem to pick rows, as in "on clothes" or "did ethan get"."""
        found = (self.said[p].text for p in self._loose if self._at(p - 1) in _RESTRICTING)
        return [text for text in found if text.islower()]

    @functools.cached_property
    def _modifiers(self) -> list[str]:
        """Words that seem to narrow the next, as in "electric cars"."""
        nouns = {p for p in (*self._loose, *self._matched) if self._at(p).isalpha()}
        return [self._at(p) for p in self._loose if self._opens_phrase(p) and p + 1 in nouns]

    @functools.cached_property
    def _attributes(self) -> list[str]:
        """Words such as "width", which ask for a measure that nothing in the table has."""
        asked = [
            (self._at(position), attribute)
            for position in self._unmatched
            for attribute in _attributes()
            if self.said[position].key in attribute.asked and self._at(position - 1) != "so"
        ]
        held = self._held_keys() if asked else set()
        return [text for text, attribute in asked if attribute.held.isdisjoint(held)]

    def _held_keys(self) -> set[str]:
        grid = self.reading.grid
        samples = [line.sample for line in grid.columns if line.sample]
        kinds = ["amount" if each.kind == quantities.MONEY else each.unit for each in samples]
        named = {self.said[position].key for position in self._matched}
        return named | _keys(" ".join([*grid.headers, self.reading.title, *kinds]))

    def _other_kinds(self, used: list[Link]) -> Iterator[tuple[str, str]]:
        """Such as "apple juice" where the tree takes Orange juice, with the key of "Orange"."""
        for link in used:
            if not 0 < link.score < 1 or len(link.matches) > 1 or link.echoes:
                continue
            start, end = link.positions[0], link.positions[-1]
            name = [w.key for w in words.split(link.leaf.name) if mentions.says_something(w)]
            is_last_part = 1 < len(name) <= _SHORT_NAME and name[-1] == self.said[end].key
            if is_last_part and name[0] not in (self.said[start].key, "total"):
                is_verb = self._at(start - 1).endswith("ed") and not self._opens_phrase(start - 1)
                if start - 1 in self._loose and not is_verb:
                    yield self._phrase(start - 1, end), name[0]

    def _other_values(self, used: list[Link]) -> Iterator[str]:
        """Such as "the ground floor", where the tree does not go by the column Floor."""
        covered = {link.column for link in used}
        for link in self.reading.links:
            if link.role == links.COLUMN and link.score == 1 and link.column not in covered:
                start = link.positions[0] - 1
                if start in self._loose and self._opens_phrase(start):
                    yield from [] if link.leaf.value.numbers else [self._phrase(start, start + 1)]

    def _longer_names(self, used: list[Link]) -> Iterator[str]:
        """Such as "paper clips" or "a glue gun", where the tree takes Paper or Glue stick."""
        for link in (x for x in used if x.role == links.CELL and x.matches):
            start, after = link.positions[0], link.positions[-1] + 1
            if after in self._loose and link.selection.size == 1:
                is_part = link.score < 1 and self._opens_phrase(start)
                if is_part or self._at(after).endswith("s"):
                    yield self._phrase(start, after)
