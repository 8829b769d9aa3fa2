"""Training a selector, from its pool and problems to its file."""

import collections
import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from tabmath import caches, progress
from tabmath.data import fields, own
from tabmath.formats import SELECTOR_FILE
from tabmath.llm import Client
from tabmath.problems import Problem
from tabmath.promptpg import budgets, own_rewards, prompts, solutions, strategies
from tabmath.promptpg.features import Encoder
from tabmath.promptpg.learners import Encoded
from tabmath.promptpg.own_rewards import Reward
from tabmath.promptpg.policy import Params
from tabmath.promptpg.rewards import Rewards
from tabmath.promptpg.selector import Selector
from tabmath.promptpg.settings import TrainSettings
from tabmath.promptpg.style import Style
from tabmath.promptpg.templates import AnyTemplate
from tabmath.promptpg.trainer import SelectorTrainer
from tabmath.training import checkpointer, hosts, migration
from tabmath.training.tracking import OnStep

_log = logging.getLogger(__name__)


def train(
    candidates: own.Problems,
    problems: own.Problems,
    client: Client,
    encoder: Encoder,
    settings: TrainSettings,
    folder: str | Path,
    *,
    columns: fields.Columns | None = None,
    system_prompt: str | None = None,
    template: AnyTemplate | None = None,
    reward: Reward | str | None = None,
    escape_line_breaks: bool | None = None,
    chat_turns: bool | None = None,
    on_step: OnStep | None = None,
) -> Selector:
    """Trains a selector, or resumes its training.

    Args:
        candidates: The pool of worked examples. If the format shows solutions that they lack, the
            model writes some, within the budget.
        problems: Those to ask about. Our method holds out the last, and they may be candidates too.
        client: The language model, whose replies earn the rewards.
        encoder: Gives the policy's features.
        settings: The method, the prompt's format and the budget.
        folder: For checkpoints, metrics and the selector.
        columns: For candidates and problems that come as a file, a frame or dictionaries; see
            `data.own.read`. The selector then takes dictionaries with these columns too.
        system_prompt: Comes before every prompt.
        template: Jinja text or its Path, or a function that writes a prompt from
            `(examples, problem)`, in place of the format.
        reward: Judges `(problem, reply)` by a finite number, in place of the scorer; or the name
            of a reward, as in the settings.
        escape_line_breaks: Whether to write a solution on one line. By default, only for a model
            that continues text.
        chat_turns: Whether the examples are sent as turns of a chat. By default, to any chat model.
        on_step: Called with each step's number and scalars; see `training.tracking`.

    Returns:
        The selector, which is also saved in `folder`.
    """
    if isinstance(reward, str):
        settings, reward = dataclasses.replace(settings, reward=reward), None
    if settings.reward == "likelihood" and (template or reward):
        raise ValueError("The likelihood reward takes no template or reward function.")
    columns = fields.parse(columns)
    candidates, problems = (
        own.read(part, columns, templated=bool(template)) for part in (candidates, problems)
    )
    folder, prompt_format = hosts.start_alike(folder), settings.prompt_format
    budget = budgets.for_run(settings, bool(client.settings.base_url), folder)
    settings = dataclasses.replace(settings, max_calls=budget.first_max_calls)
    asking: dict[str, Any] = {"chat_turns": chat_turns, "escape_line_breaks": escape_line_breaks}
    if stored := checkpointer.read_metadata(folder):
        asking = {name: migration.upgraded(stored)[name] for name in asking}
    asking |= {"system_prompt": system_prompt, "reward": reward or settings.reward}
    style = Style.for_model(
        client.settings, prompt_format, template, fixing=settings.fixing, **asking
    )
    template = style.template
    own_rewards.check_answers(style.reward, problems)
    candidates, spent = solutions.for_pool(candidates, client, style, settings, folder)
    problems = _usable(candidates, problems, settings)
    rewards = Rewards(client, candidates, problems, settings, style)
    rewards.spent |= spent
    prompts.check_examples(style.text, candidates, settings.shot_number)
    records = [[each.to_record() for each in part] for part in (candidates, problems)]
    asked_as = [style.text(candidates[: settings.shot_number], problem) for problem in problems]

    def digest(settings: TrainSettings) -> str:
        inputs = [encoder.identity, *records, bool(reward), asked_as]
        return migration.digest_with_model(
            client.settings,
            lambda model: caches.digest([*map(migration.identity_of, (settings, model)), *inputs]),
            stored,
        )

    if stored and encoder.prefix and digest(settings) != stored["run"]:
        encoder = encoder.before_prefixes()  # If it is another run altogether, it is still refused.
    settings = migration.with_former_seed(settings, digest, stored)
    features = np.split(encoder([*candidates, *problems], prompt_format), [len(candidates)])
    pool = Encoded(candidates, features[0])
    asked = Encoded(problems, features[1])
    trainer = SelectorTrainer(pool, asked, rewards, settings, folder, digest(settings), budget)
    if trainer.has_former_weights and (folder / SELECTOR_FILE).exists() and not budget.raised:
        return Selector.load(folder, encoder=encoder, template=template)
    trainer.start()

    kept: dict[str, Any] = {"system_prompt": system_prompt, "columns": columns or None}
    kept |= {"reward": own_rewards.name_of(style.reward), **style.layout}

    def selector_with(params: Params) -> Selector:
        weights = jax.device_get(trainer.learner.selector_params(params))
        shots = settings.shot_number
        return Selector(weights, *pool, encoder, prompt_format, shots, template, **kept)

    with progress.bar(desc="Training", initial=rewards.spent["calls"], unit="call") as bar:
        rewards.on_reply = bar.update
        trainer.bar, bar.total = bar, trainer.most_calls
        trainer.run(on_step)
        if settings.method == "paper":
            selector = selector_with(trainer.best_params)
        else:
            selector = trainer.pick(
                selector_with(trainer.first_params), selector_with(trainer.state.params)
            )
    if trainer.progress.ran_out:
        _log.warning(
            "Training ended with its budget of %d calls. A higher max_calls goes on.", budget.calls
        )
    selector.spent = rewards.spent
    selector.save(folder)
    return selector


def _usable(
    candidates: Sequence[Problem], problems: Sequence[Problem], settings: TrainSettings
) -> list[Problem]:
    """The distinct problems for which examples can be drawn without the problem itself."""
    settings.most_calls(len(candidates), len(problems), 0)
    if settings.reward == "likelihood":
        problems = prompts.showable(problems, settings.prompt_format)
    copies = collections.Counter(map(strategies.identity, candidates))
    spare = 0 if settings.method == "paper" else len(candidates) - settings.shot_number
    distinct = {strategies.identity(problem): problem for problem in problems}
    usable = [problem for identity, problem in distinct.items() if copies[identity] <= spare]
    if not usable:
        raise ValueError(
            "There is no training problem that is not also a candidate. Each needs "
            f"{settings.shot_number} examples other than itself."
        )
    if left_out := len(problems) - len(usable):
        _log.warning("Leaving out %d problems that are repeats or candidates.", left_out)
    return usable
