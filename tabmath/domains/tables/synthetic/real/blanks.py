"""What the blanks of both files of rules have in common."""

import random
import re
from collections.abc import Callable, Sequence
from typing import Any

from tabmath.domains.tables.synthetic import grammar, lexicon
from tabmath.domains.tables.synthetic.real.fields import Table
from tabmath.domains.tables.synthetic.variables import Unsuited

_ASIDES = re.compile(r"\s*(\([^()]*\)|\[[^][]*\]|[*†‡]+)")


class Blanks:
    """One question's choices. A variable is drawn when it is first needed, to suit that form."""

    FILE: str

    def __init__(self, draw: random.Random, table: Table) -> None:
        self.draw, self.table = draw, table
        self.spoken: list[tuple[Any, Any]] = []  # Each variable, and what it stands for.

    def thing(self, name: str, form: str, scope: dict[str, str]) -> Any:
        """A Field, a Value, the text of a number, or an operator or constant."""
        raise NotImplementedError

    def said(self, thing: Any, form: str) -> str:
        raise NotImplementedError

    def holds(self, condition: str) -> object:
        raise NotImplementedError

    def finished(self, text: str) -> str:
        """The question as a person would type it."""
        raise NotImplementedError

    def text(self, name: str, form: str, scope: dict[str, str]) -> str:
        if name == "any":
            return self.any(lexicon.names()[form])
        if name in ("if", "unless"):
            return self.need(bool(self.holds(form)) == (name == "if"))
        return self.said(self.thing(scope.get(name, name), form, scope), form)

    def items(self, name: str, scope: dict[str, str]) -> list[Any]:
        return [self.thing(scope.get(name, name), "", scope)]

    def any[T](self, options: Sequence[T]) -> T:
        if not options:
            raise Unsuited
        return self.draw.choice(options)

    def need(self, condition: object) -> str:
        return self.any([""] if condition else [])

    def chance(self, share: float) -> bool:
        return self.draw.random() < share

    def bound(self, key: Any, options: Callable[[], Sequence[Any]], shared: bool = False) -> Any:
        """What a variable stands for. Unless `shared`, no other stands for the same."""
        for known, thing in self.spoken:
            if known == key:
                return thing
        taken = [] if shared else [thing for _, thing in self.spoken]
        thing = self.any([option for option in options() if option not in taken])
        self.spoken.append((key, thing))
        return thing

    def once[T](self, key: Any, work: Callable[[], T]) -> T:
        """Works a thing out once for the table."""
        if key not in self.table.found:
            self.table.found[key] = work()
        return self.table.found[key]

    def words(self, symbol: str) -> str:
        """Those of a symbol that has no tree, or none if its rule does not suit."""
        try:
            rule = self.any(grammar.rules(self.FILE)[symbol])
            return grammar.expand(self, rule, {}, self.FILE)[0]
        except Unsuited:
            return ""


def bare(text: str) -> str:
    """Without brackets, footnote marks and quotes.

    >>> bare('"Area" (km2)[a]*')
    'Area'
    """
    return _ASIDES.sub("", text).replace('"', "").strip(" :,") or text


def plural(noun: str) -> str:
    """
    >>> [plural(noun) for noun in ("city", "match", "day", "points")]
    ['cities', 'matches', 'days', 'points']
    """
    if re.search(r"(ss|ch|sh|x)$", noun):
        return f"{noun}es"
    if re.search(r"(s|ed|\W| by)$", noun):
        return noun
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
