"""The paper's twelve prompt formats, and ours for programs and for any other task.

A format names the input parts and then the output parts: T table, Q question, S solution, A answer,
P program. The format plain shows bare inputs and answers.
"""

import dataclasses
import itertools
from collections.abc import Callable, Sequence

from tabmath.problems import OPTION_LETTERS, Problem

PROGRAMS, PLAIN = "TQ-P", "plain"
FORMATS = (
    *("T-A", "Q-A", "Q-AS", "Q-SA", "TQ-A", "TQ-AS"),
    *("TQ-SA", "QT-A", "QT-AS", "QT-SA", "QTS-A", "TQS-A"),
    *(PROGRAMS, PLAIN),
)

type Template = Callable[[Sequence[Problem], Problem], str]  # A prompt from examples and a problem.


def build_prompt(
    examples: Sequence[Problem],
    problem: Problem,
    prompt_format: str = "TQ-SA",
    escape_line_breaks: bool = True,
    abridge: bool = True,
) -> str:
    """The worked examples in the order given, then the problem with a bare "Answer:".

    The paper writes a solution's line breaks as \\n, since a real one is what stops a model that
    continues text. A chat model should see real ones. With `abridge` off, a program's example
    keeps its whole table.
    """
    blocks = [example_block(e, prompt_format, escape_line_breaks, abridge) for e in examples]
    return "\n\n".join([*blocks, problem_block(problem, prompt_format, escape_line_breaks)])


def suiting(pool: Sequence[Problem], is_own_task: bool) -> str:
    """The format that shows what a pool has. A task of the user's own needs no frame."""
    if any(example.solution for example in pool):
        return "TQ-SA"
    return PLAIN if is_own_task else "TQ-A"


def showable(pool: Sequence[Problem], prompt_format: str) -> Sequence[Problem]:
    """Without those for which no program was found, if the format shows programs."""
    if prompt_format != PROGRAMS:
        return pool
    return [example for example in pool if example.program] or pool


def check_examples(write: Template, examples: Sequence[Problem], shot_number: int) -> None:
    """Refuses now an example that cannot be shown."""
    for example in examples:
        write([example] * shot_number, example)


def problem_block(problem: Problem, prompt_format: str = "TQ-SA", escape: bool = True) -> str:
    if prompt_format == PLAIN:
        return f"Input: {_plain_input(problem)}\nOutput:"
    inputs, _ = _parts(prompt_format)
    lines = [_input_line(part, problem, escape) for part in inputs]
    return _tidy("\n".join([*filter(None, lines), "Answer:"]))


def build_turns(
    examples: Sequence[Problem],
    problem: Problem,
    prompt_format: str = "TQ-SA",
    abridge: bool = True,
) -> tuple[tuple[str, str], ...]:
    """Each example as a user's turn and the assistant's, and then the problem as a user's."""

    def asking(problem: Problem) -> tuple[str, str]:
        if prompt_format == PLAIN:
            return "user", _plain_input(problem)
        return "user", problem_block(problem, prompt_format, False).removesuffix("\nAnswer:")

    shown = (_as_shown(example, prompt_format) if abridge else example for example in examples)
    pairs = [(asking(e), ("assistant", gold_reply(e, prompt_format, False))) for e in shown]
    return (*itertools.chain.from_iterable(pairs), asking(problem))


def example_block(
    example: Problem, prompt_format: str = "TQ-SA", escape: bool = True, abridge: bool = True
) -> str:
    shown = _as_shown(example, prompt_format) if abridge else example
    block = problem_block(shown, prompt_format, escape)
    return f"{block} {gold_reply(example, prompt_format, escape)}"


def _as_shown(example: Problem, prompt_format: str) -> Problem:
    """Beside a program, only the first row and the rows that it names, which halves the tokens."""
    if prompt_format != PROGRAMS:
        return example
    program = _program(example)
    return abridged(example, lambda cell: f'"{cell}"' in program)


def abridged(problem: Problem, is_named: Callable[[str], bool]) -> Problem:
    """With no title, and of its table only the first row and those that have a named cell."""
    first, *others = problem.small_table.split("\n")
    named = [row for row in others if any(is_named(cell.strip()) for cell in row.split("|"))]
    return dataclasses.replace(problem, table="\n".join([first, *named]), table_title=None)


def gold_reply(example: Problem, prompt_format: str = "TQ-SA", escape: bool = True) -> str:
    """What follows "Answer:" in a worked example."""
    _, outputs = _parts(prompt_format)
    if outputs == "P":
        return _program(example)
    if example.answer is None:
        raise ValueError(f"{example.name} has no answer, so it cannot be an example.")
    if prompt_format == PLAIN:
        return example.answer.replace("\n", "\\n") if escape else example.answer
    output = f"The answer is {example.answer}."
    if outputs == "AS":
        output = f"{output} BECAUSE: {_solution(example, escape)}"
    elif outputs == "SA":
        output = f"{_solution(example, escape)} {output}"
    return _tidy(output)


def working(example: Problem, prompt_format: str) -> str | None:
    """How the example is solved: its program or bare answer in those formats, or its solution."""
    if prompt_format == PLAIN:
        return example.answer
    return example.program if prompt_format == PROGRAMS else example.solution


def shows_solutions(prompt_format: str) -> bool:
    """Whether the examples need worked solutions."""
    return "S" in _parts(prompt_format)[1]


def shows_gold_solution(prompt_format: str) -> bool:
    """Whether the model sees the problem's own solution, which makes accuracy an upper bound."""
    return "S" in _parts(prompt_format)[0]


def without_gold_solution(prompt_format: str) -> str:
    inputs, outputs = _parts(prompt_format)
    return f"{inputs.replace('S', '')}-{outputs}" if "S" in inputs else prompt_format


def _parts(prompt_format: str) -> list[str]:
    if prompt_format not in FORMATS:
        raise ValueError(
            f"Unknown prompt format {prompt_format!r}; use one of {', '.join(FORMATS)}."
        )
    return ["TQ", "A"] if prompt_format == PLAIN else prompt_format.split("-")


def _plain_input(problem: Problem) -> str:
    unit = problem.unit and f"Unit: {problem.unit}"
    options = problem.choices and f"Options: {' | '.join(problem.choices)}"
    parts = problem.table_title, problem.small_table, problem.question, unit, options
    return "\n".join(str(part) for part in parts if part)


def _input_line(part: str, problem: Problem, escape: bool) -> str | None:
    if part == "S":
        return f"Solution: {_solution(problem, escape)}"
    if part == "T":
        title = f"[TITLE]: {problem.table_title}\n" if problem.table_title else ""
        return f"Table: {title}{problem.small_table}" if problem.table else None
    line = f"Question: {problem.question}"
    if problem.unit:
        line += f" (Unit: {problem.unit})"
    if problem.choices:
        options = zip(OPTION_LETTERS, problem.choices, strict=False)
        line += "\nOptions: " + " ".join(f"({letter}) {choice}" for letter, choice in options)
    return line


def _solution(problem: Problem, escape: bool) -> str:
    if not problem.solution:
        raise ValueError(
            f"{problem.name} has no worked solution, which this prompt format shows. "
            "Use problems that have solutions, or a format without S, such as TQ-A or plain."
        )
    return problem.solution.replace("\n", "\\n") if escape else problem.solution


def _program(example: Problem) -> str:
    if not example.program:
        raise ValueError(
            f"{example.name} has no program, which the format {PROGRAMS} shows. "
            "lbf.with_programs finds them from the answers."
        )
    return example.program


def _tidy(text: str) -> str:
    """Halves runs of spaces, as the prompts behind the published figures did."""
    return text.replace("  ", " ").strip()
