"""The embedded model beside transformers' batched `generate`, and any llama.cpp server; all greedy.

Each prompt has two random examples of its own from dev1k, so there is no prefix to reuse. Loading
and compiling are left out on both sides. Needs PyTorch.
"""

import random
import tempfile
import time

import measuring
import numpy as np
import transformers
from absl import app, flags

from tabmath import data, llm, promptpg

DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds TabMWP.")
ENGINE = flags.DEFINE_string("engine", "HuggingFaceTB/SmolLM2-360M-Instruct", "The model.")
PRECISION = flags.DEFINE_string("precision", "float32", "On both sides.")
PROMPTS = flags.DEFINE_integer("prompts", 48, "How many to time.")
MAX_TOKENS = flags.DEFINE_integer("max_tokens", 256, "The longest reply.")
PEER_BATCH = flags.DEFINE_integer("peer_batch", 12, "Prompts in each call to generate.")
LLAMA_CPP = flags.DEFINE_string(
    "llama_cpp_url", None, "Of a llama-server with the same model and precision, ending in /v1."
)


def run_client(prompts, warm_up, **where):
    settings = llm.ModelSettings(
        ENGINE.value, api="completions", max_tokens=MAX_TOKENS.value, **where
    )
    with (
        tempfile.TemporaryDirectory() as cache,
        llm.Client(settings, concurrency=len(prompts), timeout=3600, cache_dir=cache) as client,
    ):
        client.complete(warm_up)
        start = time.perf_counter()
        return client.complete(prompts), time.perf_counter() - start


def run_peer(model, prompts):
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENGINE.value, padding_side="left")
    line_breaks = [token for token in range(len(tokenizer)) if "\n" in tokenizer.decode([token])]
    ends, texts = [tokenizer.eos_token_id, *line_breaks], []
    model.generate(**tokenizer(["Warm up."], return_tensors="pt"), max_new_tokens=2)
    start = time.perf_counter()
    for first in range(0, len(prompts), PEER_BATCH.value):
        batch = prompts[first : first + PEER_BATCH.value]
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        tokens = model.generate(
            **inputs, max_new_tokens=MAX_TOKENS.value, do_sample=False, eos_token_id=ends
        )
        texts += tokenizer.batch_decode(
            tokens[:, inputs.input_ids.shape[1] :], skip_special_tokens=True
        )
    return [text.split("\n")[0].strip() for text in texts], time.perf_counter() - start


def main(_):
    rng, count = random.Random(0), PROMPTS.value
    pool, test = (data.load("tabmwp", split, DATA_ROOT.value) for split in ("dev1k", "test1k"))
    prompts = [promptpg.build_prompt(rng.sample(pool, 2), p) for p in rng.sample(test, count)]
    prompts.sort(key=len)  # So that the peer's batches have little padding.
    # Replies of many lengths, so that steps of every size are compiled.
    warm_up = [f"Count to {n}:\n1, 2, 3, 4, 5, 6," + " 7, 8," * (n % 2) for n in range(9, 33)]

    rates = [measuring.matmul_rate()]
    replies, ours = run_client(prompts, warm_up, precision=PRECISION.value)
    rates.append(measuring.matmul_rate())
    model = transformers.AutoModelForCausalLM.from_pretrained(ENGINE.value, dtype=PRECISION.value)
    read, written = sum(r.prompt_tokens for r in replies), sum(r.reply_tokens for r in replies)
    # Only written tokens need the output layer.
    lengths = [reply.prompt_tokens + reply.reply_tokens for reply in replies]
    layers = model.num_parameters(exclude_embeddings=True)
    work = 2 * (layers * sum(lengths) + model.lm_head.weight.numel() * written)
    work += 2 * model.config.num_hidden_layers * model.config.hidden_size * np.dot(lengths, lengths)
    print(f"{count} prompts, {read / count:.0f} tokens in and {written / count:.0f} out on average")
    print(f"ours: {ours / count:.2f} s a call; {measuring.beside_limit(work, ours, rates)}")

    def report(name, texts, seconds):
        same = sum(text == reply.text for text, reply in zip(texts, replies, strict=True))
        print(f"{name}: {seconds / count:.2f} s a call; ratio {seconds / ours:.2f}; {same} equal")

    if LLAMA_CPP.value:
        theirs, seconds = run_client(prompts, warm_up[:2], base_url=LLAMA_CPP.value)
        report("llama.cpp", [reply.text for reply in theirs], seconds)
    report("transformers", *run_peer(model, prompts))


if __name__ == "__main__":
    app.run(main)
