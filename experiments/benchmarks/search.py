"""The simplest-first search on a set's training part: its time, and how often it finds the gold.

A problem's gold function is its equation or, in GSM8K, what its solution's notes compose to.
"""

import dataclasses
import json
import random
import tempfile
import time

import worked_notes
from absl import app, flags

from tabmath import lbf
from tabmath.data import files, splits
from tabmath.domains.arithmetic import search
from tabmath.lbf import usable

DATA_ROOT = flags.DEFINE_string("data_root", None, "The folder that holds the set.", required=True)
DATASET = flags.DEFINE_enum("dataset", "math23k", ["math23k", "svamp", "gsm8k"], "The set.")
CONSTANTS = flags.DEFINE_list("constants", ["1", "3.14"], "As for train-lbf.")
NUMBER = flags.DEFINE_integer("number", None, "A random sample of this many problems, or all.")
LIMIT = lbf.TrainSettings().buffer_size


def training_examples():
    problems, _, _ = splits.Source(DATASET.value, DATA_ROOT.value).train_tuning_and_test()
    sample = random.Random(1).sample(problems, NUMBER.value or len(problems))
    domain = lbf.TrainSettings(constants=CONSTANTS.value).make_domain()
    read = (usable.read(domain, problem) for problem in sample)
    return [each for each in read if isinstance(each, lbf.Example)]


def timed_search(title, examples, folder):
    start = time.process_time()
    found = search.search_all(examples, LIMIT, folder)
    seconds, share = time.process_time() - start, sum(map(bool, found)) / len(found)
    print(f"{title}: {len(found):,} problems in {seconds:.1f} CPU seconds; {share:.1%} have a tree")
    return found


def with_shuffled_answers(examples):
    """Whatever is found for these is found by chance."""
    answers = random.Random(1).sample([each.problem.answer for each in examples], len(examples))
    return [
        dataclasses.replace(each, problem=dataclasses.replace(each.problem, answer=answer))
        for each, answer in zip(examples, answers, strict=True)
    ]


def verdicts(examples, found):
    """For each problem that has a gold function, whether each of its trees is that function."""
    if DATASET.value != "gsm8k":
        pairs = zip(examples, found, strict=True)
        return [[x.mark(tree) == "right" for tree in trees] for x, trees in pairs if x.gold]
    lines = files.find(DATA_ROOT.value, "gsm8k", "train.jsonl").read_bytes().splitlines()
    solutions = {f"train-{n}": json.loads(line)["answer"] for n, line in enumerate(lines, 1)}
    return [
        [worked_notes.is_same(example, notes, tree) for tree in trees]
        for example, trees in zip(examples, found, strict=True)
        if (notes := worked_notes.composed(example, solutions[example.problem.pid]))
    ]


def main(_):
    examples = training_examples()
    with tempfile.TemporaryDirectory() as folder:
        found = timed_search("Empty cache", examples, folder)
        timed_search("Full cache", examples, folder)
        timed_search("Shuffled answers", with_shuffled_answers(examples[:500]), folder)
    judged = verdicts(examples, found)
    for top in (1, 4, LIMIT):
        share = sum(any(each[:top]) for each in judged) / len(judged)
        print(f"The gold function is among the first {top} for {share:.1%} of {len(judged):,}.")


if __name__ == "__main__":
    app.run(main)
