"""Our selector beside DSPy's and LangChain's, with one model, pool, format and budget of calls.

The peers only choose examples. They run in an environment of their own, which needs `dspy` and
`langchain-core`, and ask the model through this process. So every prompt is written, answered and
judged by the same code. The same command resumes.
"""

import dataclasses
import http.server
import json
import logging
import random
import subprocess
import threading
from pathlib import Path

import numpy as np
from absl import app, flags

from tabmath import caches, data, evaluation, llm, promptpg
from tabmath.evaluation import pools
from tabmath.promptpg import attempts, plans, prompts
from tabmath.promptpg.style import Style
from tabmath.training import process

TASK = flags.DEFINE_enum("task", "tickets", ["tickets", "tabmwp"], "The tickets are model-written.")
PEER_PYTHON = flags.DEFINE_string("peer_python", None, "The peers' interpreter.", required=True)
ENGINE = flags.DEFINE_string("engine", "HuggingFaceTB/SmolLM2-135M-Instruct", "The model.")
BASE_URL = flags.DEFINE_string("base_url", None, "Its server, unless it is embedded.")
API_KEY_ENV = flags.DEFINE_string("api_key_env", None, "The variable that holds the server's key.")
ENCODER = flags.DEFINE_string("model_config", "sentence-transformers/all-MiniLM-L6-v2", "For all.")
BUDGET = flags.DEFINE_integer("max_calls", 400, "For each optimiser's training.", lower_bound=20)
SHOTS = flags.DEFINE_integer("shot_number", 2, "Examples in each prompt.")
POOL_SIZE = flags.DEFINE_integer("cand_number", None, "The pool's size. By default, all.")
TEST_SIZE = flags.DEFINE_integer("test_number", None, "Problems to score. By default, all.")
TEST_SPLIT = flags.DEFINE_string("test_split", "test1k", "Of TabMWP.")
DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds TabMWP.")
SEED = flags.DEFINE_integer("seed", 1, "For the pool's order, and our training.")
ROOT = flags.DEFINE_string("ckpt_root", "runs", "Where the benchmark's folder goes.")
CACHE = flags.DEFINE_string("cache_dir", None, "For replies and features.")

HERE = Path(__file__).parent
TICKETS = HERE.parent / "tickets"
EPOCHS = 3


def load_task():
    """The pool, the test problems, and how they are asked."""
    if TASK.value == "tickets":
        columns = {"question": "body", "answer": "queue"}
        pool, test = (data.own.read(TICKETS / f"{n}.csv", columns) for n in ("train", "test"))
        system_prompt = (TICKETS / "system.txt").read_text().strip()
        asking = {"prompt_format": "plain", "system_prompt": system_prompt, "reward": "label"}
    else:
        splits = "train_answers", TEST_SPLIT.value
        pool, test = (data.load("tabmwp", n, DATA_ROOT.value, CACHE.value) for n in splits)
        asking = {"prompt_format": prompts.PROGRAMS}
    pool = random.Random(SEED.value).sample(pool, len(pool))[: POOL_SIZE.value]
    solver = str(HERE.parent / "checkpoints/tabmwp")
    pool = pools.for_format(pool, asking["prompt_format"], solver, CACHE.value)
    return pool, test[: TEST_SIZE.value], asking


def train_ours(pool, client, encoder, asking, calls, folder):
    """It learns from right and wrong alone, as the peers do."""
    given = {"shot_number": SHOTS.value, "epochs": EPOCHS, "max_calls": calls, "seed": SEED.value}
    settings = promptpg.TrainSettings(prompt_format=asking["prompt_format"], **given)
    enough = max(-(-calls * 4 // (5 * EPOCHS)), 5)  # The check takes a fifth of the calls.
    plan = plans.draw(
        pool, None, min(enough, plans.most_to_train_on(len(pool), None, settings)), settings
    )
    task = {name: asking.get(name) for name in ("system_prompt", "reward")}
    return promptpg.train(pool, plan.asked, client, encoder, plan.settings, folder, **task)


def with_replies(pool, demos, prompt_format):
    """A demonstration that DSPy bootstraps has the model's own reply in place of the pool's."""
    field = "program" if prompt_format == prompts.PROGRAMS else "answer"
    return [dataclasses.replace(pool[place], **{field: reply}) for place, reply in demos]


class Bridge(http.server.ThreadingHTTPServer):
    """Answers a peer's calls about the pool, on loopback. A repeated call is free, as ours are."""

    request_queue_size = 64

    def __init__(self, client, pool, style):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.client, self.pool, self.style = client, pool, style
        self.calls, self.lock, self.error = set(), threading.Lock(), None

    def answer(self, place, demos):
        with self.lock:
            call = json.dumps([place, demos])
            if call not in self.calls and len(self.calls) >= BUDGET.value:
                return {"reply": "", "right": False}
            self.calls.add(call)
        shown = with_replies(self.pool, demos, self.style.prompt_format)
        (attempt,) = attempts.attempt(self.client, [self.pool[place]], [shown], self.style)
        reply = attempt.program.expression if attempt.program else attempt.reply.text
        return {"reply": reply, "right": attempt.reward == 1}


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            found = self.server.answer(**asked)
        except Exception as error:  # DSPy would count it as a wrong answer, and go on.
            self.server.error, found = error, {"reply": "", "right": False}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(found).encode())

    def log_message(self, *_):
        pass


def run_peer(name, client, pool, style, folder):
    """Its examples for each test problem, and the calls that it made."""
    if not (path := folder / f"{name}.json").exists():
        with Bridge(client, pool, style) as bridge:
            threading.Thread(target=bridge.serve_forever, daemon=True).start()
            command = [PEER_PYTHON.value, HERE / "peers_choosing.py", name, folder]
            printed = subprocess.check_output([*command, str(bridge.server_port)])
            bridge.shutdown()
        if bridge.error:
            raise bridge.error
        path.write_text(json.dumps({"demos": json.loads(printed), "calls": len(bridge.calls)}))
    found = json.loads(path.read_text())
    chosen = [with_replies(pool, demos, style.prompt_format) for demos in found["demos"]]
    return evaluation.Strategy(pool, lambda _: chosen), found["calls"]


def main(_):
    logging.getLogger().setLevel(logging.WARNING)
    process.keep_compiled_steps(CACHE.value)
    pool, test, asking = load_task()
    prompt_format, budget = asking["prompt_format"], BUDGET.value
    longest = None if BASE_URL.value else 8 if prompt_format == "plain" else 100
    model = llm.ModelSettings(ENGINE.value, BASE_URL.value, max_tokens=longest)
    sizes = [flag.value for flag in (ENGINE, BASE_URL, ENCODER, BUDGET, SHOTS, SEED)]
    name = caches.digest([sizes, asking, [each.to_record() for each in (*pool, *test)]])[:8]
    folder = Path(ROOT.value, f"peers-{TASK.value}-{name}")
    folder.mkdir(parents=True, exist_ok=True)
    encoder = promptpg.Encoder(ENCODER.value, caches.cache_folder(CACHE.value))
    np.save(folder / "vectors.npy", encoder([*pool, *test], prompt_format))
    replies = [prompts.gold_reply(example, prompt_format, False) for example in pool]
    task = {"replies": replies, "tests": len(test), "shots": SHOTS.value, "budget": budget}
    (folder / "task.json").write_text(json.dumps(task))

    ways, calls = {}, {}
    with llm.Client(model, api_key_env=API_KEY_ENV.value, cache_dir=CACHE.value) as client:
        for title, most in {"Ours": budget, "Ours, half": budget // 2, "Ours, start": 0}.items():
            ways[title] = train_ours(pool, client, encoder, asking, most, folder / f"ours-{most}")
            calls[title] = ways[title].spent["calls"]
        peers = {"random_search": "DSPy random search", "knn": "DSPy KNN", "semantic": "LangChain"}
        if SHOTS.value * len(test) <= budget:  # It makes calls for each test problem.
            peers["knn_bootstrapped"] = "DSPy KNN, bootstrapped"
        style = Style.for_model(model, **asking)
        for peer, title in peers.items():
            ways[title], calls[title] = run_peer(peer, client, pool, style, folder)
        report = evaluation.evaluate(ways, test, client, **asking)
    best = max(report.results[3:], key=lambda result: result.accuracy)
    report.notes += [str(evaluation.compare([report["Ours, half"], best]).notes[-1])]
    report.notes.append(f"Calls before scoring: {calls}.")
    title = f"{ENGINE.value} on {'model-written tickets' if TASK.value == 'tickets' else 'TabMWP'}"
    (folder / "report.html").write_text(report.html(title), "utf-8")
    print(title, report, f"Report: {folder / 'report.html'}", sep="\n")


if __name__ == "__main__":
    app.run(main)
