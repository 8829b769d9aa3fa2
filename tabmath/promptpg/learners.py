"""The two ways to learn from rewards: Algorithm 1, and a correction to a good start."""

import functools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import losses, similarity, steps, strategies
from tabmath.promptpg.policy import Params
from tabmath.promptpg.rewards import Request
from tabmath.promptpg.settings import TrainSettings

_UPDATES = 10  # Steps on all replies so far, after each batch of calls.
_MOST_ROWS, _FEWEST_ROWS = 1024, 64
_MOST_LOGITS = 2**24  # In a step; a larger pool gets fewer rows.
_MOST_KEPT_LOGITS = 2**26  # Past this, starting logits are worked out again for each step.
_NEVER = -1e6  # The starting logit of a problem as its own example.

type Learned = tuple[steps.State, dict[str, jax.Array]]


class Encoded(NamedTuple):
    problems: Sequence[Problem]
    features: np.ndarray


class Learner(Protocol):
    def init(self, key: jax.Array) -> steps.State: ...

    def draw(self, params: Params, rows: np.ndarray, key: jax.Array) -> jax.Array:
        """Picks for the training problems at these places."""

    def learn(
        self, state: steps.State, latest: Sequence[Request], known: Mapping[Request, float]
    ) -> Learned:
        """From the rewards that are `known`, to which the `latest` requests have just added."""

    def selector_params(self, params: Params) -> Params: ...


class Paper:
    """One REINFORCE step on each batch of replies."""

    def __init__(self, pool: Encoded, train: Encoded, settings: TrainSettings) -> None:
        self._candidates, self._problems = jnp.asarray(pool.features), train.features
        self._settings = settings

    def init(self, key: jax.Array) -> steps.State:
        settings = self._settings
        return steps.init(key, self._problems.shape[1], settings.embedding_size, settings.lr)

    def draw(self, params: Params, rows: np.ndarray, key: jax.Array) -> jax.Array:
        shots = self._settings.shot_number
        return steps.sample(params, self._problems[rows], self._candidates, key, shots)

    def learn(
        self, state: steps.State, latest: Sequence[Request], known: Mapping[Request, float]
    ) -> Learned:
        size = min(self._settings.batch_size, len(self._problems))
        rows, picks, rewards = _padded(latest, [known.get(r, 0) for r in latest], size)
        mask = np.pad([request in known for request in latest], (0, size - len(latest)))
        batch = losses.Batch(self._problems[rows], self._candidates, picks, rewards, None, mask)
        return steps.train_step(state, batch, exact=self._settings.exact_log_prob)

    def selector_params(self, params: Params) -> Params:
        return params


class Corrected:
    """Starts from `resemblance`, and fits a correction to every reply of the run."""

    def __init__(
        self,
        pool: Encoded,
        train: Encoded,
        held_out: Sequence[Problem],
        settings: TrainSettings,
        budget: int,
    ) -> None:
        self._settings = settings
        self._copies = defaultdict(list)
        for place, example in enumerate(pool.problems):
            self._copies[strategies.identity(example)].append(place)
        self._identities = [strategies.identity(problem) for problem in train.problems]
        solved = _distinct([pool, train], without=held_out)
        self._start = similarity.fit(*solved, settings.embedding_size)
        self._keys = similarity.keys(self._start, *pool)
        self._candidates = jnp.asarray(self._keys)
        self._queries = similarity.queries(self._start, *train)
        self._traits = similarity.traits(self._start, self._queries)
        replies = min(len(train.problems) * settings.epochs, budget)
        self._size = max(min(replies, _MOST_ROWS, _MOST_LOGITS // len(self._keys)), _FEWEST_ROWS)

    def init(self, key: jax.Array) -> steps.State:
        count, width = self._keys.shape
        return steps.init_correction(self._traits.shape[1], count, width, self._settings.lr)

    def draw(self, params: Params, rows: np.ndarray, key: jax.Array) -> jax.Array:
        shots, start = self._settings.shot_number, self._start_logits(rows)
        return steps.sample(params, self._traits[rows], self._candidates, key, shots, start)

    def learn(
        self, state: steps.State, latest: Sequence[Request], known: Mapping[Request, float]
    ) -> Learned:
        # If the replies are too many for a step, it takes those of some problems, in their place.
        turns = np.random.default_rng(len(known)).permutation(len(self._traits))
        requests = sorted(known, key=lambda request: turns[request[0]])[: self._size]
        rows, picks, rewards = _padded(
            requests or latest, [known[request] for request in requests], self._size
        )
        ids = np.unique(rows, return_inverse=True)[1].astype(np.int32)
        noise, pooling = _noise(rewards[: len(requests)], ids[: len(requests)])
        weights = np.zeros(self._size, np.float32)
        weights[: len(requests)] = len(known) / max(len(requests), 1)
        replay = losses.Replay(
            self._start_logits(rows), jnp.asarray(ids), jnp.asarray(weights), pooling
        )
        batch = losses.Batch(self._traits[rows], self._candidates, picks, rewards / noise, replay)
        return _update(state, batch, self._settings.exact_log_prob)

    def selector_params(self, params: Params) -> Params:
        return {"resemblance": self._start, "correction": params}

    def _start_logits(self, rows: np.ndarray) -> Any:
        if len(self._queries) * len(self._keys) <= _MOST_KEPT_LOGITS:
            return self._kept_logits[rows]
        return self._work_out_logits(rows)

    @functools.cached_property
    def _kept_logits(self) -> np.ndarray:
        return self._work_out_logits(np.arange(len(self._queries)))

    def _work_out_logits(self, rows: np.ndarray) -> np.ndarray:
        distinct, places = np.unique(rows, return_inverse=True)
        logits = self._queries[distinct] @ self._keys.T
        for line, row in zip(logits, distinct, strict=True):
            line[self._copies.get(self._identities[row], [])] = _NEVER
        return logits[places]


def _distinct(parts: Sequence[Encoded], without: Sequence[Problem]) -> Encoded:
    rows = {strategies.identity(row[0]): row for part in parts for row in zip(*part, strict=True)}
    for problem in without:
        rows.pop(strategies.identity(problem), None)
    problems, features = zip(*rows.values(), strict=True)
    return Encoded(problems, np.stack(features))


def _padded(requests: Sequence[Request], rewards: Sequence[float], size: int) -> tuple[Any, ...]:
    """Problems' places, picks and rewards, filled up with the last request at no reward."""
    table = np.array(requests, np.int32).take(range(size), axis=0, mode="clip")
    return (
        table[:, 0],
        table[:, 1:],
        np.pad(np.array(rewards, np.float32), (0, size - len(rewards))),
    )


def _noise(rewards: np.ndarray, problem_ids: np.ndarray) -> tuple[float, float]:
    """The deviation of one problem's rewards, and the ratio of its square to that between problems.

    Dividing by the first puts any reward on one scale. The second says how far to pool baselines.
    """
    if not len(rewards) or not np.ptp(rewards):
        return 1.0, 1.0
    total, counts = float(rewards.var()), np.bincount(problem_ids)
    means = np.bincount(problem_ids, rewards)[problem_ids] / counts[problem_ids]
    repeats, assumed = len(rewards) - np.count_nonzero(counts), 10
    # Until problems repeat, a few assumed repeats put most of the variance within them.
    within = float(((rewards - means) ** 2).sum() + assumed * 0.8 * total) / (repeats + assumed)
    return math.sqrt(within), within / max(total - within, within / 10)


@functools.partial(jax.jit, static_argnames="exact")
def _update(state: steps.State, batch: losses.Batch, exact: bool) -> Learned:
    def step(_: int, state: steps.State) -> steps.State:
        return steps.train_step(state, batch, exact=exact)[0]

    return steps.train_step(jax.lax.fori_loop(1, _UPDATES, step, state), batch, exact=exact)
