"""Signs that a tree does or does not fit its question, which `calibration` weighs."""

import collections
import math
import re
from collections.abc import Container, Iterator

from tabmath.domains.solutions import Solution
from tabmath.domains.tables import cues, filters, links, omissions, operators, profiles, summaries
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
_BY_ORDER = {"next", "previous", "after", "before", "first", "last", "order"}
_ONWARD = {"next", "after", "last", "largest"}
_LATER, _LISTED = r"after|next|last|below|follow", r"list|above|below|top|bottom|chart|table"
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
    """Of one example's trees. `known` are the solver's words."""

    def __init__(self, example: TableExample, known: Container[str]) -> None:
        self.example, self.reading = example, example.reading
        self.text = example.problem.question.lower()
        self.asked = found[0] if (found := _ASKED.search(self.text)) else "nothing"
        self.offers = "with or" if " or " in self.text else "with no or"
        self.uncued = cues.missing(self.text)
        self.telling = [names for words, names in _TELLING.items() if re.search(words, self.text)]
        self.unmatched = omissions.unmatched(self.reading)
        self.doubts = {
            "unknown words": min(len(omissions.unknown_words(self.reading, known)), 3),
            "unmatched words": math.log1p(len(self.unmatched)),
            "unmatched names": min(len(omissions.unknown_names(self.reading)), 2),
        }

    def of_question(self) -> dict[str, float]:
        grid = self.reading.grid
        loose = sum(bool(line.numbers and line.numbers.loose) for line in grid.columns)
        return self.doubts | {
            "any": 1,
            f"asks {self.asked}": 1,
            "rows": math.log10(min(grid.height, 100)),
            "columns": math.log(len(grid.columns) / 4),
            "loose columns": math.log1p(loose),
            "statement": bool(grid.header_line.numbers),
            "sections": grid.sections is not None,
        }

    def of_tree(self, solution: Solution) -> dict[str, float]:
        root = self.example.tracer.run(self.example.items(solution.tree))
        used = self.example.links_in(solution.tree)
        names = {n for n, token in self.example.language.tokens.items() if token in solution.tree}
        signs = self._of_links(used) | {
            "uncued": len(names & self.uncued),
            "unheeded": sum(not names & wanted for wanted in self.telling),
            "size": len(solution.tree) / 4,
        }
        if root.name in ("count", "distinct"):  # People miscount, and so do answer keys.
            signs["long count"] = math.log1p(min(float(solution.value or 0), 50))
        elif isinstance(solution.value, str):
            signs["long text"] = math.log(max(len(solution.value.split()), 1))
        found = [f"has {name}" for name in sorted(names)] + [*self._of_value(solution, root, used)]
        found += self._of_order(names)
        found += [name for node in root.branches() for name in self._of_node(node)]
        return {name: size for name, size in (signs | dict.fromkeys(found, 1)).items() if size}

    def _of_order(self, names: set[str]) -> list[str]:
        """Where the newest row comes first, "before" may mean below."""
        trend = profiles.time_trend(self.reading.grid)
        if not names & _BY_ORDER or trend in ("rises", "counts up"):
            return []
        goes_on, says_on = bool(names & _ONWARD), bool(re.search(_LATER, self.text))
        way = "of the list" if re.search(_LISTED, self.text) else "of time"
        agrees = "with" if goes_on == says_on else "against"
        return [f"{agrees} the words {way}, where time is {trend or 'absent'}"]

    def _of_links(self, used: list[Link]) -> dict[str, float]:
        signs = collections.defaultdict[str, float](float)
        for link in omissions.left_out(self.reading, used):
            is_year = link.role == links.NUMBER and filters.is_year(link.leaf.value)
            kind = "year" if is_year else link.kind or link.role
            signs[f"{'partial ' * (link.score < 1)}{kind} left out"] += link.score
        for link in used:
            signs[f"{link.kind or link.role} used"] += 1
            signs[f"weak {link.role}"] += 1 - link.score
            signs[f"rival {link.role}"] = max(
                signs[f"rival {link.role}"], bool(omissions.rivals(self.reading, link))
            )
            if link.role == links.CELL and 0 < link.score < 1:  # Pineapple juice, for Lime juice.
                signs["other first word"] += link.positions[0] - 1 in self.unmatched
        signs["guessed column"] = len(omissions.guessed_columns(self.reading, used))
        gaps = {
            "no row named": not any(link.role != links.COLUMN for link in used),
            "no column named": not any(x.role == links.COLUMN and x.matches for x in used),
            "guessed column": bool(signs["guessed column"]),
        }
        crossed = {f"{a}, {b}": gaps[a] * size for a in gaps for b, size in self.doubts.items()}
        return dict(signs) | crossed

    def _of_value(self, solution: Solution, root: Node, used: list[Link]) -> Iterator[str]:
        value = solution.value
        yield f"root {root.name}"
        yield f"{self.asked} gives {_kind(solution, root)}"
        if isinstance(value, str) and len(solution.items) > 1:
            yield "list" if _PLURAL.search(self.text) else "odd value"
            yield from ["long list"] * (len(solution.items) > 4)
        elif isinstance(value, str):
            yield from ["text in parts"] * bool(re.search(r"[,(/]| [-–] ", value))
            yield from ["text after a marker"] * bool(re.match(r"(at|vs\.?) |[@#]", value))
        elif value is not None and not isinstance(value, str):
            yield from ["zero"] * (value == 0) + ["negative"] * (value < 0)
            yield from [f"count of {min(value, 3)}"] * (root.name == "count")
        added = [n.items for n in root.branches() if n.name == "total" and "/" not in root.items]
        yield from ["circular"] * ("+" in root.items and len(set(added)) < len(added))
        sums = [n for n in root.branches() if n.name == "total" and n is not root]
        if any((rows := n.operands()[1]) and rows.along and rows.size > 1 for n in sums):
            yield "sum within"
        if root.name == "count":
            yield from self._of_count(root)
        if root.name in ("cell", "commonest", "rarest", "total") and not root.children[0].name:
            yield from self._of_source(root, used)

    def _of_count(self, root: Node) -> Iterator[str]:
        """Whether the things that the question names are one to a row."""
        named = (x for x in self.reading.links if x.role == links.COLUMN and x.score > 0.4)
        counted = min(named, key=lambda link: link.matches[0].positions, default=None)
        if counted and (rows := root.operands()[1]):
            things = summaries.distinct(counted.leaf.value, rows)
            yield from ["count with repeats"] * bool(things and things.value != rows.size)
            yield from ["count of a measure"] * (counted.column in self.reading.grid.measures)
        yield from ["count of all"] * (root.children[1].result is root.children[0].result)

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
        if (
            node.name in ("next", "previous", "after", "before", "same")
            and right
            and right.size > 1
        ):
            yield "several rows as one"
        if isinstance(result, Selection):
            yield from ["empty"] * (not result.size)
            yield from ["idle"] * bool(result.size > 2 and result.size == result.grid.body.sum())
            yield from ["tie"] * (node.name in ("largest", "smallest") and result.size > 1)
        if known.left == operators.NUMBERS and isinstance(left, Line) and left.numbers:
            yield from [f"{node.name} of loose numbers"] * left.numbers.loose
            yield from ["gaps"] * bool((left.body > left.numbers.known).any())
            if node.name == "total" and right and right.size > 1:
                yield "sum of years" if left.holds_years else "sum"
                yield from ["sum of all"] * (right.along is None)
        samples = (each.sample if isinstance(each, Line) else each for each in (left, right))
        if len(styles := [each for each in samples if isinstance(each, quantities.Quantity)]) == 2:
            kinds = {each.kind for each in styles} - {quantities.NUMBER, quantities.FRACTION}
            unlike = known.like_units and len(kinds) > 1 and quantities.TIME not in kinds
            both_money = all(each.kind == quantities.MONEY for each in styles)
            yield from ["unlike units"] * (unlike or (both_money and known.symbol == "*"))


def _kind(solution: Solution, root: Node) -> str:
    number = getattr(root.result, "quantity", root.result)
    if str(solution.value).lower() in ("yes", "no", "yes, no", "no, yes"):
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
