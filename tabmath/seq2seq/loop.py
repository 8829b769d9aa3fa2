"""Fine-tuning a model: the steps, and picking the epoch that tunes best."""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, override

import jax
import numpy as np

from tabmath import caches
from tabmath.data import own
from tabmath.problems import Problem, fingerprints
from tabmath.progress import Bar
from tabmath.seq2seq import steps
from tabmath.seq2seq.batches import Batches
from tabmath.seq2seq.model import Model
from tabmath.seq2seq.settings import TrainSettings
from tabmath.training import checkpointer, checkpoints, devices, hosts, migration, updates
from tabmath.training.tracking import OnStep
from tabmath.training.trainer import Trainer, check_finite

_LONGEST_ANSWER = 100
_log = logging.getLogger(__name__)


@dataclasses.dataclass
class _Progress:
    best_loss: float | None = None
    totals: dict[str, float] = dataclasses.field(default_factory=dict)  # Over this epoch.


def train(
    model: Model,
    problems: Sequence[Problem],
    tuning: Sequence[Problem],
    settings: TrainSettings,
    folder: str | Path,
    on_step: OnStep | None = None,
) -> Model:
    """Fine-tunes a model, or resumes its fine-tuning.

    Args:
        model: From `Model.pretrained` or `Model.load`.
        problems: With their answers.
        tuning: Held-out problems, which pick the epoch.
        settings: The schedule and the batches.
        folder: For checkpoints, metrics and the model.
        on_step: Called with each step's number and scalars; see `training.tracking`.

    Returns:
        The model of the epoch with the least loss on `tuning`, which is also saved in `folder`.
    """
    problems, tuning = own.read(problems), own.read(tuning)
    model = dataclasses.replace(
        model,
        trained_on=model.trained_on.union(fingerprints(problems)),
        tuned_on=model.tuned_on.union(fingerprints(tuning)),
    )
    folder = hosts.start_alike(folder)
    trainer = _Trainer(model, problems, tuning, settings, folder)
    trainer.start()
    trainer.run(on_step)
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


class _Trainer(Trainer[_Progress]):
    seconds_between_checkpoints = 300  # One holds three times the model's size.

    def __init__(
        self,
        model: Model,
        problems: Sequence[Problem],
        tuning: Sequence[Problem],
        settings: TrainSettings,
        folder: Path,
    ) -> None:
        self.model, self.count = model, len(problems)
        self.training, self.cut = _batches(model, problems, settings)
        self.tuning, _ = _batches(model, tuning, settings)
        if self.cut:
            _log.warning("%d training problems lose rows of their tables, to fit.", self.cut)
        records = [[problem.to_record() for problem in part] for part in (problems, tuning)]
        weights = checkpoints.digest(model.params)

        def digest(settings: TrainSettings) -> str:
            return caches.digest([migration.identity_of(settings), records, weights])

        stored = checkpointer.read_metadata(folder)
        self.settings: TrainSettings = migration.with_former_seed(settings, digest, stored)
        super().__init__(folder, digest(self.settings), settings.epochs)
        self.key, self.progress = jax.random.key(self.settings.seed), _Progress()
        start = functools.partial(steps.init, model.config, learning_rate=settings.lr)
        # A resumed run needs only the shapes, which saves gigabytes.
        self.state = jax.eval_shape(start, model.params) if stored else start(model.params)

    @override
    def batches(self, epoch: int) -> list[list[list[int]]]:
        return self.training.plan(np.random.default_rng([self.settings.seed, epoch]))

    @override
    def progress_bar(self) -> Bar:
        return self.epoch_bar(self.count, self.progress.totals.get("problems", 0))

    @override
    def take_step(self, batch: list[list[int]], key: jax.Array, bar: Bar) -> None:
        arrays = self.training.lay_out(batch)
        self.state, measured = devices.on_all(
            steps.train_step, self.state, arrays, key, arrays.has_large_products
        )
        measured, totals = jax.device_get(measured), self.progress.totals
        check_finite(float(measured["loss"]), self.settings.lr)
        self.report_step(measured)
        for name, value in (measured | {"loss": measured["loss"] * measured["tokens"]}).items():
            totals[name] = totals.get(name, 0) + float(value)
        bar.set_postfix(loss=f"{totals['loss'] / totals['tokens']:.3f}", refresh=False)
        bar.update(int(measured["problems"]))

    @override
    def end_epoch(self, bar: Bar) -> None:
        progress, params = self.progress, devices.local(self.state.params)
        loss = progress.totals["loss"] / progress.totals["tokens"]
        tuning_loss, progress.totals = self._tuning_loss(params), {}
        if progress.best_loss is None or tuning_loss < progress.best_loss:
            progress.best_loss = tuning_loss
            dataclasses.replace(self.model, params=params).save(self.folder)
        losses = {"loss": round(loss, 4), "tuning_loss": round(tuning_loss, 4)}
        self.record_epoch(losses | {"tables_cut": self.cut})
        bar.set_postfix(losses)

    def _tuning_loss(self, params: steps.Params) -> float:
        total, tokens = 0.0, 0
        for batch in map(self.tuning.lay_out, self.tuning.plan(np.random.default_rng(0))):
            tokens += int(np.count_nonzero(batch.target.segments))
            for index in range(len(batch.labels)):
                part = jax.tree.map(lambda array, index=index: array[index], batch)
                total += float(steps.summed_loss(self.model.config, params, part))
        return total / tokens

    @override
    def arrays(self) -> dict[str, Any]:
        return {
            "params": self.state.params,
            "moments": updates.checkpointed_state(self.state.opt_state),
        }

    @override
    def restore(self, arrays: dict[str, Any], metadata: dict[str, Any]) -> None:
        fresh = steps.init(self.model.config, {}, self.settings.lr)
        params, moments = jax.tree.map(jax.numpy.array, (arrays["params"], arrays["moments"]))
        opt_state = updates.with_checkpointed_state(fresh.opt_state, moments)
        self.state = fresh.replace(params=params, opt_state=opt_state)
