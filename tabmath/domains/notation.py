"""Programs as text, in Python's syntax, which language models know. No text is ever evaluated.

This knows only the syntax. A domain says what the symbols and names stand for.
"""

import ast
import decimal
import itertools
import json
import re
import warnings
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from tabmath import equations, limits

IF = "if"  # Its arguments are the condition, and then the two outcomes.
_ARITHMETIC = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "/": ast.Div}
_ARITHMETIC |= {"//": ast.FloorDiv, "**": ast.Pow}
_COMPARISONS = {">": ast.Gt, ">=": ast.GtE, "<": ast.Lt, "<=": ast.LtE, "==": ast.Eq}
_LOGIC = {"and": ast.And, "or": ast.Or}
INFIX: dict[str, Any] = _ARITHMETIC | _COMPARISONS | _LOGIC

_SYMBOLS = {kind: symbol for symbol, kind in INFIX.items()}
_MIRRORED = str.maketrans("<>", "><")
_MOST_DIGITS = 38

_FENCED = re.compile(r"```(?:\w*\n)?(.*?)(?:```|\Z)", re.DOTALL)
_LEAD_IN = re.compile(r"""^(?:[^"'(]*:\s|[A-Za-z ]*\bis\s|[A-Za-z_]\w*\s*=(?!=)|return\b|>>>)\s*""")
_QUOTED = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""")
_TYPESET = str.maketrans({"“": '"', "”": '"', "×": "*", "÷": "/", "−": "-", "≥": ">=", "≤": "<="})
_MENDS = (
    (r"#.*", ""),
    (r"[$€£¥]|(?<=\d),(?=\d{3}(?!\d))", ""),
    (r"\^", "**"),
    (r"(?<![\d.])(?P<digits>\d+(?:\.\d+)?)%(?!\s*\d)", r"(\g<digits>/100)"),
    (r"(?<![<>=!])=(?!=)[^()]*$", ""),  # A result, which may be miscalculated.
    (r"(?<![<>=!])=(?!=)", "=="),
)


class Call(NamedTuple):
    """Of a function, or of an infix operator."""

    symbol: str
    arguments: tuple["Node", ...]


class Name(NamedTuple):
    """One without quotes."""

    text: str


type Node = Call | Name | str | Fraction


def to_text(node: Node) -> str:
    """
    >>> to_text(Call("*", (Fraction(5, 2), Call("+", (Call("value", ("pen",)), Fraction(1))))))
    '2.5 * (value("pen") + 1)'
    """
    return ast.unparse(_to_python(node))


def _to_python(node: Node) -> ast.expr:
    if isinstance(node, Name):
        return ast.Name(node.text)
    if isinstance(node, str):  # Python would choose the quotes by the text.
        return ast.Name(json.dumps(node, ensure_ascii=False))
    if isinstance(node, Fraction):
        text = equations.number_text(node)
        return ast.Name(f"({text})" if "/" in text or node < 0 else text)
    operands = [_to_python(argument) for argument in node.arguments]
    if node.symbol in _ARITHMETIC:
        return ast.BinOp(operands[0], INFIX[node.symbol](), operands[1])
    if node.symbol in _COMPARISONS:
        return ast.Compare(operands[0], [INFIX[node.symbol]()], operands[1:])
    if node.symbol in _LOGIC:
        return ast.BoolOp(INFIX[node.symbol](), operands)
    if node.symbol == IF:
        return ast.IfExp(*operands)
    return ast.Call(ast.Name(node.symbol), operands, [])


def parse(text: str) -> Node:
    """Raises a ValueError for anything but one expression, within the limits on a program."""
    limits.check(len(text), limits.PROGRAM_CHARACTERS, "characters", "program")
    text = text.strip()
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's advice is for a programmer.
            return _from_python(ast.parse(text, mode="eval").body, text, 0)
    except (SyntaxError, MemoryError, RecursionError):
        raise ValueError(f"{text!r} is not a program.") from None


def _from_python(node: ast.expr, source: str, depth: int) -> Node:
    limits.check(depth, limits.PROGRAM_DEPTH, "levels", "program")

    def each(*children: ast.expr) -> tuple[Node, ...]:
        return tuple(_from_python(child, source, depth + 1) for child in children)

    match node:
        case ast.Constant(str() as text):
            return text
        case ast.Constant(bool() | None as constant):
            return Name(str(constant))
        case ast.Constant(int() | float()):
            return _number(str(ast.get_source_segment(source, node)))
        case ast.Name(name):
            return Name(name)
        case ast.UnaryOp(ast.USub(), operand):
            (value,) = each(operand)
            return -value if isinstance(value, Fraction) else Call("-", (Fraction(), value))
        case ast.BinOp(left, sign, right) if type(sign) in _SYMBOLS:
            return Call(_SYMBOLS[type(sign)], each(left, right))
        case ast.BoolOp(sign, operands):
            return joined(_SYMBOLS[type(sign)], each(*operands))
        case ast.Compare(first, signs, others) if all(type(sign) in _SYMBOLS for sign in signs):
            pairs = zip(signs, itertools.pairwise(each(first, *others)), strict=True)
            return joined("and", tuple(_compared(_SYMBOLS[type(s)], *pair) for s, pair in pairs))
        case ast.IfExp(condition, if_true, if_false):
            return Call(IF, each(condition, if_true, if_false))
        case ast.Call(ast.Name(name), arguments, []):
            return Call(name, each(*arguments))
    raise SyntaxError


def _number(text: str) -> Fraction:
    """From its digits, since Python's float has rounded them."""
    try:
        number = decimal.Decimal(text)
    except decimal.InvalidOperation:
        raise SyntaxError from None
    limits.check(abs(number.adjusted()), _MOST_DIGITS, "digits", "number")
    return Fraction(number)


def _compared(symbol: str, left: Node, right: Node) -> Call:
    """With the name first, as in `"Age" > 3` for `3 < "Age"`."""
    if isinstance(left, Fraction) and isinstance(right, str):
        return Call(symbol.translate(_MIRRORED), (right, left))
    return Call(symbol, (left, right))


def joined(symbol: str, operands: tuple[Node, ...]) -> Node:
    """By one operator, from the left."""
    limits.check(len(operands), limits.PROGRAM_DEPTH, "operands in a row", "program")
    *others, last = operands
    return Call(symbol, (joined(symbol, tuple(others)), last)) if others else last


def read(reply: str, repair: bool) -> Node:
    """The program that a reply is or, with `repair`, that it holds.

    >>> to_text(read('Sure:\\n```python\\ncost = 3 × value("pen" # each\\n```', repair=True))
    '3 * value("pen")'
    """
    for text in _candidates(reply) if repair else ():
        try:
            node = parse(text)
        except ValueError:
            continue
        if isinstance(node, Call):
            return _without_idioms(node)
    return parse(reply)


def _without_idioms(node: Node) -> Node:
    """With Python's own functions, which programs lack, in terms of ours."""
    if not isinstance(node, Call):
        return node
    arguments = tuple(map(_without_idioms, node.arguments))
    match node.symbol, arguments:
        case "print" | "float", (inner,):
            return inner
        case "round", (inner, Fraction() as places) if places >= 2:  # Fewer would be asked for.
            return inner
        case "abs", (Call("-", operands),):
            return Call("gap", operands)
        case "sum", (_, _, *_) if all(map(_is_amount, arguments)):
            return joined("+", arguments)
    return Call(node.symbol, arguments)


def _is_amount(node: Node) -> bool:
    return isinstance(node, Fraction) or (isinstance(node, Call) and node.symbol == "value")


def _candidates(reply: str) -> Iterator[str]:
    """The likeliest first. Of several lines the first is taken, as a model may run on."""
    yield reply
    blocks = _FENCED.findall(reply) or re.findall(r"`([^`]+)`", reply) or [reply]
    for block in blocks:
        lines = list(_statements(block))
        # Of a script, no one line is the program.
        if sum(bool(re.match(r"\w+\s*=(?!=)", line)) for line in lines) < 2:
            yield from (_tidied(line) for line in lines if len(line) <= limits.PROGRAM_CHARACTERS)


def _statements(block: str) -> Iterator[str]:
    """Its lines, joined where a bracket is open or an operator stands at the break."""
    pending = ""
    for line in re.sub(r"(?<=[-+*/,]) *\n|\n *(?=[+*/] )", " ", block).splitlines():
        pending = f"{pending} {line.strip()}".strip()
        if _unclosed(pending) <= 0 or len(pending) > limits.PROGRAM_CHARACTERS:
            yield pending
            pending = ""
    yield pending


def _unclosed(text: str) -> int:
    bare = _QUOTED.sub("", text[: limits.PROGRAM_CHARACTERS])
    return bare.count("(") - bare.count(")")


def _tidied(text: str) -> str:
    """Without a lead-in, a stated result or signs of money, and with all that is open closed."""
    text = _LEAD_IN.sub("", text.translate(_TYPESET)).strip().removesuffix(".")
    text += '"' * (_QUOTED.sub("", text).count('"') % 2)
    for fault, mended in _MENDS:
        text = _replace_outside_quotes(text, fault, mended)
    unclosed = _unclosed(text)
    return text + ")" * unclosed if unclosed >= 0 else text.rstrip().removesuffix(")" * -unclosed)


def _replace_outside_quotes(text: str, pattern: str, replacement: str) -> str:
    either = f"{_QUOTED.pattern}|{pattern}"
    return re.sub(either, lambda found: found[1] or found.expand(replacement), text)
