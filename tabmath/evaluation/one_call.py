"""Scoring and comparing ways to choose examples in one call, as `tabmath evaluate` does."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tabmath import llm, promptpg
from tabmath.data import own
from tabmath.data.fields import Columns
from tabmath.evaluation import prompting_reports, selectors, strategies
from tabmath.evaluation.asking_settings import AskSettings
from tabmath.evaluation.comparison import Report
from tabmath.evaluation.strategies import Selects, Strategy
from tabmath.problems import Problem
from tabmath.promptpg import own_rewards, prompts
from tabmath.promptpg.own_rewards import Reward
from tabmath.promptpg.templates import AnyTemplate
from tabmath.settings import DEFAULT_SEED

type Way = Selects | str | Callable[[Problem], Any]


def evaluate(
    ways: Way | Sequence[Way] | Mapping[str, Way],
    problems: own.Problems,
    client: llm.Client,
    *,
    pool: own.Problems = None,
    columns: Columns | None = None,
    prompt_format: str | None = None,
    system_prompt: str | None = None,
    template: AnyTemplate | None = None,
    reward: Reward | str | None = None,
    shot_number: int | None = None,
    encoder: "promptpg.Encoder | None" = None,
    seed: int = DEFAULT_SEED,
    **asking: Any,
) -> Report:
    """Asks a model each problem after each way's examples, and sets the results side by side.

    What is left at None is as the first `Selector` among the ways has it.

    Args:
        ways: A list, or a dictionary by name. Each is a `Selector`, a strategy or its name, or a
            function from a problem to its examples.
        problems: To score, in any form that `data.own.read` takes.
        client: The language model.
        pool: All that the named strategies may show, in any such form.
        columns, prompt_format, system_prompt, template, reward: As in training. They hold for
            every way, so that only the examples differ.
        shot_number, encoder, seed: For the named strategies.
        asking: As for `score_selectors`.

    Returns:
        A report. It has each result by name, and the first's paired `differences` from the others.
    """
    named = _named(ways)
    first: Any = next((way for way in named.values() if hasattr(way, "pool_features")), None)

    def given(name: str, value: Any, default: Any = None) -> Any:
        return getattr(first, name, default) if value is None else value

    if (reward := given("reward", reward)) == own_rewards.OWN:
        raise ValueError(
            "The selector was trained with a reward function, which is not stored. Pass it as "
            'reward=, or pass reward="answer".'
        )
    template, system_prompt = given("template", template), given("system_prompt", system_prompt)
    columns, parts = given("columns", columns), (problems, given("pool", pool, []))
    test, examples = (own.read(part, columns, templated=bool(template)) for part in parts)
    is_own_task = bool(template or system_prompt or own_rewards.resolved(reward))
    prompt_format = given("prompt_format", prompt_format, prompts.suiting(examples, is_own_task))
    shot_number = given("shot_number", shot_number, 2)
    make_encoder = functools.cache(
        lambda: given("encoder", encoder) or promptpg.Encoder(AskSettings.model_config)
    )

    def selecting(way: Any) -> Selects:
        if isinstance(way, str):
            if not examples and way != "zero_shot":
                raise ValueError(f"The strategy {way} needs examples to show; pass them as pool=.")
            drawn = shot_number, len(examples), seed
            return strategies.strategy(way, examples, *drawn, make_encoder, prompt_format)
        if hasattr(way, "select_many"):
            return way
        return Strategy([], lambda test: [own.as_problems(way(p), columns) for p in test])

    chosen = {name: selecting(way) for name, way in named.items()}
    asking |= {"system_prompt": system_prompt, "reward": reward}
    scored = selectors.score_selectors(chosen, test, client, prompt_format, template, **asking)
    return prompting_reports.of_accuracy(client, scored, selectors.pool_notes(chosen, test))


def _named(ways: Any) -> dict[str, Any]:
    if isinstance(ways, Mapping):
        return dict(ways)
    is_several = isinstance(ways, list | tuple) and not isinstance(ways, Strategy)
    named: dict[str, Any] = {}
    for number, way in enumerate(ways if is_several else [ways], 1):
        if isinstance(way, str):
            name = strategies.title(way)
        else:
            name = getattr(way, "title", None) or getattr(way, "__name__", "Strategy")
        named[f"{name} {number}" if name in named else name] = way
    return named
