"""Scoring a T5 or a BART, pretrained or fine-tuned."""

from collections.abc import Sequence

from tabmath import answers
from tabmath.data import own, splits
from tabmath.evaluation import comparison
from tabmath.evaluation.comparison import Result
from tabmath.problems import Problem
from tabmath.reports import results
from tabmath.seq2seq.model import Answer, Model
from tabmath.seq2seq.settings import BEAM_SIZE, MAX_TOKENS


def score_model(
    model: Model,
    problems: Sequence[Problem],
    beam_size: int = BEAM_SIZE,
    max_tokens: int = MAX_TOKENS,
    name: str | None = None,
) -> Result:
    """Generates an answer to each problem, and judges it.

    Args:
        model: From `seq2seq.Model.pretrained`, `Model.load` or `seq2seq.train`.
        problems: With their answers.
        beam_size: Outputs that beam search keeps.
        max_tokens: The longest answer.
        name: For the result. By default, the model's.

    Returns:
        The result, with notes on tables that were cut and problems that the model has seen.
    """
    problems = own.read(problems)
    name, pids = name or model.name, comparison.ids(problems)
    found = model.answer(problems, beam_size, max_tokens)
    rows = dict(zip(pids, map(_row, problems, found), strict=True))
    rows_cut = [answer.given.rows_cut for answer in found if answer.given.rows_cut]
    notes = [
        f"{len(rows_cut):,} test problems lost rows of their tables, {sum(rows_cut):,} in all."
    ]
    for known, role in ((model.trained_on, "trained it"), (model.tuned_on, "picked its epoch")):
        if seen := splits.count_seen(problems, known):
            notes.append(f"{seen:,} of these problems also {role}.")
    if cut_off := sum(answer.cut_off for answer in found):
        notes.append(f"{cut_off:,} answers were cut off at {max_tokens} tokens.")
    summary = {"name": name, "tables_cut": len(rows_cut)}
    return Result(name, rows, summary, [f"{name}: {note}" for note in notes])


def _row(problem: Problem, found: Answer) -> results.Row:
    verdict = answers.judge_reply(problem, found.text, cut_off=found.cut_off)
    return {
        "prompt": found.given.text,
        "rows_cut": found.given.rows_cut,
        "output": found.text,
        "cut_off": found.cut_off,
        **results.shown_fields(problem),
        **results.verdict_fields(verdict, str(problem.answer)),
    }
