"""How a model is asked: the form of its prompts, and what is made of its replies."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from tabmath import answers, limits
from tabmath.domains import Solution, grammars
from tabmath.llm import ModelSettings, Prompt, Reply
from tabmath.problems import Problem
from tabmath.promptpg import own_rewards, programs, prompts, templates
from tabmath.promptpg.own_rewards import Reward

FIXING = ("grammar", "repair", "none")


@dataclasses.dataclass(frozen=True)
class Style:
    prompt_format: str = "TQ-SA"
    template: prompts.Template | None = None  # Writes the prompts, in place of the format.
    chat_turns: bool = False  # Each example is a turn of the user's and one of the assistant's.
    escape_line_breaks: bool = False  # Solutions on one line, for a model that continues text.
    fixing: str = "repair"  # Of programs. With "grammar", decoding is constrained as well.
    system_prompt: str | None = None
    system_turn: bool = False  # Whether that is a message of its own, even before a single text.
    reward: Reward | None = None  # Judges the replies, in place of the scorer.

    @classmethod
    def for_model(
        cls,
        model: ModelSettings,
        prompt_format: str,
        template: templates.AnyTemplate | None = None,
        chat_turns: bool | None = None,
        escape_line_breaks: bool | None = None,
        fixing: str = "grammar",
        system_prompt: str | None = None,
        reward: Reward | str | None = None,
    ) -> "Style":
        """Those left at None suit the model. A server is given no grammar."""
        template = templates.resolved(template)
        is_whole = templates.writes_whole_prompt(template)
        if chat_turns and (is_whole or not model.takes_turns()):
            raise ValueError(
                "Chat turns need a chat model, and neither --api=completions nor a template that "
                "shows the examples."
            )
        turns = not is_whole and model.takes_turns() if chat_turns is None else chat_turns
        if escape_line_breaks is None:
            escape_line_breaks = not (turns or model.is_chat)
        if fixing == "grammar" and model.base_url:
            fixing = "repair"
        system_turn = bool(system_prompt) and (model.takes_turns() if is_whole else model.is_chat)
        own = system_prompt, system_turn, own_rewards.resolved(reward)
        return cls(prompt_format, template, turns, escape_line_breaks, fixing, *own)

    @property
    def layout(self) -> dict[str, Any]:
        """What a run and its selector keep, so that their prompts stay as they began."""
        return {"chat_turns": self.chat_turns, "escape_line_breaks": self.escape_line_breaks}

    def text(self, examples: Sequence[Problem], problem: Problem) -> str:
        """The prompt as one text."""
        text = self._without_system_prompt(examples, problem)
        return f"{self.system_prompt}\n\n{text}" if self.system_prompt else text

    def turns(self, examples: Sequence[Problem], problem: Problem) -> Prompt:
        """The prompt as chat messages. The text of a template that shows the examples is one."""
        if not self.template:
            return self._messages(*prompts.build_turns(examples, problem, self.prompt_format))
        if templates.writes_whole_prompt(self.template):
            return self._messages(("user", self._templated(examples, problem)))
        turns = []
        for example in examples:
            reply = prompts.gold_reply(example, self.prompt_format, False)
            turns += [("user", self._templated([], example)), ("assistant", reply)]
        return self._messages(*turns, ("user", self._templated([], problem)))

    def prompt(self, examples: Sequence[Problem], problem: Problem) -> Prompt:
        """What a client is sent."""
        constrained = self.fixing == "grammar" and self.expects_program(examples)
        grammar = programs.grammar(problem) if constrained else None
        if grammar and not self.template:  # Rows that the model may not name only distract it.
            problem = prompts.abridged(problem, lambda cell: grammars.has_name(grammar, cell))
        if self.chat_turns:
            prompt = self.turns(examples, problem)
        elif self.system_turn:
            prompt = self._messages(("user", self._without_system_prompt(examples, problem)))
        else:
            prompt = Prompt(self.text(examples, problem))
        return prompt._replace(grammar=grammar)

    def _messages(self, *turns: tuple[str, str]) -> Prompt:
        return Prompt((("system", self.system_prompt), *turns) if self.system_prompt else turns)

    def _without_system_prompt(self, examples: Sequence[Problem], problem: Problem) -> str:
        prompt_format, escape = self.prompt_format, self.escape_line_breaks
        if not self.template:
            return prompts.build_prompt(examples, problem, prompt_format, escape)
        if templates.writes_whole_prompt(self.template):
            return self._templated(examples, problem)
        replies = (prompts.gold_reply(example, prompt_format, escape) for example in examples)
        blocks = (f"{self._templated([], e)} {r}" for e, r in zip(examples, replies, strict=True))
        return "\n\n".join([*blocks, self._templated([], problem)])

    def _templated(self, examples: Sequence[Problem], problem: Problem) -> str:
        assert self.template
        for each in (*examples, problem):
            limits.check_small_table(each.table or "")
        if not isinstance(text := self.template(examples, problem), str):
            raise ValueError(f"A template must return text, not {text!r}.")
        return text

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
