"""The operators on order, groups and parts of cells, against pandas."""

import functools
import itertools
import random

import pandas as pd
import pytest
from table_trees import read, shown, solved, tree

from tabmath.domains.tables import parts


def red(frame):
    return frame[frame.Kind == "Red"]


def scores(frame):
    return frame.Score.str.split("-", expand=True).astype(int)


def dates(frame):
    return pd.to_datetime(frame.Date).dt


def with_count(counts, pick):
    return set(counts.index[counts == pick(counts)])


def longest_run(flags):
    return max(len([*run]) * flag for flag, run in itertools.groupby(flags))


def same_as_first(frame):
    return frame.A[1:][frame.Kind == frame.Kind[0]].sum()


BY_PANDAS = {
    "total A next all first": lambda f: f.A[1],
    "total A next Red first": lambda f: red(f).A.iloc[1],
    "total A previous all last": lambda f: f.A.iloc[-2],
    "total A previous Red last": lambda f: red(f[:-1]).A.iloc[-1],
    "total B nthlargest A 3": lambda f: f.B[f.A.nlargest(3).index[-1]],
    "total B nthsmallest A 2": lambda f: f.B[f.A.nsmallest(2).index[-1]],
    "total A nthsmallest order 3": lambda f: f.A[2],
    "total A top order 3": lambda f: f.A.tail(3).sum(),
    "total A bottom order 3": lambda f: f.A.head(3).sum(),
    "total A largest order Red": lambda f: red(f).A.iloc[-1],
    "total order Red": lambda f: (red(f).index + 1).to_series().sum(),
    "total B top within A Red 2": lambda f: red(f).nlargest(2, "A").B.sum(),
    "max totalby within A Red Pet all": lambda f: red(f).groupby("Pet").A.sum().max(),
    "total A same Kind first": same_as_first,
    "total A equal Kind Pick": lambda f: f.A[f.Kind.str.lower() == f.Pick].sum(),
    "total A equal B C": lambda f: f.A[f.B == f.C].sum(),
    "total A filled Note all": lambda f: f.A[f.Note.notna()].sum(),
    "count all blank Note Red": lambda f: red(f).Note.isna().sum(),
    "max countby Kind all all": lambda f: f.Kind.value_counts().max(),
    "min countby Pet Red all": lambda f: red(f).Pet.value_counts().min(),
    "cell Pet where> countby Pet all 2": lambda f: set(
        f.Pet[f.groupby("Pet").A.transform(len) > 2]
    ),
    "rarest Pet all": lambda f: with_count(f.Pet.value_counts(), min),
    "rarest Pet Red": lambda f: with_count(red(f).Pet.value_counts(), min),
    "max rise A all all": lambda f: f.A.diff().max(),
    "min rise A Red all": lambda f: red(f).A.diff().min(),
    "count all where< rise B all 0": lambda f: (f.B.diff() < 0).sum(),
    "streak all Red": lambda f: longest_run(f.Kind == "Red"),
    "streak Red where> B 3": lambda f: longest_run(red(f).B > 3),
    "total part Score second all": lambda f: scores(f)[1].sum(),
    "max part Score spread all": lambda f: (scores(f)[0] - scores(f)[1]).abs().max(),
    "total part Score added Red": lambda f: scores(red(f)).sum().sum(),
    "mean part Date year all": lambda f: dates(f).year.mean(),
    "total part Date month all": lambda f: dates(f).month.sum(),
    "total part Date day all": lambda f: dates(f).day.sum(),
    "commonest part Date month all": lambda f: with_count(
        dates(f).month_name().value_counts(), max
    ),
    "total part Crew items all": lambda f: f.Crew.str.split(", ").map(len).sum(),
    "total part Pet length all": lambda f: f.Pet.str.len().sum(),
    "total part Pet alphabet all": lambda f: f.Pet.str.lower().rank(method="dense").sum(),
}


@functools.cache
def made(seed, count):
    draw, kinds = random.Random(seed), ["Red", "Blue", "Tan"]
    days = pd.date_range("1965-01-01", "2030-12-31").strftime("%Y-%m-%d")
    columns = {
        "Name": [f"N{row}" for row in range(count)],
        "Kind": ["Red", "Blue", "Red", "Red", *draw.choices(kinds, k=count - 4)],
        "Pick": ["red", *draw.choices(["red", "blue"], k=count - 1)],
        "Pet": draw.choices(["cat", "Horse", "goldfish", "Yak"], k=count),
        "Note": ["late", None, *draw.choices(["late", "ill", None], k=count - 2)],
        "Crew": [
            ", ".join(draw.sample(["Al", "Bo", "Cy"], draw.randint(1, 3))) for _ in range(count)
        ],
        "Score": [f"{draw.randrange(32, 70)}-{draw.randrange(32, 70)}" for _ in range(count)],
        "Date": draw.sample([*days], count),
        "A": draw.sample(range(100_000, 900_000), count),
        "B": [5, *draw.choices(range(1, 9), k=count - 1)],
        "C": [5, *draw.choices(range(1, 9), k=count - 1)],
    }
    frame = pd.DataFrame(columns)
    return frame, read("Red, over 3?", frame)


@pytest.mark.parametrize("written", BY_PANDAS)
def test_a_tree_agrees_with_pandas(written):
    for seed, count in enumerate([12, 20, 45, 5000]):
        frame, example = made(seed, count)
        ours = example.value(tree(example, *written.split()))
        assert ours is not None, count
        ours = set(ours.items) if isinstance(ours, str) else pytest.approx(float(ours.value), 1e-12)
        assert ours == BY_PANDAS[written](frame), count


def test_every_part_is_checked():
    assert {part.name for part in parts.PARTS} <= set(" ".join(BY_PANDAS).split())


RACE = "Name | Points\nAnn | 9\nBob | 7\nCat | 7\nDan | 4"


@pytest.mark.parametrize(
    ("rows", "listed"),
    [
        ("next all last", None),
        ("previous all first", None),
        ("nthlargest Points 2", "Bob, Cat"),
        ("nthlargest Points 5", None),
        ("same Points first", None),
    ],
)
def test_ends_and_ties(rows, listed):
    assert solved("5?", RACE, "cell", "Name", *rows.split()).answer == listed


def test_a_total_row_has_no_place_in_the_order():
    table = f"{RACE}\nTotal | 27"
    assert shown("?", table, "cell", "Name", "largest", "order", "all") == "Dan"
    assert shown("?", table, "cell", "Name", "next", "all", "last") is None
    assert shown("?", table, "max", "rise", "Points", "all", "all") == "0"


def test_a_span_of_years_has_its_length():
    table = "Mayor | Term\nAnn | 1902-1919\nBob | 1999-00"
    assert shown("?", table, "total", "part", "Term", "spread", "all") == "18"
