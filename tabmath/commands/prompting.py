"""What the commands that prompt a language model share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabmath import answers, caches, llm, promptpg
from tabmath.commands import flag_types
from tabmath.commands.flags import Flags
from tabmath.data.splits import Source
from tabmath.evaluation import pools, strategies
from tabmath.evaluation.asking_settings import PROGRAM_TOKENS, AskSettings
from tabmath.llm import keys
from tabmath.llm.protocol import DEFAULT_ENGINE, EMBEDDED
from tabmath.problems import Problem
from tabmath.promptpg import own_rewards, prompts, templates
from tabmath.promptpg.style import Style


def add_flags(values: Flags, default_candidates: str) -> None:
    values.add_settings(promptpg.TrainSettings, only=("prompt_format", "shot_number", "fixing"))
    values.add_settings(promptpg.TrainSettings, only=["reward"], reward=None)
    values.add("system_prompt", flag_types.Text, None, "Comes before every prompt. Text, or @FILE.")
    values.add("template", str, None, "A Jinja file that writes a problem, or the whole prompt.")
    values.add("solver", str, None, "For TQ-P: a tree solver's folder, to rank programs by.")
    values.add("same_pool", bool, True, "Beside a selector, strategies draw from all of its pool.")
    purpose = f"Candidate examples to draw. {default_candidates}"
    values.add("cand_number", int, None, purpose, lower_bound=1)
    purpose = "Write a solution on one line. Default: only for a model that continues text."
    values.add("escape_line_breaks", bool, None, purpose)
    values.add("dry_run", bool, False, "Print the likely and the highest cost, and one prompt.")
    values.add("encoder_url", str, None, "A server whose /embeddings runs --model_config.")
    values.add("encoder_key_env", str, None, "The environment variable that holds its key.")
    add_model_flags(values, DEFAULT_ENGINE)


def add_model_flags(values: Flags, engine: str | None) -> None:
    values.add_settings(llm.ModelSettings, engine=engine)
    values.add_settings(AskSettings)
    values.add("api_key_env", str, None, "The environment variable that holds the server's key.")
    purpose = "More headers, each with the variable that holds its value, as in X-Team=TEAM_TOKEN."
    values.add("header_env", list, None, purpose)
    values.add("concurrency", int, None, "Calls in flight. Default: 16, or 64 if embedded.")
    values.add("timeout", float, 300.0, "Seconds to wait for a whole reply.", lower_bound=0.001)


def asks_when_unsure(values: Flags) -> bool:
    """Whether a solver's command names a model. Every run's flagfile lists the default engine, and
    --likelihood too, so that is no request; a run that did ask records it as embedded."""
    listed = values["likelihood"].present if "likelihood" in values else 0
    is_default = values.engine == DEFAULT_ENGINE and not values.base_url
    if not (values.engine and values["engine"].present > (listed if is_default else 0)):
        if names_server(values) or values.data_file:
            raise ValueError("With a solver, --base_url, --api_key_env, --data_file need --engine.")
        return False
    check_server(values)
    values.engine = EMBEDDED if is_default else values.engine
    longest = None if values.base_url else PROGRAM_TOKENS
    values.default_to(shot_number=AskSettings.shot_number, max_tokens=longest)
    return True


def names_server(values: Flags) -> bool:
    names = ("base_url", "api_key_env", "header_env", "extra_body", "api_version")
    return any(values[name].value for name in names)


def names_task(values: Flags) -> bool:
    """Whether the user has a prompt or a reward of their own."""
    has_reward = values.reward not in (None, *own_rewards.SCORER)
    return bool(values.system_prompt or values.template or has_reward)


def check_server(values: Flags) -> None:
    for name in ("api_key_env", "header_env"):
        if values[name].value and not values.base_url:
            raise ValueError(f"With --{name}, name the server too, with --base_url and --engine.")
    if values.base_url and not values.gives("engine"):
        raise ValueError("With --base_url, name the server's model with --engine.")


def check_flags(values: Flags, more_strategies: Sequence[str] = ()) -> None:
    check_server(values)
    if values.encoder_url and not (values.gives("model_config") or getattr(values, "ckpt", None)):
        raise ValueError("With --encoder_url, name the server's encoder with --model_config.")
    if values.encoder_key_env and not values.encoder_url:
        raise ValueError("With --encoder_key_env, name the server too, with --encoder_url.")
    if values.chat_turns:
        Style.for_model(values.fill(llm.ModelSettings), **style(values))
    allowed = (*strategies.NAMES, *more_strategies)
    if unknown := [name for name in values.strategy or () if name not in allowed]:
        raise ValueError(f"There is no strategy {unknown[0]!r} here; use {', '.join(allowed)}.")


def open_client(values: Flags) -> "llm.Client":
    names = ("api_key_env", "cache_dir", "concurrency", "timeout")
    options = {name: getattr(values, name) for name in names}
    headers = keys.header_variables(values.header_env)
    return llm.Client(values.fill(llm.ModelSettings), header_env=headers, **options)


def encoder(values: Flags) -> "promptpg.Encoder":
    client = encoder_client(values, values.model_config, values.encoder_url)
    return promptpg.Encoder(client or values.model_config, caches.cache_folder(values.cache_dir))


def encoder_client(values: Flags, name: str, url: str | None) -> "llm.Client | None":
    """It lasts as long as the command. The model's key and headers go to its server alone."""
    if not url:
        return None
    shared = values.api_key_env if url == values.base_url else None
    options = {n: getattr(values, n) for n in ("cache_dir", "concurrency", "timeout")}
    options["header_env"] = keys.header_variables(
        values.header_env if url == values.base_url else ()
    )
    key = values.encoder_key_env or shared
    version = values.api_version if url == values.base_url else None
    return llm.Client(llm.ModelSettings(name, url, api_version=version), api_key_env=key, **options)


def load_problems(values: Flags, source: Source) -> tuple[list[Problem], list[Problem]]:
    """The examples and the test problems. Without solutions, examples show answers alone."""
    problems, test = source.examples_and_test()
    is_plain = source.data_file or answers.rule_for(problems[0])  # Such sets have no solutions.
    if is_plain and not any(problem.solution for problem in problems):
        values.default_to(prompt_format=prompts.suiting(problems, names_task(values)))
    return pools.for_format(problems, values.prompt_format, values.solver, values.cache_dir), test


def named_strategies(
    values: Flags, problems: Sequence[Problem], whole: bool = False
) -> dict[str, strategies.Selects]:
    """Those of --strategy, under their titles. Each draws from some `problems`, or the `whole`."""
    drawn = values.shot_number, len(problems) if whole else values.cand_number, values.seed
    given = problems, *drawn, lambda: encoder(values), values.prompt_format

    def strategy(name: str) -> strategies.Strategy:
        if name != "manual":
            return strategies.strategy(name, *given)
        source = values.ckpt[0] if values.ckpt else values.data_file or "The training split"
        return strategies.manual(problems, values.shot_pids, source)

    return {strategies.title(name): strategy(name) for name in values.strategy or ()}


def style(values: Flags, template: prompts.Template | None = None) -> dict[str, Any]:
    """How prompts are written, as `score_selectors` takes it. `template` is a selector's own."""
    names = ("prompt_format", "chat_turns", "escape_line_breaks", "fixing", "system_prompt")
    template = templates.resolved(Path(values.template)) if values.template else template
    own = {"template": template, "reward": own_rewards.resolved(values.reward)}
    return {name: values[name].value for name in names} | own


def text_style(asking: dict[str, Any]) -> Style:
    """Enough to check the prompts by, with no look at the model."""
    return Style(asking["prompt_format"], asking["template"], reward=asking["reward"])


def task_digests(
    values: Flags, asking: dict[str, Any], problems: Sequence[Problem]
) -> dict[str, str]:
    """Of a template, a reward's file, and the other columns that those may read."""
    found = {}
    if text := templates.text_of(asking["template"]):
        found["template_text"] = caches.digest(text)[:16]
    if own_rewards.names_code(values.reward):
        found["reward_file"] = own_rewards.file_digest(values.reward)
    if found:
        found["other_columns"] = caches.digest([problem.extra for problem in problems])[:16]
    return found


def print_cost(
    values: Flags,
    asking: dict[str, Any],
    pool: Sequence[Problem],
    scored: Sequence[Problem],
    **training: Any,
) -> None:
    from tabmath.promptpg import costs  # It imports the client, which `solve` seldom needs.

    model, think_first = values.fill(llm.ModelSettings), getattr(values, "zero_shot_cot", False)
    way = pool, values.shot_number, Style.for_model(model, **asking), think_first
    print(costs.describe(costs.Prompting(*way), model, scored, **training))
