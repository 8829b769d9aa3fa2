"""`evaluate --ckpt` and `evaluate --strategy`: ask the model, with examples chosen one way."""

from collections.abc import Callable, Sequence

from tabmath import caches, promptpg
from tabmath.commands import prompting, runs
from tabmath.commands.flags import Flags
from tabmath.problems import Problem
from tabmath.promptpg import strategies
from tabmath.training import checkpoints

Choose = Callable[[Sequence[Problem]], Sequence[Sequence[Problem]]]

_SAMPLING_FLAGS = ("temperature", "max_tokens", "top_p", "frequency_penalty", "presence_penalty")


def evaluate(values: Flags) -> None:
    prompting.check_server_flags(values)
    pool, choose, inputs = _from_selector(values) if values.ckpt else _from_strategy(values)
    test = runs.load_first(values, "test")
    prompting.check_prompts(values, pool, test)
    if values.dry_run:
        prompting.print_cost(values, pool, test)
        return
    inputs["problems"] = runs.fingerprint([*pool, *test])
    with (
        prompting.open_client(values) as client,
        runs.folder_for(values, "evaluate", model_source=client.source, **inputs) as folder,
    ):
        prompting.call_first(values, client, test[0], choose(test[:1])[0])
        name = values.strategy.capitalize() if values.strategy else "PromptPG"
        attempts = prompting.score(values, client, name, test, choose(test))
        prompting.finish(values, folder, client, {name: attempts})


def _from_selector(values: Flags) -> tuple[Sequence[Problem], Choose, dict[str, str]]:
    run, *others = values.ckpt
    if others:
        raise ValueError("--ckpt takes several tree solvers, but only one selector.")
    selector = promptpg.Selector.load(run, cache_dir=caches.cache_folder(values.cache_dir))
    if values["prompt_format"].present and values.prompt_format != selector.prompt_format:
        raise ValueError(f"{run} was trained for --prompt_format={selector.prompt_format}.")
    values.prompt_format = selector.prompt_format
    if values["shot_number"].present:
        selector.shot_number = values.shot_number
    values.shot_number, values.cand_number = selector.shot_number, len(selector.pool)
    _inherit_flags(values, run)
    weights = checkpoints.digest(selector.params)
    return selector.pool, selector.select_many, {"selector": weights}


def _inherit_flags(values: Flags, run: str) -> None:
    """So that a selector is scored with the model and data that it was trained with."""
    model = () if values["engine"].present else ("engine", "base_url", "api")
    trained = runs.inherit_flags(values, run, [*_SAMPLING_FLAGS, "seed", *model])
    if (values.dataset, values.test_split) == (trained.get("dataset"), trained.get("train_split")):
        raise ValueError(f"{run} was trained on {values.test_split}; score another split.")


def _from_strategy(values: Flags) -> tuple[Sequence[Problem], Choose, dict[str, str]]:
    problems = runs.load_split(values, "train_split")
    if (values.strategy == "manual") != bool(values.shot_pids):
        raise ValueError("--shot_pids and --strategy=manual go together.")
    if values.strategy == "random":
        pool, _ = strategies.draw_pool(problems, values.cand_number, 0, values.seed)
    else:
        by_pid = {problem.pid: problem for problem in problems}
        if missing := [pid for pid in values.shot_pids if pid not in by_pid]:
            raise ValueError(f"{values.train_split} has no problem {missing[0]}.")
        pool = [by_pid[pid] for pid in values.shot_pids]
        values.shot_number = values.cand_number = len(pool)

    def choose(problem: Problem) -> list[Problem]:
        if values.strategy == "manual":
            return [example for example in pool if strategies.may_show(example, problem)]
        return strategies.random_examples(problem, pool, values.shot_number, values.seed)

    return pool, lambda test: [choose(problem) for problem in test], {}
