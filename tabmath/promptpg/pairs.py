"""Features of a problem and an example together. They hold for any task and any format."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import prompts, similarity

# Each is divided by about how far it varies among like examples, so that one prior suits all.
SPREADS = {
    "cosine": 0.1,
    "last sentence": 0.2,
    "last sentence, without the table's words": 0.2,
    "question, without the table's words": 0.2,
    "header": 0.4,
    "solution's words in the problem": 0.2,
    "as many numbers": 0.4,
    "as many cells named": 0.4,
    "cells named in the same order": 0.4,
    "as many columns": 0.4,
    "as many choices": 0.4,
    "solution's length": 0.5,
    "gap in the questions' lengths": 0.3,
}
COUNT = len(SPREADS)
_MOST_CELLS = 2000  # Of a large table, the first rows tell enough.


class Profile(NamedTuple):
    """What is worked out once for each problem or example."""

    vector: np.ndarray  # The encoder's, at length one.
    wordings: tuple[frozenset[str], ...]
    words: frozenset[str]
    solution_words: frozenset[str]
    facts: tuple[Hashable, ...]  # Which a pair may have in common.
    solution_length: float  # Both lengths are logarithms.
    question_length: float


def profile(problem: Problem, features: np.ndarray, prompt_format: str) -> Profile:
    rows = problem.rows
    cells = [similarity.words(cell, True) for row in rows for cell in row][:_MOST_CELLS]
    in_table = {word for cell in cells for word in cell}
    question, exact = similarity.words(problem.question), similarity.words(problem.question, True)
    ends = (place for place, word in enumerate(question[:-1], 1) if word in (".", "?", "!", "。"))
    last = question[max(ends, default=0) :]

    def frame(words: list[str]) -> list[str]:
        return [word for word in words if word not in in_table]

    # A name is often made plural, or shortened, so a word is known by how it begins.
    said = {word[:4]: place for place, word in enumerate(exact)}
    named = {
        tuple(cell): max(said[word[:4]] for word in cell)
        for cell in cells
        if cell and all(word[:4] in said for word in cell)
    }
    order = tuple(np.argsort([*named.values()], kind="stable"))
    header = similarity.words(" | ".join(rows[0])) if rows else []
    solution = similarity.words(prompts.working(problem, prompt_format) or problem.answer or "")
    return Profile(
        similarity.unit(features),
        tuple(map(similarity.terms, (last, frame(last), frame(question), header))),
        frozenset(question) | in_table,
        frozenset(filter(str.isalpha, solution)),
        (question.count("0"), len(named), order, len(rows and rows[0]), len(problem.choices or ())),
        math.log1p(len(solution)),
        math.log1p(len(question)),
    )


def features(problem: Profile, examples: Sequence[Profile]) -> np.ndarray:
    """[examples, COUNT]. The problem's own solution and answer are not among them."""
    found = [
        (
            problem.vector @ example.vector,
            *map(_overlap, problem.wordings, example.wordings),
            len(example.solution_words & problem.words) / max(len(example.solution_words), 1),
            *(ours == theirs for ours, theirs in zip(problem.facts, example.facts, strict=True)),
            example.solution_length,
            abs(problem.question_length - example.question_length),
        )
        for example in examples
    ]
    return np.array(found, np.float32) / np.array([*SPREADS.values()], np.float32)


def _overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    """The cosine of two sets."""
    return len(ours & theirs) / max(math.sqrt(len(ours) * len(theirs)), 1)
