"""The simplest-first search on all of Math23K: its time, and how often it finds the gold."""

import tempfile
import time

from absl import app, flags

from tabmath import data, lbf
from tabmath.domains.arithmetic import search
from tabmath.lbf import usable

DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds Math23K.", required=True)
SETTINGS = lbf.TrainSettings()


def examples_of(part):
    problems = data.load("math23k", f"fold1_{part}", DATA_ROOT.value)
    read = (usable.read(SETTINGS.make_domain(), problem) for problem in problems)
    return [each for each in read if isinstance(each, lbf.Example)]


def main(_):
    train = examples_of("train")
    examples = train + examples_of("valid") + examples_of("test")
    with tempfile.TemporaryDirectory() as folder:
        for cache in ("empty", "full"):
            start = time.perf_counter()
            found = search.search_all(examples, SETTINGS.buffer_size, folder)
            print(f"{len(found):,} problems, {cache} cache: {time.perf_counter() - start:.1f} s")
    marks = [
        [example.mark(tree) for tree in trees]
        for example, trees in zip(train, found, strict=False)
        if example.gold
    ]
    print(f"In fold1's training part, {sum(map(bool, marks)) / len(marks):.1%} have a tree.")
    for top in (1, 4, SETTINGS.buffer_size):
        share = sum("right" in each[:top] for each in marks) / len(marks)
        print(f"The gold function is among the first {top} for {share:.1%}.")


if __name__ == "__main__":
    app.run(main)
