"""The pure core of both learners: draw examples, then learn from their rewards."""

import functools

import chex
import jax
import jax.numpy as jnp
import optax
from flax import struct

from tabmath.promptpg import losses, policy, reranker
from tabmath.promptpg.losses import Batch, Replay
from tabmath.promptpg.policy import Params
from tabmath.training import updates

# The rate is an array in its state, so runs that differ in it compile once.
_ADAM = optax.inject_hyperparams(lambda learning_rate: optax.adam(learning_rate))(0.0)


class State(struct.PyTreeNode):
    params: Params
    opt_state: optax.OptState
    optimizer: optax.GradientTransformation = struct.field(pytree_node=False)


def init(
    key: jax.Array,
    feature_size: int,
    embedding_size: int = 128,
    learning_rate: float = 1e-3,
    optimizer: optax.GradientTransformation | None = None,
) -> State:
    """The paper's policy, with random weights.

    Args:
        key: For the weights.
        feature_size: The width of the features of problems and candidates.
        embedding_size: The width of the layer that is learned.
        learning_rate: Of the default optimiser, Adam.
        optimizer: Any optax transformation, in place of that.

    Returns:
        The state for `train_step`.
    """
    return _state(_random_weights(key, feature_size, embedding_size), learning_rate, optimizer)


def init_reranker(
    cand_number: int,
    trait_count: int,
    feature_count: int,
    learning_rate: float = 0.02,
    optimizer: optax.GradientTransformation | None = None,
) -> State:
    """Our policy, which at first is its start. `shortlist` and `rerank` draw from it.

    Args:
        cand_number: How many candidates there are.
        trait_count: The width of a problem's traits.
        feature_count: How many features a problem and a candidate have together.
        learning_rate, optimizer: As for `init`.

    Returns:
        The state for `train_step`, whose batch is then a `Replay`.
    """
    params = reranker.untrained(cand_number, trait_count, feature_count)
    return _state(params, learning_rate, optimizer)


@functools.partial(jax.jit, static_argnums=(1, 2))
def _random_weights(key: jax.Array, feature_size: int, embedding_size: int) -> Params:
    features = jnp.zeros((1, feature_size))
    return policy.Policy(embedding_size).init(key, features, features)["params"]


def _state(
    params: Params, learning_rate: float, optimizer: optax.GradientTransformation | None
) -> State:
    if optimizer:
        return State(params, optimizer.init(params), optimizer)
    rate = {"learning_rate": jnp.float32(learning_rate)}
    return State(params, _ADAM.init(params)._replace(hyperparams=rate), _ADAM)


@functools.partial(jax.jit, static_argnames="shot_number")
def sample(
    params: Params,
    problems: jax.Array,
    candidates: jax.Array,
    key: jax.Array,
    shot_number: int = 2,
) -> jax.Array:
    """Draws examples from the paper's policy, without replacement (Gumbel top-k).

    Args:
        params: The policy's weights, as in `State.params`.
        problems: [batch, features].
        candidates: [candidates, features].
        key: For the draws.
        shot_number: How many to draw for each problem.

    Returns:
        [batch, shot_number] places among the candidates, in the order drawn.
    """
    chex.assert_rank([problems, candidates], 2)
    if shot_number > len(candidates):
        raise ValueError(f"Cannot draw {shot_number} of {len(candidates)} candidates.")
    logits = jax.nn.log_softmax(policy.scores(params, problems, candidates))
    return jax.lax.top_k(logits + jax.random.gumbel(key, logits.shape), shot_number)[1]


@functools.partial(jax.jit, static_argnames="exact")
def train_step(
    state: State, batch: Batch | Replay, key: jax.Array | None = None, *, exact: bool = True
) -> tuple[State, dict[str, jax.Array]]:
    """One step of the optimiser on `loss`.

    Args:
        state: From `init`, or from `init_reranker` for a `Replay`.
        batch: A row that is masked, or whose reward or features are not finite, is left out.
        key: Unused. All of tabmath's steps take one; here the randomness is in `sample`.
        exact: Whether to allow for drawing without replacement. The paper does not.

    Returns:
        The new state, and the scalars `loss`, `reward` and, for a `Batch`, `entropy`. With no row
        left, or a gradient that is not finite, the state stays as it was.
    """
    batch = losses.masked(batch)  # type: ignore[type-var]
    loss = functools.partial(losses.loss, batch=batch, exact=exact)
    value, gradient = jax.value_and_grad(loss)(state.params)
    params, opt_state = updates.apply(
        state.optimizer, state.opt_state, state.params, gradient, value, loss
    )
    count = jnp.maximum(batch.mask.sum(), 1)
    metrics = {"loss": value, "reward": batch.rewards.sum() / count}
    if isinstance(batch, Batch):
        chances = jax.nn.softmax(policy.scores(state.params, batch.problems, batch.candidates))
        metrics["entropy"] = (jax.scipy.special.entr(chances).sum(-1) * batch.mask).sum() / count
    usable = batch.mask.any() & jnp.isfinite(optax.tree.norm(gradient))
    updated = state.replace(params=params, opt_state=opt_state)
    return jax.tree.map(functools.partial(jnp.where, usable), updated, state), metrics
