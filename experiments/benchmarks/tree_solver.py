"""Training, m-FIX and beam search with the paper's network, on Math23K's fold1."""

import dataclasses
import json
import shlex
import subprocess
import tempfile
import time

import jax
import measuring
import numpy as np
from absl import app, flags

from tabmath import data, lbf
from tabmath.domains import token_arrays
from tabmath.domains.arithmetic.operators import FIRST_OPERAND
from tabmath.lbf import accuracy, batches, decoding
from tabmath.training import process

DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds Math23K.", required=True)
PROBLEMS = flags.DEFINE_integer("problems", 17530, "Train on the first this many, twice.")
PEER = flags.DEFINE_string(
    "peer_command",
    None,
    "Given a JSON file of `train` ids, `fixes` and `test` ids, runs the released code on them. It "
    "prints a JSON object with a rate and a check for each of training, fixing and beams.",
)
PEER_TRAIN, FIXES, PEER_TEST = 256, 640, 40  # The released code is too slow for more.
PAPER = measuring.paper_settings()
UNITS = {
    "training": ("problems/s", "buffered trees a problem"),
    "fixing": ("trees/s", "of them fixed"),
    "beams": ("problems/s", "tokens a tree"),
}


def training(examples, vocabulary):
    """A function that trains for two epochs, and gives the rate and the buffer's size."""
    groups = batches.group(examples, vocabulary)
    epochs = [batches.shuffled(groups, 64, np.random.default_rng(seed)) for seed in range(2)]

    def run(steps=epochs[0] + epochs[1]):
        state = lbf.init(jax.random.key(0), PAPER, len(vocabulary.words), len(examples), len(steps))
        start = time.perf_counter()
        for step, batch in enumerate(steps):
            state, _ = lbf.train_step(state, batch, jax.random.key(step))
        trees = float((state.buffer.trees[..., 0] >= 0).sum() / len(examples))
        return 2 * len(examples) / (time.perf_counter() - start), trees

    run([next(batches.split(whole, 64)) for whole in groups])  # Compiles each shape.
    return run


def trees_to_fix(examples, vocabulary):
    """What an untrained network writes, at each of the three sizes in turn."""
    state = lbf.init(jax.random.key(0), PAPER, len(vocabulary.words), 1, 1)
    model, params = state.rules.model, state.params

    @jax.jit
    def write(batch):
        memory = model.bind(params).encode(batch.words, batch.positions)
        sizes = 2 * (batch.expected_leaves + batch.problems % 3) - 1
        bias = np.zeros((*batch.gold.shape, memory.token_bias.shape[1]))
        decoded = decoding.decode(model, params, memory, jax.numpy.array(bias), sizes, sizes)
        return decoded.trees, decoded.log_probs, batch.operands, batch.answers

    return jax.device_get([write(whole) for whole in batches.group(examples, vocabulary)])


def fix(groups):
    def run():
        return np.concatenate([lbf.m_fix(jax.random.key(0), *arrays).found for arrays in groups])

    found = run()
    return len(found) / np.median([measuring.seconds(run) for _ in range(21)]), found.mean()


def short_tree_solver(examples, vocabulary, steps=72):
    """A little supervised training makes its trees about as long as the released code's."""
    settings = dataclasses.replace(PAPER, method="supervised")
    state = lbf.init(jax.random.key(0), settings, len(vocabulary.words), len(examples), steps)
    shortest = batches.group(examples, vocabulary, with_gold=True)[0]
    for step, batch in zip(range(steps), batches.split(shortest, 64), strict=False):
        state, _ = lbf.train_step(state, batch, jax.random.key(step))
    return lbf.Solver(state.rules.model, state.params, vocabulary, PAPER.constants)


def search(solver, problems):
    """From raw text to exact answers."""
    for whole in batches.group([*map(solver.read, problems)], solver.vocabulary):  # Compiles.
        accuracy.attempt(solver, [problems[index] for index in whole.problems[:2]])
    start = time.perf_counter()
    attempts = accuracy.attempt(solver, problems)
    rate = len(problems) / (time.perf_counter() - start)
    return rate, np.mean([len(solution.tree) for each in attempts for solution in each.beam])


def run_peer(train_problems, groups, test_problems):
    fixes = []
    for arrays in groups:
        for tree, log_probs, operands, answer in zip(*arrays, strict=True):
            size, count = token_arrays.sizes(tree), np.isfinite(operands).sum()
            fixes.append(
                {
                    "tree": tree[:size].tolist(),
                    "log_probs": log_probs[:size, : FIRST_OPERAND + count].tolist(),
                    "operands": [float(str(value)) for value in operands[:count]],
                    "answer": float(str(answer)),
                }
            )
    ids = {"train": [p.pid for p in train_problems], "test": [p.pid for p in test_problems]}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(ids | {"fixes": fixes}, file)
        file.flush()
        return json.loads(subprocess.check_output([*shlex.split(PEER.value), file.name]))


def main(_):
    process.set_up_jax()
    problems, test = (
        data.load("math23k", s, DATA_ROOT.value) for s in ("fold1_train", "fold1_test")
    )
    examples = [lbf.Example.read(problem, PAPER.constants) for problem in problems]
    vocabulary = lbf.Vocabulary.count(examples, PAPER.min_count, features=False)
    groups = trees_to_fix(examples[:FIXES], vocabulary)
    train = training(examples[: PROBLEMS.value], vocabulary)
    solver = short_tree_solver(examples, vocabulary)
    ours = {"fixing": fix(groups), "beams": search(solver, test)}
    before = train()  # And again after the peer, since a shared machine's speed drifts.
    peer = run_peer(problems[:PEER_TRAIN], groups, test[:PEER_TEST]) if PEER.value else {}
    ours["training"] = np.mean([before, train()], axis=0) if peer else before
    for work, (rate, check) in ours.items():
        print(f"{work}: {rate:,.1f} {UNITS[work][0]} ({check:.2f} {UNITS[work][1]})")
    print(f"matmul rate {measuring.matmul_rate() / 1e9:.0f} GFLOP/s", flush=True)
    for work, (rate, check) in peer.items():
        print(f"released code, {work}: {rate:.1f} ({check:.2f}); ratio {ours[work][0] / rate:.1f}")


if __name__ == "__main__":
    app.run(main)
