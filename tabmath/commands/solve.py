"""Answer one question with a trained tree solver: in Chinese or English, or about a table."""

from tabmath import lbf, tables
from tabmath.commands import flags
from tabmath.data import csv_files
from tabmath.data.splits import Source
from tabmath.problems import Problem
from tabmath.reports import solutions


def define_flags() -> flags.Flags:
    values = flags.Flags()
    values.add("ckpt", str, None, "A folder that train-lbf wrote.")
    values.add("question", str, None, "The problem, as people write it.")
    values.add("table", str, None, "A CSV file or workbook that the question is about.")
    values.add("sheet", str, None, "Of a workbook that has several.")
    values.add("choices", list, None, "With --table: the options that the answer is among.")
    values.add_settings(lbf.TrainSettings, only=["beam_size"])
    values.add_settings(Source, only=["cache_dir"])
    return values


def main(values: flags.Flags) -> None:
    if not (values.ckpt and values.question):
        raise ValueError("Give both --ckpt and --question.")
    if (values.choices or values.sheet) and not values.table:
        raise ValueError("--choices and --sheet need --table.")
    rows = csv_files.read_table(values.table, values.sheet) if values.table else None
    table = tables.to_text(rows) if rows else None
    problem = Problem(values.question, table=table, choices=values.choices)
    from tabmath.training import process  # It imports JAX, which a mistake should not wait for.

    process.keep_compiled_steps(values.cache_dir)  # One question needs no more set-up.
    found = lbf.Solver.load(values.ckpt).solve(problem, values.beam_size)
    print(solutions.with_steps(problem, found) if table else solutions.listed(found))
