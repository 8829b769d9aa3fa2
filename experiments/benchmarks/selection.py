"""Selecting for the problems of test1k, as a whole process and with no features cached."""

import subprocess
import sys
import time

import measuring
import numpy as np
from absl import app, flags

from tabmath import data, promptpg
from tabmath.networks import bert_weights, sentence_settings
from tabmath.networks.pretrained import ENCODERS, Pretrained
from tabmath.promptpg import prompts

DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds TabMWP.", required=True)
CKPT = flags.DEFINE_list("ckpt", None, "Run folders of selectors.", required=True)
PROBLEMS = flags.DEFINE_integer("problems", 1000, "The first this many.")
PEER = flags.DEFINE_string(
    "peer_command", None, "Runs the released run_gpt3.py on them with instant replies."
)
PROGRAM = """
import sys, time
from tabmath import data
from tabmath import promptpg
selector, problems = promptpg.Selector.load(sys.argv[1]), data.load("tabmwp", "test1k", sys.argv[2])
start = time.perf_counter()
selector.select_many(problems[: int(sys.argv[3])])
print(time.perf_counter() - start)
"""


def work(run):
    """The FLOP of the encoder's products, with no padding."""
    selector = promptpg.Selector.load(run)
    model = Pretrained(selector.encoder.name, *ENCODERS)
    config, tokenizer = bert_weights.read_config(model), model.plain_tokenizer()
    tokenizer.enable_truncation(sentence_settings.max_length(model, config.context_size))
    problems = data.load("tabmwp", "test1k", DATA_ROOT.value)[: PROBLEMS.value]
    texts = [prompts.problem_block(problem, selector.prompt_format) for problem in problems]
    lengths = np.array([len(each) for each in tokenizer.encode_batch(texts)])
    for_a_token = 2 * (4 * config.width + 2 * config.mlp_size + 2 * lengths) * config.width
    # For a first token's state, the last layer needs only the others' keys and values.
    layers = config.layers - (5 / 6 if sentence_settings.pooling(model) != "mean" else 0)
    return layers * for_a_token @ lengths


def main(_):
    peer = PEER.value and measuring.process_seconds(PEER.value)
    for run in CKPT.value:
        rates, start = [measuring.matmul_rate()], time.perf_counter()
        arguments = run, DATA_ROOT.value, str(PROBLEMS.value)
        printed = subprocess.check_output([sys.executable, "-c", PROGRAM, *arguments])
        whole, selecting = time.perf_counter() - start, float(printed)
        rates.append(measuring.matmul_rate())
        ratio = f", {peer / whole:.2f} times as fast as {peer:.1f} s" if peer else ""
        print(f"{run}: the whole process takes {whole:.1f} s{ratio}")
        limit = measuring.beside_limit(work(run), selecting, rates)
        print(f"  its first select_many takes {selecting:.1f} s: {limit}", flush=True)


if __name__ == "__main__":
    app.run(main)
