"""How a model is asked: the form of its prompts, and what is made of its replies."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from tabmath import answers, limits
from tabmath.domains import Solution, grammars
from tabmath.llm import ModelSettings, Prompt, Reply
from tabmath.problems import Problem
from tabmath.promptpg import programs, prompts

FIXING = ("grammar", "repair", "none")


@dataclasses.dataclass(frozen=True)
class Style:
    prompt_format: str = "TQ-SA"
    template: prompts.Template | None = None  # Writes the prompts, in place of the format.
    chat_turns: bool = False  # Each example is a turn of the user's and one of the assistant's.
    escape_line_breaks: bool = False  # Solutions on one line, for a model that continues text.
    fixing: str = "repair"  # Of programs. With "grammar", decoding is constrained as well.

    @classmethod
    def for_model(
        cls,
        model: ModelSettings,
        prompt_format: str,
        template: prompts.Template | None = None,
        chat_turns: bool | None = None,
        escape_line_breaks: bool | None = None,
        fixing: str = "grammar",
    ) -> "Style":
        """Those left at None suit the model. A server is given no grammar."""
        if chat_turns and (template or not model.takes_turns()):
            raise ValueError(
                "Chat turns need a chat model, and neither --api=completions nor a template."
            )
        turns = not template and model.takes_turns() if chat_turns is None else chat_turns
        if escape_line_breaks is None:
            escape_line_breaks = not (turns or model.is_chat)
        if fixing == "grammar" and model.base_url:
            fixing = "repair"
        return cls(prompt_format, template, turns, escape_line_breaks, fixing)

    @property
    def layout(self) -> dict[str, Any]:
        """What a run and its selector keep, so that their prompts stay as they began."""
        return {"chat_turns": self.chat_turns, "escape_line_breaks": self.escape_line_breaks}

    def text(self, examples: Sequence[Problem], problem: Problem) -> str:
        """The prompt as one text."""
        if self.template:
            for each in (*examples, problem):
                limits.check_small_table(each.table or "")
            return self.template(examples, problem)
        return prompts.build_prompt(examples, problem, self.prompt_format, self.escape_line_breaks)

    def turns(self, examples: Sequence[Problem], problem: Problem) -> Prompt:
        """The prompt as chat messages. A template's text is one message."""
        if self.template:
            return Prompt((("user", self.text(examples, problem)),))
        return Prompt(prompts.build_turns(examples, problem, self.prompt_format))

    def prompt(self, examples: Sequence[Problem], problem: Problem) -> Prompt:
        """What a client is sent."""
        constrained = self.fixing == "grammar" and self.expects_program(examples)
        grammar = programs.grammar(problem) if constrained else None
        if grammar and not self.template:  # Rows that the model may not name only distract it.
            problem = prompts.abridged(problem, lambda cell: grammars.has_name(grammar, cell))
        if self.chat_turns:
            return self.turns(examples, problem)._replace(grammar=grammar)
        return Prompt(self.text(examples, problem), grammar=grammar)

    def with_gold_reply(self, examples: Sequence[Problem], problem: Problem) -> Prompt:
        """Asks for that reply's likelihood."""
        gold = prompts.gold_reply(problem, self.prompt_format, not self.chat_turns)
        ending = gold if self.chat_turns else f" {gold}"
        return self.prompt(examples, problem)._replace(ending=ending)

    def expects_program(self, examples: Sequence[Problem]) -> bool:
        """With no example to show the syntax, a model answers in its own words."""
        return self.prompt_format == prompts.PROGRAMS and bool(examples)

    def run(self, problem: Problem, reply: str) -> Solution:
        return programs.run(problem, reply, repair=self.fixing != "none")

    def judge(
        self, examples: Sequence[Problem], problem: Problem, reply: Reply
    ) -> tuple[answers.Verdict, Solution | None]:
        """Also returns the program as it was run, if one was expected."""
        if not self.expects_program(examples):
            return answers.judge_reply(problem, reply.text, cut_off=reply.cut_off), None
        ran = self.run(problem, reply.text)
        return answers.judge_result(problem, ran.answer, ran.items), ran
