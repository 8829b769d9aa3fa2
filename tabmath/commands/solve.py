"""Answer a question, or a file of them, with a tree solver.

With --engine, ask that model where the solver is unsure.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tabmath import caches, data, evaluation, lbf
from tabmath.commands import flags, prompting
from tabmath.data import question_files
from tabmath.data.splits import Source
from tabmath.evaluation import Outcome, questions
from tabmath.problems import Problem
from tabmath.reports import terminal
from tabmath.training import process

_READ_WITHOUT_PANDAS = (".csv", ".tsv", ".xlsx")  # A Parquet file may hold its types.

type _Solving = Callable[[lbf.Solver], Callable[[Sequence[Problem]], list[Outcome]]]


def define_flags() -> flags.Flags:
    values = flags.Flags()
    values.add("ckpt", str, None, "A solver's name or folder. By default, one that suits.")
    values.add("question", str, None, "The problem, as people write it.")
    values.add("questions", str, None, "Or a file: one a line in .txt, or a column named question.")
    values.add("columns", list, None, "Which of its columns to use, as in question=story+asked.")
    values.add("output", str, None, "A .csv or .jsonl file for its answers. Default: print them.")
    values.add("table", str, None, "A CSV file or workbook that the question is about.")
    values.add("sheet", str, None, "Of a workbook that has several.")
    values.add("choices", list, None, "With --table: the options that the answer is among.")
    values.add("data_file", str, None, "With --engine: problems with answers, to show as examples.")
    values.add_settings(lbf.TrainSettings, only=["beam_size"], beam_size=None)
    values.add_settings(Source, only=["cache_dir"])
    prompting.add_model_flags(values, None)
    return values


def set_up_process(values: flags.Flags) -> None:
    process.start_quickly()
    reads_more = values.engine or values.questions
    if not reads_more and str(values.table).lower().endswith(_READ_WITHOUT_PANDAS):
        process.hide_pandas()


def main(values: flags.Flags) -> None:
    if bool(values.question) == bool(values.questions):
        raise ValueError("Give either --question, or a file of them with --questions.")
    if (values.choices or values.sheet) and not values.table:
        raise ValueError("--choices and --sheet need --table.")
    if values.question and (values.output or values.columns):
        raise ValueError("--output and --columns need --questions.")
    if values.questions and values.choices:
        raise ValueError("With --questions, put any options in a column named choices.")
    asks = prompting.asks_when_unsure(values)
    pool = data.own.read(values.data_file) if values.data_file else None
    (_one if values.question else _many)(values, _solving(values, asks, pool))


@contextlib.contextmanager
def _solving(values: flags.Flags, asks: bool, pool: list[Problem] | None) -> Iterator[_Solving]:
    """Gives a function from a solver to what answers problems with it."""

    def alone(solver: "lbf.Solver", problems: Sequence[Problem]) -> list[Outcome]:
        return list(map(Outcome, problems, solver.solve_many(problems, values.beam_size)))

    def with_model(solver: "lbf.Solver") -> Callable[[Sequence[Problem]], list[Outcome]]:
        client = opened.enter_context(prompting.open_client(values))
        asker = evaluation.Asker(solver, client, values.fill(evaluation.AskSettings), pool)
        return functools.partial(asker.solve_many, beam_size=values.beam_size)

    with questions.keeping_programs(values.cache_dir), contextlib.ExitStack() as opened:
        yield with_model if asks else lambda solver: functools.partial(alone, solver)


def _one(values: flags.Flags, started: contextlib.AbstractContextManager[_Solving]) -> None:
    text = terminal.typed(values.question)
    ckpt = values.ckpt or questions.shipped_solver(text, bool(values.table))
    question = questions.Question(text, values.table, values.sheet, values.choices)
    with started as solving:
        solver, problem = question.prepare(ckpt, caches.cache_folder(values.cache_dir))
        terminal.show(*solving(solver)([problem]))


def _many(values: flags.Flags, started: contextlib.AbstractContextManager[_Solving]) -> None:
    from tabmath.evaluation import many_questions  # One question should not wait for these.
    from tabmath.reports import sheets

    output = Path(values.output).expanduser() if values.output else None
    if output:
        many_questions.check_output(output, [values.questions, values.table, values.data_file])
    table = questions.checked_table(values.table, values.sheet) if values.table else None
    asked = question_files.read(values.questions, values.columns, table)
    with started as solving:
        rows = many_questions.answer(
            asked, values.ckpt, solving, caches.cache_folder(values.cache_dir)
        )
    if output:
        many_questions.write(output, rows)
    else:
        print(sheets.as_json_lines(rows, ascii_only=True), end="")
    if errors := [row["error"] for row in rows if row["error"]]:
        summary = f"{len(errors):,} of {len(rows):,} could not be asked. The first is {errors[0]}"
        if len(errors) == len(rows):
            raise ValueError(summary)
        print(summary, file=sys.stderr)
