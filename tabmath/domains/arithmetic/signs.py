"""Signs that a tree does or does not fit its plain problem, which `calibration` weighs.

A solver stores its weights under these names, so a renamed sign loses its weight.
"""

import collections
import math
import re
from collections.abc import Container, Iterator
from fractions import Fraction

from tabmath import equations
from tabmath.domains import calibration
from tabmath.domains.arithmetic import words
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.arithmetic.story import Story
from tabmath.domains.programs import Tree
from tabmath.domains.solutions import Solution

_KINDS = ("negative", "whole", "two decimals", "simple fraction", "other")
# Signs are cut off or scaled by these, so that their sizes stay near 1.
_MOST, _USUAL_WORDS, _USUAL_NUMBERS = 3, 30, 2
# Words of a question that hardly ever come without one of these operators.
_TELLING = {
    re.compile(r"\b(more|less|\w+er) .*than|difference|比.*[多少]多少"): "-",
    re.compile(r"\b(left|remain\w*|still)\b|剩"): "-/",
    re.compile(r"\b(each|per|average|every)\b|平均|每"): "/",
    re.compile(r"\b(in all|total|altogether|together|combined)\b|共"): "+*/",
    re.compile(r"\b(percent\w*|fraction|times as)\b|分之几|倍"): "/",
}

type _Term = tuple[Fraction | None, set[str]]  # A value, and what it counts if that is clear.


def kind(value: Fraction) -> str:
    """Whoever sets problems picks numbers that come out well."""
    below = value.denominator
    return _KINDS[(value < 0, below == 1, 100 % below == 0, below <= 30, True).index(True)]


class Judge:
    """Of one example's trees. `known` are the solver's words."""

    def __init__(self, example: Example, known: Container[str]) -> None:
        self.example, self.slots = example, example.reading.slots
        self.story = story = Story(example.reading)
        self.first_slot = FIRST_OPERAND + len(example.constants)
        self.unknown = [p for p, w in enumerate(story.words) if words.is_word(w) and w not in known]
        asked = story.text(story.question)
        self.telling = [signs for cue, signs in _TELLING.items() if cue.search(asked)]
        self.counts_things = bool(re.search(r"how many|(多少|几)[个人本只棵辆名张]", asked))
        # How much of the question each number's own clause has.
        self.nearness = [len(scene & story.asked) for scene in story.scenes]

    def of_question(self) -> dict[str, float]:
        story, asked = self.story, self.story.text(self.story.question)
        unknown = {story.words[place] for place in self.unknown}
        # "How much" and its Chinese fellows are mostly followed by a unit, or by "money".
        untold = "untold thing" if "how many" in asked else "untold unit"
        signs = {
            "any": 1,
            "words": math.log(len(story.words) / _USUAL_WORDS),
            "numbers": math.log(len(self.slots) / _USUAL_NUMBERS),
            "one number": len(self.slots) == 1,
            "unknown words": math.log1p(len(unknown)),
            "unknown words asked": any(place in story.question for place in self.unknown),
            "untold words": min(len(story.untold), _MOST),
            "untold share": len(story.asked - story.told) / max(len(story.asked), 1),
            "nothing told": bool(story.asked) and not story.asked & story.told,
            untold: bool(story.counted) and not story.counted & story.told,
            "untold subject": bool(
                story.subject and not story.tells_of(story.words[story.subject])
            ),
            "no topic": not story.asked,
            "no question": not story.asks,
            "no quantity": not words.QUANTITY.search(asked),
            "several questions": story.words.count("?") > 1,
        }
        return _present(signs)

    def of_tree(self, solution: Solution) -> dict[str, float]:
        if not isinstance(value := solution.value, Fraction):
            return {calibration.NO_VALUE: 1}
        items = self.example.items(solution.tree)
        operators = [item for item in items if isinstance(item, str)]
        constants = sum(FIRST_OPERAND <= token < self.first_slot for token in solution.tree)
        all_whole = all(slot.value.denominator == 1 for slot in self.slots)
        signs = {
            kind(value): 1,
            "zero": not value,
            "part of a thing": self.counts_things and value.denominator > 1,
            "broken from wholes": all_whole and value.denominator > 1,
            "given": any(value == slot.value for slot in self.slots),
            "size": math.log1p(len(operators)),
            "constants": min(constants, _MOST),
            "unheeded": sum(not set(wanted) & set(operators) for wanted in self.telling),
            **{f"has {sign}": 1 for sign in operators},
            **dict.fromkeys(self._of_cues(solution.tree), 1),
            **dict.fromkeys(self._of_steps(solution.tree), 1),
        }
        return _present(signs | self._of_numbers(solution.tree))

    def uses(self, tree: Tree) -> collections.Counter[int]:
        """How often it uses each slot."""
        return collections.Counter(t - self.first_slot for t in tree if t >= self.first_slot)

    def left_out(self, tree: Tree) -> list[int]:
        """The slots whose value it does not use, from them or from elsewhere."""
        used = set(self.example.expression(tree))
        return [index for index, slot in enumerate(self.slots) if slot.value not in used]

    def _of_numbers(self, tree: Tree) -> dict[str, float]:
        story, uses, left_out = self.story, self.uses(tree), self.left_out(tree)
        needed = [index for index in left_out if not self.slots[index].aside]
        near = [self.nearness[index] for index in uses] or [0]
        things = [story.things[index] for index in uses if story.things[index]]
        is_sum = all(token >= FIRST_OPERAND or token < 2 for token in tree)  # Only + and -.
        return {
            "number left out": min(len(needed), _MOST),
            "all numbers used": not needed and len(self.slots) > _USUAL_NUMBERS,
            "aside left out": len(needed) < len(left_out),
            "twin left out": len(uses) + len(left_out) < len(self.slots),
            "number reused": min(uses.total() - len(uses), _MOST),
            "asked thing left out": any(story.things[index] & story.counted for index in needed),
            "nearer left out": any(self.nearness[index] > min(near) for index in needed),
            "as near left out": any(self.nearness[index] == min(near) for index in needed),
            "far number used": min(near) == 0 < max(self.nearness),
            "stray number used": any(self._is_stray(index) for index in uses),
            "other thing summed": is_sum
            and any(thing & story.counted for thing in story.things)
            and any(not thing & story.counted for thing in things),
        }

    def _of_cues(self, tree: Tree) -> Iterator[str]:
        """Hours beside minutes call for a 60, whether or not the solver has that constant."""
        used = [item for item in self.example.expression(tree) if not isinstance(item, str)]
        cues = self.example.cues
        for strength in set(cues.values()):
            is_met = any(cues.get(value) == strength for value in used)
            yield f"{strength} cue {'met' if is_met else 'unmet'}"

    def _is_stray(self, index: int) -> bool:
        """Whether its clause has nothing in common with the question or another number's."""
        scenes = self.story.scenes
        others = self.story.asked.union(*scenes[:index], *scenes[index + 1 :])
        return len(scenes) > _USUAL_NUMBERS and bool(scenes[index]) and not scenes[index] & others

    def _of_steps(self, tree: Tree) -> Iterator[str]:
        found = []

        def leaf(token: int) -> _Term:
            thing = self.story.things[token - self.first_slot] if token >= self.first_slot else ()
            return self.example.operands[token - FIRST_OPERAND].value, set(thing)

        def branch(sign: str, left: _Term, right: _Term) -> _Term:
            value = equations.apply(sign, left[0], right[0])
            if left[1] and right[1]:
                likeness = "like" if left[1] & right[1] else "unlike"
                found.append(f"{likeness} things {'summed' if sign in '+-' else sign}")
            if value is not None and value < 0:
                found.append("negative step")
            if sign in "-/" and left[0] == right[0]:
                found.append("idle step")
            return value, left[1] | right[1] if sign in "+-" else set()

        equations.fold(
            [equations.OPERATORS[t] if t < FIRST_OPERAND else t for t in tree], leaf, branch
        )
        yield from found


def _present(signs: dict[str, float]) -> dict[str, float]:
    return {name: size for name, size in signs.items() if size}
