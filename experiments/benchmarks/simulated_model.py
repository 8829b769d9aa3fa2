"""A simulated language model, whose chance of being right depends on the examples in a known way.

Run it to serve the synthetic sample set on loopback, and pass the address as --base_url.
"""

import math
import random
import socket

import measuring
from absl import app, flags

from tabmath import data, llm
from tabmath.data import sample
from tabmath.promptpg import prompts

# Which examples help a whole family of problems.
WORLDS = {
    "within": "8% of the family's own",
    "anywhere": "3% of all examples",
    "elsewhere": "all those of one other family",
    "noise": "none, and training's rewards are coin flips",
}


def family(problem):
    if problem.pid.startswith("synthetic"):  # The kinds take turns.
        return str((int(problem.pid.split("-")[1]) - 1) % len(sample.KINDS))
    return problem.ans_type


def coin(*seeds):
    return random.Random(repr(seeds)).random()


class SimulatedModel:
    """Also stands in for an `llm.Client`. A fifth of the examples are harmful, except in noise."""

    def __init__(self, problems, world, seed):
        self.world, self.seed = world, seed
        self.settings = llm.ModelSettings(f"simulated, {world}", api="completions", seed=seed)
        self._families = sorted(set(map(family, problems)))
        self._by_block = {
            write(problem): problem
            for problem in problems
            for write in (prompts.problem_block, prompts.example_block)
        }

    def chance(self, problem, examples):
        ease = random.Random(repr((self.seed, problem.pid))).gauss(-1, 0.8)
        ease += 0.8 * any(family(example) == family(problem) for example in examples)
        ease += 2.5 * any(self._helps(example, family(problem)) for example in examples)
        ease -= 2.0 * any(map(self._harms, examples))
        return 1 / (1 + math.exp(-ease))

    def _harms(self, example):
        return self.world != "noise" and coin(self.seed, "harm", example.pid) < 0.2

    def _helps(self, example, asked):
        luck, families = coin(self.seed, asked, example.pid), self._families
        other = families[families.index(asked) - 1 - self.seed % (len(families) - 1)]
        helps = {
            "within": family(example) == asked and luck < 0.08,
            "anywhere": luck < 0.03,
            "elsewhere": family(example) == other,
        }
        return helps.get(self.world, False) and not self._harms(example)

    def reply(self, prompt):
        *examples, problem = (self._by_block[block] for block in prompt.split("\n\n"))
        chance = 0.4 if self.world == "noise" else self.chance(problem, examples)
        right = coin(self.seed, prompt) < chance
        return f"The answer is {problem.answer}." if right else "I do not know."

    def complete(self, asked, on_reply=None):
        return [llm.Reply(self.reply(prompt.text)) for prompt in asked]


def main(_):
    problems = [*data.load("sample", "train"), *data.load("sample", "test")]
    model = SimulatedModel(problems, flags.FLAGS.world, seed=0)
    with socket.create_server(("127.0.0.1", flags.FLAGS.port)) as listener:
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
        measuring.serve(listener, 0, model.reply)


if __name__ == "__main__":
    flags.DEFINE_enum("world", "anywhere", list(WORLDS), "Which examples help.")
    flags.DEFINE_integer("port", 8123, "On loopback; 0 for any.")
    app.run(main)
