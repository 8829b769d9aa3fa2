"""Describe a data set, with the statistics that the TabMWP paper gives."""

from tabmath import data
from tabmath.commands import flags
from tabmath.data import statistics
from tabmath.data.splits import Source
from tabmath.reports import breakdown


def define_flags() -> flags.Flags:
    values = flags.Flags()
    values.add_settings(Source, only=("dataset", "data_root", "cache_dir"))
    values.add("train_split", list, None, "Splits to describe, as in train,dev.")
    values.add("test_split", list, None, "More splits. With neither flag, the set's default two.")
    return values


def main(values: flags.Flags) -> None:
    dataset = data.DATASETS[values.dataset]
    given = {"train": values.train_split or [], "test": values.test_split or []}
    if not any(given.values()):
        given = {"train": [dataset.train_split], "test": [dataset.test_split]}
    names = [dataset.part(name, part) for part in given for name in given[part]]
    splits = {
        name: data.load(values.dataset, name, values.data_root, values.cache_dir) for name in names
    }
    if len(splits) > 1:  # Splits may overlap, as dev1k lies within dev.
        splits["together"] = list({p.pid: p for split in splits.values() for p in split}.values())
    columns = [statistics.describe(problems) for problems in splits.values()]
    lines = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print(f"Statistics of {dataset.title}", breakdown.as_text([["", *splits], *lines]), sep="\n")
