"""Pieces of the grammars that constrain a model's decoding, in llguidance's form of Lark."""

import json
from collections.abc import Iterable, Mapping, Sequence


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def has_name(grammar: str, name: str) -> bool:
    """Whether a program of the grammar can hold it, in quotes."""
    return literal(literal(name)) in grammar


def one_of(texts: Iterable[str]) -> str:
    return f"({' | '.join(map(literal, dict.fromkeys(texts)))})"


def chain(operand: str, symbols: Iterable[str], most: int, fewest: int = 0) -> str:
    """Operands with infix operators between them. Unbounded, a small model may never stop."""
    return f"{operand} ({one_of(f' {symbol} ' for symbol in symbols)} {operand}){{{fewest},{most}}}"


def to_text(roots: Sequence[str], rules: Mapping[str, Sequence[str]]) -> str:
    """A model that continues text begins with a space, and ends with a line break."""
    start = {"start": [f'" "? ({" | ".join(roots)}) "\\n"?']}
    return "\n".join(f"{name}: {' | '.join(ways)}" for name, ways in {**start, **rules}.items())
