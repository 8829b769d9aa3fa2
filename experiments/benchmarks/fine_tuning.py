"""Fine-tuning and beam search, beside PyTorch with transformers on the same tokens.

PyTorch takes problems in the order given, and pads each batch to its longest. The two take steps in
turn, and neither's first is timed, since ours compiles there.
"""

import re
import time

import jax
import measuring
import numpy as np
import torch
import transformers
from absl import app, flags

from tabmath import data, seq2seq
from tabmath.seq2seq.batches import Batches
from tabmath.training import devices, process

DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds TabMWP.", required=True)
MODEL = flags.DEFINE_string("model_config", "google-t5/t5-small", "A T5 or a BART.")
BATCH_SIZE = flags.DEFINE_integer(
    "batch_size", 32, "Problems in a step, and in PyTorch's generate."
)
LIMIT = flags.DEFINE_integer("max_input_tokens", None, "In training.")
STEPS = flags.DEFINE_integer("steps", 8, "Training steps to time.")
ANSWERED = flags.DEFINE_integer("problems", 192, "Problems of dev1k to answer.")
MAX_TOKENS = flags.DEFINE_integer("max_tokens", 100, "The longest answer.")


def padded(texts, filler):
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(t) for t in texts], True, filler)


def in_batches(items):
    return [items[i : i + BATCH_SIZE.value] for i in range(0, len(items), BATCH_SIZE.value)]


def encoder_inputs(peer, sources):
    tokens = padded(sources, peer.config.pad_token_id)
    return {"input_ids": tokens, "attention_mask": padded([[1] * len(s) for s in sources], 0)}


def time_answering(model, peer):
    problems = data.load("tabmwp", "dev1k", DATA_ROOT.value)[: ANSWERED.value]
    sources = [each.tokens for each in model.read(problems)]
    first = measuring.seconds(model.generate, sources, 4, MAX_TOKENS.value)
    start = time.perf_counter()
    ours = model.generate(sources, 4, MAX_TOKENS.value)
    middle, theirs = time.perf_counter(), []
    rules = {"max_new_tokens": MAX_TOKENS.value, "early_stopping": model.rules.early_stopping}
    for batch in in_batches(sources):
        theirs += peer.generate(**encoder_inputs(peer, batch), num_beams=4, **rules).tolist()
    report("Answering", len(sources), middle - start, time.perf_counter() - middle)
    same = sum(found == row[1 : len(found) + 1] for found, row in zip(ours, theirs, strict=True))
    print(f"  {same} outputs are equal, of {np.mean(list(map(len, ours))):.1f} tokens on average.")
    print(f"  Our first call, which compiles, took {first:.1f} s.")


def work(peer, source_tokens, label_tokens):
    """The FLOP of the weights' products, forwards and backwards, with no padding."""
    reads_source = re.compile(r"\bencoder\.|(EncDecAttention|encoder_attn)\.[kv]")
    layers = [(n, m.weight) for n, m in peer.named_modules() if isinstance(m, torch.nn.Linear)]
    return 6 * sum(
        weight.numel() * (source_tokens if reads_source.search(name) else label_tokens)
        for name, weight in layers
    )


def time_training(model, peer):
    problems = data.load("tabmwp", "train_answers", DATA_ROOT.value)
    sources = [each.tokens for each in model.read(problems, LIMIT.value)]
    labels = [model.tokenizer.encode(problem.answer).ids for problem in problems]
    batches = Batches(sources, labels, model.rules.start_token, BATCH_SIZE.value)
    # The packer's first rows are its fullest, so take some from the middle.
    plan = batches.plan(np.random.default_rng(0))[20 : 21 + STEPS.value]
    state, optimizer = (
        seq2seq.init(model.config, model.params),
        torch.optim.AdamW(peer.parameters(), 5e-5),
    )

    def our_step(rows):
        nonlocal state
        batch, key = batches.lay_out(rows), jax.random.key(0)
        state, _ = devices.on_all(seq2seq.train_step, state, batch, key, batch.has_large_products)
        jax.block_until_ready(state)

    def their_step(items):
        given = encoder_inputs(peer, [sources[item] for item in items])
        peer(**given, labels=padded([labels[item] for item in items], -100)).loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    items = np.random.default_rng(0).permutation(
        [i for rows in plan[1:] for row in rows for i in row]
    )
    peer.train()
    their_step(items[: BATCH_SIZE.value])
    first, rates = measuring.seconds(our_step, plan[0]), [measuring.matmul_rate()]
    ours = theirs = 0
    for rows, batch in zip(plan[1:], np.array_split(items, STEPS.value), strict=True):
        ours += measuring.seconds(our_step, rows)
        theirs += measuring.seconds(their_step, batch)
    rates.append(measuring.matmul_rate())
    report("Fine-tuning", len(items), ours, theirs)
    tokens = (sum(len(texts[item]) for item in items) for texts in (sources, labels))
    print(f"  Ours is {measuring.beside_limit(work(peer, *tokens), ours, rates)}.")
    print(f"  Our first step, which compiles, took {first:.1f} s.")


def report(work, count, ours, theirs):
    rates = f"{count / ours:.1f} problems a second, against {count / theirs:.1f}"
    print(f"{work}, {count} problems: {rates}; ratio {theirs / ours:.2f}", flush=True)


def main(_):
    process.keep_freed_memory()
    model = seq2seq.Model.pretrained(MODEL.value)
    peer = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODEL.value, dtype=torch.float32)
    if ANSWERED.value:
        time_answering(model, peer)
    time_training(model, peer)


if __name__ == "__main__":
    app.run(main)
