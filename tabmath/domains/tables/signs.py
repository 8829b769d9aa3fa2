"""Signs that a tree does or does not fit its question, which `calibration` weighs."""

import collections
import functools
import math
import re
from collections.abc import Container, Iterator

from tabmath.domains.solutions import Solution
from tabmath.domains.tables import cues, links, mentions, operators
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.links import Link
from tabmath.domains.tables.selections import Selection
from tabmath.domains.tables.traces import Node
from tabmath.tables import quantities
from tabmath.tables.lines import Line

_ASKED = re.compile(
    r"how (?:many|much|long)|(?:what|which) (?:year|date|percent)|\bwho|when|where|which|what"
    r"|number of|^(?:name|list|tell)|^(?:is|was|are|were|did|does|do|has)\b"
)
_PLURAL = re.compile(r"(?:which|what) (?:\w+ )?\w+[^su]s\b|(?:what|who|which) (?:are|were)|list\b")
# Words that hardly ever come without one of these operators.
_TELLING = {
    r"average|\bmean\b": {"mean", "meanby", "rowmeans", "/"},
    r"differen[tc]e|how (many|much) (more|less|fewer)": {"-", "gap", "since", "range", "spread"},
    r"\b(after|next|below)\b": {"next", "after", "previous", "where>", "where<"},
    r"\b(before|previous|above)\b": {"previous", "before", "next", "where<", "where>"},
    r"\bsame\b": {"same", "equal", "=", "where="},
    r"\bnot\b|n't|other than|besides|except": {"except", "blank", "where<", "where<=", "where>="},
    r"consecutive|in a row": {"streak"},
    r"percent": {"percent", "growth", "drop", "raised", "lowered"},
    r"\bmost\b|\w{3}est\b": {"largest", "smallest", "max", "min", "commonest", "rarest", "top"},
    r"\bfirst\b": {"first", "order", "smallest", "min", "where="},
    r"\blast\b": {"last", "order", "largest", "max"},
}


class Judge:
    """Of one example's trees."""

    def __init__(self, example: TableExample) -> None:
        self.example, self.reading = example, example.reading
        self.text = example.problem.question.lower()
        self.asked = found[0] if (found := _ASKED.search(self.text)) else "nothing"
        self.offers = "with or" if " or " in self.text else "with no or"
        self.uncued = cues.missing(self.text)
        self.telling = [names for words, names in _TELLING.items() if re.search(words, self.text)]

    def of_question(self, known: Container[str]) -> dict[str, float]:
        """`known` are the solver's words."""
        reading, strange = self.reading, self.strange_words(known)
        said = [word for _, word in self._unmatched if mentions.says_something(word)]
        capitals = [w for p, w in self._unmatched if p > 1 and w.text.istitle()]
        return {
            "any": 1,
            f"asks {self.asked}": 1,
            "unknown words": min(len(strange), 3),
            "unmatched words": math.log1p(len(said)),
            "unmatched names": min(len(capitals), 2),
            "rows": math.log10(min(reading.grid.height, 100)),
            "statement": bool(reading.grid.header_line.numbers),
            "sections": reading.grid.sections is not None,
        }

    @functools.cached_property
    def _unmatched(self) -> list:
        reading = self.reading
        matched = {p for link in reading.links for match in link.matches for p in match.positions}
        last = reading.sentence_ends[-1]
        return [(p, w) for p, w in enumerate(reading.words) if p not in matched and p > last]

    def strange_words(self, known: Container[str]) -> list[str]:
        texts = (word.text for _, word in self._unmatched)
        return [text for text in texts if text.isalpha() and text.lower() not in known]

    def of_tree(self, solution: Solution) -> dict[str, float]:
        root = self.example.tracer.run(self.example.items(solution.tree))
        used, signs = self.used(solution), collections.defaultdict[str, float](float)
        tokens = self.example.language.tokens
        names = {name for name, token in tokens.items() if token in solution.tree}
        for link in self.left_out(used):
            kind = link.kind or link.role
            signs[f"{kind} left out" if link.score == 1 else f"partial {kind} left out"] += (
                link.score
            )
        for link in used:
            signs[f"{link.kind or link.role} used"] += 1
            signs[f"weak {link.role}"] += 1 - link.score
        signs["guessed column"] = len(self.guessed(used))
        signs["uncued"] = len(names & self.uncued)
        signs["unheeded"] = sum(not names & wanted for wanted in self.telling)
        signs["size"] = len(solution.tree) / 4
        found = [f"has {name}" for name in sorted(names)] + [*self._of_value(solution, root, used)]
        for name in found + [name for node in root.branches() for name in self._of_node(node)]:
            signs[name] = 1
        return {name: size for name, size in signs.items() if size}

    def used(self, solution: Solution) -> list[Link]:
        numbered = enumerate(self.reading.links, self.example.first_link)
        return [link for token, link in numbered if token in solution.tree]

    def guessed(self, used: list[Link]) -> list[Link]:
        """Columns that the question does not name, where there was a choice."""
        measures = self.reading.grid.measures
        plain = (0, *measures) if len(measures) == 1 else (0,)
        return [x for x in used if x.role == links.COLUMN and not (x.matches or x.column in plain)]

    def left_out(self, used: list[Link]) -> Iterator[Link]:
        """What the question proper names and the tree lacks. A story may mention anything."""
        reading = self.reading
        covered = {p for link in used for match in link.matches for p in match.positions}
        homes = {0, *(link.column for link in used if link.role == links.CELL)}
        for link in sorted(reading.links, key=lambda link: -link.score):
            if not link.matches or link.positions[0] <= reading.sentence_ends[-1]:
                continue
            if covered.issuperset(link.positions) or (
                link.role == links.COLUMN and link.column in homes
            ):
                continue
            if link.role != links.NUMBER or reading.words[link.positions[0]].in_digits:
                covered.update(link.positions)
                yield link

    def _of_value(self, solution: Solution, root: Node, used: list[Link]) -> Iterator[str]:
        value = solution.value
        yield f"root {root.name}"
        yield f"{self.asked} gives {_kind(solution, root)}"
        if isinstance(value, str) and len(solution.items) > 1:
            yield "list" if _PLURAL.search(self.text) else "odd value"
            yield from ["long list"] * (len(solution.items) > 4)
        elif value is not None and not isinstance(value, str):
            yield from ["zero"] * (value == 0) + ["negative"] * (value < 0)
            yield from [f"count of {min(value, 3)}"] * (root.name == "count")
        if root.name in ("cell", "commonest", "rarest", "total") and not root.children[0].name:
            yield from self._of_source(root, used)

    def _of_source(self, root: Node, used: list[Link]) -> Iterator[str]:
        """About the column that the answer is taken from."""
        column = next((link for link in used if link.leaf is root.items[1]), None)
        named = [x for x in self.reading.links if x.role == links.COLUMN and x.score > 0.4]
        if column and named:
            earliest = min(named, key=lambda link: link.matches[0].positions)
            place = "first" if column is earliest else "later" if column.matches else "never"
            yield f"{root.name} of the column named {place}"
        cells = (x for x in self.reading.links if x.role == links.CELL and x.score > 0.5)
        answered = getattr(root.result, "items", ())
        if any(link.leaf.name in answered for link in cells):
            yield f"echo {self.offers}"
            yield from ["circular"] * (self.offers == "with no or")
        elif root.name != "total":
            yield f"no echo {self.offers}"

    def _of_node(self, node: Node) -> Iterator[str]:
        known, (left, right), result = (
            operators.OPERATORS[str(node.name)],
            node.operands(),
            node.result,
        )
        if node.children[0].items == node.children[1].items and node.name != "count":
            yield "circular"
        if isinstance(result, Selection):
            yield from ["empty"] * (not result.size)
            yield from ["idle"] * bool(result.size > 2 and result.size == result.grid.body.sum())
            yield from ["tie"] * (node.name in ("largest", "smallest") and result.size > 1)
        if known.left == operators.NUMBERS and isinstance(left, Line) and left.numbers:
            yield from [f"{node.name} of loose numbers"] * left.numbers.loose
            yield from ["gaps"] * bool((left.body > left.numbers.known).any())
            if node.name == "total" and right and right.size > 1:
                yield "sum of years" if left.holds_years else "sum"
        samples = (each.sample if isinstance(each, Line) else each for each in (left, right))
        if len(styles := [each for each in samples if isinstance(each, quantities.Quantity)]) == 2:
            kinds = {each.kind for each in styles} - {quantities.NUMBER, quantities.FRACTION}
            unlike = known.like_units and len(kinds) > 1 and quantities.TIME not in kinds
            both_money = all(each.kind == quantities.MONEY for each in styles)
            yield from ["unlike units"] * (unlike or (both_money and known.symbol == "*"))


def _kind(solution: Solution, root: Node) -> str:
    number = getattr(root.result, "quantity", root.result)
    if isinstance(root.result, bool):
        return "yes or no"
    if root.name in ("count", "distinct", "streak"):
        return "a count"
    if not isinstance(number, quantities.Quantity):
        return "text"
    if number.kind in (quantities.DATE, quantities.TIME, quantities.PERCENT):
        return number.kind
    if quantities.may_be_year(number.value):
        return "a year"
    return "a whole number" if number.value.denominator == 1 else "a fraction"
