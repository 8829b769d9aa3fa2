"""A `Selector` as a LangChain example selector. It needs `tabmath[langchain]`."""

import asyncio
import re
import sys
from typing import Any

from langchain_core.example_selectors import BaseExampleSelector
from langchain_core.prompts import FewShotPromptTemplate

from tabmath.data import fields
from tabmath.problems import Problem
from tabmath.promptpg.selector import Selector


class ExampleSelector(BaseExampleSelector):
    """Inputs and examples are dictionaries. Their question and answer may go by those names, by
    `input` and `output`, or by the columns that the selector was trained with."""

    def __init__(
        self, selector: Selector, *, escape_braces: bool | None = None, **budget: Any
    ) -> None:
        """`budget` is for `Selector.select`.

        `FewShotPromptTemplate` reads the examples' text as a template once more, so by default
        their braces are doubled for it, and for no other.
        """
        self.selector, self._escape_braces, self._budget = selector, escape_braces, budget

    def add_example(self, example: dict[str, Any]) -> None:
        self.selector.add([example])

    def select_examples(self, input_variables: dict[str, Any]) -> list[dict[str, Any]]:
        """A field that an example lacks is empty text, so that any template can show it."""
        return self._select(input_variables, self._escapes())

    async def aselect_examples(self, input_variables: dict[str, Any]) -> list[dict[str, Any]]:
        return await asyncio.to_thread(self._select, input_variables, self._escapes())

    def _escapes(self) -> bool:
        if self._escape_braces is not None:
            return self._escape_braces
        # LangChain does not say which template asks, and either guess would corrupt JSON examples.
        asker: Any = sys._getframe(2).f_locals.get("self")
        return isinstance(asker, FewShotPromptTemplate) and asker.template_format == "f-string"

    def _select(self, variables: dict[str, Any], escapes: bool) -> list[dict[str, Any]]:
        if len(variables) == 1:  # Whatever its name, it is the question.
            variables = variables | {"question": next(iter(variables.values()))}
        records = map(self._record, self.selector.select(variables, **self._budget))
        return [{name: _shown(cell, escapes) for name, cell in each.items()} for each in records]

    def _record(self, example: Problem) -> dict[str, Any]:
        record = example.to_record() | {"id": example.pid}
        renamed = {
            column: record[name] for name, column in fields.parse(self.selector.columns).items()
        }
        usual = {"input": example.question, "output": example.answer}
        own = {name: cell for name, cell in example.extra.items() if record.get(name) is None}
        return record | usual | own | renamed


def _shown(cell: Any, escapes: bool) -> Any:
    if cell is None:
        return ""
    if escapes and re.search("[{}]", str(cell)):
        return re.sub("[{}]", r"\g<0>\g<0>", str(cell))
    return cell
