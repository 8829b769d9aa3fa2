"""One story: its quantities, their values, how they are related, and how each is worded."""

import random

from tabmath.data.stories import facts, files, outlines
from tabmath.data.stories.algebra import Relation
from tabmath.data.stories.blanks import Blanks, pick
from tabmath.data.stories.facts import Fact


class Story:
    """To the plot's own quantities it adds twins, which are about another thing or owner, and
    differences and sums. `values` is empty if no numbers were found that fit."""

    def __init__(self, plot: outlines.Plot, draw: random.Random) -> None:
        self.plot, self.draw = plot, draw
        self.blanks = Blanks(pick(plot.common, draw) | pick(plot.settings, draw), draw)
        self.tense = self.blanks["tense"]
        absent = {n for group in plot["optional"] if draw.random() < 0.6 for n in group.split()}
        self.relations = outlines.without(absent, plot.relations)
        self.order = [name for name in plot.names if name not in absent]
        tellable = plot.tellings.keys() - plot["unnumbered"]
        self.tellable = [name for name in self.order if name in tellable]
        self.twins: dict[str, tuple[str, Blanks]] = {}
        self.comparisons: dict[str, tuple[str, str, str]] = {}  # Larger, smaller, more or times.
        self.sums: dict[str, list[str]] = {}
        self._wordings: dict[str, Fact | str] = {}

        sizes = outlines.Sizes(plot, self.blanks, draw)
        self.values = sizes.values(self.order, self.relations) or {}
        if not self.values:
            return
        if plot["ratio"]:
            name, larger, smaller = plot["ratio"]
            self.comparisons[name] = larger, smaller, "times"
            self.order.append(name)
            self.tellable.append(name)
        if plot["twin"] and draw.random() < 0.6:
            self._add_twins(sizes.values(self.order, self.relations) or {})
        for names in self._present("compare"):
            self._add_difference(draw.sample(names, 2), tellable=draw.random() < 0.5)
            if len(names) > 2:
                self._add_difference(draw.sample(names, 2), tellable=draw.random() < 0.25)
        for names in self._present("contrast"):
            self._add_difference(draw.sample(names, 2))
        for names in self._present("add"):
            self._add_sum(draw.sample(names, 2))

    def wording(self, name: str) -> Fact | str:
        """How it is told."""
        if name not in self._wordings:
            self._wordings[name] = self._word(name)
        return self._wordings[name]

    def text(self, template: str) -> str:
        return facts.inflected(self.blanks.fill(template), self.tense)

    def question(self, name: str, is_mentioned: bool, noun_is_plain: bool) -> str | None:
        """None if it cannot be put into words."""
        asked: Fact | str | None = None
        if name in self.comparisons:
            *pair, how = self.comparisons[name]
            if both := self._facts(pair):
                asked = facts.comparing_question(both[0], both[1], how, self.draw)
        elif name in self.sums:
            parts = self._facts(self.sums[name])
            asked = facts.total(parts, self.draw) if parts else None
        else:
            original, blanks = self.twins.get(name, (name, self.blanks))
            if original not in self.plot.askings:
                return None
            # An event's wordings need not mean the same, so it is asked for as it was told.
            if is_mentioned and isinstance(self.wording(name), Fact):
                asked = self.wording(name)
            else:
                template = pick(self.plot.askings[original], self.draw)
                if name in self.twins and "#" in template:
                    return None  # The other number would belong to the original.
                asked = facts.read(blanks.fill(template), self.tense)
        return facts.question(asked, self.draw, noun_is_plain) if isinstance(asked, Fact) else asked

    def _word(self, name: str) -> Fact | str:
        if name in self.comparisons:
            *pair, how = self.comparisons[name]
            first, second = self._facts(pair)
            if how == "more" and self.draw.random() < 0.45:
                first, second, how = second, first, "fewer"
            return facts.comparison(first, second, how, self.draw)
        return facts.read(self.blanks.fill(self._template(name)), self.tense)

    def _template(self, name: str) -> str:
        templates = self.plot.tellings.get(name) or self.plot.askings[name]
        return pick(files.variants(pick(templates, self.draw)), self.draw)

    def _facts(self, names: list[str]) -> list[Fact]:
        """Empty unless all are facts, and all or none are about money."""
        found = [each for name in names if isinstance(each := self.wording(name), Fact)]
        is_alike = len({each.noun == facts.MONEY for each in found}) == 1
        return facts.aligned(found) if len(found) == len(names) and is_alike else []

    def _present(self, option: str) -> list[list[str]]:
        groups = ([n for n in group.split() if n in self.order] for group in self.plot[option])
        return [names for names in groups if len(names) > 1]

    def _add_twins(self, values: dict[str, outlines.Value]) -> None:
        """A `twin` entry is a blank, then the quantities that may be told with it changed."""
        blank, *names = pick(self.plot["twin"], self.draw).split()
        names = [name for name in names if name in values]
        blanks = self.blanks.with_another(blank)
        for name in self.draw.sample(names, min(len(names), pick((1, 1, 1, 2), self.draw))):
            twin = f"{name}'"
            template, is_alike = self._template(name), self.draw.random() < 0.75
            self._wordings[twin] = facts.read(blanks.fill(template), self.tense)
            if is_alike:
                self._wordings[name] = facts.read(self.blanks.fill(template), self.tense)
            self.twins[twin], self.values[twin] = (name, blanks), values[name]
            self.order.insert(self.order.index(name) + (self.draw.random() < 0.5), twin)
            self.tellable.append(twin)
            if is_alike and self.draw.random() < 0.3:
                self._add_difference([name, twin])
            if is_alike and "each" not in template and self.draw.random() < 0.2:
                self._add_sum([name, twin])

    def _add_difference(self, pair: list[str], tellable: bool = False) -> None:
        larger, smaller = sorted(pair, key=self.values.__getitem__, reverse=True)
        name = f"{larger}-{smaller}"
        if name in self.values or self.values[larger] == self.values[smaller]:
            return
        self.values[name] = self.values[larger] - self.values[smaller]
        self.relations.append(Relation("+", (name, larger, smaller), (-1, 1, -1)))
        self.comparisons[name] = larger, smaller, "more"
        if tellable and self._facts([larger, smaller]):
            self.order.append(name)
            self.tellable.append(name)

    def _add_sum(self, names: list[str]) -> None:
        names.sort(key=self.order.index)
        name = "+".join(names)
        self.values[name] = sum(self.values[each] for each in names)
        self.relations.append(Relation("+", (name, *names), (-1, 1, 1)))
        self.sums[name] = names
