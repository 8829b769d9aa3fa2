"""What a plain problem's trees are judged by, and the reasons for doubt."""

from collections.abc import Container, Iterator, Sequence

from tabmath.domains import calibration
from tabmath.domains.arithmetic.examples import Example
from tabmath.domains.arithmetic.signs import Judge
from tabmath.domains.solutions import Solution

# Where a fit starts, in nats. With few problems to fit on, no answer is sure.
PRIOR = calibration.UNMEASURED | {"log p": 0.7, "log rest": -0.7, "negative": -1.5}
PRIOR |= {"untold thing": -2.0, "untold subject": -2.0, "nothing told": -1.0, "untold words": -0.3}

_WORDINGS = {
    "unheeded": "The steps may not do all that the question's words ask.",
    "other thing summed": "The steps count something other than what is asked for.",
    "stray number used": "The steps use a number that seems to have nothing to do with the rest.",
    "strong cue unmet": "The question may need a conversion that the steps do not make.",
    "part of a thing": "The question seems to ask for a whole number.",
    "negative": "The answer is negative.",
    "several questions": "The text asks more than one question.",
}


def described(example: Example, beam: Sequence[Solution], known: Container[str]) -> list[Solution]:
    judge = Judge(example, known)
    return calibration.with_signs(beam, judge.of_question(), judge.of_tree)


def explained(example: Example, answers: Sequence[Solution], known: Container[str]) -> Solution:
    best, *others = answers
    if best.confident:
        return best
    misfits = _misfits(Judge(example, known), best)
    return best._replace(reasons=tuple(calibration.reasons_for_guess(misfits, others)))


def _misfits(judge: Judge, best: Solution) -> Iterator[str]:
    signs, story = best.signs or {}, judge.story
    if story.untold and {"untold thing", "nothing told"} & {*signs}:
        yield f"The story does not mention {_quoted(story.words, story.untold)}."
    elif story.subject and "untold subject" in signs:
        yield f"The story does not mention {_quoted(story.words, [story.subject])}."
    left_out = (judge.slots[index] for index in judge.left_out(best.tree))
    if unused := dict.fromkeys(slot.text for slot in left_out if not slot.aside):
        yield f"The steps do not use {', '.join(unused)}."
    yield from (wording for name, wording in _WORDINGS.items() if name in signs)
    if unknown := [place for place in judge.unknown if place in story.question]:
        yield f"The solver has seldom or never met {_quoted(story.words, unknown)}."


def _quoted(words: Sequence[str], places: Sequence[int]) -> str:
    return ", ".join(dict.fromkeys(repr(words[place]) for place in places))
