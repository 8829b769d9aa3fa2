"""The loop around `train_step`: epochs, progress, checkpoints, and picking the best weights."""

import collections
import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from tqdm.auto import tqdm

from tabmath import caches
from tabmath.lbf import batches, ranking, scoring, search, starting, steps
from tabmath.lbf.examples import Tree
from tabmath.lbf.expressions import PAD
from tabmath.lbf.readers import AnyExample, Reader
from tabmath.lbf.settings import METHODS, TrainSettings
from tabmath.lbf.solver import Solver
from tabmath.lbf.tabular import search as table_search
from tabmath.lbf.tabular.examples import TableExample
from tabmath.problems import Problem, fingerprints
from tabmath.training import checkpoints, devices, hosts, metrics, migration, resuming

_SECONDS_BETWEEN_CHECKPOINTS = 60
_log = logging.getLogger(__name__)


def train(
    problems: Sequence[Problem],
    tuning: Sequence[Problem],
    settings: TrainSettings,
    folder: str | Path,
    start: Solver | None = None,
    cache_dir: str | Path | None = None,
    synthetic: Sequence[TableExample] = (),
) -> Solver:
    """Trains in `folder`, or resumes there, and returns the epoch that did best on `tuning`.

    `start` gives the first weights and the vocabulary. PT-GTS-LBF needs a supervised one.
    The search's trees are kept in `cache_dir`. `synthetic` problems bring their own trees.
    """
    folder = hosts.start_alike(folder)
    trainer = _Trainer(problems, tuning, settings, folder, start, cache_dir, synthetic)
    while trainer.progress.step < settings.epochs * trainer.steps_per_epoch:
        trainer.finish_epoch()
    solver = trainer.solver(jax.device_put(trainer.best_params), trainer.progress.value_weights)
    solver.save(folder)
    return solver


def read_buffer(folder: str | Path) -> dict[int, list[Tree]]:
    """A run's buffered trees, most probable first, by the problem's place in the training set."""
    tree, _ = checkpoints.load(Path(folder).expanduser() / resuming.LATEST)
    order = np.argsort(-tree["buffer"]["scores"], axis=1, kind="stable")
    trees = np.take_along_axis(tree["buffer"]["trees"], order[..., None], axis=1).tolist()
    return {
        place: [tuple(token for token in row if token != PAD) for row in rows if row[0] != PAD]
        for place, rows in zip(tree["places"].tolist(), trees, strict=False)
    }


def _rounded_up(count: int) -> int:
    """So that the folds of a set, and a file that has grown, share their compiled steps."""
    return -(-count // 2048) * 2048


@dataclasses.dataclass
class _Progress:
    step: int = 0
    best_accuracy: float = -1
    value_weights: dict[str, float] | None = None  # The best epoch's.
    totals: dict[str, float] = dataclasses.field(default_factory=dict)  # Over this epoch.


class _Trainer:
    def __init__(
        self,
        problems: Sequence[Problem],
        tuning: Sequence[Problem],
        settings: TrainSettings,
        folder: Path,
        start: Solver | None,
        cache_dir: str | Path | None,
        synthetic: Sequence[TableExample] = (),
    ) -> None:
        self.settings, self.folder, self.tuning = settings, folder, tuning
        self.method = METHODS[settings.method]
        starting.check(settings, start)
        reader = Reader(settings.constants, settings.tables)
        reader.check_any_usable(problems, "the training part")
        reader.check_any_usable(tuning, "the tuning part")
        by_place = self._examples(problems, reader)
        self.places, examples = np.array(list(by_place)), [*by_place.values(), *synthetic]
        self.visits = np.repeat([settings.visits, 1], [len(by_place), len(synthetic)])
        origin = starting.origin(settings, start, cache_dir)
        self.vocabulary = origin.vocabulary.extended(examples, settings.min_count)
        self.trained_on = frozenset(fingerprints(problems)).union(start.trained_on if start else ())
        self.groups = batches.group(
            examples, self.vocabulary, self.method.uses_gold, settings.epochs
        )
        self.steps_per_epoch = len(self._batches(0))
        run = caches.digest(
            [migration.identity_of(settings), self.vocabulary.words, fingerprints(tuning)]
            + [checkpoints.digest([self.groups, origin.params])]
        )

        init_key, self.key = jax.random.split(jax.random.key(settings.seed))
        self.keeper = resuming.Keeper(folder, run, _SECONDS_BETWEEN_CHECKPOINTS)
        trees = []
        if self.method.searches and not self.keeper.resumes:
            search_all: Any = (table_search if settings.tables else search).search_all
            trees = search_all([*by_place.values()], settings.buffer_size, cache_dir)
        if missing := sum(not each for each in trees):
            _log.warning("The search found no tree for %d of %d problems.", missing, len(trees))
        self.state = steps.init(
            init_key,
            settings,
            words=_rounded_up(len(self.vocabulary.words)),
            problems=_rounded_up(len(examples)),
            steps=settings.epochs * self.steps_per_epoch,
            trees=trees,
            pretrained=origin.pretrained,
            meaning_size=self.vocabulary.meanings.size,
        )
        self.state = self.state.replace(params=origin.weights(self.state.params))
        self.best_params = jax.tree.map(np.array, self.state.params)
        self.progress = _Progress()
        if self.keeper.resumes:
            self._restore()
        else:
            self._save()
        metrics.rewind(folder, self.progress.step // self.steps_per_epoch)

    def _examples(self, problems: Sequence[Problem], reader: Reader) -> dict[int, AnyExample]:
        """The problems to learn from, by their place."""
        read = [reader.usable(problem) for problem in problems]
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

    def _batches(self, epoch: int) -> list[batches.Batch]:
        random = np.random.default_rng([self.settings.seed, epoch])
        return batches.shuffled(self.groups, self.settings.batch_size, random, self.visits)

    def solver(self, params: Any, value_weights: dict[str, float] | None) -> Solver:
        network = (self.state.rules.model, params, self.vocabulary, self.settings.constants)
        history = (self.method.title, self.trained_on, value_weights, self.settings.model_config)
        return Solver(*network, *history)

    def finish_epoch(self) -> None:
        epoch, done = divmod(self.progress.step, self.steps_per_epoch)
        running: collections.deque[dict[str, jax.Array]] = collections.deque()
        with tqdm(
            desc=f"Epoch {epoch + 1}/{self.settings.epochs}",
            total=int(self.visits.sum()),
            initial=int(self.progress.totals.get("problems", 0)),
            unit="problem",
        ) as bar:
            for place, batch in enumerate(self._batches(epoch)[done:], done + 1):
                key = jax.random.fold_in(self.key, self.progress.step)
                batch = batches.with_meanings(batch, self.vocabulary)
                self.state, measured = devices.on_all(steps.train_step, self.state, batch, key)
                self.progress.step += 1
                running.append(measured)
                last, due = place == self.steps_per_epoch, self.keeper.due
                # One step stays in flight, so that an accelerator does not wait for the host.
                while len(running) > (0 if last or due else 1):
                    self._count(jax.device_get(running.popleft()), bar)
                if due and not last:
                    self._save()
            self._tune(epoch + 1, bar)
        self._save()

    def _count(self, measured: dict[str, Any], bar: tqdm) -> None:
        totals, problems = self.progress.totals, int(measured.pop("problems"))
        if not np.isfinite(measured["loss"]):
            raise ValueError(f"The loss is {measured['loss']}; try an lr below {self.settings.lr}.")
        totals["problems"] = totals.get("problems", 0) + problems
        for name, mean in measured.items():
            totals[name] = totals.get(name, 0) + float(mean) * problems
        bar.set_postfix(loss=f"{totals['loss'] / totals['problems']:.2f}", refresh=False)
        bar.update(problems)

    def _tune(self, epoch: int, bar: tqdm) -> None:
        progress, width = self.progress, self.settings.beam_size
        solver = self.solver(devices.local(self.state.params), None)
        attempts = scoring.attempt(solver, self.tuning, width)
        if self.settings.ranking == "values" and not self.settings.tables:
            solver.value_weights = ranking.fit([(each.beam, each.verdicts) for each in attempts])
            attempts = [each._replace(beam=solver.rank(each.beam)) for each in attempts]
        accuracies = scoring.accuracies(attempts, width)
        if accuracies["acc@1"] >= progress.best_accuracy:
            progress.best_accuracy = accuracies["acc@1"]
            progress.value_weights = solver.value_weights
            self.best_params = jax.tree.map(np.array, self.state.params)
            solver.save(self.folder)  # So that a long run can be tried.
        problems = progress.totals.pop("problems")
        means = {
            name: round(total / problems, 4) for name, total in sorted(progress.totals.items())
        }
        line = {"step": progress.step, "epoch": epoch, "seconds": self.keeper.seconds}
        metrics.append(self.folder, line | means | accuracies)
        progress.totals = {}
        bar.set_postfix(loss=f"{means['loss']:.2f}", tuning=f"{accuracies['acc@1']:.1f}%")

    def _tree(self) -> dict[str, Any]:
        learned = {name: getattr(self.state, name) for name in ("params", "optimizer", "buffer")}
        return learned | {"best": self.best_params, "places": self.places}

    def _save(self) -> None:
        self.keeper.save(self._tree(), dataclasses.asdict(self.progress))

    def _restore(self) -> None:
        tree, stored = self.keeper.load(self._tree())
        self.best_params, _ = tree.pop("best"), tree.pop("places")
        self.progress = _Progress(**stored["progress"])
        tree["step"] = np.int32(self.progress.step)
        self.state = self.state.replace(**jax.tree.map(jax.numpy.array, tree))
