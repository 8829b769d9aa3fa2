"""`evaluate` with selectors and strategies: ask the model, with examples chosen in each way."""

import logging
from pathlib import Path

from tabmath import caches, evaluation, formats, llm, promptpg
from tabmath.commands import prompting, runs
from tabmath.commands.flags import Flags
from tabmath.data import splits
from tabmath.evaluation import pools, prompting_reports, selectors, strategies
from tabmath.evaluation.strategies import Selects
from tabmath.promptpg import own_rewards, prompts
from tabmath.training import run_folder

_SAMPLING = ("temperature", "max_tokens", "top_p", "frequency_penalty", "presence_penalty", "seed")

_log = logging.getLogger(__name__)


def main(values: Flags) -> None:
    prompting.check_flags(values, ("manual", "guess"))
    if "guess" in (values.strategy or ()):
        _guess(values)
        return
    if ("manual" in (values.strategy or ())) != bool(values.shot_pids):
        raise ValueError("--shot_pids and --strategy=manual go together.")
    if values.strategy == ["zero_shot"] and not values.ckpt:
        values.shot_number = 0
    if values.zero_shot_cot:
        shots = values.gives("shot_number") and values.shot_number
        if values.ckpt or values.shot_pids or values.likelihood or shots:
            raise ValueError("--zero_shot_cot takes no selector, shots or --likelihood.")
        if prompting.names_task(values):
            raise ValueError("--zero_shot_cot takes no --system_prompt, --template or --reward.")
        values.shot_number = 0
    if values.ckpt or values.solver or "nearest" in (values.strategy or ()) or not values.base_url:
        runs.set_up_jax(values)
    ways, inputs = _load_selectors(values) if values.ckpt else ({}, {})
    source, trained = values.fill(splits.Source), next(iter(ways.values()), None)
    template = getattr(trained, "template", None)  # That of --template, or else the selector's.
    source.template = source.template or (template and values.ckpt[0])
    if not ways and (values.shot_pids or values.shot_number):
        values.shot_number = len(values.shot_pids) if values.shot_pids else values.shot_number
        examples, test = prompting.load_problems(values, source)
        ways = prompting.named_strategies(values, examples)
    else:
        title = "Zero-shot CoT" if values.zero_shot_cot else "Zero-shot"
        ways, test = ways or {title: strategies.ZERO_SHOT}, source.test()
        if (
            prompting.names_task(values)
            and not values.ckpt
            and (values.data_file or values.test_file)
        ):
            values.default_to(prompt_format=prompts.suiting(test, is_own_task=True))
    test = source.first("test", test, values.test_number)
    pool = list({id(e): e for way in ways.values() for e in way.pool}.values())
    style = prompting.style(values, template)
    selectors.check_prompts([*ways.values()], test, prompting.text_style(style), values.shot_number)
    if values.likelihood:
        test = pools.for_format(test, values.prompt_format, None, values.cache_dir)
        selectors.check_likelihoods(values.fill(llm.ModelSettings), test, values.prompt_format)
    if values.dry_run:
        prompting.print_cost(values, style, pool, test * len(ways))
        return

    inputs["problems"], notes = splits.digest([*pool, *test]), selectors.pool_notes(ways, test)
    inputs |= prompting.task_digests(values, style, [*pool, *test])
    title = f"{values.engine} on {source.test_title}"
    with (
        prompting.open_client(values) as client,
        runs.folder_for(values, "evaluate", source, model_source=client.source, **inputs) as folder,
    ):
        style = prompting.style(values, template)  # Opening a stored run may have changed it.
        if values.likelihood:
            found = selectors.score_likelihoods(ways, test, client, **style)
            contents = {"format": formats.VERSION, "args": values.settings()}
            folder.write_json("likelihoods.json", contents | {"log_likelihoods": found})
            report = prompting_reports.of_likelihoods(client, found, notes)
            title = f"Likelihood of the gold replies, for {title}"
        else:
            style |= {"think_first": values.zero_shot_cot}
            quickest = ways.get("Random", next(iter(ways.values())))
            selectors.try_server(quickest, test[0], client, **style)
            scored = selectors.score_selectors(ways, test, client, **style)
            report = prompting_reports.of_accuracy(client, scored, notes)
        runs.finish(folder, title, report, values.settings())


def _guess(values: Flags) -> None:
    if values.strategy[1:] or values.ckpt or values.base_url or values.dry_run or values.likelihood:
        raise ValueError(
            "guess calls no model: drop other strategies, --ckpt, --base_url, --likelihood and "
            "--dry_run."
        )
    if prompting.names_task(values):
        raise ValueError("guess takes no --system_prompt, --template or --reward.")
    source = values.fill(splits.Source)
    test = source.first("test", source.test(), values.test_number)
    with runs.folder_for(values, "evaluate", source, problems=splits.digest(test)) as folder:
        report = evaluation.compare([evaluation.score_guess(test, values.seed)])
        title = f"The heuristic guess on {source.test_title}"
        runs.finish(folder, title, report, values.settings())


def _load_selectors(values: Flags) -> tuple[dict[str, Selects], dict[str, str]]:
    """With any strategies, which draw from the largest of their pools; and their digest."""
    from tabmath.promptpg import stored  # It imports JAX, which the strategies may not need.

    loaded = {run: _load(values, run) for run in values.ckpt}
    first = loaded[values.ckpt[0]]
    values.default_to(prompt_format=first.prompt_format, shot_number=first.shot_number)
    _inherit_task(values, first)
    if not values.gives("engine", "base_url", "api", "template"):
        values.default_to(escape_line_breaks=first.escape_line_breaks, chat_turns=first.chat_turns)
    as_trained = run_folder.read_settings(Path(values.ckpt[0]).expanduser())
    values.default_to(same_pool=as_trained.get("same_pool", True))
    for run, selector in loaded.items():
        if values.prompt_format != selector.prompt_format:
            raise ValueError(f"{run} was trained for --prompt_format={selector.prompt_format}.")
        selector.shot_number = values.shot_number
        _inherit_flags(values, run)
    alike = len({selector.title for selector in loaded.values()}) < len(loaded)
    ways: dict = {f"{s.title} {run}" if alike else s.title: s for run, s in loaded.items()}
    pool = max((selector.pool for selector in loaded.values()), key=len)
    ways |= prompting.named_strategies(values, pool, values.same_pool and not values.cand_number)
    return ways, {"selector": stored.digest(values.ckpt)}


def _load(values: Flags, run: str) -> "promptpg.Selector":
    """An encoder on a server is asked where its run asked it, unless --encoder_url says."""
    trained = run_folder.read_flags(Path(run).expanduser())
    url = trained.get("encoder_url")
    if values.gives("encoder_url") and (url or not trained):
        url = values.encoder_url
    name = trained.get("model_config", values.model_config)
    client = prompting.encoder_client(values, name, url)
    cache = caches.cache_folder(values.cache_dir)
    template = Path(values.template) if values.template else None
    return promptpg.Selector.load(run, encoder=client, cache_dir=cache, template=template)


def _inherit_task(values: Flags, selector: "promptpg.Selector") -> None:
    """Its system prompt and any built-in reward. Code is run only if the user names it."""
    if selector.reward == own_rewards.OWN and not (values.reward or values.likelihood):
        raise ValueError(
            f"{values.ckpt[0]} was trained with a reward function, and no code is loaded from a "
            "stored run. Give it again, as in --reward=mine.py:reward, or give --reward=answer."
        )
    built_in = None if selector.reward == own_rewards.OWN else selector.reward
    values.default_to(system_prompt=selector.system_prompt, reward=built_in)


def _inherit_flags(values: Flags, run: str) -> None:
    """So that a selector is scored with its own model and data, and not on what trained it."""
    other_engine, other_server = values.gives("engine"), values.gives("base_url")
    model: tuple[str, ...] = () if other_server else ("engine", "base_url", "api", "precision")
    own_server = run_folder.read_flags(Path(run).expanduser()).get("base_url")
    if not other_server or values.base_url == own_server:
        model += ("extra_body", "api_version")
    only_pool = values.data_file and not values.test_file
    names = [*_SAMPLING, "model_config", "encoder_url", "fixing", *model]
    trained = runs.inherit_flags(values, run, names, ("data_file", "test_file"))
    if only_pool and "test_file" in trained and values.data_file == trained.get("data_file"):
        raise ValueError(f"{run} was trained on all of {values.data_file}; give --test_file.")
    trained_on = trained.get("dataset"), trained.get("train_split", "")
    if (values.dataset, values.test_split) == trained_on:
        raise ValueError(f"{run} was trained on {values.test_split}; score another split.")
    if other_engine and values.base_url and not other_server:
        _log.warning(
            "Asking the run's server, %s. For the embedded model, add --base_url=", values.base_url
        )
