import dataclasses

import chex
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
import word_problems

from tabmath import lbf
from tabmath.domains.programs import PAD
from tabmath.lbf import batches, buffer, decoding

pytestmark = pytest.mark.slow
PROBLEMS = word_problems.generate(60)
ANSWER_ONLY = ["reinforce", "mapo", "lbf", "lbf_no_memory", "pt_gts_lbf"]


def prepare(method, problems=PROBLEMS, steps=40, **changes):
    settings = word_problems.settings(method=method, **changes)
    examples = [lbf.Example.read(problem, settings.constants) for problem in problems]
    vocabulary = lbf.Vocabulary.count(examples, 1)
    groups = batches.group(examples, vocabulary, lbf.METHODS[method].uses_gold)
    state = lbf.init(jax.random.key(0), settings, 2048, 2048, steps)  # The loop's shapes.
    return state, batches.shuffled(groups, 16, np.random.default_rng(0)), examples


def run(state, epoch, epochs):
    for step, batch in enumerate(epoch * epochs):
        state, metrics = lbf.train_step(state, batch, jax.random.key(step))
        assert np.isfinite(metrics["loss"])
    return state


def momentum(state):
    return optax.tree.get(state.opt_state.inner_state[0].inner_states["ours"], "mu")


def buffered(state):
    return [[tuple(t) for t in trees if t[0] != PAD] for trees in state.buffer.trees[:60].tolist()]


@pytest.mark.parametrize("method", ANSWER_ONLY)
def test_gold_equations_do_not_reach_the_answer_only_methods(method):
    without = [dataclasses.replace(problem, equation=None) for problem in PROBLEMS]
    first, second = (run(*prepare(method, each)[:2], 3) for each in (PROBLEMS, without))
    chex.assert_trees_all_equal(first.params, second.params)
    assert any(buffered(first))


def test_the_buffer_holds_distinct_right_trees():
    state, epoch, examples = prepare("lbf")
    trees = buffered(run(state, epoch, 8))
    assert all(len(set(each)) == len(each) for each in trees) and max(map(len, trees)) > 1
    assert sum(map(bool, trees)) > 50
    for example, theirs in zip(examples, trees, strict=True):
        assert all(example.mark(tree) != "wrong" for tree in theirs)


@pytest.mark.parametrize("method", ["reinforce", "lbf_no_memory"])
def test_without_memory_only_the_newest_tree_is_learned(method):
    state, epoch, _ = prepare(method)
    _, metrics = lbf.train_step(run(state, epoch, 5), epoch[0], jax.random.key(0))
    assert metrics["trees"] == metrics["found"] > 0


def test_the_gold_tree_stays_in_a_full_buffer():
    state, epoch, examples = prepare("lbf_fully")
    for example, trees in zip(examples, buffered(run(state, epoch, 8)), strict=True):
        assert trees[0][: len(example.gold_tree)] == example.gold_tree


def test_a_full_buffer_loses_its_least_probable_tree():
    known = buffer.Buffer(jnp.int8([[[5], [6], [7]]] * 3), jnp.array([[-1.0, -9.0, -2.0]] * 3))
    added = buffer.add(known, jnp.array([[8], [7], [PAD]]))
    assert added.trees[..., 0].tolist() == [[5, 8, 7], [5, 6, 7], [5, 6, 7]]


def test_the_step_descends_the_summed_loss_of_the_buffer():
    state, epoch, _ = prepare("lbf_fully", dropout=0, weight_decay=0)
    state, batch = run(state, epoch, 3), epoch[0]
    params, moment = jax.tree.map(np.array, (state.params, momentum(state)))
    state, metrics = lbf.train_step(state, batch, jax.random.key(0))
    trees = buffer.read(state.buffer, batch.problems, batch.gold.shape[1]).trees.astype(int)

    def loss(params):
        model, capacity = state.rules.model, trees.shape[1]
        memory = model.bind(params).encode(*(jnp.repeat(x, capacity, 0) for x in batch[1:3]))
        return -decoding.log_likelihood(model, params, memory, jnp.concatenate(trees)).sum()

    total, gradient = jax.jit(jax.value_and_grad(loss))(params)
    assert float(metrics["loss"] * metrics["problems"]) == pytest.approx(float(total), rel=1e-4)
    tokens = (trees != PAD).sum()
    expected = jax.tree.map(lambda old, new: 0.9 * old + 0.1 * new / tokens, moment, gradient)
    chex.assert_trees_all_close(momentum(state), expected, atol=1e-5)


def test_the_step_lowers_for_accelerators_under_scan_and_vmap():
    state, epoch, _ = prepare("lbf")

    def several(state, keys):
        return jax.lax.scan(lambda state, key: lbf.train_step(state, epoch[0], key), state, keys)

    keys = jax.random.split(jax.random.key(0), (2, 3))
    losses = jax.jit(lambda keys: jax.vmap(several, (None, 0))(state, keys)[1]["loss"])
    exported = jax.export.export(losses, platforms=["cuda", "tpu"])(keys)
    assert exported.out_avals[0].shape == (2, 3) and "callback" not in exported.mlir_module()


def test_a_users_optimizer_descends_the_public_loss():
    _, (batch, *_), _ = prepare("supervised")
    settings = word_problems.settings(method="supervised", dropout=0, word_dropout=0)
    state = lbf.init(jax.random.key(0), settings, 2048, 60, 1, optimizer=optax.sgd(0.5))
    params, arguments = (
        jax.tree.map(np.array, state.params),
        (state.rules.model, batch, batch.gold[:, None]),
    )
    value, gradient = jax.jit(jax.value_and_grad(lambda p: lbf.loss(p, *arguments)))(params)
    state, metrics = lbf.train_step(state, batch, jax.random.key(1))
    tokens = (batch.gold != PAD).sum()
    assert value == pytest.approx(float(metrics["loss"] * metrics["problems"] / tokens), rel=1e-4)
    alone = jax.jit(lambda p: lbf.loss(p, *arguments))(params)
    assert value == pytest.approx(float(alone), rel=1e-5)
    chex.assert_trees_all_close(
        state.params, optax.tree.add_scale(params, -0.5, gradient), atol=1e-5
    )


def test_a_problem_that_comes_twice_in_a_batch_keeps_its_last_tree_whole():
    """It is a GPU that would mix them, since it writes to one place in no fixed order."""
    trees = np.random.default_rng(0).integers(9, size=(512, 4, 15), dtype=np.int16)
    rows = buffer.Buffer(trees, jnp.zeros((512, 4)))
    written = buffer.write(buffer.empty(3, 4, 15), jnp.arange(512) % 2, rows)
    assert (written.trees[:2] == trees[-2:]).all() and (written.trees[2] == PAD).all()


def test_exploring_for_new_trees_fills_the_buffer_with_more_right_ones():
    usual, new = (prepare("lbf", buffer_size=8, new_trees=each) for each in (False, True))
    fewer, more = (buffered(run(state, epoch, 8)) for state, epoch, _ in (usual, new))
    assert sum(map(len, more)) > 1.5 * sum(map(len, fewer))
    for example, trees in zip(new[2], more, strict=True):
        assert len(set(trees)) == len(trees) and all(map(example.is_reached_by, trees))


def test_given_layers_replace_random_ones_and_outlive_a_step():
    settings, (random, epoch, _) = word_problems.settings(method="lbf"), prepare("lbf")
    given = {"word_key": jax.tree.map(jnp.ones_like, random.params["params"]["word_key"])}
    state = lbf.init(jax.random.key(0), settings, 2048, 2048, 40, layers=given)
    chex.assert_trees_all_equal(state.params["params"], random.params["params"] | given)
    run(state, epoch[:1], 1)
    assert given["word_key"]["kernel"].all()
