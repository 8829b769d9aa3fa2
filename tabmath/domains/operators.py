"""The record that says all about an operator."""

import dataclasses
from collections.abc import Callable
from typing import Any


@dataclasses.dataclass(frozen=True)
class Operator:
    """It takes two operands. Types are bit masks, since a leaf may have several."""

    name: str
    left: int
    right: int
    result: int
    function: Callable[..., Any]  # Exact. It returns None where there is no value.
    wording: str  # With {} for each operand.
    search: tuple[Any, ...]  # The steps of its domain's search that try it.

    @property
    def signature(self) -> tuple[int, int, int]:
        return self.left, self.right, self.result
