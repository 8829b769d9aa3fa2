"""The order of a beam, the chance that its answer is right, and the reasons for doubt."""

import math
import sys
from collections.abc import Container, Iterator, Sequence

from tabmath.domains import calibration, solutions
from tabmath.domains.calibration import Signs
from tabmath.domains.solutions import Solution
from tabmath.domains.tables import explanation, omissions
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.signs import Judge

# Where a fit starts, and what a solver that was never fitted goes by. In nats.
PRIOR = {"log p": 0.74, "log rest": -0.74, "unknown words": -1.0}
PRIOR |= {"cell left out": -2.0, "period left out": -2.0, "column left out": -0.3}
PRIOR |= {"number left out": -1.5, "guessed column": -0.5, "odd value": -1.7, "zero": -1.0}
PRIOR |= {"negative": -1.0, "unlike units": -1.5, "circular": -2.0, "no answer": -1.0}
PRIOR |= {"year left out": -1.5, "no row named, unmatched names": -1.5, "other first word": -1.0}

_UNFORESEEN = 0.004  # The chance of a right tree that the network would never think of.
_RIVAL = 0.15
_OFTEN_WRONG = "On held-out questions, answers like this one were too often wrong."
_NOT_ANSWERED = "The table does not seem to hold what the question asks about."


def described(
    example: TableExample, beam: Sequence[Solution], known: Container[str]
) -> list[Solution]:
    """The trees that give an answer or say that there is none, with their signs."""
    judge = Judge(example, known)
    # One of any choices is right. And synthetic tables have two rows mostly where one was taken
    # out, so the network takes any such table to have no answer.
    is_misled = example.reading.grid.height <= 2
    no_answer = None if example.problem.choices or is_misled else example.language.no_answer
    kept = [each for each in beam if each.value is not None or each.tree == no_answer]
    question = judge.of_question()
    rest = max(1 - sum(each.probability for each in kept), 0) + _UNFORESEEN
    spread = -sum(p * math.log(p) for each in solutions.merge(kept) if (p := each.probability))
    shared = question | {"log rest": math.log(rest), "spread": spread}

    def with_signs(each: Solution) -> Solution:
        own = judge.of_tree(each) if each.value is not None else {"no answer": 1.0}
        if each.value is None:
            own |= {f"no answer, {name}": size for name, size in question.items()}
        log_p = math.log(each.probability or sys.float_info.min)  # It may have underflowed.
        return each._replace(signs=shared | own | {"log p": log_p})

    return list(map(with_signs, kept))


def ranked(
    example: TableExample, beam: Sequence[Solution], known: Container[str], weights: Signs | None
) -> list[Solution]:
    """If the likeliest reading of the question meets a fault, no other reading stands in for it."""
    refusals = [each for each in beam if each.refused]
    likeliest = max((each.probability for each in beam if each.value is not None), default=0)
    if refusals and refusals[0].probability >= likeliest:
        return [refusals[0]._replace(probability=0.0)]
    is_described = all(each.signs for each in beam)  # Training ranks a beam again after its fit.
    beam = beam if is_described else described(example, beam, known)
    if not (found := calibration.weigh(beam, weights or PRIOR)):
        return []
    reasons = tuple(_reasons(example, solutions.merge(found), known))
    sources = explanation.sources(example.reading.grid, found[0].cells)
    return [found[0]._replace(reasons=reasons, sources=sources), *found[1:]]


def _reasons(
    example: TableExample, answers: Sequence[Solution], known: Container[str]
) -> Iterator[str]:
    best, *others = answers
    if best.value is None:
        yield _NOT_ANSWERED
    elif best.confident:
        return
    else:
        rivals = (each for each in others if each.probability >= _RIVAL)
        doubts = [
            _NOT_ANSWERED if e.value is None else f"It may instead be {e.shown}." for e in rivals
        ]
        yield from [*_misfits(example, best), *doubts] or [_OFTEN_WRONG]
    reading = example.reading
    strange = dict.fromkeys(
        omissions.unknown_names(reading) + omissions.unknown_words(reading, known)
    )
    if strange:
        yield f"Nothing in the table matches {', '.join(map(repr, strange))}."


def _misfits(example: TableExample, best: Solution) -> Iterator[str]:
    used, signs = example.links_in(best.tree), best.signs or {}
    for link in omissions.left_out(example.reading, used):
        if link.score == 1:
            yield f"The question names {link.leaf.name}, which the steps do not use."
    for link in omissions.guessed_columns(example.reading, used):
        yield f"The question does not name the column {link.leaf.name}."
    wordings = {
        "unheeded": "The steps may not do all that the question's words ask.",
        "odd value": "Several rows fit, where one seems to be asked for.",
        "empty": "A step selects no row.",
        "gaps": "Some cells of a column that is used have no number.",
        "unlike units": "The steps join numbers of unlike kinds.",
        "circular": "The answer only repeats the question.",
    }
    yield from (wording for name, wording in wordings.items() if name in signs)
