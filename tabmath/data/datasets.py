"""Loading a known set by name."""

from pathlib import Path
from typing import NamedTuple

from tabmath.data import sample, tabmwp
from tabmath.problems import Problem


class Dataset(NamedTuple):
    title: str
    splits: tuple[str, ...]
    train_split: str  # The defaults.
    test_split: str


DATASETS = {
    "sample": Dataset("the synthetic sample set", tuple(sample.SPLIT_SIZES), "train", "test"),
    "tabmwp": Dataset("TabMWP", tuple(tabmwp.URLS), "dev1k", "test1k"),
}


def load(
    dataset: str,
    split: str,
    data_root: str | Path | None = None,
    cache_dir: str | Path | None = None,
) -> list[Problem]:
    """The problems of a split, in the set's own order. Without `data_root` they are downloaded."""
    if dataset not in DATASETS:
        raise ValueError(f"Unknown data set {dataset!r}; use one of {', '.join(DATASETS)}.")
    if split not in (splits := DATASETS[dataset].splits):
        raise ValueError(f"{dataset} has no split {split!r}; it has {', '.join(splits)}.")
    if dataset == "sample":
        if data_root:
            raise ValueError(
                "The synthetic sample set is generated, so it has no --data_root. "
                "Name the set in that folder, as in --dataset=tabmwp."
            )
        return sample.generate()[split]

    from tabmath.data import builders  # tensorflow-datasets is slow to import.

    return builders.load_tabmwp(split, data_root, cache_dir)
