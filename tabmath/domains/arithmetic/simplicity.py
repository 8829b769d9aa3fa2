"""The price of using each of a plain problem's operands, or of leaving it out."""

from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.prices import Price

_NUMBER = Price(5, 0, 2)
_TWIN = Price(3, 0, 2)  # Equal to another, so perhaps the same quantity said again.
_ASIDE = Price(1.5, 0, 2)
_ONE = Price(0, 0.5, 0.5)
_CONSTANT = Price(0, 1.5, 1.5)
_STAND_IN = Price(0, 0, 0.5)  # The question's own 1 or 3.14, in place of the constant.
_REPLACED = Price(0, 20, 20)


def prices(example: Example) -> list[Price]:
    """For each operand."""
    fixed = [constant.value for constant in example.constants]
    given = [slot.value for slot in example.reading.slots]
    listed = [_REPLACED if value in given else _ONE if value == 1 else _CONSTANT for value in fixed]
    for place, slot in enumerate(example.reading.slots):
        if slot.value in fixed:
            listed.append(_REPLACED if slot.value in given[:place] else _STAND_IN)
        elif slot.aside:
            listed.append(_ASIDE)
        else:
            listed.append(_TWIN if given.count(slot.value) > 1 else _NUMBER)
    return listed
