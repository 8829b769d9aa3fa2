"""What a table's trees are judged by, and the reasons for doubt."""

from collections.abc import Container, Iterator, Sequence

from tabmath.domains import calibration
from tabmath.domains.calibration import Signs
from tabmath.domains.solutions import Solution
from tabmath.domains.tables import explanation, omissions, statement_signs
from tabmath.domains.tables.examples import TableExample
from tabmath.domains.tables.signs import Judge

# Where a fit starts, and what a solver that was never fitted goes by. In nats.
PRIOR = {"log p": 0.74, "log rest": -0.74, "unknown words": -1.0}
PRIOR |= {"cell left out": -2.0, "period left out": -2.0, "column left out": -0.3}
PRIOR |= {"number left out": -1.5, "guessed column": -0.5, "odd value": -1.7, "zero": -1.0}
PRIOR |= {"negative": -1.0, "unlike units": -1.5, "circular": -2.0, "no answer": -1.0}
PRIOR |= {"year left out": -1.5, "no row named, unmatched names": -1.5, "other first word": -1.0}
PRIOR |= {"mixed series": -3.0, "backwards in time": -2.5, "part above its whole": -2.0}
PRIOR |= {"lacking measure": -2.5, "lacking restriction": -1.0, "lacking name": -1.0}
PRIOR |= {"lacking modifier": -0.7, "negative difference": -2.5, "percentage for points": -3.0}
# The shipped networks saw two rows mostly where a third had been taken out, to leave no answer.
PRIOR |= {"no answer, two rows": -8.0}
# Too few held-out questions have these for a fit to find that people answer them in two ways.
PRIOR |= {calibration.slip_with(x): 2.7 for x in (statement_signs.NEGATIVES, statement_signs.RATES)}

_NOT_ANSWERED = "The table does not seem to hold what the question asks about."


def described(
    example: TableExample, beam: Sequence[Solution], known: Container[str]
) -> list[Solution]:
    """The trees that give an answer or say that there is none, with their signs.

    If the likeliest reading of the question meets a fault, no other reading stands in for it.
    """
    refusals = [each for each in beam if each.refused and not _is_muddled(example, each)]
    likeliest = max((each.probability for each in beam if each.value is not None), default=0)
    if refusals and refusals[0].probability >= likeliest:
        return [refusals[0]._replace(probability=0.0)]
    judge = Judge(example, known)
    no_answer = None if example.problem.choices else example.language.no_answer  # One is right.
    kept = [each for each in beam if each.value is not None or each.tree == no_answer]
    question = judge.of_question()

    def of_tree(each: Solution) -> Signs:
        if each.value is not None:
            return judge.of_tree(each)
        return {"no answer": 1.0} | {f"no answer, {name}": size for name, size in question.items()}

    return calibration.with_signs(kept, question, of_tree)


def explained(
    example: TableExample, answers: Sequence[Solution], known: Container[str]
) -> Solution:
    sources = explanation.sources(example.reading.grid, answers[0].cells)
    return answers[0]._replace(reasons=tuple(_reasons(example, answers, known)), sources=sources)


def _is_muddled(example: TableExample, solution: Solution) -> bool:
    """A tree that takes one year's amount and another's share is itself at fault."""
    return statement_signs.mixes_series(example.reading, example.links_in(solution.tree))


def _reasons(
    example: TableExample, answers: Sequence[Solution], known: Container[str]
) -> Iterator[str]:
    best, *others = answers
    if best.value is None:
        yield _NOT_ANSWERED
    elif best.confident:
        return
    else:
        yield from calibration.reasons_for_guess(_misfits(example, best), others, _NOT_ANSWERED)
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
    for said in example.faults.lacks.doubts(used).values():
        yield from (f"The table may have no {each}." for each in said)
    wordings = {
        statement_signs.NEGATIVES: "Its negative amounts may be meant without their sign.",
        statement_signs.RATES: "The change may be meant in percentage points.",
        "mixed series": "The columns differ in more than their periods.",
        "backwards in time": "The change runs from a later period to an earlier one.",
        "unheeded": "The steps may not do all that the question's words ask.",
        "odd value": "Several rows fit, where one seems to be asked for.",
        "empty": "A step selects no row.",
        "gaps": "Some cells of a column that is used have no number.",
        "unlike units": "The steps join numbers of unlike kinds.",
        "circular": "The answer only repeats the question.",
    }
    yield from (wording for name, wording in wordings.items() if name in signs)
