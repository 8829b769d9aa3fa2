"""The LBF paper's pictures. Each is HTML that a notebook shows as it is."""

import dataclasses
import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from tabmath import equations
from tabmath.domains import programs
from tabmath.domains.arithmetic import arrays, fixing
from tabmath.domains.arithmetic.examples import Example, Operand
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.programs import Tree
from tabmath.domains.solutions import Solution
from tabmath.lbf import batches, decoding
from tabmath.lbf.solver import Solver
from tabmath.networks.gts import Gts
from tabmath.problems import Problem
from tabmath.reports import drawing, page
from tabmath.training import metrics

_MOST_CHARACTERS = 100_000  # Of a table that is drawn beside its steps.


@dataclasses.dataclass(frozen=True)
class Picture:
    html: str = dataclasses.field(repr=False)

    def _repr_html_(self) -> str:
        return page.render("pictures.css.html") + self.html

    def __html__(self) -> str:
        return self.html


class _Card(NamedTuple):
    drawing: drawing.Drawing
    caption: str
    mark: str = ""
    note: str = ""
    highlight: range = range(0)


def beams(solvers: Solver | Mapping[str, Solver], problem: Problem | str) -> Picture:
    """The top five trees of one solver, or of several by name, beside the gold one."""
    named = {solvers.name: solvers} if isinstance(solvers, Solver) else solvers
    examples = {name: _read(solver, problem) for name, solver in named.items()}
    return of_beams(
        {name: (each, named[name].search([each])[0]) for name, each in examples.items()}
    )


def of_beams(found: Mapping[str, tuple[Example, Sequence[Solution]]]) -> Picture:
    """The same, from beams that are at hand."""
    rows = {
        name: [_card(example, each.tree, f"{each.probability:.1%}") for each in beam[:5]]
        for name, (example, beam) in found.items()
    }
    return _cards(next(iter(found.values()))[0], rows)


def buffer(solver: Solver, problem: Problem, trees: Iterable[Tree]) -> Picture:
    """A training problem's trees, as `read_buffer` gives them, beside its gold equation."""
    example = _read(solver, problem)
    return _cards(example, {"Buffer": [_card(example, tree) for tree in trees]})


def attention(solver: Solver, problem: Problem | str, tree: Tree | None = None) -> Picture:
    """Where the decoder looks as it writes each token of its best tree, or of `tree`."""
    example = _read(solver, problem)
    tree = tree or solver.search([example])[0][0].tree
    words, starts = (
        example.reading.as_written,
        arrays.encode(example.reading, solver.vocabulary).starts,
    )
    by_place = np.asarray(_follow(solver, example, tree)[1].attention)[0, : len(tree)]
    weights = np.add.reduceat(by_place, starts, axis=1)
    rows = list(zip(_labels(example.items(tree)), weights.tolist(), strict=True))
    caption = _card(example, tree).caption
    return _render("attention.html", example, words=words, rows=rows, caption=caption)


def fix(solver: Solver, problem: Problem, tree: Tree | None = None) -> Picture:
    """1-FIX of the best tree, or of `tree`: the value that is needed, from the root down."""
    example = _read(solver, problem)
    if example.answer is None:
        raise ValueError(f"{problem.name} needs an answer that is one number.")
    tree = tree or solver.search([example])[0][0].tree
    fixed, log_probs = try_fix(solver, example, tree)
    start = _card(example, tree)
    if fixed in (tree, None):
        reason = "It needs no fix" if fixed else "No change of one token reaches the answer"
        return _cards(example, {reason: [start]})

    assert fixed
    changed = next(node for node in range(len(tree)) if tree[node] != fixed[node])
    ends = [programs.subtree_end(tree, node, FIRST_OPERAND) for node in range(len(tree))]
    steps: list[_Card] = []
    for node in (node for node in range(changed + 1) if changed < ends[node]):
        has, needs = (_value_text(example.expression(t[node : ends[node]])) for t in (tree, fixed))
        log_p = sum(log_probs[place, tree[place]] for place in range(node, ends[node]))
        note = f"(1 - p) / p = {math.expm1(min(-log_p, 700)):.3g}"
        caption = f"{len(steps) + 1}. This is {has}, and should be {needs}"
        steps.append(_Card(start.drawing, caption, "", note, range(node, ends[node])))
    priority = np.exp(log_probs[changed, fixed[changed]] - log_probs[changed, tree[changed]])
    end = _card(example, fixed, f"p(new) / p(old) = {priority:.3g}")
    return _cards(
        example, {"1-FIX": [start, *steps, end._replace(highlight=range(changed, changed + 1))]}
    )


def try_fix(solver: Solver, example: Example, tree: Tree) -> tuple[Tree | None, np.ndarray]:
    """The fixed tree, if there is one, and the ln p of each token at each node of `tree`."""
    batch, decoded = _follow(solver, example, tree)
    found = fixing.one_fix(decoded.trees, decoded.log_probs, batch.operands, batch.answers)
    fixed = tuple(found.trees[0].tolist()[: len(tree)])
    return fixed if found.found.all() else None, np.asarray(decoded.log_probs, float)[0]


def solution(solver: Solver, problem: Problem) -> Picture:
    """A table with the cells that the best answer uses, beside its steps."""
    return of_solution(problem, solver.solve(problem)[0])


def of_solution(problem: Problem, found: Solution) -> Picture:
    rows = problem.rows if len(problem.table or "") <= _MOST_CHARACTERS else []
    shown = {"problem": problem, "rows": rows, "used": set(found.cells)}
    return Picture(page.render("solution.html", solution=found, **shown))


def curves(folder: str | Path) -> Picture:
    """A run's learning curves."""
    return Picture(f'<img alt="Learning curves" src="{curves_address(folder)}">')


def curves_address(folder: str | Path) -> str:
    panels = {
        "Accuracy on the tuning part (%)": ["acc@1", "acc@3", "acc@5"],
        "Loss for each problem": ["loss"],
        "Right trees for each problem": ["trees", "learned", "found", "unaided"],
    }
    if not (epochs := metrics.read(Path(folder).expanduser())):
        raise ValueError(f"The run in {folder} has not finished its first epoch.")
    return page.curves(epochs, "epoch", panels)


def _read(solver: Solver, problem: Problem | str) -> Example:
    example = solver.read(problem)
    if not isinstance(example, Example):
        raise ValueError("This picture is for plain word problems; use `solution` for a table.")
    return example


def _follow(solver: Solver, example: Example, tree: Tree) -> tuple[batches.Batch, decoding.Decoded]:
    (batch,) = batches.group([example], solver.vocabulary)
    size = max(
        len(tree), solver.model.largest_tree(batch.positions.shape[1])
    )  # One size for a bucket.
    forced = np.zeros((1, size, FIRST_OPERAND + batch.operands.shape[1]))
    forced[0, range(len(tree)), tree] = 1e6
    return batch, _decode(solver.model, solver.params, batch, forced, np.array([len(tree)]))


@functools.partial(jax.jit, static_argnames="model")
def _decode(
    model: Gts, params: decoding.Params, batch: batches.Batch, bias: jax.Array, size: jax.Array
) -> decoding.Decoded:
    memory = model.bind(params).encode(batch.words, batch.positions)
    return decoding.decode(model, params, memory, bias, size, size)


def _labels(items: Iterable[str | Operand]) -> list[str]:
    return [item if isinstance(item, str) else item.text for item in items]


def _value_text(expression: equations.Expression) -> str:
    value = equations.value(expression)
    return "no value" if value is None else f"{float(value):.7g}"


def _card(example: Example, tree: Tree, note: str = "") -> _Card:
    caption = f"{example.text(tree)} = {_value_text(example.expression(tree))}"
    mark = "" if example.answer is None else example.mark(tree)
    return _Card(drawing.draw(_labels(example.items(tree))), caption, mark, note)


def _cards(example: Example, rows: Mapping[str, Sequence[_Card]]) -> Picture:
    gold = None
    if example.gold_tree:
        gold = _card(example, example.gold_tree)._replace(mark="")
    elif example.gold:
        labels = [equations.number_text(x) if isinstance(x, Fraction) else x for x in example.gold]
        gold = _Card(drawing.draw(labels), str(example.problem.equation))
    return _render("cards.html", example, gold=gold, rows=rows)


def _render(template: str, example: Example, **values: Any) -> Picture:
    return Picture(page.render(template, problem=example.problem, **values))
