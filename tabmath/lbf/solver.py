"""A trained tree solver, for use in an application."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np

from tabmath import equations
from tabmath.formats import SOLVER_FILE
from tabmath.lbf import batches, beams, ranking
from tabmath.lbf.decoding import Params
from tabmath.lbf.examples import Tree
from tabmath.lbf.expressions import PAD
from tabmath.lbf.ranking import Solution
from tabmath.lbf.readers import AnyExample, Reader
from tabmath.lbf.settings import check_beam_size
from tabmath.lbf.tabular import confidence, explaining, language
from tabmath.lbf.tabular.examples import TableExample
from tabmath.lbf.tabular.values import Quantity
from tabmath.lbf.vocabulary import Vocabulary
from tabmath.networks.bert import BertConfig
from tabmath.networks.gts import IMPOSSIBLE, Gts
from tabmath.networks.table_gts import TableGts
from tabmath.problems import Problem
from tabmath.training import checkpoints

_BATCH_SIZE = 64
_SIZES = ("embedding_size", "hidden_size")
_STORED = ("constants", "name", "value_weights", "model_config")
_LANGUAGE = [*language.OPERATORS, *language.CONSTANTS]
_NO_ANSWER = Solution(None, "no answer", 0, None, ())


@dataclasses.dataclass
class Solver:
    model: Gts
    params: Params
    vocabulary: Vocabulary
    constants: tuple[str, ...]
    name: str = "GTS"
    trained_on: frozenset[int] = frozenset()  # The questions' `fingerprints`.
    value_weights: dict[str, float] | None = None  # Without them, trees keep the beam's order.
    model_config: str | None = None  # The name of the pretrained encoder that it began with.

    @property
    def reader(self) -> Reader:
        return Reader(self.constants, isinstance(self.model, TableGts))

    @property
    def settings(self) -> dict[str, Any]:
        """Those of `TrainSettings` that the weights fix."""
        return {size: getattr(self.model, size) for size in _SIZES} | {
            "constants": self.constants,
            "tables": self.reader.tables,
            "features": self.vocabulary.features,
            "model_config": self.model_config,
        }

    def solve(self, problem: Problem | str, beam_size: int = 5) -> list[Solution]:
        """The most probable answers, best first, each with its most probable expression."""
        return self.solve_many([problem], beam_size)[0]

    def solve_many(
        self, problems: Sequence[Problem | str], beam_size: int = 5
    ) -> list[list[Solution]]:
        """Faster than `solve` in a loop."""
        found = self.search([self.read(problem) for problem in problems], beam_size)
        return [self.answers(beam) for beam in found]

    def answers(self, beam: Sequence[Solution]) -> list[Solution]:
        """What `solve` makes of a beam from `search`."""
        valued = [each for each in beam if each.value is not None]
        if self.reader.tables:
            return ranking.merge(valued) or [_NO_ANSWER]
        return ranking.merge(valued) if self.value_weights else valued

    def read(self, problem: Problem | str) -> AnyExample:
        problem = problem if isinstance(problem, Problem) else Problem(problem)
        try:
            return self.reader.read(problem)
        except ValueError as error:
            raise ValueError(f"{problem.name}: {error}") from None

    def search(self, examples: Sequence[AnyExample], beam_size: int = 5) -> list[list[Solution]]:
        """Each example's whole beam, with any tree that has no value."""
        check_beam_size(beam_size)
        # All are dispatched first, so that the device works while the host writes solutions.
        running = [
            (batch, self._beams(batch, beam_size))
            for whole in batches.group(examples, self.vocabulary)
            for batch in _in_batches(whole)
        ]
        solutions = {}
        for batch, found in running:
            rows = (np.asarray(array).tolist() for array in (batch.problems, *found))
            for index, trees, log_probs in zip(*rows, strict=True):
                if index != batches.NO_PROBLEM:
                    solutions[index] = [
                        _solution(examples[index], tree, log_prob)
                        for tree, log_prob in zip(trees, log_probs, strict=True)
                        if log_prob > IMPOSSIBLE / 2
                    ]
        return [self._ranked(example, solutions[index]) for index, example in enumerate(examples)]

    def _ranked(self, example: AnyExample, beam: list[Solution]) -> list[Solution]:
        if isinstance(example, TableExample):
            return ranking.by_value(confidence.weigh(example, beam, self.vocabulary))
        return self.rank(beam)

    def _beams(self, batch: batches.Batch, width: int) -> beams.Beams:
        layout = batches.with_meanings(batch, self.vocabulary).layout
        return beams.beam_search(self.model, self.params, *batch[1:3], width, layout)

    def rank(self, beam: list[Solution]) -> list[Solution]:
        return ranking.rank(beam, self.value_weights) if self.value_weights else beam

    def save(self, folder: str | Path, half: bool = False) -> None:
        """`half` rounds the weights to 16 bits."""
        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        stored = {name: getattr(self, name) for name in _STORED}
        model = dataclasses.asdict(self.model)
        stored["model"] = {name: model[name] for name in model if name not in ("parent", "name")}
        pinned = {"frozen_revision": self.vocabulary.meanings.revision}
        stored["vocabulary"] = dataclasses.asdict(self.vocabulary) | pinned
        if self.reader.tables:
            stored["language"] = _LANGUAGE
        weights = jax.tree.map(lambda x: np.asarray(x, np.float16 if half else None), self.params)
        tree = {"weights": weights, "trained_on": np.array(sorted(self.trained_on), np.uint64)}
        checkpoints.save(folder / SOLVER_FILE, tree, stored)

    @classmethod
    def load(cls, folder: str | Path) -> "Solver":
        path = Path(folder).expanduser() / SOLVER_FILE
        if not path.is_file():
            raise ValueError(f"{folder} is not a tree solver's folder: it has no {SOLVER_FILE}.")
        tree, stored = checkpoints.load(path)
        model, vocabulary = stored.pop("model"), stored.pop("vocabulary")
        if stored.pop("language", _LANGUAGE) != _LANGUAGE:
            raise ValueError(f"{path} is for other operators than this version of tabmath has.")
        return cls(
            _network(model),
            jax.device_put(jax.tree.map(lambda x: x.astype(np.float32), tree["weights"])),
            Vocabulary(**vocabulary | {"words": tuple(vocabulary["words"])}),
            tuple(stored.pop("constants")),
            trained_on=frozenset(tree["trained_on"].tolist()),
            **stored,
        )


def _in_batches(whole: batches.Batch) -> Iterator[batches.Batch]:
    """Like sizes together. A few problems go one by one, which is quicker than padding them."""
    size = _BATCH_SIZE if 2 * len(whole.problems) >= _BATCH_SIZE else 1
    return batches.split(whole, size, np.argsort(whole.needed, kind="stable"))


def _network(fields: dict[str, Any]) -> Gts:
    fields["pretrained"] = fields["pretrained"] and BertConfig(**fields["pretrained"])
    if "signatures" not in fields:
        return Gts(**fields)
    fields["signatures"] = tuple(map(tuple, fields["signatures"]))
    return TableGts(**fields)


def _solution(example: AnyExample, tokens: Sequence[int], log_prob: float) -> Solution:
    tree = tuple(token for token in tokens if token != PAD)
    if isinstance(example, TableExample):
        return _table_solution(example, tree, math.exp(log_prob))
    value, answer = equations.value(example.expression(tree)), None
    if value is not None:
        fractions = any(not isinstance(x, str) and "/" in x.text for x in example.items(tree))
        answer = equations.number_text(value, as_fraction=fractions)
    return Solution(answer, example.text(tree), math.exp(log_prob), value, tree)


def _table_solution(example: TableExample, tree: Tree, probability: float) -> Solution:
    """A tree whose result is none of the problem's choices has no value."""
    result, expression, steps, cells = explaining.explain(example, tree)
    if result is not None and example.problem.choices:
        result = example.option(result)
    if isinstance(result, Quantity):
        answer, shown = result.plain, result.shown
        return Solution(answer, expression, probability, result.value, tree, shown, steps, cells)
    return Solution(result, expression, probability, result, tree, result, steps, cells)
