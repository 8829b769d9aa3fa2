"""Asking a language model for a program, where a tree solver is unsure."""

import functools
from collections.abc import Sequence

from tabmath import caches, lbf, llm, progress, promptpg
from tabmath.data import splits
from tabmath.domains import Example, Solution
from tabmath.evaluation import asking_pools, outcomes
from tabmath.evaluation.asking_settings import AskSettings
from tabmath.evaluation.outcomes import Outcome
from tabmath.problems import Problem
from tabmath.promptpg import attempts, programs, prompts
from tabmath.promptpg.prompts import PROGRAMS
from tabmath.promptpg.style import Style


class Asker:
    """A solver, with a model to turn to. Examples are prepared at the first unsure question.

    Args:
        solver: From `lbf.Solver.load` or `lbf.train`.
        client: The language model. It is sent excerpts of unsure problems and of examples.
        settings: How examples are chosen and shown.
        examples: Problems with answers to choose from. By default, synthetic ones.
    """

    def __init__(
        self,
        solver: lbf.Solver,
        client: llm.Client,
        settings: AskSettings | None = None,
        examples: Sequence[Problem] | None = None,
    ) -> None:
        self.solver, self.client, self._examples = solver, client, examples
        self.settings = settings or AskSettings()
        self._style = Style.for_model(
            client.settings,
            PROGRAMS,
            chat_turns=self.settings.chat_turns,
            fixing=self.settings.fixing,
        )

    def solve(self, problem: Problem | str, beam_size: int | None = None) -> Outcome:
        """Answers one problem, as `Solver.solve` takes it."""
        return self.solve_many([problem], beam_size)[0]

    def solve_many(
        self, problems: Sequence[Problem | str], beam_size: int | None = None
    ) -> list[Outcome]:
        """What `solve` gives for each of the problems, and faster than that in a loop."""
        asked = [each if isinstance(each, Problem) else Problem(each) for each in problems]
        read = [self.solver.read_or_refuse(problem) for problem in asked]
        found = iter(self.answer([e for e in read if not isinstance(e, Solution)], beam_size))
        return [
            Outcome(problem, [each]) if isinstance(each, Solution) else next(found)
            for problem, each in zip(asked, read, strict=True)
        ]

    def answer(self, examples: Sequence[Example], beam_size: int | None = None) -> list[Outcome]:
        """As `solve_many`, for problems that the solver has read and does not refuse."""
        beams = self.solver.search(examples, beam_size)
        pairs = zip(examples, map(self.solver.answers, beams), strict=True)
        found = [Outcome(example.problem, solutions) for example, solutions in pairs]
        unsure = [place for place, each in enumerate(found) if outcomes.is_unsure(each.solutions)]
        asked = [self._prompt(*pair) for pair in self._with_shots([examples[p] for p in unsure])]
        with progress.bar(
            desc="Asking", total=len(asked), unit="problem", disable=len(asked) < 2
        ) as bar:
            problems = [found[place].problem for place in unsure]
            replies = attempts.send(self.client, problems, asked, bar.update)
        for place, prompt, reply in zip(unsure, asked, replies, strict=True):
            was, ran = found[place], self._run(examples[place], reply)
            found[place] = Outcome(was.problem, was.solutions, ran, prompt.text, reply)
        return found

    @property
    def inputs(self) -> dict[str, str]:
        """What can change a run's results under the same flags."""
        return {"model_source": self.client.source, "examples": splits.digest(self._examples or ())}

    @functools.cached_property
    def pool(self) -> list[Problem]:
        """The examples as they are shown."""
        if self._examples is None:
            return asking_pools.synthetic(self.solver.domain, self.settings)
        return asking_pools.own(self.solver, self._examples, self.settings)

    @functools.cached_property
    def _selector(self) -> promptpg.Selector:
        cache = caches.cache_folder(self.settings.cache_dir)
        encoder = promptpg.Encoder(self.settings.model_config, cache)
        questions = [_question(example) for example in self.pool]
        return promptpg.Selector.nearest(questions, encoder, PROGRAMS, self.settings.shot_number)

    def _with_shots(self, unsure: Sequence[Example]) -> list[tuple[Example, list[Problem]]]:
        """Each with its worked examples, the best last."""
        if not unsure:
            return []
        chosen = self._selector.places([_question(example.problem) for example in unsure])
        shots = ([self.pool[place] for place in reversed(places)] for places in chosen)
        # The selector passes over the same question, which may be all that a small pool has.
        return [(e, some or self.pool[:1]) for e, some in zip(unsure, shots, strict=True)]

    def _prompt(self, example: Example, shots: Sequence[Problem]) -> llm.Prompt:
        domain = self.solver.domain
        write = prompts.build_turns if self._style.chat_turns else prompts.build_prompt
        grammar = domain.grammar(example) if self._style.fixing == "grammar" else None
        content = write(shots, domain.excerpt(example), PROGRAMS, abridge=False)
        return llm.Prompt(content, grammar=grammar)

    def _run(self, example: Example, reply: llm.Reply) -> Solution:
        """On the whole problem. Its probability is 0, since nothing has measured it."""
        if reply.error or reply.cut_off:  # Repair would close a part of a program, and run that.
            ran = programs.failed(reply.error or "Its reply was cut off at the token limit.")
        else:
            repair = self._style.fixing != "none"
            ran = programs.run_on(self.solver.domain, example, reply.text, repair)
        reasons = (ran.reasons or ran.steps[-1:]) if ran.value is None else ()
        return ran._replace(probability=0, reasons=reasons)


def _question(problem: Problem) -> Problem:
    """What examples are chosen by. A program's shape follows the question, and not the cells."""
    return Problem(problem.question, choices=problem.choices, program=problem.program)
