"""Nearest neighbour, Algorithm 1 and our selector, with simulated models, over seeds.

Accuracy is the exact mean chance of a right answer, on problems that training never saw.
"""

import collections
import functools
import random
import statistics
import tempfile

import simulated_model
from absl import app, flags

from tabmath import caches, data, promptpg
from tabmath.promptpg import strategies

DATASET = flags.DEFINE_enum("dataset", "sample", ["sample", "tabmwp"], "Whose problems to use.")
DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds TabMWP.")
CACHE_DIR = flags.DEFINE_string("cache_dir", None, "Where features are kept.")
WORLDS = flags.DEFINE_list("worlds", list(simulated_model.WORLDS), "The simulated models.")
SEEDS = flags.DEFINE_integer("seeds", 10, "How many.")
FIRST_SEED = flags.DEFINE_integer("first_seed", 1, "Settings were tuned on seeds from 100.")
PAPER_LR = flags.DEFINE_float("paper_lr", 0.01, "Algorithm 1's learning rate; 0 to leave it out.")


def load():
    if DATASET.value == "sample":
        return data.load("sample", "train"), data.load("sample", "test")
    problems = data.load("tabmwp", "dev1k", DATA_ROOT.value, CACHE_DIR.value)
    return problems[:750], problems[750:]


def measure(world, seed, pool, test, encoder):
    model = simulated_model.SimulatedModel(pool + test, world, seed)

    def train(candidates, problems, **settings):
        with tempfile.TemporaryDirectory() as folder:
            settings = promptpg.TrainSettings(seed=seed, **settings)
            return promptpg.train(candidates, problems, model, encoder, settings, folder)

    def score(name, selector):
        chosen = selector.select_many(test)
        pairs = collections.Counter(frozenset(examples) for examples in chosen)
        return {
            f"{name}: accuracy": 100 * statistics.mean(map(model.chance, test, chosen)),
            f"{name}: % with the commonest pair": 100 * max(pairs.values()) / len(test),
            f"{name}: calls": selector.spent["calls"] if selector.spent else 0,
            f"{name}: % of runs where learning helped": 100 * (selector.check or [0])[-1],
        }

    ours = functools.partial(train, pool, random.Random(seed).sample(pool, 260))
    figures = score("Nearest", promptpg.Selector.nearest(pool, encoder))
    if PAPER_LR.value:
        drawn = strategies.draw_pool(pool, 20, 160, seed)
        paper = train(*drawn, method="paper", exact_log_prob=False, lr=PAPER_LR.value)
        figures |= score("Algorithm 1", paper)
    figures |= score("Our start", ours(max_calls=0))
    return figures | score("Ours, 900 calls", ours(max_calls=900))


def main(_):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    encoder = promptpg.Encoder(name, caches.cache_folder(CACHE_DIR.value))
    pool, test = load()
    for world in WORLDS.value:
        print(f"\n{world}. Helpful examples: {simulated_model.WORLDS[world]}")
        seeds = range(FIRST_SEED.value, FIRST_SEED.value + SEEDS.value)
        runs = [measure(world, seed, pool, test, encoder) for seed in seeds]
        for figure in runs[0]:
            if any(values := [run[figure] for run in runs]):
                mean, deviation = statistics.mean(values), statistics.stdev(values)
                spread = f"{min(values):.0f} to {max(values):.0f}"
                print(f"  {figure}: {mean:.1f} ± {deviation:.1f} ({spread})", flush=True)


if __name__ == "__main__":
    app.run(main)
