"""The training loop: the model's calls, checkpoints and progress around the pure steps."""

import collections
import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path

import jax
import numpy as np
from tqdm.auto import tqdm

from tabmath import caches
from tabmath.formats import SELECTOR_FILE
from tabmath.llm import Client
from tabmath.problems import Problem
from tabmath.promptpg import budgets, checking, learners, prompts, strategies
from tabmath.promptpg.features import Encoder
from tabmath.promptpg.learners import Encoded
from tabmath.promptpg.policy import Params
from tabmath.promptpg.rewards import Reward, Rewards
from tabmath.promptpg.selector import Selector
from tabmath.promptpg.settings import TrainSettings
from tabmath.training import checkpoints, hosts, metrics, migration, resuming

# Steps lost since the last checkpoint are taken again from the reply cache, at no cost.
_SECONDS_BETWEEN_CHECKPOINTS = 2.0

_log = logging.getLogger(__name__)


@dataclasses.dataclass
class _Progress:
    step: int = 0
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
    """Trains a selector, or resumes from `folder`, and saves it there.

    Our method holds out the last of `problems`, and they may all be candidates too.
    `template(examples, problem)` writes a prompt, and `reward(problem, reply)` judges a reply.
    A solution's line breaks are escaped only for a model that continues text, unless
    `escape_line_breaks` says otherwise.
    """
    if settings.reward == "likelihood" and (template or reward):
        raise ValueError("The likelihood reward takes no template or reward function.")
    problems, folder = _usable(candidates, problems, settings), hosts.start_alike(folder)
    budget = budgets.for_run(settings, bool(client.settings.base_url), folder)
    settings = dataclasses.replace(settings, max_calls=budget.first_max_calls)
    if stored := resuming.read_metadata(folder):
        escape_line_breaks = migration.upgraded(stored)["escape_line_breaks"]
    escape = not client.settings.is_chat if escape_line_breaks is None else escape_line_breaks
    write = template or prompts.template(settings.prompt_format, escape)
    rewards = Rewards(client, candidates, problems, settings, write, reward)
    prompts.check_examples(rewards.template, candidates, settings.shot_number)
    some = candidates[: settings.shot_number]
    run = caches.digest(
        [*map(migration.identity_of, (settings, client.settings)), encoder.model.revision]
        + [[each.to_record() for each in part] for part in (candidates, problems)]
        + [bool(reward), [rewards.template(some, problem) for problem in problems]]
    )
    features = np.split(
        encoder([*candidates, *problems], settings.prompt_format), [len(candidates)]
    )
    pool = Encoded(candidates, features[0])
    asked = Encoded(problems, features[1])
    trainer = _Trainer(pool, asked, rewards, settings, folder, run, budget, escape)

    def selector_with(params: Params) -> Selector:
        weights = jax.device_get(trainer.learner.selector_params(params))
        prompt_format, shots = settings.prompt_format, settings.shot_number
        return Selector(
            weights, *pool, encoder, prompt_format, shots, template, escape_line_breaks=escape
        )

    with tqdm(desc="Training", initial=rewards.spent["calls"], unit="call") as bar:
        rewards.on_reply = bar.update
        trainer.run(bar)
        if settings.method == "paper":
            selector = selector_with(trainer.best_params)
        else:
            selector = trainer.pick(
                selector_with(trainer.start), selector_with(trainer.state.params)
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


class _Trainer:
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
        self.settings, self.rewards, self.folder = settings, rewards, folder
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
        self.steps_per_epoch = -(-self.count // self.batch_size)

        init_key, self.key = jax.random.split(jax.random.key(settings.seed))
        self.state = self.learner.init(init_key)
        self.start = self.best_params = self.state.params
        self.progress = _Progress()
        self.keeper = resuming.Keeper(folder, run, _SECONDS_BETWEEN_CHECKPOINTS, timed=False)
        if self.keeper.resumes:
            self._restore()
        if budget.raised:
            self._go_on()
        if budget.raised or not self.keeper.resumes:
            self._save()
        metrics.rewind(self.folder, self.progress.step)

    def run(self, bar: tqdm) -> None:
        bar.total = self.most_calls
        while self._steps_left:
            calls_before = self.rewards.spent["calls"]
            self._take_step(bar)
            # As the policy settles, fewer of its requests are new, so go by the latest step.
            calls, steps_left = self.rewards.spent["calls"], self._steps_left
            expected = steps_left and max((calls - calls_before) * steps_left, self.batch_size)
            bar.total = min(calls + expected + 2 * len(self.held_out), self.most_calls)
            if not steps_left or self.keeper.due:
                self._save()

    def pick(self, start: Selector, learned: Selector) -> Selector:
        """The learned selector if it is clearly better on the held-out problems, else the start."""
        requests = [
            (index, *picks)
            for selector in (start, learned)
            for index, picks in enumerate(selector.places(self.held_out), self.count)
        ]
        earned, _ = self.rewards.gather(requests, self.budget)
        check = checking.compare(earned[: len(self.held_out)], earned[len(self.held_out) :])
        picked = learned if check.helped else start
        picked.check = check
        return picked

    @property
    def _steps_left(self) -> int:
        last_step = self.settings.epochs * self.steps_per_epoch
        return 0 if self.progress.ran_out or not self.most_calls else last_step - self.progress.step

    def _take_step(self, bar: tqdm) -> None:
        progress = self.progress
        epoch, place = divmod(progress.step, self.steps_per_epoch)
        rows = np.arange(self.batch_size) + place * self.batch_size
        key = jax.random.fold_in(self.key, progress.step)
        picks = self.learner.draw(self.state.params, np.minimum(rows, self.count - 1), key)
        drawn = zip(rows[rows < self.count].tolist(), picks.tolist(), strict=False)
        requests = [(row, *row_picks) for row, row_picks in drawn]
        budget = self.budget - 2 * len(self.held_out)
        rewards, progress.ran_out = self.rewards.gather(requests, budget)
        self.state, measured = self.learner.learn(self.state, requests, self.rewards.known)

        earned = [reward for reward in rewards if reward is not None]
        progress.step += 1
        progress.epoch_reward += sum(earned)
        progress.epoch_replies += len(earned)
        if progress.best_reward is None:  # Until an epoch is whole, the latest weights stand.
            self.best_params = self.state.params
        if place == self.steps_per_epoch - 1 and not progress.ran_out:
            self._end_epoch()
        line = {"step": progress.step, "epoch": epoch + 1, **self.rewards.spent}
        line |= {name: value.item() for name, value in measured.items()}
        reward = sum(earned) / max(len(earned), 1)
        metrics.append(self.folder, line | {"replies": len(earned), "reward": reward})
        bar.set_postfix(epoch=epoch + 1, reward=f"{reward:+.2f}", refresh=False)

    def _end_epoch(self) -> None:
        progress = self.progress
        if progress.epoch_replies:
            reward = progress.epoch_reward / progress.epoch_replies
            if progress.best_reward is None or reward > progress.best_reward:
                progress.best_reward, self.best_params = reward, self.state.params
        progress.epoch_reward = progress.epoch_replies = 0

    def _go_on(self) -> None:
        """Takes training up again where its earlier budget ran out."""
        if not self.progress.ran_out:
            return
        self.progress.ran_out = False
        if not self.progress.step % self.steps_per_epoch:
            self._end_epoch()
        if (self.folder / SELECTOR_FILE).exists():  # The calls for its check count too.
            with checkpoints.opened(self.folder / SELECTOR_FILE) as (_, stored):
                self.rewards.spent = max(
                    self.rewards.spent, stored["spent"], key=lambda s: s["calls"]
                )

    def _save(self) -> None:
        tree, progress = (
            {"state": self.state, "best": self.best_params},
            dataclasses.asdict(self.progress),
        )
        self.keeper.save(tree, progress, rewards=self.rewards.to_json(), **self.fixed)

    def _restore(self) -> None:
        tree, stored = self.keeper.load({"state": self.state, "best": self.best_params})
        self.state, self.best_params = tree["state"], tree["best"]
        self.progress = _Progress(**stored["progress"])
        self.rewards.restore(stored["rewards"])
