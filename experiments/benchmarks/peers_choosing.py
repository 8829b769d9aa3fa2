"""The peers' side of peers.py and peers_large_pool.py. It runs without tabmath, and prints JSON.

A problem's text here is only its place, since its vector, prompt and verdict are the caller's.
"""

import contextlib
import functools
import http.client
import json
import os
import sys
import time
from pathlib import Path

import numpy as np

PEER, FOLDER = sys.argv[1], Path(sys.argv[2])
TASK, VECTORS = json.loads((FOLDER / "task.json").read_text()), np.load(FOLDER / "vectors.npy")
POOL = [{"question": str(place), "reply": reply} for place, reply in enumerate(TASK["replies"])]
TESTS = [str(len(POOL) + number) for number in range(TASK["tests"])]
SHOTS = TASK["shots"]
# Neither library may report to its makers, fetch a price list, or write outside the folder.
os.environ |= {
    **dict.fromkeys(("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"), "false"),
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "DSPY_CACHEDIR": str(FOLDER / "dspy_cache"),
}


def embed(texts):
    return VECTORS[[int(text.split()[-1]) for text in texts]]


def listed(examples):
    return [(int(example["question"]), example["reply"]) for example in examples]


def langchain_selector():
    from langchain_core.embeddings import Embeddings
    from langchain_core.example_selectors import SemanticSimilarityExampleSelector
    from langchain_core.vectorstores import InMemoryVectorStore

    class Known(Embeddings):
        def embed_documents(self, texts):
            return embed(texts).tolist()

        def embed_query(self, text):
            return self.embed_documents([text])[0]

    store = InMemoryVectorStore
    if TASK.get("faiss"):
        from langchain_community.vectorstores import FAISS as store
    return SemanticSimilarityExampleSelector.from_examples(
        POOL, Known(), store, k=SHOTS, input_keys=["question"]
    )


def semantic():
    selector = langchain_selector()
    return [listed(selector.select_examples({"question": text})) for text in TESTS]


def semantic_seconds():
    selector, times = langchain_selector(), [time.perf_counter()]
    for text in TESTS:
        selector.select_examples({"question": text})
        times.append(time.perf_counter())
    return np.diff(times).tolist()


def ask(place, demos):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", int(sys.argv[3]))) as bridge:
        bridge.request("POST", "/", json.dumps({"place": place, "demos": demos}))
        return json.load(bridge.getresponse())


def with_dspy(compile_program):
    """Each test problem's demonstrations, once `compile_program` has had its calls."""
    import dspy

    chosen, right = {}, set()

    class Bridged(dspy.Adapter):
        def __call__(self, lm, lm_kwargs, signature, demos, inputs):
            if (place := int(inputs["question"])) >= len(POOL):
                chosen[place] = listed(demos)
                return [{"reply": ""}]
            found = ask(place, listed(demos))
            if found["right"]:
                right.add((inputs["question"], found["reply"]))
            return [{"reply": found["reply"]}]

    class NoEngine:
        def complete(self, request):
            raise AssertionError("Every call must go through the bridge.")

    def metric(example, prediction, trace=None):
        return (example.question, prediction.reply) in right

    dspy.configure(lm=dspy.BaseLM("bridged", cache=False, engine=NoEngine()), adapter=Bridged())
    examples = [dspy.Example(**example).with_inputs("question") for example in POOL]
    program = compile_program(dspy, dspy.Predict("question -> reply"), examples, metric)
    for text in TESTS:
        program(question=text)
    return [chosen[int(text)] for text in TESTS]


def knn(dspy, student, examples, metric, bootstrapped=0):
    sizes = {"max_bootstrapped_demos": bootstrapped, "max_labeled_demos": SHOTS}
    embedder = dspy.Embedder(embed, caching=False)
    return dspy.KNNFewShot(SHOTS, examples, embedder, metric=metric, **sizes).compile(student)


def random_search(dspy, student, examples, metric):
    """Up to its default of 19 programs, each tried on about 40 problems or more.

    A fifth of the budget is left for bootstrapping.
    """
    programs = min(max(TASK["budget"] // 50, 4), 19)
    tried = min(TASK["budget"] * 4 // 5 // programs, len(examples) // 2)
    search = dspy.BootstrapFewShotWithRandomSearch(
        metric,
        max_bootstrapped_demos=SHOTS,
        max_labeled_demos=SHOTS,
        num_candidate_programs=programs - 3,
        num_threads=16,
    )
    return search.compile(student, trainset=examples[tried:], valset=examples[:tried])


JOBS = {
    "semantic": semantic,
    "semantic_seconds": semantic_seconds,
    "knn": lambda: with_dspy(knn),
    "knn_bootstrapped": lambda: with_dspy(functools.partial(knn, bootstrapped=SHOTS)),
    "random_search": lambda: with_dspy(random_search),
}

if __name__ == "__main__":
    with (
        (FOLDER / f"{PEER}.log").open("w") as log,
        contextlib.redirect_stdout(log),
        contextlib.redirect_stderr(log),
    ):
        found = JOBS[PEER]()
    print(json.dumps(found))
