"""Answer one question with a tree solver. With --engine, ask that model if the solver is unsure."""

from tabmath import data, evaluation, lbf
from tabmath.commands import flags, prompting
from tabmath.data.splits import Source
from tabmath.evaluation import questions
from tabmath.reports import terminal
from tabmath.training import process

_READ_WITHOUT_PANDAS = (".csv", ".tsv", ".xlsx")  # A Parquet file may hold its types.


def define_flags() -> flags.Flags:
    values = flags.Flags()
    values.add("ckpt", str, None, "A solver's name or folder. By default, one that suits.")
    values.add("question", str, None, "The problem, as people write it.")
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
    if not values.data_file and str(values.table).lower().endswith(_READ_WITHOUT_PANDAS):
        process.hide_pandas()


def main(values: flags.Flags) -> None:
    if not values.question:
        raise ValueError("Give --question.")
    if (values.choices or values.sheet) and not values.table:
        raise ValueError("--choices and --sheet need --table.")
    asks = prompting.asks_when_unsure(values)
    pool = data.own.read(values.data_file) if values.data_file else None
    ckpt = values.ckpt or questions.shipped_solver(
        terminal.typed(values.question), bool(values.table)
    )
    question = questions.Question(values.question, values.table, values.sheet, values.choices)
    with questions.keeping_programs(values.cache_dir):
        solver, problem = question.prepare(ckpt)
        if not asks:
            terminal.show(evaluation.Outcome(problem, solver.solve(problem, values.beam_size)))
            return
        with prompting.open_client(values) as client:
            asker = evaluation.Asker(solver, client, values.fill(evaluation.AskSettings), pool)
            terminal.show(asker.solve(problem, values.beam_size))
