"""Arithmetic programs as a language model reads and writes them."""

from fractions import Fraction

from tabmath import equations
from tabmath.domains import grammars, notation
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.notation import Call, Node
from tabmath.domains.solutions import Solution
from tabmath.equations import Expression

_SYMBOLS = {sign: "**" if sign == "^" else sign for sign in equations.OPERATORS}
_SIGNS = {symbol: sign for sign, symbol in _SYMBOLS.items()}
# Numbers that a question can need without giving them.
_EVERYDAY = ("1", "2", "3", "4", "7", "10", "12", "24", "60", "100", "1000", "3.14")


def write(expression: Expression) -> str:
    """
    >>> write(equations.parse("240*(1-35%)^2"))
    '240 * (1 - 0.35) ** 2'
    """
    node: Node = equations.fold(expression, lambda number: number, _call)
    return notation.to_text(node)


def _call(sign: str, left: Node, right: Node) -> Node:
    return Call(_SYMBOLS[sign], (left, right))


def run(reply: str, repair: bool) -> Solution:
    """Its numbers stay as they are: one that the question lacks may have been worked out."""
    steps: list[str] = []
    node = notation.read(reply, repair)
    value = _value(node, steps)
    answer = None if value is None else equations.number_text(value)
    return Solution(answer, notation.to_text(node), 1, value, (), answer, tuple(steps))


def _value(node: Node, steps: list[str]) -> Fraction | None:
    if isinstance(node, Fraction):
        return node
    if not (isinstance(node, Call) and node.symbol in _SIGNS):
        raise ValueError(f"{notation.to_text(node)} is not arithmetic.")
    left, right = (_value(argument, steps) for argument in node.arguments)
    result = equations.apply(_SIGNS[node.symbol], left, right)
    if left is not None and right is not None:
        shown = "no value" if result is None else equations.number_text(result)
        steps.append(f"{notation.to_text(Call(node.symbol, (left, right)))}: {shown}")
    return result


def grammar(example: Example) -> str:
    numbers = [notation.to_text(slot.value) for slot in example.reading.slots]
    most = len(numbers) + 1
    bracketed = f'"(" {grammars.chain("operand", _SIGNS, most, fewest=1)} ")"'
    rules = {"operand": [grammars.one_of([*numbers, *_EVERYDAY]), bracketed]}
    return grammars.to_text([grammars.chain("operand", _SIGNS, most)], rules)
