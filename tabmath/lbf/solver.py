"""A trained tree solver, for use in an application."""

import collections
import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from tabmath import domains, shipped
from tabmath.data import own
from tabmath.domains import Domain, Example, Solution, programs, solutions
from tabmath.domains.arrays import NO_PROBLEM, Batch
from tabmath.domains.protocol import UnanswerableError
from tabmath.domains.vocabulary import Vocabulary
from tabmath.formats import SOLVER_FILE
from tabmath.lbf import batches, beams, encoders, ranking
from tabmath.lbf.decoding import Params
from tabmath.lbf.settings import check_beam_size, domain_settings
from tabmath.networks import compiled
from tabmath.networks.bert import BertConfig
from tabmath.networks.gts import IMPOSSIBLE, Gts
from tabmath.problems import Problem
from tabmath.training import checkpoints, migration

_ACCELERATOR_BATCH_SIZE = 64
_BATCHES_AHEAD = 16  # With over 32 in flight, JAX makes the host wait.
_EXPECTED_CALLS = 1000  # Problems get a shape of their own if so many calls would repay compiling.
_HISTORY = ("name", "value_weights", "model_config", "beam_size")


@dataclasses.dataclass
class Solver:
    """A network with its weights, its vocabulary and its domain. `load` reads a trained one."""

    model: Gts
    params: Params
    vocabulary: Vocabulary
    constants: tuple[str, ...]
    name: str = "GTS"
    trained_on: frozenset[int] = frozenset()  # The questions' `fingerprints`.
    value_weights: dict[str, float] | None = None  # Those of `ranking`.
    model_config: str | None = None  # The name of the pretrained encoder that it began with.
    domain: Domain = None  # type: ignore[assignment]  # By default, that of its network.
    beam_size: int = 5  # Its default, and that which its `value_weights` were fitted with.

    def __post_init__(self) -> None:
        self.domain = self.domain or domains.of_network(self.model)(self.constants)

    @property
    def settings(self) -> dict[str, Any]:
        """Those of `TrainSettings` that the weights fix."""
        return domain_settings(self.domain.name) | {
            "embedding_size": self.model.embedding_size,
            "hidden_size": self.model.hidden_size,
            "constants": self.constants,
            "features": self.vocabulary.features,
            "model_config": self.model_config,
        }

    def solve(self, problem: Problem | str, beam_size: int | None = None) -> list[Solution]:
        """Answers one problem.

        Args:
            problem: A `Problem`, or a plain one's question.
            beam_size: How many trees beam search keeps, up to 100. By default, the solver's own.

        Returns:
            The most probable answers, best first, each with its most probable expression.
            Where there is none, the first has the answer None, and says why.
        """
        return self.solve_many([problem], beam_size)[0]

    def solve_many(
        self, problems: Sequence[Problem | str], beam_size: int | None = None
    ) -> list[list[Solution]]:
        """What `solve` gives for each of the problems, and faster than that in a loop."""
        read = [self.read_or_refuse(problem) for problem in own.as_problems(problems)]
        found = iter(self.search([e for e in read if not isinstance(e, Solution)], beam_size))
        return [[e] if isinstance(e, Solution) else self.answers(next(found)) for e in read]

    def answers(self, beam: Sequence[Solution]) -> list[Solution]:
        """What `solve` makes of a beam from `search`."""
        return ranking.answers(self.domain, beam, self.value_weights)

    def read(self, problem: Problem | str) -> Example:
        problem = problem if isinstance(problem, Problem) else Problem(problem)
        try:
            return self.domain.read(problem)
        except ValueError as error:
            raise ValueError(f"{problem.name}: {error}") from error

    def read_or_refuse(self, problem: Problem | str) -> Example | Solution:
        """The example, or else a solution that says why the question gets no answer."""
        try:
            example = self.read(problem)
        except ValueError as error:
            if isinstance(error.__cause__, UnanswerableError):
                return solutions.refusal(str(error.__cause__))
            raise
        return solutions.refusal(reason) if (reason := self.refusal(example)) else example

    def refusal(self, example: Example) -> str | None:
        """Why it does not try the question, if it does not."""
        return ranking.refusal(self.domain.refusals(example, self.vocabulary), self.value_weights)

    def search(
        self, examples: Sequence[Example], beam_size: int | None = None
    ) -> list[list[Solution]]:
        """Each example's beam, ranked. It may hold trees that have no value."""
        if ranking.keeps_order(self.domain, self.value_weights):
            return self.decode(examples, beam_size)
        ranked = {
            i: self.rank(examples[i], self.domain.describe(examples[i], beam, self.vocabulary))
            for i, beam in self._decoded(examples, beam_size)
        }
        return [ranked[index] for index in range(len(examples))]

    def rank(self, example: Example, described: Sequence[Solution]) -> list[Solution]:
        return ranking.rank(self.domain, example, described, self.vocabulary, self.value_weights)

    def decode(
        self, examples: Sequence[Example], beam_size: int | None = None
    ) -> list[list[Solution]]:
        """Each example's beam, in the network's own order and with its own probabilities."""
        decoded = dict(self._decoded(examples, beam_size))
        return [decoded[index] for index in range(len(examples))]

    def _decoded(
        self, examples: Sequence[Example], beam_size: int | None
    ) -> Iterator[tuple[int, list[Solution]]]:
        """Each example's place and beam. The device searches on while the caller judges them."""
        beam_size = self.beam_size if beam_size is None else beam_size
        check_beam_size(beam_size)
        pads_cheaply = not (self.model.pretrained and self.model.pretrained.is_large)
        calls = _EXPECTED_CALLS if pads_cheaply else None
        dispatched = (
            (batch.problems, *self._beams(batch, beam_size))
            for whole in batches.group(examples, self.vocabulary, epochs=calls)
            for batch in _in_batches(whole, self.model)
        )
        for found in _taken_early(dispatched, _BATCHES_AHEAD):
            rows = (np.asarray(array).tolist() for array in found)
            for index, trees, log_probs in zip(*rows, strict=True):
                if index == NO_PROBLEM:
                    continue
                beam = [
                    examples[index].solution(programs.without_padding(tree), math.exp(log_prob))
                    for tree, log_prob in zip(trees, log_probs, strict=True)
                    if log_prob > IMPOSSIBLE / 2
                ]
                yield index, beam

    def _beams(self, batch: Batch, width: int) -> list[jax.Array]:
        """The fields of `beams.Beams`."""
        inputs = batch.words, batch.positions, width, batch.layout
        return compiled.call(beams.beam_search, self.model, self.params, *inputs)

    def save(self, folder: str | Path, half: bool = False, compact: bool = False) -> None:
        """Writes all that `load` needs to one file in `folder`.

        Args:
            folder: Made if need be.
            half: Rounds the weights to 16 bits.
            compact: Of a fine-tuned encoder, keeps one bit for the change in each weight. `load`
                then gets the rest from `model_config`.
        """
        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        model = dataclasses.asdict(self.model)
        pinned = {"frozen_revision": self.vocabulary.embeddings.revision}
        stored = {name: getattr(self, name) for name in _HISTORY} | {
            "domain": self.domain.name,
            **self.domain.to_metadata(),
            "model": {name: model[name] for name in model if name not in ("parent", "name")},
            "vocabulary": dataclasses.asdict(self.vocabulary) | pinned,
        }
        weights = jax.tree.map(lambda x: np.asarray(x, np.float16 if half else None), self.params)
        if compact and self.model.pretrained:
            changes, stored["encoder_revision"] = encoders.changes(self.params, self.model_config)
            weights["params"][encoders.PRETRAINED] = changes
        tree = {"weights": weights, "trained_on": np.array(sorted(self.trained_on), np.uint64)}
        checkpoints.save(folder / SOLVER_FILE, tree, stored)

    @classmethod
    def load(cls, folder: str | Path, cache_dir: str | Path | None = None) -> "Solver":
        """Reads the solver that `save` or a training run wrote to `folder`.

        It may also be the name of one that comes with tabmath, such as "tables" or "english".
        Given a `cache_dir`, a compact solver keeps its whole encoder there, and then loads faster.
        """
        path = Path(shipped.run_folder(folder)).expanduser() / SOLVER_FILE
        if not path.is_file():
            raise ValueError(f"{folder} is not a tree solver's folder: it has no {SOLVER_FILE}.")
        tree, stored = checkpoints.load(path)
        stored = migration.solver_metadata(stored)
        try:
            domain = domains.named(stored["domain"]).from_metadata(stored)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        model = {name: _hashable(value) for name, value in stored["model"].items()}
        model["pretrained"] = model["pretrained"] and BertConfig(**model["pretrained"])
        weights = tree["weights"]
        if revision := stored.get("encoder_revision"):
            weights = encoders.restored(weights, stored["model_config"], revision, cache_dir)
        return cls(
            domain.network_type(**model),
            jax.device_put(jax.tree.map(lambda x: x.astype(np.float32, copy=False), weights)),
            Vocabulary(**{name: _hashable(value) for name, value in stored["vocabulary"].items()}),
            domain.constants,
            trained_on=frozenset(tree["trained_on"].tolist()),
            domain=domain,
            **{name: stored[name] for name in _HISTORY},
        )


def _in_batches(whole: Batch, model: Gts) -> Iterator[Batch]:
    """Like sizes together. A few problems go one by one, which is quicker than padding them."""
    size = model.searched_together if jax.default_backend() == "cpu" else _ACCELERATOR_BATCH_SIZE
    size = size if 2 * len(whole.problems) >= size else 1
    return batches.split(whole, size, np.argsort(whole.expected_leaves, kind="stable"))


def _taken_early[Item](items: Iterator[Item], ahead: int) -> Iterator[Item]:
    waiting = collections.deque(itertools.islice(items, ahead))
    while waiting:
        waiting.extend(itertools.islice(items, 1))
        yield waiting.popleft()


def _hashable(value: Any) -> Any:
    """JSON has turned tuples into lists."""
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
