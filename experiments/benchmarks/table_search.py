"""For how many of WikiTableQuestions' training questions the search finds a tree, and by chance.

python experiments/benchmarks/table_search.py --data_root=DATA
"""

import dataclasses
import itertools
import random
import time

from absl import app, flags

from tabmath import data
from tabmath.domains.tables.domain import Tables
from tabmath.lbf import usable

LABELS = ("more/less", "before/after", "above/below", "higher/lower")  # As in lbf_tables.cfg.
DATA_ROOT = flags.DEFINE_string("data_root", None, "A folder that holds the set.")
SHUFFLED = flags.DEFINE_integer("shuffled", 1000, "Questions to search with wrong answers.")


def with_next_answers(problems):
    """Each takes the answer of the next, where that is another."""
    pairs = zip(problems, problems[1:] + problems[:1], strict=True)
    return [dataclasses.replace(a, answer=b.answer) for a, b in pairs if a.answer != b.answer]


def report(title, domain, problems):
    start = time.process_time()
    read = [usable.read(domain, problem) for problem in problems]
    found = domain.search([each for each in read if not isinstance(each, str)], 16, None)
    share, seconds = sum(map(bool, found)) / len(problems), time.process_time() - start
    print(f"{title}: {share:.1%} of {len(problems):,} have a tree, in {seconds:.0f} s", flush=True)


def main(_):
    problems = data.load("wtq", "train", DATA_ROOT.value)
    domain, draw = Tables(LABELS), random.Random(0)
    report("Their own answers", domain, problems)
    shuffled = draw.sample(problems, len(problems))
    by_table = itertools.groupby(sorted(shuffled, key=lambda p: p.table), lambda p: p.table)
    alike = [each for _, group in by_table for each in with_next_answers(list(group))]
    for title, wrong in (("any table", with_next_answers(shuffled)), ("the same table", alike)):
        report(f"Answers about {title}", domain, draw.sample(wrong, SHUFFLED.value))


if __name__ == "__main__":
    app.run(main)
