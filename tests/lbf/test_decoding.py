import collections
import functools
import random

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import random_trees

from tabmath import lbf
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.domains.programs import PAD
from tabmath.lbf import decoding
from tabmath.networks.dropout import Dropout
from tabmath.networks.gts import Gts

pytestmark = pytest.mark.slow
MODEL = Gts(words=9, constants=1, embedding_size=4, hidden_size=6)
WORDS = np.array([[3, 2, 4, 2, 5], [2, 6, 7, 0, 0]])[..., None]
POSITIONS = np.array([[1, 3], [0, -1]])


@pytest.fixture(scope="module")
def params():
    start = jax.jit(MODEL.init)(jax.random.key(0))
    noise = np.random.default_rng(0)
    return jax.tree.map(lambda x: np.float32(x + 0.5 * noise.normal(size=x.shape)), start)


@jax.jit
def encode(params, rows):
    return MODEL.bind(params).encode(jnp.array(WORDS)[rows], jnp.array(POSITIONS)[rows])


@jax.jit
def forced(params, rows, trees, dropout=None):
    return decoding.log_likelihood(MODEL, params, encode(params, rows), trees, dropout)


def recursive(weights, memory, row, tree):
    """ln p of a tree by the paper's formulas, in plain recursion and float64."""
    tokens, states, embeddings = iter(tree), memory.states[row], memory.embeddings[row]
    states = states[WORDS[row, :, 0] > 0]
    embeddings = embeddings[: FIRST_OPERAND + 1 + (POSITIONS[row] >= 0).sum()]

    def dense(layer, x):
        return x @ layer["kernel"] + layer.get("bias", 0)

    def gate(name, *inputs, operator=None):
        x = dense(weights[name]["inputs"], np.concatenate(inputs))
        a, b = np.split(x if operator is None else x + weights[name]["operators"][operator], 2)
        return np.tanh(b) / (1 + np.exp(-a))

    def softmax(kind, items, query):
        keys = dense(weights[f"{kind}_key"], items) + dense(weights[f"{kind}_query"], query)
        scores = np.exp(np.tanh(keys) @ weights[f"{kind}_score"])
        return scores / scores.sum()

    def write(goal):
        context, token = softmax("word", states, goal) @ states, next(tokens)
        log_p = np.log(softmax("token", embeddings, np.concatenate([goal, context]))[token])
        if token >= FIRST_OPERAND:
            return log_p, embeddings[token]
        seeds = [gate(f"{side}_seed", goal, context, operator=token) for side in ("left", "right")]
        log_left, left = write(gate("left_gate", seeds[0]))
        log_right, right = write(gate("right_gate", seeds[1], left))
        return log_p + log_left + log_right, gate("subtree", left, right, operator=token)

    return write(memory.root[row])[0]


@pytest.fixture(scope="module")
def trees():
    draw, rows = random.Random(0), np.arange(40) % 2
    cases = [(random_trees.tree(draw, draw.randrange(7), 3 - row), []) for row in rows]
    return rows, random_trees.arrays(cases, size=13)[0]


def test_teacher_forcing_matches_plain_recursion(params, trees):
    memory = jax.tree.map(np.float64, jax.device_get(encode(params, np.arange(2))))
    expected = [recursive(params["params"], memory, *case) for case in zip(*trees, strict=True)]
    np.testing.assert_allclose(forced(params, *trees), expected, rtol=1e-4)


def test_every_weight_has_the_gradient_of_finite_differences(params, trees):
    dropout = Dropout(jax.random.key(0), 0.25)
    gradient = jax.jit(jax.grad(lambda params: forced(params, *trees, dropout).sum()))(params)
    leaves, structure = jax.tree.flatten(params)
    for index, slope in enumerate(map(np.asarray, jax.tree.leaves(gradient))):
        norm = np.linalg.norm(slope)
        moved = (
            [
                leaf + sign * 0.005 * slope / norm if i == index else leaf
                for i, leaf in enumerate(leaves)
            ]
            for sign in (1, -1)
        )
        up, down = (forced(structure.unflatten(each), *trees, dropout) for each in moved)
        assert (up - down).sum() / 0.01 == pytest.approx(norm, rel=0.02, abs=0.01)


@functools.partial(jax.jit, static_argnames="size")
def sample(params, least, most, size):
    noise = jax.random.gumbel(jax.random.key(0), (len(least), size, 8))
    return decoding.decode(MODEL, params, encode(params, jnp.zeros_like(least)), noise, least, most)


def test_regularised_trees_have_the_chosen_size(params):
    sizes = np.arange(40) % 7 * 2 + 1
    decoded = sample(params, sizes, sizes, 13)
    written = np.asarray(decoded.trees)
    assert ((written != PAD).sum(1) == sizes).all()
    assert all(
        random_trees.exact(np.where(t >= 5, 5, np.minimum(t, 0)), [1]) == (s + 1) // 2
        for t, s in zip(written, sizes, strict=True)
    )
    chosen = np.take_along_axis(np.asarray(decoded.log_probs), written[..., None], 2)[..., 0]
    totals = np.where(written != PAD, chosen, 0).sum(1)
    np.testing.assert_allclose(totals, forced(params, np.zeros(40, int), written), rtol=1e-4)


def test_sampling_follows_the_probabilities(params):
    decoded = sample(params, np.full(4000, 1), np.full(4000, 13), 13)
    counts = collections.Counter(decoded.trees[:, 0].tolist())
    shares = [counts[token] / 4000 for token in range(8)]
    np.testing.assert_allclose(shares, np.exp(decoded.log_probs[0, 0]), atol=0.025)


def test_beam_search_matches_a_plain_one(params):
    found = lbf.beam_search(MODEL, params, WORDS, POSITIONS)
    for row, tokens, largest in ((0, 8, 13), (1, 7, 11)):

        def wanted(prefix):
            return 1 + sum(1 if token < FIRST_OPERAND else -1 for token in prefix)

        beam = [[]]
        while any(map(wanted, beam)):
            grown = [[*p, t] for p in beam if wanted(p) for t in range(tokens)]
            grown = [p for p in grown if len(p) + wanted(p) <= largest]
            grown += [p for p in beam if not wanted(p)]
            padded = random_trees.arrays([(p, []) for p in (grown * 40)[:40]], size=13)[0]
            scores = np.asarray(forced(params, np.full(40, row), padded))[: len(grown)]
            beam = [grown[index] for index in np.argsort(-scores)[:5]]
        assert [[t for t in tree if t != PAD] for tree in found.trees[row].tolist()] == beam
        np.testing.assert_allclose(found.log_probs[row], -np.sort(-scores)[:5], rtol=1e-4)


def test_beam_search_ends_whatever_the_weights(params):
    broken = jax.tree.map(lambda leaf: leaf * np.nan, params)
    assert np.isnan(lbf.beam_search(MODEL, broken, WORDS, POSITIONS).log_probs[:, 0]).all()


def test_padding_changes_no_result(params):
    alone = lbf.beam_search(MODEL, params, WORDS[1:, :3], POSITIONS[1:, :1])
    padded = lbf.beam_search(MODEL, params, WORDS, POSITIONS)
    assert (padded.trees[1, :, :11] == alone.trees[0]).all() and (
        padded.trees[1, :, 11:] == PAD
    ).all()
    chex.assert_trees_all_close(padded.log_probs[1], alone.log_probs[0], rtol=1e-5)
