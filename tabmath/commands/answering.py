"""Scoring a T5 or a BART, pretrained or fine-tuned."""

from collections.abc import Mapping, Sequence
from typing import Any

from tabmath import answers, seq2seq
from tabmath.commands import parts, runs
from tabmath.commands.flags import Flags
from tabmath.problems import Problem
from tabmath.reports import breakdown, case_study, page, results
from tabmath.seq2seq.model import Answer
from tabmath.seq2seq.settings import BEAM_SIZE, MAX_TOKENS
from tabmath.training import checkpoints
from tabmath.training.run_folder import RunFolder


def evaluate(values: Flags) -> None:
    """`evaluate --ckpt` with fine-tuned models, or `evaluate --model_config` alone."""
    if values.base_url or values.dry_run or values.engine != values["engine"].default:
        raise ValueError("A T5 or a BART runs here; drop --engine, --base_url and --dry_run.")
    runs.set_up_jax(values)
    values.default_to(beam_size=BEAM_SIZE, max_tokens=MAX_TOKENS)
    for run in values.ckpt or ():
        runs.inherit_flags(values, run, ["beam_size", "max_tokens"], ["data_file", "test_file"])
    test = runs.first(values, "test", runs.load_test(values))
    models = {run: seq2seq.Model.load(run) for run in values.ckpt or ()}
    for model in models.values():
        parts.check_unseen(parts.name_of(values, "test"), test, model.trained_on)
    if values.model_config != values["model_config"].default or not models:
        models[values.model_config] = seq2seq.Model.pretrained(
            values.model_config, values.cache_dir
        )
    weights = checkpoints.digest([model.params for model in models.values()])
    with runs.folder_for(
        values, "evaluate", problems=runs.fingerprint(test), model=weights
    ) as folder:
        score(values, folder, models, test)


def score(
    values: Flags,
    folder: RunFolder,
    models: Mapping[str, seq2seq.Model],
    test: Sequence[Problem],
    metrics: Sequence[dict[str, Any]] = (),
) -> None:
    """Writes a result file for each model, and the report."""
    listed, notes = {}, []
    if metrics and (cut := metrics[0]["tables_cut"]):
        notes.append(f"{cut:,} training problems lost rows of their tables, to fit.")
    for number, (name, model) in enumerate(models.items(), 1):
        found = model.answer(test, values.beam_size, values.max_tokens)
        rows = listed[name] = {str(p.pid): _row(p, a) for p, a in zip(test, found, strict=True)}
        cut, rows_cut = (
            sum(a.given.rows_cut > 0 for a in found),
            sum(a.given.rows_cut for a in found),
        )
        extra = {"name": name, "tables_cut": cut}
        folder.write_json(
            results.file_name(number), results.summarize(rows, values.settings(), **extra)
        )
        notes.append(
            f"{name}: {cut:,} test problems lost rows of their tables, {rows_cut:,} in all."
        )
        for known, role in ((model.trained_on, "trained it"), (model.tuned_on, "picked its epoch")):
            if seen := parts.count_seen(test, known):
                notes.append(f"{name}: {seen:,} of these problems also {role}.")
        if cut_off := sum(answer.cut_off for answer in found):
            notes.append(f"{name}: {cut_off:,} answers were cut off at {values.max_tokens} tokens.")
    curves = page.curves(metrics, "epoch", {"Loss": ["loss", "tuning_loss"]}) if metrics else None
    title = f"{', '.join(models)} on {runs.test_title(values)}"
    table, study = breakdown.table(listed), case_study.details(listed)
    notes += breakdown.differences(listed)
    runs.report(folder, "replies.html", title, table, notes, curves=curves, **study)


def _row(problem: Problem, found: Answer) -> results.Row:
    answer = str(problem.answer)
    verdict = answers.judge(found.text, answer, problem.choices, cut_off=found.cut_off)
    return {
        "prompt": found.given.text,
        "rows_cut": found.given.rows_cut,
        "output": found.text,
        "cut_off": found.cut_off,
        **results.shown_fields(problem),
        **results.verdict_fields(verdict, answer),
    }
