"""The model's calls around a learner's steps, and the check at the end."""

import contextlib
import dataclasses
from pathlib import Path
from typing import Any, override

import jax
import numpy as np

from tabmath.formats import SELECTOR_FILE
from tabmath.progress import Bar
from tabmath.promptpg import budgets, learners, validation
from tabmath.promptpg.learners import Encoded
from tabmath.promptpg.reranking import Reranking
from tabmath.promptpg.rewards import Rewards
from tabmath.promptpg.selector import Selector
from tabmath.promptpg.settings import TrainSettings
from tabmath.training import checkpointer, checkpoints, metrics, updates
from tabmath.training.trainer import Trainer


@dataclasses.dataclass
class _Progress:
    ran_out: bool = False
    epoch_reward: float = 0
    epoch_replies: int = 0
    best_reward: float | None = None  # The highest mean reward of a whole epoch.


class SelectorTrainer(Trainer[_Progress]):
    # Steps lost since the last checkpoint are taken again from the reply cache, at no cost.
    seconds_between_checkpoints = 2
    timed = False  # So a resumed run's files are an unbroken one's, byte for byte.

    bar: Bar  # One for the whole run, which counts calls.

    def __init__(
        self,
        pool: Encoded,
        asked: Encoded,
        rewards: Rewards,
        settings: TrainSettings,
        folder: Path,
        run: str,
        budget: budgets.Budget,
    ) -> None:
        self.fixed = {"budget": budget[:2], **rewards.style.layout}
        # Format 1's own learner had other weights. Its replies teach ours.
        stored = checkpointer.read_metadata(folder)
        self.has_former_weights = bool(
            stored and "chat_turns" not in stored and settings.method != "paper"
        )
        self.settings, self.rewards, self.budget_raised = settings, rewards, budget.raised
        held_out = settings.held_out_number(len(asked.problems))
        self.count = len(asked.problems) - held_out
        self.held_out = asked.problems[self.count :]
        self.budget = budget.calls
        self.most_calls = min(
            rewards.spent["calls"] + settings.most_calls(len(pool.problems), self.count, held_out),
            self.budget,
        )
        if 3 * held_out > self.budget:
            raise ValueError(
                f"{held_out} held-out problems need a max_calls of {3 * held_out} or more."
            )
        train = Encoded(asked.problems[: self.count], asked.features[: self.count])
        self.learner: learners.Learner = (
            learners.Paper(pool, train, settings)
            if settings.method == "paper"
            else Reranking(pool, train, self.held_out, settings, self.budget)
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
        could_be_kept = self.held_out or self.settings.method == "paper"
        return self.progress.ran_out or not (could_be_kept and self.most_calls)

    @override
    def batches(self, epoch: int) -> list[np.ndarray]:
        """The problems' places. Those of the last batch may run past the end."""
        firsts = range(0, self.count, self.batch_size)
        return [np.arange(first, first + self.batch_size) for first in firsts]

    @override
    def progress_bar(self) -> contextlib.nullcontext[Bar]:
        return contextlib.nullcontext(self.bar)

    @override
    def take_step(self, batch: np.ndarray, key: jax.Array, bar: Bar) -> None:
        progress, calls_before = self.progress, self.rewards.spent["calls"]
        rows = np.minimum(batch, self.count - 1)
        picks = self.learner.draw(self.state.params, rows, key, len(self.rewards.known))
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
        line: dict[str, Any] = {"epoch": epoch, **self.rewards.spent}
        line |= {name: float(value) for name, value in measured.items()}
        line |= {"replies": len(earned), "reward": reward}
        metrics.append(self.folder, {"step": self.position.step, **line})
        self.report_step(line)
        bar.total = self._expected_calls(self.rewards.spent["calls"] - calls_before)
        bar.set_postfix(epoch=epoch, reward=f"{reward:+.2f}", refresh=False)

    def _expected_calls(self, latest: int) -> int:
        """As the policy settles, fewer of its requests are new, so go by the latest step's."""
        steps_left = 0 if self.stopped else self.epochs * len(self.batches(0)) - self.position.step
        to_come = steps_left and max(latest * steps_left, self.batch_size)
        return min(self.rewards.spent["calls"] + to_come + 2 * len(self.held_out), self.most_calls)

    @override
    def end_epoch(self, bar: Bar) -> None:
        progress = self.progress
        if progress.epoch_replies:
            reward = progress.epoch_reward / progress.epoch_replies
            if progress.best_reward is None or reward > progress.best_reward:
                progress.best_reward, self.best_params = reward, self.state.params
        progress.epoch_reward = progress.epoch_replies = 0

    @override
    def arrays(self) -> dict[str, Any]:
        if self.has_former_weights:
            return {}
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
        self.rewards.restore(metadata["rewards"])
        if self.has_former_weights:
            self.has_former_weights, known = False, self.rewards.known
            for _ in range(0, len(known), self.batch_size):
                self.state = self.learner.learn(self.state, [], known)[0]
            return
        opt_state = updates.with_checkpointed_state(
            self.state.opt_state, arrays["state"]["moments"]
        )
        self.state = self.state.replace(params=arrays["state"]["params"], opt_state=opt_state)
        self.best_params = arrays["best"]
