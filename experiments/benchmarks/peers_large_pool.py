"""One selection from a large pool, beside LangChain's semantic selector.

The vectors are random and known beforehand, so neither side's time includes an encoder.
"""

import dataclasses
import json
import logging
import statistics
import subprocess
import tempfile
from pathlib import Path

import measuring
import numpy as np
from absl import app, flags

from tabmath import data, llm, promptpg
from tabmath.promptpg import similarity

PEER_PYTHON = flags.DEFINE_string("peer_python", None, "The peer's interpreter.", required=True)
POOL_SIZE = flags.DEFINE_integer("cand_number", 100_000, "The pool's size.")
TEST_SIZE = flags.DEFINE_integer("test_number", 20, "Selections to time.")
FAISS = flags.DEFINE_bool("faiss", False, "Time FAISS too; needs langchain-community, faiss-cpu.")
HERE = Path(__file__).parent


def ours(vectors, folder):
    """Our trained start, with numbered copies of the model-written tickets as its pool."""
    tickets = data.own.read(HERE.parent / "tickets/train.csv", "question=body,answer=queue")
    settings = promptpg.TrainSettings(prompt_format="plain", max_calls=0)
    encoder = promptpg.Encoder("sentence-transformers/all-MiniLM-L6-v2")
    with llm.Client(llm.ModelSettings("unused", "http://127.0.0.1"), cache_dir=folder) as client:
        small = promptpg.train(tickets, tickets, client, encoder, settings, folder / "run")
    copies = (tickets[n % len(tickets)] for n in range(len(vectors)))
    problems = [
        dataclasses.replace(each, question=f"{each.question} {n}", pid=str(n))
        for n, each in enumerate(copies)
    ]
    size = POOL_SIZE.value
    large = dataclasses.replace(small, pool=problems[:size], pool_features=vectors[:size])
    large.encoder = lambda asked, _: vectors[[int(each.pid) for each in asked]]
    return [measuring.seconds(large.select, problem) for problem in problems[size:]]


def theirs(folder, faiss):
    task = {"replies": ["a"] * POOL_SIZE.value, "tests": TEST_SIZE.value, "shots": 2}
    (folder / "task.json").write_text(json.dumps(task | {"faiss": faiss}))
    command = [PEER_PYTHON.value, HERE / "peers_choosing.py", "semantic_seconds", folder]
    return json.loads(subprocess.check_output(command))


def main(_):
    logging.getLogger().setLevel(logging.WARNING)
    shape = POOL_SIZE.value + TEST_SIZE.value, 384
    vectors = similarity.unit(np.random.default_rng(0).standard_normal(shape, np.float32))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "vectors.npy", vectors)
        times = {"Ours": ours(vectors, folder), "LangChain, in memory": theirs(folder, False)}
        if FAISS.value:
            times["LangChain, with FAISS"] = theirs(folder, True)
    for title, each in times.items():
        print(f"{title}: {1000 * statistics.median(each):.1f} ms from {POOL_SIZE.value:,}")


if __name__ == "__main__":
    app.run(main)
