"""Where the default selector starts, with no calls: examples that read and are solved alike.

A problem's solution is unknown when its examples are chosen, so a ridge regression learns to
predict the solution's wording from the problem. That prediction is compared with each example's.
"""

import collections
import itertools
import re
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import prompts
from tabmath.promptpg.policy import Params

WORDING_SIZE = 256
_TEMPERATURE = 0.4  # Leaves room to explore beyond the nearest few.
_NEARNESS = 0.5  # The weight of the encoder's cosine, beside that of the solutions.
_RIDGE = 1.0
_BLOCK = 64
REPETITION = 0.2 / _TEMPERATURE  # What a later pick loses for a solution like an earlier pick's.
_COMMON_SHARE = 0.25  # Of what is learned from one problem, how much holds for all.

_WORD = re.compile(r"[a-z]+|\S")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD_OR_NUMBER = re.compile(f"{_NUMBER.pattern}|{_WORD.pattern}")
_PROGRAM_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|[\d.]+|(\w+|[<>=*/]+|\S)')


def unit(vectors: np.ndarray) -> np.ndarray:
    """At length one, so that their products are cosines. Zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def products(queries: np.ndarray, keys: np.ndarray) -> Iterator[np.ndarray]:
    """Each query's with all the keys. A few are worked out at a time, which bounds the memory."""
    for block in np.split(queries, range(_BLOCK, len(queries), _BLOCK)):
        yield from block @ keys.T


def words(text: str, keep_numbers: bool = False) -> list[str]:
    """In lower case, with each mark apart. Unless they are kept, all numbers are 0."""
    if keep_numbers:
        return _WORD_OR_NUMBER.findall(text.lower())
    return _WORD.findall(_NUMBER.sub("0", text.lower()))


def terms(words: Sequence[str]) -> frozenset[str]:
    """The words, and each pair of neighbours."""
    return frozenset({*words, *map(" ".join, itertools.pairwise(words))})


def wording(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors of hashed words and pairs of words, in which all numbers are alike."""
    return _hashed([terms(words(text)) for text in texts])


def _hashed(sets: Sequence[frozenset[str]]) -> np.ndarray:
    vectors = np.zeros((len(sets), WORDING_SIZE), np.float32)
    for vector, each in zip(vectors, sets, strict=True):
        hashes = np.array([zlib.crc32(term.encode(errors="replace")) for term in each], np.int64)
        # Random signs make collisions cancel out, on average.
        vector[:] = np.bincount(hashes % WORDING_SIZE, (hashes >> 31) * 2 - 1, WORDING_SIZE)
    return unit(vectors)


def fit(
    problems: Sequence[Problem], features: np.ndarray, prompt_format: str, trait_count: int
) -> Params:
    """Learns from the problems' worked solutions. With none, the result is nearest neighbour."""
    inputs, solutions = _inputs(problems, features), _solutions(problems, prompt_format)
    solved = solutions.any(axis=1) if solutions.any() else slice(None)
    input_mean, solution_mean = inputs[solved].mean(0), solutions[solved].mean(0)
    centred = inputs[solved] - input_mean
    covariance = centred.T @ centred + _RIDGE * np.eye(len(input_mean), dtype=np.float32)
    kernel = np.linalg.solve(covariance, centred.T @ solutions[solved])
    params = {"kernel": kernel, "bias": solution_mean - input_mean @ kernel}

    asked = queries(params, problems, features)
    _, axes = np.linalg.eigh(np.cov(asked.T, bias=True))
    return params | {
        "query_mean": asked.mean(0),
        "key_mean": np.hstack([unit(features).mean(0), solutions.mean(0)]),
        "axes": axes[:, ::-1][:, :trait_count].astype(np.float32),
    }


def queries(params: Params, problems: Sequence[Problem], features: np.ndarray) -> np.ndarray:
    """Their products with `keys` are the starting logits."""
    predicted = _inputs(problems, features) @ params["kernel"] + params["bias"]
    return np.hstack([_NEARNESS * unit(features), predicted]) / _TEMPERATURE


def keys(
    params: Params, examples: Sequence[Problem], features: np.ndarray, prompt_format: str
) -> np.ndarray:
    """Each ends with the wording of the example's solution."""
    return np.hstack([unit(features), _solutions(examples, prompt_format)]) - params["key_mean"]


def traits(params: Params, asked: np.ndarray) -> np.ndarray:
    """What the reranker sees of each query: a constant, and the main ways that queries differ."""
    own = unit((asked - params["query_mean"]) @ params["axes"]) * (1 - _COMMON_SHARE) ** 0.5
    return np.pad(own, ((0, 0), (1, 0)), constant_values=_COMMON_SHARE**0.5)


def _inputs(problems: Sequence[Problem], features: np.ndarray) -> np.ndarray:
    # A table's words drown the question's in the encoder's features, so those come again.
    questions = [" ".join([p.question, *(p.choices or ())]) for p in problems]
    return np.hstack([unit(features), wording(questions)])


def _solutions(problems: Sequence[Problem], prompt_format: str) -> np.ndarray:
    texts = [prompts.working(problem, prompt_format) or "" for problem in problems]
    if prompt_format == prompts.PROGRAMS:
        return _hashed([_shape(program) for program in texts])
    if prompt_format == prompts.PLAIN:  # Labels may differ only in their numbers.
        return _hashed([terms(words(answer, keep_numbers=True)) for answer in texts])
    return wording(texts)


def _shape(program: str) -> frozenset[str]:
    """Its terms, with all names and numbers alike. Repeats count: a + b is not a + b + c."""
    tokens = [token or "_" for token in _PROGRAM_TOKEN.findall(program)]
    counts = collections.Counter([*tokens, *map(" ".join, itertools.pairwise(tokens))])
    return frozenset(f"{term} {turn}" for term, count in counts.items() for turn in range(count))
