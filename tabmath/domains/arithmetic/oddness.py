"""What makes a tree an unlikely reading of a story, whatever its leaves. In nats, as prices are.

A chance match adds a percentage to a count, multiplies dollars by dollars, or passes through
sevenths on the way to a whole answer. The search puts such trees last.
"""

import functools
import itertools
import operator
import re
from collections.abc import Sequence
from typing import NamedTuple

from tabmath.domains.arithmetic.canonical import Chain
from tabmath.domains.arithmetic.examples import Example, Operand
from tabmath.domains.arithmetic.operators import ADD, FIRST_OPERAND
from tabmath.domains.arithmetic.reader import Slot

# What an operand measures. A factor only scales, and the whole is the constant 1.
ANY, FACTOR, WHOLE = "any", "factor", "whole"
AMOUNT, MONEY, TIME = "amount", "money", "time"

_DIVISOR = 0.5
_SUBTRAHEND = 0.3
_NESTED = 0.3  # A sum within a product.
_SCATTERED = 0.5  # A part whose numbers have another between them in the question.
_UNEVEN = 1.5  # A term that division leaves with a remainder.
_IDLE = 1.5  # A part that comes to 1, or takes away what it adds.
_ONE_ADDED = 1.5  # To an amount, and not to a share of one.
_FACTOR_ADDED = 3.0
_MISMATCH = 1.5  # Money or time added to something else, or money multiplied by money.

_TIME = re.compile(r"(second|minute|hour|day|week|month|year)s?|秒|分钟|小时|天")
_MONEY = re.compile(r"[$€£¥]|dollars?|cents?|万?元")
_SCALING = re.compile(r"times|dozens|倍.*")


class _Part(NamedTuple):
    measure: str
    leaves: int  # A bit for each of the question's numbers in it.
    oddness: float


def measures(example: Example) -> list[str]:
    """For each operand."""
    words = ["", *example.reading.words, "", ""]

    def of_number(slot: Slot) -> str:
        before, _, after, later = words[slot.position : slot.position + 4]
        after = later if after == "-" else after
        if _MONEY.fullmatch(before) or _MONEY.fullmatch(after):
            return MONEY
        if _TIME.fullmatch(after):
            return TIME
        if "%" in slot.text or _SCALING.fullmatch(after):
            return FACTOR
        if "/" in slot.text:
            return FACTOR if before == "的" or after in ("of", "as") else ANY
        return ANY if slot.value == 1 else AMOUNT

    def of_constant(constant: Operand) -> str:
        return WHOLE if constant.value == 1 else FACTOR if constant.needs_cue else ANY

    return [*map(of_constant, example.constants), *map(of_number, example.reading.slots)]


def of(chain: Chain, measured: Sequence[str], constants: int, used: int) -> float:
    """Of a tree over `measured` operands, whose first few are constants.

    `used` has a bit for each operand in the tree.
    """

    def weigh(chain: Chain) -> _Part:
        if chain.token >= FIRST_OPERAND:
            index = chain.token - FIRST_OPERAND
            return _Part(measured[index], (index >= constants) << index, 0)
        parts = [weigh(part) for part in chain.direct + chain.inverse]
        leaves = functools.reduce(operator.or_, (part.leaves for part in parts))
        measure, oddness = (_sum if chain.token == ADD else _product)(chain, parts)
        between = (1 << leaves.bit_length()) - (leaves & -leaves) if leaves else 0
        oddness += _SCATTERED * bool(between & used & ~leaves)
        return _Part(measure, leaves, oddness + sum(part.oddness for part in parts))

    return weigh(chain).oddness


def _sum(chain: Chain, parts: list[_Part]) -> tuple[str, float]:
    measured = {part.measure for part in parts}
    kinds = measured - {ANY, WHOLE}
    oddness = _SUBTRAHEND * len(chain.inverse)
    if len(kinds) > 1:
        oddness += _FACTOR_ADDED if FACTOR in kinds else _MISMATCH
    oddness += _ONE_ADDED * (WHOLE in measured and bool(kinds - {FACTOR}))
    oddness += _UNEVEN * any(map(_is_uneven, chain.direct + chain.inverse))
    pairs = itertools.product(chain.direct, chain.inverse)
    oddness += _IDLE * any(added.value == taken.value for added, taken in pairs)
    return kinds.pop() if len(kinds) == 1 else ANY, oddness


def _product(chain: Chain, parts: list[_Part]) -> tuple[str, float]:
    above = [part.measure for part in parts[: len(chain.direct)] if part.measure != FACTOR]
    below = [part.measure for part in parts[len(chain.direct) :] if part.measure != FACTOR]
    factors = chain.direct + chain.inverse
    oddness = _DIVISOR * len(chain.inverse) + _NESTED * sum(x.token == ADD for x in factors)
    oddness += _MISMATCH * (above.count(MONEY) > 1)
    oddness += _IDLE * any(x.token == ADD and abs(x.value) == 1 for x in factors)
    if below or len(above) > 1:
        return MONEY if MONEY in above and MONEY not in below else ANY, oddness
    return above[0] if above else FACTOR, oddness


def _is_uneven(term: Chain) -> bool:
    """Whether dividing left it with a remainder, where no fraction would explain one."""

    def is_whole(value: float) -> bool:
        return abs(value - round(value)) < 1e-9

    factors = term.direct + term.inverse
    if not term.inverse or is_whole(term.value * 4) or term.direct[0].value == 1:
        return False
    return all(is_whole(x.value) for x in factors) or not is_whole(term.value * 100)
