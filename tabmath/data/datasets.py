"""Loading a known set by name."""

from pathlib import Path
from typing import NamedTuple

from tabmath.data import files, gsm8k, math23k, sample, tabmwp
from tabmath.problems import Problem


class Dataset(NamedTuple):
    title: str
    splits: tuple[str, ...]
    train_split: str  # The defaults.
    test_split: str
    # Whether each of `splits` is a way to divide the set, as fold1 is: into fold1_train,
    # fold1_valid and fold1_test.
    divided: bool = False

    def part(self, split: str, part: str) -> str:
        """The split that a name such as fold1 stands for, where `part` is wanted."""
        return f"{split}_{part}" if self.divided and split in self.splits else split

    def division(self, split: str) -> str:
        """fold1, for each of its parts."""
        name, _, part = split.rpartition("_")
        return name if self.divided and part in files.PARTS else split


DATASETS = {
    "sample": Dataset("the synthetic sample set", tuple(sample.SPLIT_SIZES), "train", "test"),
    "tabmwp": Dataset("TabMWP", tuple(tabmwp.URLS), "dev1k", "test1k"),
    "gsm8k": Dataset("GSM8K", gsm8k.SPLITS, "train", "test"),
    "math23k": Dataset("Math23K", math23k.DIVISIONS, "fold1", "fold1", divided=True),
    "mawps": Dataset("MAWPS", files.FOLDS, "fold0", "fold0", divided=True),
    "asdiv": Dataset("ASDiv-A", files.FOLDS, "fold0", "fold0", divided=True),
    "svamp": Dataset("SVAMP", ("standard",), "standard", "standard", divided=True),
    "wtq": Dataset("WikiTableQuestions", files.PARTS, "train", "test"),
    "tatqa": Dataset("TAT-QA", files.PARTS, "train", "test"),
}


def load(
    dataset: str,
    split: str,
    data_root: str | Path | None = None,
    cache_dir: str | Path | None = None,
) -> list[Problem]:
    """The problems of a split, in the set's own order. Without `data_root` they are downloaded.

    A name such as fold1 stands for its test part.
    """
    if dataset not in DATASETS:
        raise ValueError(f"Unknown data set {dataset!r}; use one of {', '.join(DATASETS)}.")
    known = DATASETS[dataset]
    if (config := known.division(split)) not in known.splits:
        parts = ", each alone or with _train, _valid or _test" if known.divided else ""
        raise ValueError(
            f"{dataset} has no split {split!r}; it has {', '.join(known.splits)}{parts}."
        )
    if dataset == "sample":
        if data_root:
            raise ValueError(
                "The synthetic sample set is generated, so it has no --data_root. "
                "Name the set in that folder, as in --dataset=tabmwp."
            )
        return sample.generate()[split]

    from tabmath.data import builders  # tensorflow-datasets is slow to import.

    part = known.part(split, "test").removeprefix(f"{config}_")
    return builders.load(dataset, config, part, data_root, cache_dir)
