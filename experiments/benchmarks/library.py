"""The public Python calls, on small and large synthetic inputs.

Each line gives the first call in this process, which compiles, and then the same call again.
Nothing is cached on disk at the start. The server is simulated, and answers at once.
"""

import functools
import logging
import os
import re
import sys
import tempfile

import jax
import measuring
import numpy as np
import workloads
from absl import app, flags

from tabmath import answers, data, lbf, llm, promptpg, seq2seq
from tabmath.data import own
from tabmath.seq2seq.batches import Batches

ONLY = flags.DEFINE_string("only", "", "Time the groups whose names match this pattern.")
DATA_ROOT = flags.DEFINE_string("data_root", None, "An absolute path, to time loading public sets.")
SIZES = (50, 5000)
KEY = jax.random.key(0)


def time_twice(name, function, *arguments):
    def call():
        jax.block_until_ready(function(*arguments))

    first, again = measuring.seconds(call), measuring.seconds(call)
    print(f"{name}: first {first:.3g} s; again {again:.3g} s", flush=True)


def in_turn(function, items):
    return [function(item) for item in items]


def stepping(step, state, batch):
    """A call that takes the next step, since a step uses up its state."""

    def take():
        nonlocal state
        state, metrics = step(state, batch, KEY)
        return metrics

    return take


def reading():
    for name in ("tabmath", "tabmath.llm", "tabmath.lbf.solver", "tabmath.promptpg.selector"):
        time_twice(
            f"import {name}", measuring.process_seconds, [sys.executable, "-c", f"import {name}"]
        )
    for count in (500, workloads.TABMWP):
        problems = workloads.tables(count)
        workloads.write("own.jsonl", problems)
        time_twice(f"own.read, {count}", own.read, "own.jsonl")
        pairs = [(f"{p.solution} The answer is {p.answer}.", p.answer, p.choices) for p in problems]
        time_twice(f"is_correct, {count}", in_turn, lambda p: answers.is_correct(*p), pairs)
    for split in [("tabmwp", "dev1k"), ("math23k", "fold1_train")] if DATA_ROOT.value else ():
        time_twice(f"data.load{split}", data.load, *split, DATA_ROOT.value, "cache")


def calling():
    with (
        measuring.simulated_server(0) as url,
        llm.Client(llm.ModelSettings("simulated", url), cache_dir="cache") as client,
    ):
        client.complete(["Has the server started?"])
        for count in SIZES:
            prompts = [promptpg.build_prompt([], each) for each in workloads.tables(count)]
            time_twice(f"Client.complete, {count}", client.complete, prompts)


def selecting():
    encoder, pool = (
        promptpg.Encoder("sentence-transformers/all-MiniLM-L6-v2"),
        workloads.tables(999),
    )
    time_twice("Selector.nearest, 999", promptpg.Selector.nearest, pool, encoder)
    selector = promptpg.Selector.nearest(pool, encoder)
    time_twice("Selector.prompt, 50 in turn", in_turn, selector.prompt, workloads.tables(50))
    for count in SIZES:
        time_twice(f"Selector.select_many, {count}", selector.select_many, workloads.tables(count))
    for count in (20, 20_000):
        problems, candidates = (jax.random.normal(KEY, (rows, 768)) for rows in (20, count))
        state = promptpg.init(KEY, 768)
        draw = functools.partial(promptpg.sample, state.params, problems, candidates, KEY)
        time_twice(f"promptpg.sample, {count} candidates", draw)
        batch = promptpg.Batch(problems, candidates, draw(), np.ones(20, np.float32))
        time_twice(f"promptpg.train_step, {count}", stepping(promptpg.train_step, state, batch))


def solving():
    for name, make in (("english_small", workloads.plain), ("tabmwp", workloads.tables)):
        time_twice(f"Solver.load, {name}", lbf.Solver.load, workloads.CHECKPOINTS / name)
        solver = lbf.Solver.load(workloads.CHECKPOINTS / name)
        time_twice("Solver.solve, 50 in turn", in_turn, solver.solve, make(50))
        for count in (5, *SIZES):
            time_twice(f"Solver.solve_many, {count}", solver.solve_many, make(count))


def trees():
    settings = lbf.TrainSettings()
    examples = [lbf.Example.read(each, settings.constants) for each in workloads.plain(1000)]
    time_twice("lbf.simplest_trees, 1000", in_turn, lbf.simplest_trees, examples)
    vocabulary = lbf.Vocabulary.count(examples, settings.min_count)
    whole = lbf.batches.group(examples, vocabulary, epochs=1)[0]
    found = in_turn(lbf.simplest_trees, examples)
    for rows in (8, 512):
        batch = next(lbf.batches.split(whole, rows))
        state = lbf.init(KEY, settings, len(vocabulary.words), len(examples), 100, found)
        search = functools.partial(lbf.beam_search, state.rules.model, state.params, *batch[1:3])
        time_twice(f"lbf.beam_search, {rows}", search)
        written = search().trees[:, 0]
        log_probs = np.zeros((*written.shape, 5 + batch.operands.shape[1]), np.float32)
        given = written, log_probs, batch.operands, batch.answers
        time_twice(f"lbf.one_fix, {rows}", lbf.one_fix, *given)
        time_twice(f"lbf.m_fix, {rows}", lbf.m_fix, KEY, *given)
        time_twice(f"lbf.train_step, {rows}", stepping(lbf.train_step, state, batch))


def fine_tuning():
    time_twice("Model.pretrained", lambda: seq2seq.Model.pretrained("google-t5/t5-small").params)
    model, problems = seq2seq.Model.pretrained("google-t5/t5-small"), workloads.tables(100)
    for count in (1, 100):
        time_twice(f"Model.answer, {count}", model.answer, problems[:count], 4, 20)
    sources = [each.tokens for each in model.read(problems)]
    labels = [model.tokenizer.encode(each.answer).ids for each in problems]
    for rows in (4, 64):
        batches = Batches(sources, labels, model.rules.start_token, rows)
        batch = batches.lay_out(batches.plan(np.random.default_rng(0))[0])
        state = seq2seq.init(model.config, model.params, 5e-5)
        time_twice(f"seq2seq.train_step, {rows}", stepping(seq2seq.train_step, state, batch))


def main(_):
    logging.disable(logging.INFO)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for group in (reading, calling, selecting, solving, trees, fine_tuning):
            if re.search(ONLY.value, group.__name__):
                group()


if __name__ == "__main__":
    app.run(main)
