"""Arithmetic expressions as prefix tuples of operators and exact numbers."""

import ast
import operator
import random
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction

from tabmath import limits

OPERATORS = ("+", "-", "*", "/", "^")
TOLERANCE = Fraction(1, 10_000)  # How near the answer a right value lies, as in the LBF code.
LARGEST = 3 * 10**38  # Near the end of float32, so that the host and the device agree.
MAX_CHARACTERS = 500

type Expression = tuple[str | Fraction, ...]

_NODES = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_PLAIN = str.maketrans("[]{}×÷−#", "()()*/-?")  # To Python, # would open a comment.
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_ATOM = 4
_MOST_EXACT_BITS = 4096


def parse(text: str) -> Expression:
    """Reads an equation such as `x=(11-1)*2`, with numbers as Math23K writes them too.

    >>> value(parse("x=[2((3)/(4))+25%]^2"))
    Fraction(9, 1)
    """
    limits.check(len(text), MAX_CHARACTERS, "characters", "equation")
    numbers: dict[str, Fraction] = {}

    def name_number(match: re.Match[str]) -> str:
        name = f"number{len(numbers)}"
        numbers[name] = Fraction(match[1]) / (100 if match[2] else 1)
        return f" {name} "

    def walk(node: ast.expr) -> Expression:
        match node:
            case ast.Name(id=name) if name in numbers:
                return (numbers[name],)
            case ast.BinOp(left, sign, right) if type(sign) in _NODES:
                return (_NODES[type(sign)], *walk(left), *walk(right))
            case ast.UnaryOp(ast.USub(), operand):
                first, *rest = walk(operand)
                return (-first,) if isinstance(first, Fraction) else ("-", Fraction(), first, *rest)
        raise SyntaxError

    source = unicodedata.normalize("NFKC", text.replace("²", "^2").replace("³", "^3"))
    source = re.sub(r"^\s*[xX]\s*=", "", source).translate(_PLAIN).replace("^", "**")
    source = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", source)
    source = re.sub(r"(\d+)(\(\(\d+\)/\(\d+\)\)|\(\d+/\d+\))", r"(\1+\2)", source)
    source = re.sub(r"(\d+\.?\d*|\.\d+)(%)?", name_number, source)
    try:
        return walk(ast.parse(source.strip(), mode="eval").body)
    except (SyntaxError, ValueError):
        raise ValueError(f"{text!r} is not an arithmetic expression.") from None


def fold[Leaf, Result](
    prefix: Sequence[str | Leaf],
    leaf: Callable[[Leaf], Result],
    branch: Callable[[str, Result, Result], Result],
) -> Result:
    """Works a prefix tree out from its leaves up. Every text in it is an operator."""
    stack: list[Result] = []
    for item in reversed(prefix):
        if not isinstance(item, str):
            stack.append(leaf(item))
        elif len(stack) > 1:
            stack.append(branch(item, stack.pop(), stack.pop()))
        else:
            raise ValueError(f"The operator {item} lacks an operand.")
    if len(stack) != 1:
        raise ValueError(f"The items make {len(stack)} trees, not one.")
    return stack[0]


def apply(sign: str, left: Fraction | None, right: Fraction | None) -> Fraction | None:
    """None stands for a division by zero, a complex power or an overflow."""
    if left is None or right is None:
        return None
    functions = (operator.add, operator.sub, operator.mul, operator.truediv, _power)
    try:
        result = functions[OPERATORS.index(sign)](left, right)
    except ArithmeticError:
        return None
    if abs(result) > LARGEST:
        return None
    return result if _bits(result) <= _MOST_EXACT_BITS else _rounded(float(result))


def _bits(number: Fraction) -> int:
    return max(abs(number.numerator), number.denominator).bit_length()


def _rounded(number: float) -> Fraction:
    return Fraction(f"{number:.15g}")


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    whole = exponent.denominator == 1
    if (base < 0 and not whole) or base == exponent == 0:
        raise ArithmeticError
    if whole and _bits(base) * abs(exponent) <= _MOST_EXACT_BITS:
        return base**exponent.numerator
    return _rounded(float(base) ** float(exponent))


def value(expression: Expression) -> Fraction | None:
    """Exact, except for roots and vast powers, which have 15 digits. None if it has no value."""
    return fold(expression, lambda number: number, apply)


def reaches(result: Fraction | None, answer: Fraction | None, within: Fraction = TOLERANCE) -> bool:
    return result is not None and answer is not None and abs(result - answer) <= within


def same_function(first: Expression, second: Expression, variables: Collection[Fraction]) -> bool:
    """Whether they still agree when each of `variables` becomes another number."""
    draw = random.Random(0)
    others: dict[str | Fraction, Fraction] = {
        number: number * Fraction(draw.randrange(1001, 1999), 1000) for number in sorted(variables)
    }
    one, other = (value(tuple(others.get(x, x) for x in items)) for items in (first, second))
    return one is not None and other is not None and abs(one - other) <= abs(one) / 10**9


def number_text(number: Fraction, as_fraction: bool = False) -> str:
    """Unrounded: a decimal where one is exact, or else a reduced fraction."""
    places = next((n for n in range(40) if 10**n % number.denominator == 0), None)
    if as_fraction or not places:
        return str(number)
    whole, decimals = divmod(int(abs(number) * 10**places), 10**places)
    return f"{'-' if number < 0 else ''}{whole}.{decimals:0{places}}"


def to_text[Leaf](prefix: Sequence[str | Leaf], write: Callable[[Leaf], str]) -> str:
    """Infix, with the brackets that the tree's shape needs."""

    def leaf(item: Leaf) -> tuple[str, int]:
        text = write(item)
        return f"({text})" if "/" in text or text.startswith("-") else text, _ATOM

    def branch(sign: str, left: tuple[str, int], right: tuple[str, int]) -> tuple[str, int]:
        level = _PRECEDENCE[sign]
        first = f"({left[0]})" if left[1] < level + (sign == "^") else left[0]
        second = f"({right[0]})" if right[1] <= level else right[0]
        return f"{first} {sign} {second}", level

    return fold(prefix, leaf, branch)[0]
