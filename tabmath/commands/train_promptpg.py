"""Train a selector of worked examples for a language model, and score it beside other ways.

With no flags, this is the quick start: the embedded model on the synthetic sample set.
"""

import dataclasses
import itertools
from pathlib import Path

from tabmath.commands import flags
from tabmath.problems import Problem
from tabmath.promptpg import checking, prompts, strategies
from tabmath.promptpg.settings import METHODS, REWARDS, TrainSettings

_QUICK_START_CALLS = 60


def define_flags() -> flags.Flags:
    values = flags.Flags()
    flags.add_data_flags(values, dataset="sample")
    flags.add_run_flags(values, test_number=50)
    flags.add_prompt_flags(values, "The whole split, or 20 with --method=paper.")
    flags.add_model_flags(values)
    flags.add_file_flags(values)
    flags.add_encoder_flag(values)
    values.add("method", METHODS, "corrected", "Ours, or the paper's Algorithm 1.")
    values.add("strategy", list, "nearest,random", "The ways to score beside it; see evaluate.")
    values.add("train_number", int, 160, "Training problems to draw; -1 for all.", lower_bound=-1)
    values.add("valid_number", int, 100, "At most this many more are held out, to test learning.")
    values.add("epochs", int, None, "Passes over the training problems: 5, or the paper's 20.")
    values.add("batch_size", int, 20, "Problems that are asked about between updates.")
    values.add("lr", float, None, "Adam's learning rate: 0.02, or the paper's 0.001.")
    values.add("embedding_size", int, None, "Width of what is learned: 16, or the paper's 128.")
    values.add(
        "exact_log_prob", bool, True, "Allow for drawing without replacement; the paper does not."
    )
    values.add(
        "reward",
        REWARDS,
        "answer",
        "A right answer, or the gold reply's likelihood, which few servers give.",
    )
    values.add(
        "max_calls",
        int,
        None,
        f"The budget for training, which a resumed run may raise. With a server it is 1,000, or "
        f"the paper's 3,200; in the quick start, {_QUICK_START_CALLS}. Scoring is extra.",
    )
    flags.add_host_flags(values)
    return values


def main(values: flags.Flags) -> None:
    # Imported here so that --help and a wrong flag answer at once.
    from tabmath import caches, promptpg
    from tabmath.commands import choosing, prompting, runs
    from tabmath.promptpg import budgets
    from tabmath.training import metrics

    runs.set_up_jax(values)
    prompting.check_server_flags(values)
    flags.check_strategies(values, flags.DRAWN_STRATEGIES)
    problems, test = prompting.load_problems(values)
    settings = _settings(values, len(problems))
    named = values.label and Path(values.ckpt_root, values.label)
    budget = budgets.for_run(settings, bool(values.base_url), named)
    if budget.first_max_calls is not None:
        values.max_calls = budget.calls  # A resumed run's, if the flag is left out.
    at_first = dataclasses.replace(settings, max_calls=budget.first_max_calls)
    pool, asked, at_first = _draw(values, at_first, problems)
    settings = dataclasses.replace(at_first, max_calls=settings.max_calls)
    held_out = at_first.held_out_number(len(asked))
    most_calls = min(settings.most_calls(len(pool), len(asked) - held_out, held_out), budget.calls)
    test = runs.first(values, "test", test)
    others = choosing.by_strategy(values, problems)
    shown = max([pool, *(way.pool for way in others.values())], key=len)
    shared = {problem.pid for problem in (*shown, *asked)} & {problem.pid for problem in test}
    if shared and not (values.data_file or values.test_file):  # Each file has its own ids.
        raise ValueError(
            f"{values.train_split} and {values.test_split} share problems, such as "
            f"{min(map(str, shared))}, so the policy would be scored on what it trained on."
        )
    prompting.check_prompts(values, [pool, *(way.pool for way in others.values())], asked + test)
    if values.reward == "likelihood":
        prompting.check_likelihoods(values, asked)
    scored = test * (1 + len(others))
    if values.dry_run:
        longest_first = sorted(
            asked, key=lambda p: -len(prompts.problem_block(p, values.prompt_format).encode())
        )
        repeated = (problem for problem in longest_first for _ in range(max(values.epochs, 2)))
        likely = [*scored, *itertools.islice(itertools.cycle(asked), most_calls)]
        prompting.print_cost(
            values, shown, likely, [*scored, *itertools.islice(repeated, most_calls)]
        )
        return

    encoder = promptpg.Encoder(values.model_config, caches.cache_folder(values.cache_dir))
    with (
        prompting.open_client(values) as client,
        runs.folder_for(
            values,
            "train_promptpg",
            max_calls=budget.first_max_calls,
            problems=runs.fingerprint([*shown, *asked, *test]),
            model_source=client.source,
            encoder_revision=encoder.model.revision,
        ) as folder,
    ):
        budget = budgets.for_run(settings, bool(values.base_url), folder.path)
        limit = (
            ""
            if budget.calls == budgets.UNLIMITED
            else f", within a budget of {budget.calls:,} (--max_calls)"
        )
        most_calls = min(
            settings.most_calls(len(pool), len(asked) - held_out, held_out), budget.calls
        )
        print(
            f"Training makes at most {most_calls:,} calls{limit}.",
            f"Scoring makes {len(scored):,} more.",
            flush=True,
        )
        if "Random" in others:
            prompting.call_first(values, client, test[0], others["Random"].choose(test[:1])[0])
        selector = promptpg.train(
            pool,
            asked,
            client,
            encoder,
            settings,
            folder.path,
            escape_line_breaks=values.escape_line_breaks,
        )
        ways = {prompting.title_of(selector): choosing.Way(pool, selector.select_many), **others}
        attempts = prompting.score(values, client, ways, test)
        notes = [*prompting.overlap([*shown, *asked], test), *choosing.pool_sizes(ways)]
        notes += [str(selector.check)] if selector.check else []
        training_run = prompting.Training(metrics.read(folder.path), selector.spent or {})
        prompting.finish(values, folder, client, attempts, notes, training_run)


def _settings(values: flags.Flags, problem_count: int) -> TrainSettings:
    """Also gives the flags that were left out the values that suit the method and the data."""
    sized = any(values[name].present for name in ("train_number", "epochs"))
    if values.dataset == "sample" and not (values.data_file or values.base_url or sized):
        values.default_to(max_calls=_QUICK_START_CALLS)
    if values.data_file:
        values.default_to(test_number=-1)
    if values.method == "paper":
        values.default_to(cand_number=min(strategies.PAPER_CANDIDATES, -(-problem_count // 2)))
    if not values.train_number:
        raise ValueError("--train_number must be -1 or above 0. For no calls, give --max_calls=0.")
    values.default_to(**METHODS[values.method])
    filled = values.fill(TrainSettings)
    others = max(problem_count - (values.cand_number or 0), 1)
    most = others - filled.held_out_number(others)
    values.default_to(train_number=min(values.train_number, most))
    if values.train_number == -1:
        values.train_number = most
    return filled


def _draw(
    values: flags.Flags, settings: TrainSettings, problems: list[Problem]
) -> tuple[list[Problem], list[Problem], TrainSettings]:
    """The candidates; the problems to ask about; and settings that hold out the last of those."""
    apart, wanted = values.cand_number or 0, values.train_number
    pool, _ = strategies.draw_pool(problems, apart, wanted, values.seed)
    if not pool and len(problems) <= values.shot_number:
        raise ValueError(
            f"Each problem needs {values.shot_number} examples other than itself, and there are "
            f"only {len(problems)} to train on."
        )
    # Two are held out for every three that train, where that many are left.
    held_out = settings.held_out_number(wanted * 5 // 3)
    if held_out:
        held_out = min(held_out, len(problems) - apart - wanted)
        if held_out < checking.FEWEST_PROBLEMS:
            raise ValueError(
                f"--train_number={wanted} leaves too few to hold out; -1 takes the most."
            )
        settings = dataclasses.replace(settings, valid_number=held_out)
    _, asked = strategies.draw_pool(problems, apart, wanted + held_out, values.seed)
    return pool or problems, asked, settings
