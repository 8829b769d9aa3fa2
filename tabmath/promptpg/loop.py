"""The training loop: the model's calls, checkpoints and progress around the pure steps."""

import dataclasses
import logging
import time
from collections.abc import Sequence
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from tqdm.auto import tqdm

from tabmath import caches
from tabmath.llm import Client
from tabmath.problems import Problem
from tabmath.promptpg import steps, strategies
from tabmath.promptpg.features import Encoder
from tabmath.promptpg.rewards import Rewards
from tabmath.promptpg.selector import Selector
from tabmath.promptpg.settings import TrainSettings
from tabmath.training import checkpoints, metrics

# Steps lost since the last checkpoint are taken again from the reply cache, at no cost.
_SECONDS_BETWEEN_CHECKPOINTS = 2.0

_log = logging.getLogger(__name__)


@dataclasses.dataclass
class _Progress:
    step: int = 0
    epoch_reward: int = 0
    epoch_replies: int = 0
    best_reward: float | None = None  # The highest mean reward of a whole epoch.


def train(
    candidates: Sequence[Problem],
    problems: Sequence[Problem],
    client: Client,
    encoder: Encoder,
    settings: TrainSettings,
    folder: str | Path,
) -> Selector:
    """Runs Algorithm 1, or resumes it from `folder`, and saves the best epoch's selector there."""
    usable = [p for p in problems if all(strategies.may_show(e, p) for e in candidates)]
    if not usable:
        raise ValueError("There is no training problem that is not also a candidate.")
    if len(usable) < len(problems):
        _log.warning(
            "Leaving out %d problems that are candidates too.", len(problems) - len(usable)
        )
    most_calls = settings.most_calls(len(candidates), len(usable))
    trainer = _Trainer(candidates, usable, client, encoder, settings, Path(folder).expanduser())

    with tqdm(desc="Training", total=most_calls, initial=trainer.rewards.calls, unit="call") as bar:
        saved_at = time.monotonic()
        while trainer.steps_left:
            calls_before = trainer.rewards.calls
            trainer.take_step(bar)
            # As the policy settles, fewer of its requests are new, so go by the latest step.
            expected = (trainer.rewards.calls - calls_before) * trainer.steps_left
            expected = max(expected, trainer.batch_size) if trainer.steps_left else 0
            bar.total = min(trainer.rewards.calls + expected, most_calls)
            if not trainer.steps_left or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                trainer.save()
                saved_at = time.monotonic()
    if trainer.rewards.ran_out:
        _log.warning("The budget of %d training calls is spent; training ends.", settings.max_calls)

    selector = Selector(
        trainer.best_params,
        candidates,
        trainer.candidates,
        encoder,
        settings.prompt_format,
        settings.shot_number,
    )
    selector.save(folder)
    return selector


class _Trainer:
    def __init__(
        self,
        candidates: Sequence[Problem],
        problems: Sequence[Problem],
        client: Client,
        encoder: Encoder,
        settings: TrainSettings,
        folder: Path,
    ) -> None:
        self.settings, self.folder = settings, folder
        self.path = folder / "checkpoint.safetensors"
        texts = [*candidates, *problems]
        self.run = caches.digest(
            [dataclasses.asdict(settings), dataclasses.asdict(client.settings)]
            + [encoder.model.revision, len(candidates), [text.to_record() for text in texts]]
        )
        features = encoder(texts, settings.prompt_format)
        self.candidates, self.problems = np.split(features, [len(candidates)])
        self.batch_size = min(settings.batch_size, len(problems))
        self.steps_per_epoch = -(-len(problems) // self.batch_size)
        self.rewards = Rewards(client, candidates, problems, settings)
        init_key, self.key = jax.random.split(jax.random.key(settings.seed))
        self.state = steps.init(init_key, features.shape[1], settings.embedding_size, settings.lr)
        self.best_params = self.state.params
        self.progress = _Progress()
        folder.mkdir(parents=True, exist_ok=True)
        if self.path.exists():
            self._restore()
        else:
            self.save()
        metrics.rewind(folder, self.progress.step)

    @property
    def steps_left(self) -> int:
        last_step = self.settings.epochs * self.steps_per_epoch
        return 0 if self.rewards.ran_out else last_step - self.progress.step

    def take_step(self, bar: tqdm) -> None:
        settings, progress = self.settings, self.progress
        epoch, place = divmod(progress.step, self.steps_per_epoch)
        indices = np.arange(self.batch_size) + place * self.batch_size
        problems = jnp.asarray(self.problems.take(indices, axis=0, mode="clip"))
        candidates = jnp.asarray(self.candidates)
        key = jax.random.fold_in(self.key, progress.step)
        picks = steps.sample(self.state.params, problems, candidates, key, settings.shot_number)
        real = indices[indices < len(self.problems)].tolist()
        earned = self.rewards.gather(real, np.asarray(picks), bar.update)
        rewards = jnp.asarray(np.pad(np.array(earned, np.float32), (0, len(indices) - len(real))))
        batch = steps.Batch(problems, candidates, picks, rewards)
        self.state, measured = steps.train_step(self.state, batch, exact=settings.exact_log_prob)

        replies = sum(map(abs, earned))
        progress.step += 1
        progress.epoch_reward += sum(earned)
        progress.epoch_replies += replies
        if progress.best_reward is None:  # Until an epoch is whole, the latest weights stand.
            self.best_params = self.state.params
        if place == self.steps_per_epoch - 1 and not self.rewards.ran_out:
            self._end_epoch()
        counts = {"step": progress.step, "epoch": epoch + 1, "calls": self.rewards.calls}
        line = counts | {"replies": replies} | {name: float(v) for name, v in measured.items()}
        metrics.append(self.folder, line)
        bar.set_postfix(epoch=epoch + 1, reward=f"{line['reward']:+.2f}", refresh=False)

    def save(self) -> None:
        progress, rewards = dataclasses.asdict(self.progress), self.rewards.to_json()
        stored = {"run": self.run, "progress": progress, "rewards": rewards}
        checkpoints.save(self.path, {"state": self.state, "best": self.best_params}, stored)

    def _restore(self) -> None:
        tree, stored = checkpoints.load(self.path, {"state": self.state, "best": self.best_params})
        if stored["run"] != self.run:
            raise ValueError(f"{self.path} is from a run with other settings, problems or models.")
        self.state, self.best_params = tree["state"], tree["best"]
        self.progress = _Progress(**stored["progress"])
        self.rewards.restore(stored["rewards"])

    def _end_epoch(self) -> None:
        progress = self.progress
        if progress.epoch_replies:
            reward = progress.epoch_reward / progress.epoch_replies
            if progress.best_reward is None or reward > progress.best_reward:
                progress.best_reward, self.best_params = reward, self.state.params
        progress.epoch_reward = progress.epoch_replies = 0
