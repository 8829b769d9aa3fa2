"""The loop around `train_step`: epochs, progress, checkpoints, and picking the best weights."""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from tqdm.auto import tqdm

from tabmath import caches
from tabmath.problems import Problem, fingerprints
from tabmath.seq2seq import steps
from tabmath.seq2seq.batches import Batches
from tabmath.seq2seq.model import Model
from tabmath.seq2seq.settings import TrainSettings
from tabmath.training import checkpoints, devices, hosts, metrics, migration, resuming

_SECONDS_BETWEEN_CHECKPOINTS = 300  # One holds three times the model's size.
_LONGEST_ANSWER = 100
_log = logging.getLogger(__name__)


@dataclasses.dataclass
class _Progress:
    epoch: int = 0
    place: int = 0  # In the epoch.
    step: int = 0
    best_loss: float | None = None
    totals: dict[str, float] = dataclasses.field(default_factory=dict)  # Over this epoch.


def train(
    model: Model,
    problems: Sequence[Problem],
    tuning: Sequence[Problem],
    settings: TrainSettings,
    folder: str | Path,
) -> Model:
    """Fine-tunes in `folder`, or resumes there. Returns the epoch of least loss on `tuning`."""
    model = dataclasses.replace(
        model,
        trained_on=model.trained_on.union(fingerprints(problems)),
        tuned_on=model.tuned_on.union(fingerprints(tuning)),
    )
    folder = hosts.start_alike(folder)
    trainer = _Trainer(model, problems, tuning, settings, folder)
    while trainer.progress.epoch < settings.epochs:
        trainer.finish_epoch()
    return Model.load(folder)


def _batches(
    model: Model, problems: Sequence[Problem], settings: TrainSettings
) -> tuple[Batches, int]:
    """Also returns how many of the problems lost rows of their tables."""
    if not problems:
        raise ValueError("Fine-tuning needs problems to train on, and others to tune on.")
    labels = [model.tokenizer.encode(problem.answer or "").ids for problem in problems]
    for problem, tokens in zip(problems, labels, strict=True):
        if not problem.answer or len(tokens) > _LONGEST_ANSWER:
            raise ValueError(f"{problem.name} needs an answer of 1 to {_LONGEST_ANSWER} tokens.")
    read = model.read(problems, settings.max_input_tokens)
    sizes = settings.batch_size, settings.accumulation_steps
    batches = Batches([each.tokens for each in read], labels, model.rules.start_token, *sizes)
    return batches, sum(each.rows_cut > 0 for each in read)


class _Trainer:
    def __init__(
        self,
        model: Model,
        problems: Sequence[Problem],
        tuning: Sequence[Problem],
        settings: TrainSettings,
        folder: Path,
    ) -> None:
        self.model, self.settings, self.folder, self.count = model, settings, folder, len(problems)
        self.batches, self.cut = _batches(model, problems, settings)
        self.tuning, _ = _batches(model, tuning, settings)
        if self.cut:
            _log.warning("%d training problems lose rows of their tables, to fit.", self.cut)
        records = [[problem.to_record() for problem in part] for part in (problems, tuning)]
        run = caches.digest(
            [migration.identity_of(settings), records, checkpoints.digest(model.params)]
        )
        self.progress = _Progress()
        self.keeper = resuming.Keeper(folder, run, _SECONDS_BETWEEN_CHECKPOINTS)
        start = functools.partial(steps.init, model.config, learning_rate=settings.lr)
        if self.keeper.resumes:
            state, stored = self.keeper.load(jax.eval_shape(start, model.params))
            self.state = jax.tree.map(jax.numpy.array, state)
            self.progress = _Progress(**stored["progress"])
        else:
            self.state = start(model.params)
            self._save()
        metrics.rewind(folder, self.progress.epoch)

    def finish_epoch(self) -> None:
        progress, settings = self.progress, self.settings
        plan = self.batches.plan(np.random.default_rng([settings.seed, progress.epoch]))
        title, done = (
            f"Epoch {progress.epoch + 1}/{settings.epochs}",
            progress.totals.get("problems", 0),
        )
        with tqdm(desc=title, total=self.count, initial=int(done), unit="problem") as bar:
            for rows in plan[progress.place :]:
                key = jax.random.fold_in(jax.random.key(settings.seed), progress.step)
                batch = self.batches.lay_out(rows)
                self.state, measured = devices.on_all(steps.train_step, self.state, batch, key)
                self._count(jax.device_get(measured), bar)
                if self.keeper.due:
                    self._save()
            self._tune(bar)
        self._save()

    def _count(self, measured: dict[str, Any], bar: tqdm) -> None:
        if not np.isfinite(measured["loss"]):
            raise ValueError(f"The loss is {measured['loss']}; try an lr below {self.settings.lr}.")
        progress, totals = self.progress, self.progress.totals
        progress.place, progress.step = progress.place + 1, progress.step + 1
        for name, value in (measured | {"loss": measured["loss"] * measured["tokens"]}).items():
            totals[name] = totals.get(name, 0) + float(value)
        bar.set_postfix(loss=f"{totals['loss'] / totals['tokens']:.3f}", refresh=False)
        bar.update(int(measured["problems"]))

    def _tune(self, bar: tqdm) -> None:
        progress, params, total, tokens = self.progress, devices.local(self.state.params), 0.0, 0
        for batch in map(self.tuning.lay_out, self.tuning.plan(np.random.default_rng(0))):
            tokens += int(np.count_nonzero(batch.target.segments))
            for index in range(len(batch.labels)):
                part = jax.tree.map(lambda array, index=index: array[index], batch)
                total += float(steps.summed_loss(self.model.config, params, part))
        loss, tuning_loss = progress.totals["loss"] / progress.totals["tokens"], total / tokens
        if progress.best_loss is None or tuning_loss < progress.best_loss:
            progress.best_loss = tuning_loss
            dataclasses.replace(self.model, params=params).save(self.folder)
        progress.epoch, progress.place, progress.totals = progress.epoch + 1, 0, {}
        line = {"step": progress.step, "epoch": progress.epoch, "seconds": self.keeper.seconds}
        losses = {"loss": round(loss, 4), "tuning_loss": round(tuning_loss, 4)}
        metrics.append(self.folder, line | losses | {"tables_cut": self.cut})
        bar.set_postfix(losses)

    def _save(self) -> None:
        self.keeper.save(self.state, dataclasses.asdict(self.progress))
