"""Answer one question with a trained tree solver: in Chinese or English, or about a table."""

from typing import TYPE_CHECKING

from tabmath import tables
from tabmath.commands import flags
from tabmath.data import csv_files
from tabmath.problems import Problem

if TYPE_CHECKING:
    from tabmath.lbf import Solution

_MOST_CELLS = 24
_WORTH_SHOWING = 0.02


def define_flags() -> flags.Flags:
    values = flags.Flags()
    values.add("ckpt", str, None, "A folder that train-lbf wrote.")
    values.add("question", str, None, "The problem, as people write it.")
    values.add("table", str, None, "A CSV file or workbook that the question is about.")
    values.add("sheet", str, None, "Of a workbook that has several.")
    values.add("choices", list, None, "With --table: the options that the answer is among.")
    flags.add_beam_flag(values)
    flags.add_cache_flag(values)
    return values


def main(values: flags.Flags) -> None:
    if not (values.ckpt and values.question):
        raise ValueError("Give both --ckpt and --question.")
    if (values.choices or values.sheet) and not values.table:
        raise ValueError("--choices and --sheet need --table.")
    rows = csv_files.read_table(values.table, values.sheet) if values.table else None
    table = tables.to_text(rows) if rows else None
    problem = Problem(values.question, table=table, choices=values.choices)
    # Imported here so that --help and a wrong flag answer at once.
    from tabmath import lbf
    from tabmath.training import process

    process.keep_compiled_steps(values.cache_dir)  # One question needs no more set-up.
    solutions = lbf.Solver.load(values.ckpt).solve(problem, values.beam_size)
    if not solutions:
        raise ValueError("None of the solver's best expressions has a value.")
    print(*(_about_table if table else _plain)(problem, solutions), sep="\n")


def _plain(problem: Problem, solutions: list["Solution"]) -> list[str]:
    listed = (f"{each.probability:7.1%}  {each.expression} = {each.answer}" for each in solutions)
    return [f"Answer: {solutions[0].answer}", *listed]


def _about_table(problem: Problem, solutions: list["Solution"]) -> list[str]:
    from tabmath.lbf.tabular import grid

    best, *others = solutions
    if best.answer is None:
        among = " that is among the choices" * bool(problem.choices)
        return [
            "Answer: none",
            f"Confidence: low (0%). The solver finds no answer{among} in this table.",
        ]
    doubt = ". Check the steps: the table may not answer this question." * (not best.confident)
    percent = min(int(100 * best.probability), 99)
    lines = [
        f"Answer: {best.shown}",
        f"Confidence: {'high' if best.confident else 'low'} ({percent}%){doubt}",
    ]
    lines += ["Steps:", *(f"  {number}. {step}" for number, step in enumerate(best.steps, 1))]
    cells = list(map(grid.read(str(problem.table)).describe, best.cells[:_MOST_CELLS]))
    more = [f"and {len(best.cells) - len(cells):,} more"] * (len(best.cells) > len(cells))
    lines += ["Cells used:", *(f"  {cell}" for cell in [*dict.fromkeys(cells), *more] or ["none"])]
    likely = (each for each in others if each.probability >= _WORTH_SHOWING)
    return lines + [
        f"Or else ({e.probability:.0%}): {e.shown}, from {e.expression}" for e in likely
    ]
