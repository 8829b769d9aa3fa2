import itertools

import chex
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
import scipy.optimize
import scipy.special
from jax.flatten_util import ravel_pytree

from tabmath import promptpg
from tabmath.promptpg import reranker

RNG = np.random.default_rng(0)
PROBLEM, POOL = RNG.normal(size=(1, 3)), RNG.normal(size=(4, 3))
PAIRS = list(itertools.permutations(range(4), 2))
REWARDS = RNG.choice([-1.0, 1.0], len(PAIRS))


@pytest.fixture(scope="module")
def state():
    return promptpg.init(jax.random.key(0), feature_size=3, embedding_size=5)


def chances(params):
    """π, written out in float64 NumPy."""
    kernel, bias = params["h"]["kernel"], params["h"]["bias"]
    weights = np.exp((PROBLEM @ kernel + bias) @ (POOL @ kernel + bias).T)[0]
    return weights / weights.sum()


def pair_chances(params):
    p = chances(params)
    return np.array([p[first] * p[second] / (1 - p[first]) for first, second in PAIRS])


def numerical_gradient(function, params):
    flat = np.float64(ravel_pytree(params)[0])

    def at(x):
        return function({"h": {"bias": x[:5], "kernel": x[5:].reshape(3, 5)}})

    return np.array([(at(flat + d) - at(flat - d)) / 2e-6 for d in 1e-6 * np.eye(len(flat))])


def step_gradient(state, picks, rewards, exact, mask=None):
    """The gradient that `train_step` used, read from Adam's first moment."""
    batch = promptpg.Batch(
        PROBLEM.repeat(len(picks), 0), POOL, jnp.array(picks), rewards, mask=mask
    )
    moments = promptpg.train_step(state, batch, exact=exact)[0].opt_state.inner_state[0]
    return ravel_pytree(moments.mu)[0] / 0.1


def test_draws_have_the_right_chances(state):
    picks = promptpg.sample(state.params, PROBLEM.repeat(50_000, 0), POOL, jax.random.key(1))
    shares = [np.mean((np.asarray(picks) == pair).all(1)) for pair in PAIRS]
    assert sum(shares) == pytest.approx(1)
    np.testing.assert_allclose(shares, pair_chances(jax.device_get(state.params)), atol=0.006)


def test_expected_gradient_is_that_of_the_expected_reward(state):
    weights = pair_chances(jax.device_get(state.params))
    expected = numerical_gradient(lambda params: pair_chances(params) @ REWARDS, state.params)
    found = step_gradient(state, PAIRS, weights * REWARDS, exact=True)
    np.testing.assert_allclose(-found, expected, atol=1e-5)


def test_papers_gradient_is_exact_for_independent_draws(state):
    pairs = list(itertools.product(range(4), repeat=2))
    rewards = np.random.default_rng(1).choice([-1.0, 1.0], len(pairs))

    def weights(params):
        return np.outer(chances(params), chances(params)).ravel()

    expected = numerical_gradient(lambda params: weights(params) @ rewards, state.params)
    found = step_gradient(
        state, pairs, weights(jax.device_get(state.params)) * rewards, exact=False
    )
    np.testing.assert_allclose(-found, expected, atol=1e-5)


@pytest.mark.parametrize("exact", [True, False])
def test_finds_each_kinds_planted_example_inside_the_callers_scan(exact):
    rng, kinds = np.random.default_rng(0), np.arange(32) % 2
    problems = rng.normal(size=(2, 16))[kinds] + 0.1 * rng.normal(size=(32, 16))
    pool, planted = rng.normal(size=(10, 16)), np.array([3, 7])[kinds]

    def step(state, key):
        picks = promptpg.sample(state.params, problems, pool, key)
        rewards = jnp.where((picks == planted[:, None]).any(1), 1.0, -1.0)
        batch = promptpg.Batch(problems, pool, picks, rewards)
        return promptpg.train_step(state, batch, key, exact=exact)

    start = promptpg.init(jax.random.key(0), 16, 8, learning_rate=0.01)
    _, metrics = jax.lax.scan(step, start, jax.random.split(jax.random.key(1), 200))
    assert metrics["reward"][0] < 0 and metrics["reward"][-10:].mean() > 0.95


@pytest.mark.parametrize(("reward", "mask"), [(5, [1, 0, 1]), (np.nan, None), (-np.inf, None)])
def test_a_failed_call_adds_no_gradient(state, reward, mask):
    mask = mask and np.array(mask, bool)
    with_failure = step_gradient(state, PAIRS[:3], np.array([1.0, reward, -1]), True, mask)
    without = step_gradient(state, PAIRS[:3:2], np.array([1.0, -1]), exact=True)
    np.testing.assert_allclose(with_failure, without, atol=1e-6)
    batch = promptpg.Batch(PROBLEM, POOL, np.array([[0, 1]]), np.ones(1))
    moving, _ = promptpg.train_step(state, batch)
    failed = batch._replace(rewards=np.full(1, reward), mask=None if mask is None else mask[1:2])
    idle, measured = promptpg.train_step(moving, failed)
    chex.assert_trees_all_equal(idle, moving)
    chex.assert_tree_all_finite(measured)


def test_a_reward_of_zero_is_a_reward(state):
    batch = promptpg.Batch(
        PROBLEM.repeat(4, 0), POOL, np.array(PAIRS[:4]), np.array([1.0, 0, 0, 0])
    )
    assert promptpg.train_step(state, batch)[1]["reward"] == 0.25


@pytest.mark.parametrize("part", ["problems", "candidates", "rewards"])
def test_no_nan_reaches_the_papers_weights(state, part):
    batch = promptpg.Batch(PROBLEM.repeat(3, 0), POOL, np.array(PAIRS[:3]), np.array([1.0, 0, -1]))
    spoiled = batch._replace(**{part: jnp.asarray(getattr(batch, part)).at[0].set(np.nan)})
    chex.assert_tree_all_finite(promptpg.train_step(state, spoiled)[0])


@pytest.mark.parametrize("part", ["start", "pairs", "traits", "rewards"])
def test_a_replays_row_that_is_not_finite_is_left_out(part):
    state, replay = promptpg.init_reranker(4, 1, 3), random_replay(12)
    spoiled = replay._replace(**{part: jnp.asarray(getattr(replay, part)).at[0].set(np.nan)})
    masked = replay._replace(mask=np.arange(12) > 0)
    chex.assert_trees_all_equal(*(promptpg.train_step(state, each) for each in (spoiled, masked)))


@pytest.mark.parametrize("exact", [True, False])
def test_a_collapsed_policy_gives_no_nan(state, exact):
    picks = promptpg.sample(state.params, 1e3 * PROBLEM, 1e3 * POOL, jax.random.key(0), 4)
    assert sorted(picks[0].tolist()) == [0, 1, 2, 3]
    batch = promptpg.Batch(1e3 * PROBLEM, 1e3 * POOL, picks, -np.ones(1))
    chex.assert_tree_all_finite(promptpg.train_step(state, batch, exact=exact))


def random_replay(rows):
    rng = np.random.default_rng(rows)
    picks, ids = np.array(PAIRS)[rng.integers(len(PAIRS), size=rows)], rng.integers(5, size=rows)
    start, pairs = -rng.random((rows, 2)), rng.normal(size=(rows, 2, 3))
    rewards = start.sum(1) / 2 + pairs[..., 0].sum(1) / 4 + ids + rng.normal(size=rows)
    return promptpg.Replay(picks, start, pairs, np.ones((rows, 1)), rewards, ids)


def test_a_replay_ends_at_the_posterior_mode_of_its_model_of_rewards():
    replay, deviations = random_replay(200), reranker.PRIOR_DEVIATIONS

    def negative_log_posterior(x):
        """Written out in NumPy, with each problem's baseline and the common one as parameters."""
        log_trust, own, shared, baselines, common = np.split(x, [1, 5, 8, 13])
        worths = np.exp(log_trust) * replay.start + own[replay.picks] + replay.pairs @ shared
        errors = replay.rewards - worths.sum(1) - baselines[replay.problem_ids]
        scaled = log_trust / deviations["log_trust"], own / deviations["own"]
        prior = np.r_[*scaled, shared / deviations["shared"], (baselines - common) * 2**0.5]
        return (errors @ errors + prior @ prior) / 2

    expected = scipy.optimize.minimize(negative_log_posterior, np.zeros(14))
    state = promptpg.init_reranker(4, 1, 3, learning_rate=3e-3)
    state, measured = jax.lax.scan(lambda s, _: promptpg.train_step(s, replay), state, length=3000)
    found = [deviations[name] * np.ravel(state.params[name]) for name in deviations]
    np.testing.assert_allclose(np.concatenate(found), expected.x[:8], atol=0.01)
    assert float(measured["loss"][-1]) == pytest.approx(expected.fun, rel=1e-3)


def test_padding_a_replay_changes_nothing():
    state, padded = promptpg.init_reranker(4, 1, 3), random_replay(12)
    plain = promptpg.Replay(*(part[:9] for part in padded[:6]))
    batches = padded._replace(mask=np.arange(12) < 9), plain
    chex.assert_trees_all_close(*(promptpg.train_step(state, b) for b in batches), atol=1e-5)


def test_our_draws_follow_the_softmax_of_the_whole_worth():
    params = promptpg.init_reranker(4, 1, 1).params
    params |= {"own": jnp.array([[0.1], [0], [-0.1], [0]]), "shared": jnp.ones(1)}
    start, pair = np.array([0, -0.05, 0.03, -0.1]), np.array([0, 0.2, 0, 1.0])
    rows, key = 50_000, jax.random.key(0)
    places, worths, _ = promptpg.shortlist(
        params, np.tile(start, (rows, 1)), np.ones((rows, 1)), key
    )
    picks = promptpg.rerank(params, worths, pair[np.asarray(places)][..., None], shot_number=1)
    shares = np.bincount(np.take_along_axis(np.asarray(places), np.asarray(picks), 1)[:, 0]) / rows
    worth = start + 0.4 * np.array([0.1, 0, -0.1, 0]) + 0.1 * pair
    np.testing.assert_allclose(shares, scipy.special.softmax(worth / 0.06), atol=0.007)


@pytest.mark.parametrize("optimizer", [optax.sgd(0.1), optax.lbfgs(), optax.polyak_sgd(f_min=-99)])
def test_any_optimizer_descends_the_public_loss(optimizer):
    state = promptpg.init(jax.random.key(0), 3, 5, optimizer=optimizer)
    batch = promptpg.Batch(PROBLEM.repeat(2, 0), POOL, np.array(PAIRS[:2]), np.array([1.0, 0.5]))
    new, measured = promptpg.train_step(state, batch)
    assert measured["loss"] == pytest.approx(promptpg.reinforce_loss(state.params, batch))
    gradient, moved = (
        jax.grad(promptpg.loss)(state.params, batch),
        optax.tree.sub(new.params, state.params),
    )
    cosine = optax.cosine_similarity(ravel_pytree(gradient)[0], ravel_pytree(moved)[0])
    assert cosine == pytest.approx(-1, abs=1e-4)


def test_integers_and_lists_serve_as_floats():
    features, picks, rewards = np.arange(12).reshape(3, 4) % 5, np.array([[0, 1]] * 3), [1, -1, 0]
    state = promptpg.init(jax.random.key(0), 4, 2)
    given = promptpg.Batch(features, features, picks, rewards, [True, True, False])
    floats = (features.astype("f"),) * 2
    arrays = promptpg.Batch(*floats, picks, np.float32(rewards), np.array(given.mask))
    chex.assert_trees_all_close(
        *(promptpg.train_step(state, b)[1] for b in (given, arrays)), rtol=1e-5
    )
