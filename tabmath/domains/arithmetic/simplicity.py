"""The price of using each of a plain problem's operands, or of leaving it out."""

from tabmath.domains.arithmetic import cues
from tabmath.domains.arithmetic.examples import Example, Operand, takes_cues
from tabmath.domains.arithmetic.reader import HAN, Slot
from tabmath.domains.prices import Price

_NUMBER = Price(5, 0, 2)
_TWIN = Price(3, 0, 2)  # Equal to another, so perhaps the same quantity said again.
_ASIDE = Price(1.5, 0, 2)
_IDLE = Price(0.2, 1.5, 2)  # An aside in Chinese, as 两 is in 甲乙两地.
_ONE = Price(0, 0.5, 0.5)
_CONSTANT = Price(0, 1.5, 1.5)
_STAND_IN = Price(0, 0, 0.5)  # The question's own 1 or 3.14, in place of the constant.
_REPLACED = Price(0, 20, 20)
_CUED = {cues.STRONG: Price(2, 0, 2), cues.WEAK: Price(0, 1, 2)}
_NOT_CUED = Price(0, 30, 30)


def prices(example: Example) -> list[Price]:
    """For each operand."""
    fixed = [constant.value for constant in example.constants if not constant.needs_cue]
    given = [slot.value for slot in example.reading.slots]
    is_chinese = HAN.search(example.problem.question)
    aside = _IDLE if is_chinese and takes_cues(example.constants) else _ASIDE

    def of_constant(constant: Operand) -> Price:
        if constant.needs_cue:
            price = _CUED.get(example.cues.get(constant.value, ""), _NOT_CUED)
            # The question may state it: "12 inches to the foot".
            return Price(0, price.first_use + 2, 2) if constant.value in given else price
        if constant.value in given:
            return _REPLACED
        return _ONE if constant.value == 1 else _CONSTANT

    def of_number(place: int, slot: Slot) -> Price:
        if slot.value in fixed:
            return _REPLACED if slot.value in given[:place] else _STAND_IN
        return aside if slot.aside else _TWIN if given.count(slot.value) > 1 else _NUMBER

    numbers = (of_number(place, slot) for place, slot in enumerate(example.reading.slots))
    return [*map(of_constant, example.constants), *numbers]


def is_on_offer(price: Price) -> bool:
    """Whether the search should try the operand at all."""
    return price.first_use < _REPLACED.first_use
