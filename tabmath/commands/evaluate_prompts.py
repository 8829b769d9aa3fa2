"""`evaluate --ckpt` and `evaluate --strategy`: ask the model, with examples chosen in some ways."""

import logging
from collections.abc import Mapping, Sequence

from tqdm.auto import tqdm

from tabmath import answers, caches, formats, llm, promptpg
from tabmath.commands import choosing, prompting, runs
from tabmath.commands.choosing import Way
from tabmath.commands.flags import Flags
from tabmath.problems import Problem
from tabmath.promptpg import scoring, strategies
from tabmath.reports import breakdown, case_study, likelihoods, results
from tabmath.training.run_folder import RunFolder

_SAMPLING_FLAGS = ("temperature", "max_tokens", "top_p", "frequency_penalty", "presence_penalty")

_log = logging.getLogger(__name__)


def evaluate(values: Flags) -> None:
    prompting.check_server_flags(values)
    if "guess" in (values.strategy or ()):
        _guess(values)
        return
    if ("manual" in (values.strategy or ())) != bool(values.shot_pids):
        raise ValueError("--shot_pids and --strategy=manual go together.")
    if values.zero_shot_cot:
        shots = values["shot_number"].present and values.shot_number
        if values.ckpt or values.shot_pids or values.likelihood or shots:
            raise ValueError("--zero_shot_cot takes no selector, shots or --likelihood.")
        values.shot_number = 0
    if values.ckpt or "nearest" in (values.strategy or ()) or not values.base_url:
        runs.set_up_jax(values)
    if values.ckpt:
        (ways, inputs), test = _from_selectors(values), runs.load_test(values)
    else:
        (ways, test), inputs = _from_strategies(values), {}
    test = runs.first(values, "test", test)
    pool = list({id(e): e for way in ways.values() for e in way.pool}.values())
    prompting.check_prompts(values, [way.pool for way in ways.values()], test)
    if values.likelihood:
        prompting.check_likelihoods(values, test)
    if values.dry_run:
        prompting.print_cost(values, pool, test * len(ways))
        return
    inputs["problems"] = runs.fingerprint([*pool, *test])
    with (
        prompting.open_client(values) as client,
        runs.folder_for(values, "evaluate", model_source=client.source, **inputs) as folder,
    ):
        notes = [*prompting.overlap(pool, test), *choosing.pool_sizes(ways)]
        if values.likelihood:
            _likelihoods(values, folder, client, ways, test, notes)
            return
        first = ways.get("Random", next(iter(ways.values())))
        prompting.call_first(values, client, test[0], first.choose(test[:1])[0])
        prompting.finish(values, folder, client, prompting.score(values, client, ways, test), notes)


def _likelihoods(
    values: Flags,
    folder: RunFolder,
    client: llm.Client,
    ways: Mapping[str, Way],
    test: Sequence[Problem],
    notes: list[str],
) -> None:
    found: dict[str, dict[str, float]] = {}
    for name, way in ways.items():
        examples = way.choose(test)
        with tqdm(desc=f"Scoring {name}", total=len(test), unit="problem") as bar:
            replies = scoring.likelihoods(client, test, examples, values.prompt_format, bar.update)
        prompting.check_some_reply(replies)
        pairs = zip(test, replies, strict=True)
        found[name] = {
            str(p.pid): r.log_likelihood for p, r in pairs if r.log_likelihood is not None
        }
    contents = {"format": formats.VERSION, "args": values.settings(), "log_likelihoods": found}
    folder.write_json("likelihoods.json", contents)
    title = f"Likelihood of the gold replies, for {values.engine} on {runs.test_title(values)}"
    notes = [*notes, *likelihoods.differences(found), prompting.usage_note(client)]
    runs.report(folder, "page.html", title, likelihoods.table(found), notes, measure="Likelihood")


def _guess(values: Flags) -> None:
    if values.strategy[1:] or values.ckpt or values.base_url or values.dry_run or values.likelihood:
        raise ValueError(
            "guess calls no model: drop other strategies, --ckpt, --base_url, --likelihood and "
            "--dry_run."
        )
    test, rows = runs.first(values, "test", runs.load_test(values)), {}
    for problem in test:
        reply = f"The answer is {strategies.guess(problem, values.seed)}."
        answer = str(problem.answer)
        verdict = results.verdict_fields(answers.judge(reply, answer, problem.choices), answer)
        rows[str(problem.pid)] = {"output": reply, **results.shown_fields(problem), **verdict}
    with runs.folder_for(values, "evaluate", problems=runs.fingerprint(test)) as folder:
        folder.write_json("results.json", results.summarize(rows, values.settings(), name="Guess"))
        listed, title = {"Guess": rows}, f"The heuristic guess on {runs.test_title(values)}"
        study = case_study.details(listed)
        runs.report(folder, "replies.html", title, breakdown.table(listed), [], **study)


def _from_selectors(values: Flags) -> tuple[dict[str, Way], dict[str, str]]:
    """Any strategies draw from the largest of the selectors' pools."""
    from tabmath.training import checkpoints  # It imports JAX, which the strategies may not need.

    cache = caches.cache_folder(values.cache_dir)
    selectors = {run: promptpg.Selector.load(run, cache_dir=cache) for run in values.ckpt}
    first = selectors[values.ckpt[0]]
    values.default_to(prompt_format=first.prompt_format, shot_number=first.shot_number)
    if not any(values[name].present for name in ("engine", "base_url", "api")):
        values.default_to(escape_line_breaks=first.escape_line_breaks)
    for run, selector in selectors.items():
        if values.prompt_format != selector.prompt_format:
            raise ValueError(f"{run} was trained for --prompt_format={selector.prompt_format}.")
        selector.shot_number = values.shot_number
        _inherit_flags(values, run)
    titles = [prompting.title_of(selector) for selector in selectors.values()]
    if len(set(titles)) < len(titles):
        titles = [f"{title} {run}" for title, run in zip(titles, selectors, strict=True)]
    ways = {t: Way(s.pool, s.select_many) for t, s in zip(titles, selectors.values(), strict=True)}
    digest = checkpoints.digest([selector.params for selector in selectors.values()])
    largest = max((selector.pool for selector in selectors.values()), key=len)
    return ways | choosing.by_strategy(values, largest), {"selector": digest}


def _inherit_flags(values: Flags, run: str) -> None:
    """So that a selector is scored with the model and data that it was trained with."""
    other_engine, other_server = values["engine"].present, values["base_url"].present
    model = () if other_server else ("engine", "base_url", "api", "precision")
    runs.inherit_scoring_flags(values, run, [*_SAMPLING_FLAGS, "seed", "model_config", *model])
    if other_engine and values.base_url and not other_server:
        _log.warning(
            "Asking %s on the run's server, %s. For the embedded model, add --base_url=",
            *(values.engine, values.base_url),
        )


def _from_strategies(values: Flags) -> tuple[dict[str, Way], list[Problem]]:
    """Also returns the test problems, which may come from the same file as the examples."""
    if values.shot_pids:
        values.shot_number = len(values.shot_pids)
    if not values.shot_number:  # So no pool is needed.
        name = "Zero-shot" + " CoT" * values.zero_shot_cot
        return {name: Way([], lambda test: [[] for _ in test])}, runs.load_test(values)
    examples, test = prompting.load_problems(values)
    return choosing.by_strategy(values, examples), test
