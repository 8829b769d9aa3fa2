"""A `Selector` as a LangChain example selector. It needs `tabmath[langchain]`."""

from typing import Any

from langchain_core.example_selectors import BaseExampleSelector

from tabmath.problems import Problem
from tabmath.promptpg.selector import Selector


class ExampleSelector(BaseExampleSelector):
    """Inputs and examples are dictionaries of `Problem`'s fields, and need a question."""

    def __init__(self, selector: Selector, **budget: Any) -> None:
        """`budget` is for `Selector.select`."""
        self.selector, self._budget = selector, budget

    def add_example(self, example: dict[str, Any]) -> None:
        self.selector.add([Problem.from_record(example)])

    def select_examples(self, input_variables: dict[str, Any]) -> list[dict[str, Any]]:
        """A field that an example lacks is empty text, so that any template can show it."""
        examples = self.selector.select(Problem.from_record(input_variables), **self._budget)
        records = (example.to_record() for example in examples)
        return [{name: "" if v is None else v for name, v in each.items()} for each in records]
