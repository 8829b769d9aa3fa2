"""`evaluate --ckpt` and `evaluate --strategy`: ask the model, with examples chosen in some ways."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tabmath import answers, caches, promptpg
from tabmath.commands import prompting, runs
from tabmath.commands.flags import Flags
from tabmath.problems import ROUNDED, Problem
from tabmath.promptpg import strategies
from tabmath.reports import breakdown, results
from tabmath.training import checkpoints

Choose = Callable[[Sequence[Problem]], Sequence[Sequence[Problem]]]

_SAMPLING_FLAGS = ("temperature", "max_tokens", "top_p", "frequency_penalty", "presence_penalty")
_FILE_FLAGS = ("data_file", "test_file")


class _Way(NamedTuple):
    pool: Sequence[Problem]
    choose: Choose


def evaluate(values: Flags) -> None:
    prompting.check_server_flags(values)
    if "guess" in (values.strategy or ()):
        _guess(values)
        return
    if values.zero_shot_cot:
        if (
            values.ckpt
            or values.shot_pids
            or (values["shot_number"].present and values.shot_number)
        ):
            raise ValueError("--zero_shot_cot shows no examples, so it takes no selector or shots.")
        values.shot_number = 0
    ways, inputs = _from_selector(values) if values.ckpt else _from_strategies(values)
    test = runs.first(values, "test", runs.load_test(values))
    pool = max((way.pool for way in ways.values()), key=len)
    prompting.check_prompts(values, pool, test)
    if values.dry_run:
        prompting.print_cost(values, pool, test * len(ways))
        return
    inputs["problems"] = runs.fingerprint([*pool, *test])
    with (
        prompting.open_client(values) as client,
        runs.folder_for(values, "evaluate", model_source=client.source, **inputs) as folder,
    ):
        first = next(iter(ways.values()))
        prompting.call_first(values, client, test[0], first.choose(test[:1])[0])
        chosen = {name: way.choose(test) for name, way in ways.items()}
        scored = {
            name: prompting.score(values, client, name, test, e) for name, e in chosen.items()
        }
        prompting.finish(values, folder, client, scored, notes=prompting.overlap(pool, test))


def _guess(values: Flags) -> None:
    if values.strategy[1:] or values.base_url or values.dry_run:
        raise ValueError("guess calls no model: drop other strategies, --base_url and --dry_run.")
    test, rows = runs.first(values, "test", runs.load_test(values)), {}
    for problem in test:
        reply, answer = (
            f"The answer is {strategies.guess(problem, values.seed)}.",
            str(problem.answer),
        )
        verdict = results.verdict_fields(answers.judge(reply, answer, problem.choices), answer)
        rows[str(problem.pid)] = {"output": reply, **results.problem_fields(problem), **verdict}
    with runs.folder_for(values, "evaluate", problems=runs.fingerprint(test)) as folder:
        folder.write_json("results.json", results.summarize(rows, values.settings()))
        listed, title = {"Guess": rows}, f"The heuristic guess on {runs.test_title(values)}"
        runs.report(folder, "replies.html", title, breakdown.table(listed), [], runs=listed)


def _from_selector(values: Flags) -> tuple[dict[str, _Way], dict[str, str]]:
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
    way = _Way(selector.pool, selector.select_many)
    return {"PromptPG": way}, {"selector": checkpoints.digest(selector.params)}


def _inherit_flags(values: Flags, run: str) -> None:
    """So that a selector is scored with the model and data that it was trained with."""
    model = () if values["engine"].present else ("engine", "base_url", "api")
    own = values.data_file and not values.test_file
    trained = runs.inherit_flags(values, run, [*_SAMPLING_FLAGS, "seed", *model], _FILE_FLAGS)
    if own and "test_file" in trained and values.data_file == trained.get("data_file"):
        raise ValueError(f"{run} was trained on all of {values.data_file}; give --test_file.")
    if (values.dataset, values.test_split) == (
        trained.get("dataset"),
        trained.get("train_split", ""),
    ):
        raise ValueError(f"{run} was trained on {values.test_split}; score another split.")


def _from_strategies(values: Flags) -> tuple[dict[str, _Way], dict[str, str]]:
    if ("manual" in values.strategy) != bool(values.shot_pids):
        raise ValueError("--shot_pids and --strategy=manual go together.")
    if values.shot_pids:
        values.shot_number = len(values.shot_pids)
    if not values.shot_number:  # So no pool is needed.
        name = "Zero-shot" + " CoT" * values.zero_shot_cot
        return {name: _Way([], lambda test: [[] for _ in test])}, {}
    problems = prompting.load_examples(values)
    names = {name: name.replace("_", " ").capitalize() for name in values.strategy}
    return {title: _way(values, name, problems) for name, title in names.items()}, {}


def _way(values: Flags, strategy: str, problems: list[Problem]) -> _Way:
    shots = values.shot_number
    if strategy == "manual":
        by_pid = {problem.pid: problem for problem in problems}
        if missing := [pid for pid in values.shot_pids if pid not in by_pid]:
            raise ValueError(
                f"{values.data_file or values.train_split} has no problem {missing[0]}."
            )
        pool = [by_pid[pid] for pid in values.shot_pids]
        return _Way(
            pool, lambda test: [[e for e in pool if strategies.may_show(e, p)] for p in test]
        )
    count = values.cand_number or (
        len(problems) if strategy == "nearest" else min(20, len(problems))
    )
    pool, _ = strategies.draw_pool(problems, count, 0, values.seed)
    field = strategies.ALIKE_IN.get(strategy)
    if field and not {getattr(each, field) for each in pool} - {None, ROUNDED}:
        raise ValueError(f"The problems have no {field}, which the strategy {strategy} goes by.")
    if strategy == "nearest":
        return _Way(pool, functools.partial(_nearest, values, pool))

    def choose(problem: Problem) -> list[Problem]:
        if strategy in strategies.ALIKE_IN:
            return strategies.alike_examples(problem, pool, shots, values.seed, strategy)
        if strategy in strategies.LARGEST_BY:
            return strategies.largest_examples(problem, pool, shots, strategy)
        return strategies.random_examples(problem, pool, shots, values.seed)

    return _Way(pool, lambda test: [choose(problem) for problem in test])


def _nearest(values: Flags, pool: list[Problem], test: Sequence[Problem]) -> list[list[Problem]]:
    encoder = promptpg.Encoder(values.model_config, caches.cache_folder(values.cache_dir))
    selector = promptpg.Selector.nearest(pool, encoder, values.prompt_format, values.shot_number)
    return selector.select_many(test)
