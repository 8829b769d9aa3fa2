"""Questions about tables, as a `Domain`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, override

from tabmath import domains
from tabmath.domains import notation
from tabmath.domains.operators import Operator
from tabmath.domains.programs import Tree
from tabmath.domains.protocol import Domain
from tabmath.domains.solutions import Solution
from tabmath.domains.tables import (
    arrays,
    confidence,
    excerpts,
    explanation,
    labels,
    search,
    synthetic,
)
from tabmath.domains.tables.examples import MAX_TREE_SIZE, TableExample
from tabmath.domains.tables.language import CONSTANTS, Language
from tabmath.domains.tables.operators import ANSWER, OPERATORS
from tabmath.domains.tables.synthetic import real
from tabmath.domains.tables.text import grammar, parser, printer, repairs
from tabmath.domains.vocabulary import Vocabulary
from tabmath.networks.table_gts import TableGts
from tabmath.problems import Problem

_MOST_LABELS = 8
_ON_REAL_TABLES = 0.35  # The share of the synthetic problems.


@domains.register
class Tables(Domain):
    """Its constants are pairs of labels, such as shortage/surplus."""

    name = "tables"
    example_type, network_type = TableExample, TableGts
    max_tree_size = MAX_TREE_SIZE
    freezes_encoder = finds_no_answer = learns_synthetic_trees = True
    prior = confidence.PRIOR
    to_arrays = staticmethod(arrays.to_arrays)

    def __init__(self, constants: Sequence[str] = (), tokens: Sequence[str] = ()) -> None:
        """A stored solver has only the operators and leaves, or `tokens`, that it learned."""
        if len(constants) > _MOST_LABELS:
            raise ValueError(f"There may be {_MOST_LABELS} constants, not {len(constants)}.")
        if bad := [pair for pair in constants if pair.count("/") != 1]:
            raise ValueError(f"A table's constants are pairs like shortage/surplus, not {bad[0]}.")
        self.constants = tuple(constants)
        tokens = tokens or (*OPERATORS, *CONSTANTS)
        self.encoder: dict[str, Any] = {"reads_contents": True, "relating_layers": 2}
        first_leaf = tokens.index(CONSTANTS[0])
        self.language = Language(self.constants, (*tokens[:first_leaf],), (*tokens[first_leaf:],))

    @property
    @override
    def operators(self) -> list[Operator]:
        return [OPERATORS[name] for name in self.language.operators]

    @override
    def read(self, problem: Problem) -> TableExample:
        return TableExample.read_in(self.language, problem)

    @override
    def search(
        self, examples: Sequence[TableExample], limit: int, cache_dir: str | Path | None
    ) -> list[list[Tree]]:
        return search.search_all(examples, limit, cache_dir)

    @override
    def network(self, words: int, frozen_size: int = 1, **sizes: Any) -> TableGts:
        return TableGts(
            words,
            self.language.fixed_leaves,
            operators=len(self.operators),
            signatures=tuple(operator.signature for operator in self.operators),
            root_type=ANSWER,
            frozen_size=frozen_size,
            **self.encoder,
            **sizes,
        )

    @classmethod
    @override
    def constants_for(cls, problems: Sequence[Problem]) -> tuple[str, ...]:
        return labels.gather(problems)

    @override
    def synthetic_examples(
        self, count: int, problems: Sequence[Problem] = ()
    ) -> list[TableExample]:
        on_theirs = real.generate(int(count * _ON_REAL_TABLES), self.language, problems)
        return synthetic.generate(count - len(on_theirs), self.language) + on_theirs

    @override
    def adopted(self, synthetic: Sequence[TableExample]) -> list[TableExample]:
        return [found for each in synthetic if (found := each.in_language(self.language))]

    @override
    def describe(
        self, example: TableExample, beam: Sequence[Solution], vocabulary: Vocabulary
    ) -> list[Solution]:
        return confidence.described(example, beam, vocabulary)

    @override
    def explain(
        self, example: TableExample, answers: Sequence[Solution], vocabulary: Vocabulary
    ) -> Solution:
        return confidence.explained(example, answers, vocabulary)

    @override
    def write(self, example: TableExample, tree: Tree) -> str:
        return printer.write(example, example.items(tree))

    @override
    def run(self, example: TableExample, reply: str, repair: bool = True) -> Solution:
        items = parser.to_items(example, notation.read(reply, repair), lenient=repair)
        items = repairs.nearest_valid(example, items) if repair else items
        solution = example.solution_of(items)._replace(expression=printer.write(example, items))
        explained = solution.value is not None or solution.refused
        faults = solution.reasons if explained else (repairs.fault(example, items),)
        sources = explanation.sources(example.reading.grid, solution.cells)
        return solution._replace(steps=(*solution.steps, *faults), sources=sources)

    @override
    def grammar(self, example: TableExample) -> str:
        return grammar.of(example)

    @override
    def excerpt(self, example: TableExample) -> Problem:
        return excerpts.of(example)

    @override
    def to_metadata(self) -> dict[str, Any]:
        return super().to_metadata() | {"language": list(self.language.tokens)}

    @classmethod
    @override
    def from_metadata(cls, stored: Mapping[str, Any]) -> Self:
        if not set(stored["language"]) <= {*OPERATORS, *CONSTANTS}:
            raise ValueError("The solver has operators that this version of tabmath lacks.")
        domain = cls(stored["constants"], stored["language"])
        # So that a run from a stored solver has that solver's layers.
        domain.encoder = {n: stored["model"][n] for n in domain.encoder if n in stored["model"]}
        return domain
