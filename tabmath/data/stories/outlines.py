"""The kinds of story in plots/, and the numbers that one of them can take."""

import dataclasses
import functools
import math
import random
import re
from decimal import Decimal

from tabmath.data.stories import files
from tabmath.data.stories.algebra import Relation
from tabmath.data.stories.blanks import Blanks, pick

type Value = int | Decimal

_LARGEST = (10, 12, 15, 20, 20, 30, 50, 60, 100, 100, 200, 500, 1000, 5000)
OTHER_NUMBER = re.compile(r"#([a-z_]+)")
_WORDING = re.compile(r"(\w+)([>.?]) (.*)")


@dataclasses.dataclass
class Plot:
    title: str
    pools: files.Pools
    relations: list[Relation] = dataclasses.field(default_factory=list)
    tellings: files.Pools = dataclasses.field(default_factory=dict)
    joint_tellings: list[tuple[str, str]] = dataclasses.field(default_factory=list)
    askings: files.Pools = dataclasses.field(default_factory=dict)
    names: list[str] = dataclasses.field(default_factory=list)  # Those worded, in their order.

    def __getitem__(self, option: str) -> list[str]:
        return self.pools.get(option, [])

    @functools.cached_property
    def settings(self) -> list[files.Pools]:
        tables = [each for table in self["use"] for each in files.settings(table)]
        return [each | self.pools for each in tables or [{}]]

    @functools.cached_property
    def common(self) -> list[files.Pools]:
        """The words that any story may use, with each set of times that this one can."""
        return [files.settings("common")[0] | times for times in files.settings("times")]


@functools.cache
def plots() -> list[Plot]:
    """Each as many times as its weight."""
    read = [_read(title, lines) for title, lines in files.blocks("plots")]
    return [plot for plot in read for _ in range(int(plot["weight"][0]))]


def _read(title: str, lines: list[str]) -> Plot:
    plot = Plot(title, files.pools(lines))
    for line in lines:
        if wording := _WORDING.fullmatch(line):
            name, use, template = wording.groups()
            if use == "." and OTHER_NUMBER.search(template):
                plot.joint_tellings.append((name, template))
                continue
            if name not in (*plot.names, "opening"):
                plot.names.append(name)
            if use != "?":
                plot.tellings.setdefault(name, []).append(template)
            if use != ".":
                plot.askings.setdefault(name, []).append(template)
        elif " = " in line:
            names, signs = line.split()[::2], line.split()[1::2]
            numbers = (-1, *(-1 if sign == "-" else 1 for sign in signs))
            plot.relations.append(Relation("*" if "*" in signs else "+", tuple(names), numbers))
    return plot


def without(absent: set[str], relations: list[Relation]) -> list[Relation]:
    """Absent terms leave a sum. A product with an absent factor is added to `absent`."""
    kept = []
    for relation in relations:
        if absent.isdisjoint(relation.names):
            kept.append(relation)
        elif relation.operator == "*" or relation.names[0] in absent:
            absent.add(relation.names[0])
        else:
            terms = zip(relation.names, relation.signs, strict=True)
            names, signs = zip(*(term for term in terms if term[0] not in absent), strict=True)
            kept.append(Relation("+", names, signs))
    return kept


class Sizes:
    """Draws a story's numbers, all on one scale so that size does not show which ones matter."""

    def __init__(self, plot: Plot, blanks: Blanks, draw: random.Random) -> None:
        self.plot, self.blanks, self.draw = plot, blanks, draw
        most = int(blanks.pools["most"][0])
        self.largest = pick([size for size in _LARGEST if size <= most], draw)
        self.largest_small = pick((9, 9, 12, 12, 20, 40) if most > 50 else (9,), draw)
        has_decimals = "decimals" in blanks.pools and draw.random() < 0.2
        self.places = int(blanks["decimals"]) if has_decimals else 0

    def values(self, names: list[str], relations: list[Relation]) -> dict[str, Value] | None:
        """Positive ones that satisfy the relations, if a few tries find any."""
        every = dict.fromkeys([*names, *(name for each in relations for name in each.names)])
        results = {relation.names[0] for relation in relations}
        free = [name for name in every if name not in results]
        for _ in range(12):
            values = {name: self._value(name) for name in free}
            if all(_apply(relation, values) for relation in relations):
                return values
        return None

    def _value(self, name: str) -> Value:
        low, high = max(2, self.largest // 20), self.largest
        if f"{name}_size" in self.blanks.pools:
            low, high = map(int, self.blanks[f"{name}_size"].split("-"))
        elif name in self.plot["small"]:
            low, high = 2, self.largest_small
        whole = low + int(self.draw.random() * (high - low + 1))
        if not self.places or name in self.plot["small"]:
            return whole
        return whole - Decimal(self.draw.randrange(10**self.places)).scaleb(-self.places)


def _apply(relation: Relation, values: dict[str, Value]) -> bool:
    """Works out the result. False if a sum runs out on the way."""
    result, *names = relation.names
    if relation.operator == "*":
        values[result] = math.prod(values[name] for name in names)
        return True
    values[result] = 0
    for name, sign in zip(names, relation.signs[1:], strict=True):
        values[result] += sign * values[name]
        if values[result] <= 0:
            return False
    return True
