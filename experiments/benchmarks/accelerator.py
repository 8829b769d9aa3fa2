"""All that an accelerator is checked by, in ten minutes and with no network.

It times an epoch of each way to train a tree solver, and the embedded model beside transformers.
Then it runs the tests of the code that an accelerator runs. Problems are synthetic, and weights are
random with the real shapes. Needs PyTorch, pytest, pytest-xdist and hypothesis.
"""

import dataclasses
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import measuring
import numpy as np
from absl import app, flags

from tabmath import lbf
from tabmath.data import stories
from tabmath.lbf import batches
from tabmath.llm.embedded.batches import Generation
from tabmath.llm.embedded.engine import Engine
from tabmath.networks import llama_weights
from tabmath.networks.pretrained import Pretrained
from tabmath.training import process

PARTS = flags.DEFINE_list("parts", "epochs,embedded,tests", "Which to run.")
PROBLEMS = flags.DEFINE_integer("problems", 17_530, "In an epoch; Math23K's fold1 has this many.")
BATCH_SIZES = flags.DEFINE_list("batch_sizes", "64,512", "Each method is timed with each.")
PROMPTS = flags.DEFINE_integer("prompts", 64, "Calls to the embedded model.")
TOKENS_IN, TOKENS_OUT = 493, 69  # As in embedded_model.py.
SMOLLM2_360M = {
    **{"hidden_size": 960, "intermediate_size": 2560, "num_hidden_layers": 32},
    **{"num_attention_heads": 15, "num_key_value_heads": 5, "vocab_size": 49152},
}
TESTS = """
    domains/arithmetic/test_evaluator domains/arithmetic/test_fixing lbf/test_choosing
    lbf/test_decoding lbf/test_steps llm/test_embedded llm/test_model_families
    networks/test_dropout networks/test_gru promptpg/test_steps seq2seq/test_models
"""


def time_epochs():
    """Of the second epoch, since the paper's buffer is empty in the first."""
    problems = stories.generate(PROBLEMS.value)
    runs = []
    for method in (measuring.paper_settings(), lbf.TrainSettings()):
        examples = [lbf.Example.read(problem, method.constants) for problem in problems]
        vocabulary = lbf.Vocabulary.count(examples, method.min_count, features=method.features)
        groups, words = batches.group(examples, vocabulary, epochs=2), len(vocabulary.words)
        for size in BATCH_SIZES.value:
            runs.append((dataclasses.replace(method, batch_size=int(size)), groups, words))

    def compiled(run):
        settings, groups, words = run
        epoch = batches.shuffled(groups, settings.batch_size, np.random.default_rng(0))
        key = jax.random.key(0)
        state = lbf.init(key, settings, words, len(problems), 2 * len(epoch))
        for whole in groups:
            state, _ = lbf.train_step(state, next(batches.split(whole, settings.batch_size)), key)
        return state, epoch

    with ThreadPoolExecutor() as pool:
        ready = list(pool.map(compiled, runs))
    for (settings, *_), (state, epoch) in zip(runs, ready, strict=True):
        for _ in range(2):
            start = time.perf_counter()
            for step, batch in enumerate(epoch):
                state, _ = lbf.train_step(state, batch, jax.random.key(step))
            jax.block_until_ready(state)
        name = f"{settings.method}, width {settings.hidden_size}, batches of {settings.batch_size}"
        print(f"{name}: {time.perf_counter() - start:.1f} s an epoch", flush=True)


def time_embedded():
    import torch
    import transformers

    torch.manual_seed(0)
    # Weights this large keep a reply from repeating itself, which our drafts would guess.
    config = transformers.LlamaConfig(**SMOLLM2_360M, initializer_range=0.1, eos_token_id=None)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    with torch.device(device):
        peer = transformers.LlamaForCausalLM(config).eval()
    shape = 2, PROMPTS.value, TOKENS_IN
    warm_up, prompts = np.random.default_rng(0).integers(config.vocab_size, size=shape)
    with tempfile.TemporaryDirectory() as folder:
        peer.save_pretrained(folder)
        model = Pretrained(folder, "llama")
        engine = Engine(llama_weights.read_config(model), llama_weights.read_params(model))

    def ours(prompts):
        calls = [Generation(prompt, TOKENS_OUT, lambda _: False) for prompt in prompts.tolist()]
        while unfinished := [call for call in calls if not call.finish_reason]:
            engine.step(unfinished)
        return [call.reply for call in calls]

    def theirs(prompts):
        tokens = torch.tensor(prompts, device=device)
        return peer.generate(tokens, max_new_tokens=TOKENS_OUT)[:, TOKENS_IN:].tolist()

    replies = ours(warm_up), theirs(warm_up)
    same = sum(one == other for one, other in zip(*replies, strict=True))
    times = [1000 * measuring.seconds(run, prompts) / len(prompts) for run in (ours, theirs)]
    print(
        f"embedded: {times[0]:.1f} ms a call; transformers: {times[1]:.1f} ms; "
        f"ratio {times[1] / times[0]:.2f}; {same} of {len(prompts)} replies equal",
        flush=True,
    )


def run_tests():
    files = [f"tests/{name}.py" for name in TESTS.split()]
    slow_too = ["-m", "", "-k", "not (smollm or google or facebook)"]  # Those would download.
    command = [sys.executable, "-m", "pytest", "-q", "--tb=line", "-n", "auto", *slow_too, *files]
    # An accelerator rounds products by default, and the tests' references do not.
    os.environ["JAX_DEFAULT_MATMUL_PRECISION"] = "highest"
    # Some tests compare two runs bit for bit, and a GPU adds in no fixed order unless told to.
    os.environ["XLA_FLAGS"] = f"--xla_gpu_deterministic_ops=true {os.environ.get('XLA_FLAGS', '')}"
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)


def main(_):
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # PyTorch and the tests need room too.
    os.environ["HF_HUB_OFFLINE"] = "1"
    process.compile_quickly()  # As the commands do.
    print(f"JAX {jax.__version__} on {jax.devices()[0].device_kind}", flush=True)
    parts = {"epochs": time_epochs, "embedded": time_embedded, "tests": run_tests}
    for name in PARTS.value:
        parts[name]()


if __name__ == "__main__":
    app.run(main)
