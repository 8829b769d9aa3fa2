"""Our learner: it starts from examples that are solved alike, and learns to rerank them."""

import functools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import (
    losses,
    pairs,
    prompts,
    reranker,
    similarity,
    steps,
    strategies,
    transfer,
)
from tabmath.promptpg.learners import Encoded, Learned
from tabmath.promptpg.policy import Params
from tabmath.promptpg.rewards import Request
from tabmath.promptpg.settings import TrainSettings

_UPDATES = 50  # Steps on the replies so far, after each batch of calls.
_MOST_ROWS = 8192  # Past this, a step takes the latest replies.
_NEVER = -1e6  # The starting logit of a problem as its own example.
_USUAL = 16  # The start's best, whose pair features are taken as usual for a problem.
# Draws from the start's best few cannot tell whether it is any better than chance. So a few come
# from far wider: half at first, and then this many for each e-fold of the replies.
_WIDE_DRAWS, _WIDE_TEMPERATURE = 10, 1.0


class _Asked(NamedTuple):
    profile: pairs.Profile
    best_logit: float
    usual_pair: np.ndarray


class Reranking:
    def __init__(
        self,
        pool: Encoded,
        train: Encoded,
        held_out: Sequence[Problem],
        settings: TrainSettings,
        budget: int,
    ) -> None:
        self._settings, self._pool, self._train = settings, pool, train
        self._copies = defaultdict(list)
        for place, example in enumerate(pool.problems):
            self._copies[strategies.identity(example)].append(place)
        solved = _distinct([pool, train], without=held_out)
        self._start = similarity.fit(*solved, settings.prompt_format, settings.embedding_size)
        self._keys = similarity.keys(self._start, *pool, settings.prompt_format)
        self._queries = similarity.queries(self._start, *train)
        self._traits = similarity.traits(self._start, self._queries)
        self._size = max(min(len(train.problems) * settings.epochs, budget, _MOST_ROWS), 1)
        self._example = functools.cache(lambda place: self._profile(pool, place))
        self._asked = functools.cache(self._look_at)
        self._described = functools.cache(self._describe)
        self._entropy = 0.0
        self._start["pair_weights"] = self._free_pair_weights(held_out)

    def init(self, key: jax.Array) -> steps.State:
        sizes = len(self._keys), self._traits.shape[1], pairs.COUNT
        return steps.init_reranker(*sizes, self._settings.lr)

    def draw(self, params: Params, rows: np.ndarray, key: jax.Array, replies: int) -> np.ndarray:
        key, wide_key = jax.random.split(key)
        wide = jax.random.bernoulli(wide_key, _WIDE_DRAWS / (2 * _WIDE_DRAWS + replies), rows.shape)
        temperature = np.where(wide, _WIDE_TEMPERATURE, reranker.TEMPERATURE)
        shots = self._settings.shot_number
        given = self._logits(rows), self._traits[rows], key, temperature
        places, worths, entropies = reranker.shortlist(
            params, *given, size=max(reranker.SHORTLIST, shots)
        )
        listed, self._entropy = np.asarray(places), float(entropies.mean())
        found = np.stack([self._pairs(*each) for each in zip(rows, listed, strict=True)])
        worths += reranker.trust(params) * (found @ self._start["pair_weights"])
        picks = reranker.rerank(params, worths, found, shots)
        return np.take_along_axis(listed, np.asarray(picks), 1)

    def learn(
        self, state: steps.State, latest: Sequence[Request], known: Mapping[Request, float]
    ) -> Learned:
        requests = list(known)[-self._size :]
        mask = np.arange(self._size) < len(requests)
        rewards = np.array([known[request] for request in requests], np.float32)
        table = np.array(requests or latest, np.int32).take(range(self._size), axis=0, mode="clip")
        ids = np.unique(table[:, 0], return_inverse=True)[1].astype(np.int32)
        noise, pooling = _noise(rewards, ids[mask])
        start, found = zip(*map(self._described, map(tuple, table.tolist())), strict=True)
        scaled = np.pad((rewards - rewards[:1]) / noise, (0, self._size - len(requests)))
        described: Any = np.stack(start), np.stack(found), self._traits[table[:, 0]], scaled, ids
        replay = losses.Replay(jnp.asarray(table[:, 1:]), *described)
        state, measured = _update(state, replay._replace(mask=mask, pooling=pooling))
        trust = reranker.trust(state.params)
        return state, measured | {"entropy": self._entropy, "trust": trust}

    def selector_params(self, params: Params) -> Params:
        return {"resemblance": self._start, "reranker": params}

    def _free_pair_weights(self, held_out: Sequence[Problem]) -> np.ndarray:
        """The start's own, which only programs can give."""
        problems, features = self._pool
        unseen = set(map(strategies.identity, held_out))
        usable = [i for i, each in enumerate(problems) if strategies.identity(each) not in unseen]
        if self._settings.prompt_format != prompts.PROGRAMS or len(usable) < 2:
            return np.zeros(pairs.COUNT, np.float32)
        places = usable[:: -(-len(usable) // transfer.MOST_PROBLEMS)]
        queries = similarity.queries(self._start, [problems[i] for i in places], features[places])
        return transfer.fit(places, queries, self._keys, self._example)

    def _profile(self, part: Encoded, place: int) -> pairs.Profile:
        given = part.problems[place], part.features[place]
        return pairs.profile(*given, self._settings.prompt_format)

    def _logits(self, rows: np.ndarray) -> np.ndarray:
        logits = self._queries[rows] @ self._keys.T
        for line, row in zip(logits, rows, strict=True):
            line[self._copies.get(strategies.identity(self._train.problems[row]), [])] = _NEVER
        return logits

    def _look_at(self, row: int) -> _Asked:
        profile, (logits,) = self._profile(self._train, row), self._logits(np.array([row]))
        best = np.argsort(-logits)[: min(_USUAL, np.count_nonzero(logits > _NEVER))]
        usual = pairs.features(profile, [self._example(place) for place in best.tolist()]).mean(0)
        return _Asked(profile, logits.max(), usual)

    def _pairs(self, row: int, places: Sequence[int]) -> np.ndarray:
        asked, examples = self._asked(int(row)), [self._example(int(place)) for place in places]
        return pairs.features(asked.profile, examples) - asked.usual_pair

    def _describe(self, request: Request) -> tuple[np.ndarray, np.ndarray]:
        """A replay's `start` and `pairs` for one row."""
        row, *picks = request
        found = self._pairs(row, picks)
        logits = self._keys[picks] @ self._queries[row] + found @ self._start["pair_weights"]
        return logits - self._asked(row).best_logit, found


def _distinct(parts: Sequence[Encoded], without: Sequence[Problem]) -> Encoded:
    rows = {strategies.identity(row[0]): row for part in parts for row in zip(*part, strict=True)}
    for problem in without:
        rows.pop(strategies.identity(problem), None)
    problems, features = zip(*rows.values(), strict=True)
    return Encoded(problems, np.stack(features))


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


@jax.jit
def _update(state: steps.State, replay: losses.Replay) -> Learned:
    def step(_: int, state: steps.State) -> steps.State:
        return steps.train_step(state, replay)[0]

    return steps.train_step(jax.lax.fori_loop(1, _UPDATES, step, state), replay)
