"""Every public step lowers for accelerators, with no call back to the host."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import word_problems
from jax.sharding import AbstractMesh, AxisType, NamedSharding, PartitionSpec

from tabmath import lbf, promptpg, seq2seq
from tabmath.domains.tables import synthetic
from tabmath.networks import bert_weights
from tabmath.networks.bert import Bert
from tabmath.networks.pretrained import Pretrained
from tabmath.seq2seq import generation
from tabmath.seq2seq.batches import Batches
from tabmath.training import devices

pytestmark = pytest.mark.slow
KEY = jax.random.key(0)


def lowered(step, *arguments, **static):
    jitted = jax.jit(functools.partial(step, **static))
    text = jax.export.export(jitted, platforms=["cuda", "tpu"])(*arguments).mlir_module()
    assert "callback" not in text
    return text


def assert_lowers_for_eight(step, *arguments):
    mesh = AbstractMesh((8,), (devices.AXIS,), (AxisType.Auto,))
    whole = NamedSharding(mesh, PartitionSpec())
    shapes = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=whole), arguments
    )
    with jax.sharding.use_abstract_mesh(mesh):
        assert f'{{"{devices.AXIS}"}}' in lowered(step, *shapes)


def test_promptpg():
    problems, candidates, picks = jnp.ones((4, 8)), jnp.ones((6, 8)), jnp.zeros((4, 2), int)
    lowered(promptpg.init, KEY, feature_size=8)
    papers, ours = promptpg.init(KEY, 8), promptpg.init_reranker(6, 8, 3)
    lowered(promptpg.sample, papers.params, problems, candidates, KEY)
    lowered(promptpg.train_step, papers, promptpg.Batch(problems, candidates, picks, jnp.ones(4)))
    start, pairs = jnp.zeros((4, 6)), jnp.ones((4, 6, 3))
    lowered(promptpg.shortlist, ours.params, start, problems, KEY)
    lowered(promptpg.rerank, ours.params, start, pairs)
    replay = promptpg.Replay(picks, start[:, :2], pairs[:, :2], problems, jnp.ones(4), picks[:, 0])
    lowered(promptpg.train_step, ours, replay, KEY)


def test_the_encoder(tiny_bert):
    model, tokens = Pretrained(tiny_bert, "bert"), jnp.ones((2, 8), int)
    network = Bert(bert_weights.read_config(model))
    lowered(network.apply, {"params": bert_weights.read_params(model)}, tokens, tokens, tokens)


def test_fixing():
    trees, log_probs = jnp.zeros((4, 7), int), jnp.zeros((4, 7, 9))
    operands, answers = jnp.ones((4, 4)), jnp.ones(4)
    lowered(lbf.evaluate, trees, operands)
    lowered(lbf.one_fix, trees, log_probs, operands, answers)
    lowered(lbf.m_fix, KEY, trees, log_probs, operands, answers)


@pytest.mark.parametrize("method", ["search", "reinforce", "tables"])
def test_the_tree_solver(method):
    """test_steps has the paper's method, and the others are made of these steps' parts."""
    if method == "tables":
        settings = lbf.TrainSettings(tables=True, **word_problems.SMALL)
        examples = list(synthetic.generate(8))
    else:
        settings = lbf.TrainSettings(method, **word_problems.SMALL)
        examples = [lbf.Example.read(p, settings.constants) for p in word_problems.generate(8)]
    vocabulary = lbf.Vocabulary.count(examples, 1)
    batch = next(lbf.batches.split(lbf.batches.group(examples, vocabulary)[0], 8))
    sizes = {"words": len(vocabulary.words), "problems": 8, "steps": 1}
    state = jax.eval_shape(functools.partial(lbf.init, settings=settings, **sizes), KEY)
    assert_lowers_for_eight(lbf.train_step, state, batch, KEY)
    search = functools.partial(lbf.beam_search, state.rules.model, layout=batch.layout)
    lowered(search, state.params, batch.words, batch.positions)


@pytest.mark.parametrize("name", ["unifiedqa", "tapex"])
def test_fine_tuning_and_generation(tiny_seq2seq, name):
    model = seq2seq.Model.pretrained(tiny_seq2seq[name])
    batches = Batches([[5] * 150] * 16, [[6, 1]] * 16, 0, 16, parts=2)
    batch = batches.lay_out(batches.plan(np.random.default_rng(0))[0])
    assert_lowers_for_eight(
        seq2seq.train_step, seq2seq.init(model.config, model.params), batch, KEY
    )

    def search(params, source):
        memories = generation._encode(model.config, params, source)
        start = generation._start(model.config, model.rules, source.segments, 2)
        return generation._advance(
            model.config, model.rules, 10, params, memories, source.segments, start
        )

    lowered(search, model.params, jax.tree.map(lambda array: array[0], batch.source))
