"""Training a solver: the search, the steps, and picking the epoch that tunes best."""

import collections
import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, override

import jax
import jax.numpy as jnp
import numpy as np

from tabmath import caches
from tabmath.data import own
from tabmath.domains import Example, programs
from tabmath.domains.arrays import Batch
from tabmath.domains.programs import PAD, Tree
from tabmath.lbf import (
    accuracy,
    batches,
    buffer,
    carrying,
    initialization,
    optimizers,
    steps,
    usable,
)
from tabmath.lbf.settings import METHODS, TrainSettings
from tabmath.lbf.solver import Solver
from tabmath.problems import Problem, fingerprints
from tabmath.progress import Bar
from tabmath.training import checkpointer, checkpoints, devices, hosts, migration, updates
from tabmath.training.tracking import OnStep
from tabmath.training.trainer import Position, Trainer, check_finite

_log = logging.getLogger(__name__)


def train(
    problems: Sequence[Problem],
    tuning: Sequence[Problem],
    settings: TrainSettings,
    folder: str | Path,
    start: Solver | None = None,
    cache_dir: str | Path | None = None,
    synthetic: Sequence[Example] = (),
    on_step: OnStep | None = None,
) -> Solver:
    """Trains a solver from answers, or resumes its training.

    Args:
        problems: With their answers. Those that the domain cannot read are left out.
        tuning: Held-out problems, which pick the epoch.
        settings: The domain, the method, the network's sizes and the schedule.
        folder: For checkpoints, metrics and the solver.
        start: Gives the first weights and the vocabulary. PT-GTS-LBF needs a supervised one.
        cache_dir: Where the search's trees are kept. By default, the user's cache.
        synthetic: Further examples, which bring their own trees.
        on_step: Called with each step's number and scalars; see `training.tracking`.

    Returns:
        The solver of the epoch that did best on `tuning`, which is also saved in `folder`.
    """
    folder, problems, tuning = hosts.start_alike(folder), own.read(problems), own.read(tuning)
    trainer = _Trainer(problems, tuning, settings, folder, start, cache_dir, synthetic)
    trainer.start()
    trainer.run(on_step)
    solver = trainer.solver(jax.device_put(trainer.best_params), trainer.progress.value_weights)
    solver.save(folder)
    return solver


def read_buffer(folder: str | Path) -> dict[int, list[Tree]]:
    """A run's buffered trees, most probable first, by the problem's place in the training set."""
    tree, _ = checkpoints.load(Path(folder).expanduser() / checkpointer.LATEST)
    order = np.argsort(-tree["buffer"]["scores"], axis=1, kind="stable")
    trees = np.take_along_axis(tree["buffer"]["trees"], order[..., None], axis=1).tolist()
    return {
        place: [programs.without_padding(row) for row in rows if row[0] != PAD]
        for place, rows in zip(tree["places"].tolist(), trees, strict=False)
    }


def _rounded_up(count: int) -> int:
    """So that the folds of a set, and a file that has grown, share their compiled steps."""
    return -(-count // 2048) * 2048


@dataclasses.dataclass
class _Progress:
    best_accuracy: float = -1
    value_weights: dict[str, float] | None = None  # The best epoch's.
    totals: dict[str, float] = dataclasses.field(default_factory=dict)  # Over this epoch.


class _Trainer(Trainer[_Progress]):
    seconds_between_checkpoints = 60

    def __init__(
        self,
        problems: Sequence[Problem],
        tuning: Sequence[Problem],
        settings: TrainSettings,
        folder: Path,
        start: Solver | None,
        cache_dir: str | Path | None,
        synthetic: Sequence[Example] = (),
    ) -> None:
        self.settings, self.method, self.tuning = settings, METHODS[settings.method], tuning
        initialization.check(settings, start)
        carried = carrying.take_over(folder, problems, settings, start)
        start = carried.solver if carried else start
        self.start_weights = start.value_weights if start else None
        self.domain = start.domain if start else settings.make_domain()
        usable.check_any(self.domain, problems, "the training part")
        usable.check_any(self.domain, tuning, "the tuning part")
        by_place, synthetic = self._examples(problems), self.domain.adopted(synthetic)
        self.places, examples = np.array(list(by_place)), [*by_place.values(), *synthetic]
        self.visits = np.repeat([settings.visits, 1], [len(by_place), len(synthetic)])
        origin = initialization.origin(settings, self.domain, start, cache_dir)
        self.vocabulary = origin.vocabulary.extended(examples, settings.min_count)
        self.trained_on = frozenset(fingerprints(problems)).union(start.trained_on if start else ())
        self.fitted_on = self.domain.calibration_problems(tuning, [e.problem for e in examples])
        self.groups = batches.group(
            examples, self.vocabulary, self.method.uses_gold, settings.epochs
        )
        run = caches.digest(
            [migration.identity_of(settings), self.vocabulary.words, fingerprints(tuning)]
            + [checkpoints.digest([self.groups, origin.params])]
        )
        super().__init__(folder, run, settings.epochs)

        trees = []
        if self.method.searches and not self.checkpointer.resumes:
            trees = self.domain.search([*by_place.values()], settings.buffer_size, cache_dir)
        if missing := sum(not each for each in trees):
            _log.warning("The search found no tree for %d of %d problems.", missing, len(trees))
        length = len(self.batches(0))
        if carried:
            done = carried.batches_done(length, int(self.visits.sum()))
            self.position = Position(carried.step, carried.epoch, done)
        steps_left = (settings.epochs - self.position.epoch) * length - self.position.batch_in_epoch
        init_key, self.key = jax.random.split(jax.random.key(settings.seed))
        words = _rounded_up(len(self.vocabulary.words))
        state = steps.init(
            init_key,
            settings,
            words=words,
            problems=_rounded_up(len(examples)),
            steps=self.position.step + steps_left,
            trees=trees,
            pretrained=origin.pretrained,
            frozen_size=self.vocabulary.embeddings.size,
            domain=self.domain,
            layers=origin.layers(words),
        )
        # Unless the method uses gold trees, the batches hold only the synthetic ones.
        rules = state.rules.replace(uses_gold=state.rules.uses_gold | bool(synthetic))
        self.state = state.replace(rules=rules)
        self.best_params = jax.tree.map(np.array, self.state.params)
        self.progress = _Progress()
        self._in_flight: collections.deque[dict[str, jax.Array]] = collections.deque()
        if carried and not self.checkpointer.resumes:
            self._go_on_from(carried, origin)

    def _go_on_from(self, carried: carrying.Carried, origin: initialization.Origin) -> None:
        """Its best epoch is scored again, since later ones must beat it as tables are now read."""
        stored = origin._replace(params=carried.best_params["params"])
        layers = self.state.params["params"] | stored.layers(self.state.rules.model.words)
        best = jax.tree.map(jnp.array, {"params": layers})
        self.restore(self.arrays() | {"best": jax.tree.map(np.array, best)}, {})
        self.progress.totals = carried.totals
        if carried.epoch:
            solver, accuracies = self._tune(best)
            self.progress.best_accuracy = accuracies["acc@1"]
            self.progress.value_weights = solver.value_weights

    def _examples(self, problems: Sequence[Problem]) -> dict[int, Example]:
        """The problems to learn from, by their place."""
        read = [usable.read(self.domain, problem) for problem in problems]
        examples = {place: each for place, each in enumerate(read) if not isinstance(each, str)}
        if self.method.uses_gold and not any(each.gold_tree for each in examples.values()):
            raise ValueError(f"{self.method.title} needs gold equations, and none can be used.")
        if self.method.uses_gold and not self.method.explores:
            examples = {place: each for place, each in examples.items() if each.gold_tree}
        if left_out := len(problems) - len(examples):
            first = next(place for place in range(len(problems)) if place not in examples)
            why = read[first] if isinstance(read[first], str) else "Its equation is of no use."
            count = f"{left_out:,} of {len(problems):,} training problems cannot be used."
            _log.warning("%s %s: %s", count, problems[first].name, why)
        return examples

    def solver(self, params: Any, value_weights: dict[str, float] | None) -> Solver:
        network = (self.state.rules.model, params, self.vocabulary, self.settings.constants)
        history = (self.method.title, self.trained_on, value_weights, self.settings.model_config)
        return Solver(*network, *history, self.domain, self.settings.beam_size)

    @override
    def batches(self, epoch: int) -> Sequence[Batch]:
        random = np.random.default_rng([self.settings.seed, epoch])
        return batches.shuffled(self.groups, self.settings.batch_size, random, self.visits)

    @override
    def progress_bar(self) -> Bar:
        return self.epoch_bar(int(self.visits.sum()), self.progress.totals.get("problems", 0))

    @override
    def take_step(self, batch: Batch, key: jax.Array, bar: Bar) -> None:
        self.state, measured = devices.on_all(steps.train_step, self.state, batch, key)
        self.finish_steps(bar)
        # One step stays in flight, so that an accelerator does not wait for the host.
        self._in_flight.append(measured)

    @override
    def finish_steps(self, bar: Bar) -> None:
        while self._in_flight:
            measured, totals = jax.device_get(self._in_flight.popleft()), self.progress.totals
            check_finite(measured["loss"], self.settings.lr)
            self.report_step(measured)
            problems = int(measured.pop("problems"))
            totals["problems"] = totals.get("problems", 0) + problems
            for name, mean in measured.items():
                totals[name] = totals.get(name, 0) + float(mean) * problems
            bar.set_postfix(loss=f"{totals['loss'] / totals['problems']:.2f}", refresh=False)
            bar.update(problems)

    @override
    def end_epoch(self, bar: Bar) -> None:
        progress, (solver, accuracies) = self.progress, self._tune(self.state.params)
        if accuracies["acc@1"] >= progress.best_accuracy:
            progress.best_accuracy = accuracies["acc@1"]
            progress.value_weights = solver.value_weights
            self.best_params = jax.tree.map(np.array, self.state.params)
            solver.save(self.folder)  # So that a long run can be tried.
        problems, totals = progress.totals.pop("problems"), sorted(progress.totals.items())
        means = {name: round(total / problems, 4) for name, total in totals}
        self.record_epoch(means | accuracies)
        progress.totals = {}
        bar.set_postfix(loss=f"{means['loss']:.2f}", tuning=f"{accuracies['acc@1']:.1f}%")

    def _tune(self, params: Any) -> tuple[Solver, dict[str, float]]:
        """A solver with these weights and its ranking fitted, and its accuracies in tuning."""
        fits = self.settings.ranking == "values"
        solver = self.solver(devices.local(params), self.start_weights if fits else None)
        if fits:
            attempts = accuracy.fit(solver, self.tuning, self.fitted_on)
        else:
            attempts = accuracy.attempt(solver, self.tuning)
        return solver, accuracy.accuracies(attempts, self.settings.beam_size)

    @override
    def arrays(self) -> dict[str, Any]:
        return {
            "params": self.state.params,
            "optimizer": updates.checkpointed_state(self.state.opt_state),
            "buffer": self.state.buffer,
            "best": self.best_params,
            "places": self.places,
        }

    @override
    def restore(self, arrays: dict[str, Any], metadata: dict[str, Any]) -> None:
        self.best_params, step = arrays["best"], self.position.step
        params, moments = jax.tree.map(jnp.array, (arrays["params"], arrays["optimizer"]))
        self.state = self.state.replace(
            step=jnp.int32(step),
            params=params,
            opt_state=optimizers.resumed(self.state.opt_state, moments, step),
            buffer=buffer.restored(arrays["buffer"], self.domain.max_tree_size),
        )
