"""Synthetic problems in any number, on which nothing was trained or tuned."""

import dataclasses
import itertools
import json
import random
from pathlib import Path

from tabmath.data import everyday, sample

CHECKPOINTS = Path(__file__).absolute().parents[1] / "checkpoints"
TABMWP = 38_431  # Problems in the whole set.


def tables(count):
    """Their titles differ, so no cache can serve one with another's result."""
    rng, kinds = random.Random(count), itertools.cycle(sample.KINDS)
    return [
        dataclasses.replace(next(kinds)(rng), table_title=f"Table {number}", pid=str(number))
        for number in range(count)
    ]


def plain(count):
    return everyday.generate(3000 + count)[
        3000:
    ]  # The shipped solver learned from the first 2,400.


def write(path, problems):
    Path(path).write_text("".join(json.dumps(each.to_record()) + "\n" for each in problems))
