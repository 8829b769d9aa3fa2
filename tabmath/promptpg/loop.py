"""Training a selector: the model's calls around the pure steps, and the check at the end."""

import collections
import contextlib
import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, override

import jax
import numpy as np
from tqdm.auto import tqdm

from tabmath import caches
from tabmath.formats import SELECTOR_FILE
from tabmath.llm import Client
from tabmath.problems import Problem
from tabmath.promptpg import budgets, learners, prompts, strategies, validation
from tabmath.promptpg.features import Encoder
from tabmath.promptpg.learners import Encoded
from tabmath.promptpg.policy import Params
from tabmath.promptpg.rewards import Reward, Rewards
from tabmath.promptpg.selector import Selector
from tabmath.promptpg.settings import TrainSettings
from tabmath.training import checkpointer, checkpoints, hosts, metrics, migration, updates
from tabmath.training.trainer import Trainer

_log = logging.getLogger(__name__)


@dataclasses.dataclass
class _Progress:
    ran_out: bool = False
    epoch_reward: float = 0
    epoch_replies: int = 0
    best_reward: float | None = None  # The highest mean reward of a whole epoch.


def train(
    candidates: Sequence[Problem],
    problems: Sequence[Problem],
    client: Client,
    encoder: Encoder,
    settings: TrainSettings,
    folder: str | Path,
    *,
    template: prompts.Template | None = None,
    reward: Reward | None = None,
    escape_line_breaks: bool | None = None,
) -> Selector:
    """Trains a selector, or resumes its training.

    Args:
        candidates: The pool of worked examples.
        problems: Those to ask about. Our method holds out the last, and they may be candidates too.
        client: The language model, whose replies earn the rewards.
        encoder: Gives the policy's features.
        settings: The method, the prompt's format and the budget.
        folder: For checkpoints, metrics and the selector.
        template: Writes a prompt from `(examples, problem)`, in place of the format.
        reward: Judges `(problem, reply)` by a finite number, in place of the scorer.
        escape_line_breaks: Whether to write a solution on one line. By default, only for a model
            that continues text.

    Returns:
        The selector, which is also saved in `folder`.
    """
    if settings.reward == "likelihood" and (template or reward):
        raise ValueError("The likelihood reward takes no template or reward function.")
    problems, folder = _usable(candidates, problems, settings), hosts.start_alike(folder)
    budget = budgets.for_run(settings, bool(client.settings.base_url), folder)
    settings = dataclasses.replace(settings, max_calls=budget.first_max_calls)
    if stored := checkpointer.read_metadata(folder):
        escape_line_breaks = migration.upgraded(stored)["escape_line_breaks"]
    escape = not client.settings.is_chat if escape_line_breaks is None else escape_line_breaks
    write = template or prompts.template(settings.prompt_format, escape)
    rewards = Rewards(client, candidates, problems, settings, write, reward)
    prompts.check_examples(rewards.template, candidates, settings.shot_number)
    records = [[each.to_record() for each in part] for part in (candidates, problems)]
    asked_as = [write(candidates[: settings.shot_number], problem) for problem in problems]

    def digest(settings: TrainSettings) -> str:
        inputs = [encoder.model.revision, *records, bool(reward), asked_as]
        return migration.digest_with_model(
            client.settings,
            lambda model: caches.digest([*map(migration.identity_of, (settings, model)), *inputs]),
            stored,
        )

    settings = migration.with_former_seed(settings, digest, stored)
    features = np.split(
        encoder([*candidates, *problems], settings.prompt_format), [len(candidates)]
    )
    pool = Encoded(candidates, features[0])
    asked = Encoded(problems, features[1])
    trainer = _Trainer(pool, asked, rewards, settings, folder, digest(settings), budget, escape)
    trainer.start()

    def selector_with(params: Params) -> Selector:
        weights = jax.device_get(trainer.learner.selector_params(params))
        prompt_format, shots = settings.prompt_format, settings.shot_number
        return Selector(
            weights, *pool, encoder, prompt_format, shots, template, escape_line_breaks=escape
        )

    with tqdm(desc="Training", initial=rewards.spent["calls"], unit="call") as bar:
        rewards.on_reply = bar.update
        trainer.bar, bar.total = bar, trainer.most_calls
        trainer.run()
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


class _Trainer(Trainer[_Progress]):
    # Steps lost since the last checkpoint are taken again from the reply cache, at no cost.
    seconds_between_checkpoints = 2
    timed = False  # So a resumed run's files are an unbroken one's, byte for byte.

    bar: tqdm  # One for the whole run, which counts calls.

    def __init__(
        self,
        pool: Encoded,
        asked: Encoded,
        rewards: Rewards,
        settings: TrainSettings,
        folder: Path,
        run: str,
        budget: budgets.Budget,
        escape_line_breaks: bool,
    ) -> None:
        self.fixed = {"budget": budget[:2], "escape_line_breaks": escape_line_breaks}
        self.settings, self.rewards, self.budget_raised = settings, rewards, budget.raised
        held_out = settings.held_out_number(len(asked.problems))
        self.count = len(asked.problems) - held_out
        self.held_out = asked.problems[self.count :]
        self.budget = budget.calls
        self.most_calls = min(
            settings.most_calls(len(pool.problems), self.count, held_out), self.budget
        )
        if 3 * held_out > self.budget:
            raise ValueError(
                f"{held_out} held-out problems need a max_calls of {3 * held_out} or more."
            )
        train = Encoded(asked.problems[: self.count], asked.features[: self.count])
        self.learner: learners.Learner = (
            learners.Paper(pool, train, settings)
            if settings.method == "paper"
            else learners.Corrected(pool, train, self.held_out, settings, self.budget)
        )
        self.batch_size = min(settings.batch_size, self.count)
        super().__init__(folder, run, settings.epochs)

        init_key, self.key = jax.random.split(jax.random.key(settings.seed))
        self.state = self.learner.init(init_key)
        self.first_params = self.best_params = self.state.params
        self.progress = _Progress()

    @override
    def start(self) -> None:
        super().start()
        if self.budget_raised:
            self.progress.ran_out = False
            self._count_earlier_check()
            self.save()

    def _count_earlier_check(self) -> None:
        """Its calls came after the last checkpoint, and are counted only in its selector."""
        if (self.folder / SELECTOR_FILE).exists():
            with checkpoints.opened(self.folder / SELECTOR_FILE) as (_, stored):
                self.rewards.spent = max(
                    self.rewards.spent, stored["spent"], key=lambda s: s["calls"]
                )

    def pick(self, start: Selector, learned: Selector) -> Selector:
        """The learned selector if it is clearly better on the held-out problems, else the start."""
        requests = [
            (index, *picks)
            for selector in (start, learned)
            for index, picks in enumerate(selector.places(self.held_out), self.count)
        ]
        earned, _ = self.rewards.gather(requests, self.budget)
        check = validation.compare(earned[: len(self.held_out)], earned[len(self.held_out) :])
        picked = learned if check.helped else start
        picked.check = check
        return picked

    @property
    @override
    def stopped(self) -> bool:
        return self.progress.ran_out or not self.most_calls

    @override
    def batches(self, epoch: int) -> list[np.ndarray]:
        """The problems' places. Those of the last batch may run past the end."""
        firsts = range(0, self.count, self.batch_size)
        return [np.arange(first, first + self.batch_size) for first in firsts]

    @override
    def progress_bar(self) -> contextlib.nullcontext[tqdm]:
        return contextlib.nullcontext(self.bar)

    @override
    def take_step(self, batch: np.ndarray, key: jax.Array, bar: tqdm) -> None:
        progress, calls_before = self.progress, self.rewards.spent["calls"]
        picks = self.learner.draw(self.state.params, np.minimum(batch, self.count - 1), key)
        drawn = zip(batch[batch < self.count].tolist(), picks.tolist(), strict=False)
        requests = [(row, *row_picks) for row, row_picks in drawn]
        budget = self.budget - 2 * len(self.held_out)
        rewards, progress.ran_out = self.rewards.gather(requests, budget)
        self.state, measured = self.learner.learn(self.state, requests, self.rewards.known)

        earned = [reward for reward in rewards if reward is not None]
        progress.epoch_reward += sum(earned)
        progress.epoch_replies += len(earned)
        if progress.best_reward is None:  # Until an epoch is whole, the latest weights stand.
            self.best_params = self.state.params
        reward, epoch = sum(earned) / max(len(earned), 1), self.position.epoch + 1
        line = {"step": self.position.step, "epoch": epoch, **self.rewards.spent}
        line |= {name: value.item() for name, value in measured.items()}
        metrics.append(self.folder, line | {"replies": len(earned), "reward": reward})
        bar.total = self._expected_calls(self.rewards.spent["calls"] - calls_before)
        bar.set_postfix(epoch=epoch, reward=f"{reward:+.2f}", refresh=False)

    def _expected_calls(self, latest: int) -> int:
        """As the policy settles, fewer of its requests are new, so go by the latest step's."""
        steps_left = 0 if self.stopped else self.epochs * len(self.batches(0)) - self.position.step
        to_come = steps_left and max(latest * steps_left, self.batch_size)
        return min(self.rewards.spent["calls"] + to_come + 2 * len(self.held_out), self.most_calls)

    @override
    def end_epoch(self, bar: tqdm) -> None:
        progress = self.progress
        if progress.epoch_replies:
            reward = progress.epoch_reward / progress.epoch_replies
            if progress.best_reward is None or reward > progress.best_reward:
                progress.best_reward, self.best_params = reward, self.state.params
        progress.epoch_reward = progress.epoch_replies = 0

    @override
    def arrays(self) -> dict[str, Any]:
        state = {
            "params": self.state.params,
            "moments": updates.checkpointed_state(self.state.opt_state),
        }
        return {"state": state, "best": self.best_params}

    @override
    def metadata(self) -> dict[str, Any]:
        return {"rewards": self.rewards.to_json(), **self.fixed}

    @override
    def restore(self, arrays: dict[str, Any], metadata: dict[str, Any]) -> None:
        opt_state = updates.with_checkpointed_state(
            self.state.opt_state, arrays["state"]["moments"]
        )
        self.state = self.state.replace(params=arrays["state"]["params"], opt_state=opt_state)
        self.best_params = arrays["best"]
        self.rewards.restore(metadata["rewards"])
