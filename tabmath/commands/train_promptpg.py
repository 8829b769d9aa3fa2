"""Train a selector of worked examples for a language model, and score it beside other ways.

With no flags, this is the quick start: the embedded model on the synthetic sample set.
"""

import dataclasses
from collections.abc import Sequence

from tabmath import llm, promptpg
from tabmath.commands import flags, prompting, runs
from tabmath.data import splits
from tabmath.evaluation import prompting_reports, selectors
from tabmath.evaluation.strategies import ZERO_SHOT
from tabmath.problems import Problem
from tabmath.promptpg import plans, prompts, solutions, strategies
from tabmath.promptpg.settings import METHODS, TrainSettings

_FOR_TRAINING = ("chat_turns", "escape_line_breaks", "system_prompt", "template")
_QUICK_START_CALLS = 60
_QUICK_START = {"prompt_format": prompts.PROGRAMS, "engine": "HuggingFaceTB/SmolLM2-135M-Instruct"}


def define_flags() -> flags.Flags:
    values = flags.of_run("sample", test_number=50)
    values.add_settings(TrainSettings)
    values.add("strategy", list, "nearest,random", "The ways to score beside it; see evaluate.")
    values.add("zero_shot", bool, True, "Beside those, score the model with no examples.")
    values.add("train_number", int, 160, "Training problems to draw; -1 for all.", lower_bound=-1)
    prompting.add_flags(values, "The whole split, or 20 with --method=paper.")
    flags.add_training_flags(values)
    return values


def main(values: flags.Flags) -> None:
    from tabmath.promptpg import budgets  # It imports JAX, which --help should not wait for.

    runs.set_up_jax(values)
    prompting.check_flags(values)
    source = values.fill(splits.Source)
    named = runs.labelled_folder(values)
    _quick_start_by_default(values, runs.stored_settings(values))
    problems, test = prompting.load_problems(values, source)
    settings = _settings(values, len(problems))
    budget = budgets.for_run(settings, bool(values.base_url), named)
    at_first = dataclasses.replace(settings, max_calls=budget.first_max_calls)
    plan = plans.draw(problems, values.cand_number, values.train_number, at_first)
    test = source.first("test", test, values.test_number)
    source.check_apart([*plan.pool, *plan.asked], test)
    written = solutions.most_calls(plan.pool, at_first)
    shown = solutions.with_stand_ins(plan.pool) if written else plan.pool
    ways = [ZERO_SHOT._replace(pool=shown), *_others(values, shown, shown).values()]
    style = prompting.style(values)
    selectors.check_prompts(
        ways, plan.asked + test, prompting.text_style(style), values.shot_number
    )
    if values.reward == "likelihood":
        model = values.fill(llm.ModelSettings)
        selectors.check_likelihoods(model, plan.asked, values.prompt_format)
    if values.dry_run:
        calls = {"calls": plan.most_calls(budget.calls, written), "epochs": values.epochs}
        prompting.print_cost(values, style, shown, test * len(ways), asked=plan.asked, **calls)
        return

    if budget.first_max_calls is not None:
        values.max_calls = budget.calls  # A resumed run's, if the flag is left out.
    encoder = prompting.encoder(values)
    inputs = {"max_calls": budget.first_max_calls, "encoder_revision": encoder.revision}
    inputs["problems"] = splits.digest([*plan.pool, *plan.asked, *test])
    inputs |= prompting.task_digests(values, style, [*plan.pool, *plan.asked, *test])
    with (
        prompting.open_client(values) as client,
        runs.folder_for(
            values, "train_promptpg", source, model_source=client.source, **inputs
        ) as folder,
    ):
        budget = budgets.for_run(settings, bool(values.base_url), folder.path)
        # Opening a stored run may have changed the flags of its style.
        others, style = _others(values, shown, problems), prompting.style(values)
        training = plan.most_calls(budget.calls, written)
        print(budget.announcement(training, len(test) * (1 + len(others))), flush=True)
        if "Random" in others and not written:
            selectors.try_server(others["Random"], test[0], client, **style)
        settings = dataclasses.replace(plan.settings, max_calls=values.max_calls)
        given = plan.pool, plan.asked, client, encoder, settings, folder.path
        asking = {name: style[name] for name in _FOR_TRAINING} | {"columns": values.columns}
        with runs.tracker(values, folder) as on_step:
            selector = promptpg.train(*given, **asking, on_step=on_step)
        by_name = {selector.title: selector, **_others(values, selector.pool, problems)}
        scored = selectors.score_selectors(by_name, test, client, **style)
        notes = [*selectors.pool_notes(by_name, test, plan.asked), *selector.notes]
        report = prompting_reports.of_accuracy(client, scored, notes, selector.spent, folder.path)
        runs.finish(folder, f"{values.engine} on {source.test_title}", report, values.settings())


def _quick_start_by_default(values: flags.Flags, stored: dict) -> None:
    chosen = values.data_file or values.base_url or values.gives("train_number", "epochs")
    if values.dataset == "sample" and not chosen:
        as_begun = {name: stored.get(name, value) for name, value in _QUICK_START.items()}
        values.default_to(max_calls=_QUICK_START_CALLS, **as_begun)


def _others(values: flags.Flags, pool: Sequence[Problem], split: Sequence[Problem]) -> dict:
    """The strategies that are scored beside the selector."""
    drawn_from = pool if values.same_pool else split
    named = prompting.named_strategies(values, drawn_from, values.same_pool)
    return named | ({"Zero-shot": ZERO_SHOT} if values.zero_shot and named else {})


def _settings(values: flags.Flags, problem_count: int) -> TrainSettings:
    """Also gives the flags that were left out the values that suit the method and the data."""
    has_likelihoods = values.method != "paper" and not values.base_url
    if values.prompt_format == prompts.PROGRAMS and has_likelihoods and not values.template:
        values.default_to(reward="likelihood")
    if values.data_file:
        values.default_to(test_number=-1)
    if values.method == "paper":
        values.default_to(cand_number=min(strategies.PAPER_CANDIDATES, -(-problem_count // 2)))
    if not values.train_number:
        raise ValueError("--train_number must be -1 or above 0. For no calls, give --max_calls=0.")
    values.default_to(**METHODS[values.method])
    settings = values.fill(TrainSettings)
    most = plans.most_to_train_on(problem_count, values.cand_number, settings)
    values.default_to(train_number=min(values.train_number, most))
    if values.train_number == -1:
        values.train_number = most
    return settings
