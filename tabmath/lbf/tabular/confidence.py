"""From the network's probabilities to confidence.

The network is too sure of questions unlike those that it learned from. Its odds are flattened, and
lowered for each sign that a tree does not fit its question. The weights are from a logistic fit to
model-written tuning questions, some of which have no answer.
"""

import math
from collections.abc import Container, Sequence

from tabmath import equations
from tabmath.lbf.examples import Tree
from tabmath.lbf.ranking import Solution
from tabmath.lbf.tabular import language, linking
from tabmath.lbf.tabular.examples import TableExample

_FLATTENING = 0.7
_UNFORESEEN = 0.02  # The odds that the right answer is none that the network would think of.
# In nats.
_LEFT_OUT = {linking.CELL: 1.4, linking.COLUMN: 1.0, linking.NUMBER: 0.45}
_GUESSED_COLUMN, _UNKNOWN_WORD, _ODD_VALUE, _CIRCULAR = 0.6, 0.8, 1.0, 4.0


def weigh(example: TableExample, beam: Sequence[Solution], known: Container[str]) -> list[Solution]:
    """The beam, with each tree's share of the confidence. `known` are the vocabulary's words."""
    links, words = example.reading.links, example.reading.words
    matched = {p for link in links for match in link.matches for p in match.positions}
    last = example.reading.sentence_ends[-1]
    others = (word.text for p, word in enumerate(words) if p not in matched and p > last)
    unknown = _UNKNOWN_WORD * sum(text.isalpha() and text.lower() not in known for text in others)
    odds = [
        0
        if each.value is None
        else each.probability**_FLATTENING * math.exp(-_doubt(example, each))
        for each in beam
    ]
    rest = max(1 - sum(each.probability for each in beam if each.value is not None), 0)
    whole = sum(odds) + (rest**_FLATTENING + _UNFORESEEN) * math.exp(unknown)
    return [each._replace(probability=ours / whole) for each, ours in zip(beam, odds, strict=True)]


def _doubt(example: TableExample, solution: Solution) -> float:
    reading, value = example.reading, solution.value
    used = [link for t, link in enumerate(reading.links, example.first_link) if t in solution.tree]
    covered = {p for link in used for match in link.matches for p in match.positions}
    homes = {link.column for link in used if link.role == linking.CELL}

    def is_measure(link: linking.Link) -> bool:
        return link.column in reading.grid.measures

    def is_left_out(link: linking.Link) -> bool:
        if link.score < 1 or covered.intersection(link.positions):
            return False
        if link.positions[0] <= reading.sentence_ends[-1]:  # A story may mention anything.
            return False
        if link.role == linking.COLUMN:
            return is_measure(link) and link.column not in homes
        return link.role == linking.CELL or reading.words[link.positions[0]].in_digits

    def is_guessed(link: linking.Link) -> bool:
        is_only_measure = is_measure(link) and len(reading.grid.measures) == 1
        return link.role == linking.COLUMN and not (
            link.matches or link.column == 0 or is_only_measure
        )

    return (
        sum(_LEFT_OUT[link.role] for link in filter(is_left_out, reading.links))
        + _GUESSED_COLUMN * sum(map(is_guessed, used))
        + _ODD_VALUE * (", " in value if isinstance(value, str) else (value or 0) <= 0)
        + _CIRCULAR * _is_circular(example, solution.tree, used)
    )


def _is_circular(example: TableExample, tree: Tree, used: list[linking.Link]) -> bool:
    """As x - x is, or looking up a cell that the question names."""

    def branch(name: str, left: tuple, right: tuple) -> tuple:
        repeats = left[0] == right[0] and name not in ("count", "*")
        return (name, left[0], right[0]), left[1] or right[1] or repeats

    items = example.items(tree)
    if items[0] == "cell" and language.TOKENS["or"] not in tree:
        asked = [link.column for link in used if link.leaf is items[1]]
        named = [link for link in used if link.role == linking.CELL and link.column in asked]
        if named and not {"except", "through", "after", "before"} & {*items}:
            return True
    return equations.fold(items, lambda leaf: (leaf, False), branch)[1]
