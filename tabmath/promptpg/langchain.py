"""A `Selector` as a LangChain example selector. It needs `tabmath[langchain]`."""

import re
from typing import Any

from langchain_core.example_selectors import BaseExampleSelector

from tabmath.problems import Problem
from tabmath.promptpg.selector import Selector


class ExampleSelector(BaseExampleSelector):
    """Inputs and examples are dictionaries of `Problem`'s fields, and need a question."""

    def __init__(self, selector: Selector, *, escape_braces: bool = True, **budget: Any) -> None:
        """`budget` is for `Selector.select`.

        `FewShotPromptTemplate` reads the examples' text as a template once more, so their braces
        are doubled. Turn `escape_braces` off for a chat template or a Jinja one, which do not.
        """
        self.selector, self._escape_braces, self._budget = selector, escape_braces, budget

    def add_example(self, example: dict[str, Any]) -> None:
        self.selector.add([Problem.from_record(example)])

    def select_examples(self, input_variables: dict[str, Any]) -> list[dict[str, Any]]:
        """A field that an example lacks is empty text, so that any template can show it."""
        examples = self.selector.select(Problem.from_record(input_variables), **self._budget)
        records = (example.to_record() for example in examples)
        return [{name: self._shown(field) for name, field in each.items()} for each in records]

    def _shown(self, field: Any) -> Any:
        if field is None:
            return ""
        if self._escape_braces and re.search("[{}]", str(field)):
            return re.sub("[{}]", r"\g<0>\g<0>", str(field))
        return field
