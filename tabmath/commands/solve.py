"""Answer one question with a tree solver. With --engine, ask that model if the solver is unsure."""

from tabmath import data, evaluation, lbf
from tabmath.commands import flags, prompting
from tabmath.data.splits import Source
from tabmath.evaluation import questions
from tabmath.reports import terminal


def define_flags() -> flags.Flags:
    values = flags.Flags()
    values.add("ckpt", str, None, "A folder that train-lbf wrote.")
    values.add("question", str, None, "The problem, as people write it.")
    values.add("table", str, None, "A CSV file or workbook that the question is about.")
    values.add("sheet", str, None, "Of a workbook that has several.")
    values.add("choices", list, None, "With --table: the options that the answer is among.")
    values.add("data_file", str, None, "With --engine: problems with answers, to show as examples.")
    values.add_settings(lbf.TrainSettings, only=["beam_size"], beam_size=None)
    values.add_settings(Source, only=["cache_dir"])
    prompting.add_model_flags(values, None)
    return values


def main(values: flags.Flags) -> None:
    if not (values.ckpt and values.question):
        raise ValueError("Give both --ckpt and --question.")
    asks = prompting.asks_when_unsure(values)
    pool = data.own.read(values.data_file) if values.data_file else None
    asked = values.question, values.table, values.sheet, values.choices
    solver, problem = questions.prepare(values.ckpt, *asked, values.cache_dir)
    if not asks:
        terminal.show(evaluation.Outcome(problem, solver.solve(problem, values.beam_size)))
        return
    with prompting.open_client(values) as client:
        asker = evaluation.Asker(solver, client, values.fill(evaluation.AskSettings), pool)
        terminal.show(asker.solve(problem, values.beam_size))
