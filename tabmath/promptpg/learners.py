"""What the loop asks of a learner, and Algorithm 1 as one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import losses, steps
from tabmath.promptpg.policy import Params
from tabmath.promptpg.rewards import Request
from tabmath.promptpg.settings import TrainSettings

type Learned = tuple[steps.State, dict[str, Any]]


class Encoded(NamedTuple):
    problems: Sequence[Problem]
    features: np.ndarray


class Learner(Protocol):
    def init(self, key: jax.Array) -> steps.State: ...

    def draw(self, params: Params, rows: np.ndarray, key: jax.Array, replies: int) -> Any:
        """Picks for the training problems at these places, once so many `replies` are known."""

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

    def draw(self, params: Params, rows: np.ndarray, key: jax.Array, replies: int) -> Any:
        shots = self._settings.shot_number
        return steps.sample(params, self._problems[rows], self._candidates, key, shots)

    def learn(
        self, state: steps.State, latest: Sequence[Request], known: Mapping[Request, float]
    ) -> Learned:
        size = min(self._settings.batch_size, len(self._problems))
        table = np.array(latest, np.int32).take(range(size), axis=0, mode="clip")
        padding = (0, size - len(latest))
        rewards = np.pad(np.array([known.get(r, 0) for r in latest], np.float32), padding)
        mask = np.pad([request in known for request in latest], padding)
        given: Any = self._problems[table[:, 0]], self._candidates, table[:, 1:], rewards, mask
        batch = losses.Batch(*given)
        return steps.train_step(state, batch, exact=self._settings.exact_log_prob)

    def selector_params(self, params: Params) -> Params:
        return params
