"""Which problems a run trains on, tunes on and is scored on."""

import dataclasses
from collections.abc import Container, Sequence
from pathlib import Path

from tabmath import caches
from tabmath.data import fields, files, own
from tabmath.data.datasets import DATASETS, load
from tabmath.problems import Problem, fingerprints
from tabmath.settings import setting

# Public sets repeat a few questions across their parts. Far more means the wrong part.
_MOST_SEEN = 0.25


@dataclasses.dataclass
class Source:
    """A known set, or a user's own files. Loading fills in the splits that were left out."""

    dataset: str = setting("sample", "A known set; sample is synthetic.", choices=DATASETS)
    data_root: str | None = setting(None, "A folder that holds the set, or else it is downloaded.")
    cache_dir: str | None = setting(None, "Where replies, data sets and compiled steps are kept.")
    train_split: str | None = setting(None, "As in train, dev1k or fold1. Each set has a default.")
    test_split: str | None = setting(None, "The problems to score, as in test, test1k or fold1.")
    data_file: str | None = setting(None, "In place of a set: a CSV, .xlsx, JSON or Parquet file.")
    test_file: str | None = setting(None, "Problems to score. Without it, a tenth of --data_file.")
    columns: tuple[str, ...] | None = setting(
        None, "Which of their columns to use, as in question=subject+body,answer=queue."
    )
    template: str | None = None  # With one, the user decides what a model sees of each row.

    def __post_init__(self) -> None:
        if fields.parse(self.columns) and not (self.data_file or self.test_file):
            raise ValueError("--columns is for --data_file and --test_file.")

    @property
    def test_title(self) -> str:
        if self.test_file:
            return Path(self.test_file).name
        if self.data_file:
            return f"the held-out part of {Path(self.data_file).name}"
        return f"{DATASETS[self.dataset].title}, {self.test_split}"

    def name_of(self, part: str) -> str:
        """How messages refer to the train or the test problems."""
        if part == "test" and self.test_file:
            return Path(self.test_file).name
        if self.data_file:
            role = "training" if part == "train" else "tuning"
            return f"the {role} part of {Path(self.data_file).name}"
        return getattr(self, f"{part}_split") or f"the {part} part"

    def split(self, part: str) -> list[Problem]:
        """The known set's train or test split."""
        dataset, field = DATASETS[self.dataset], f"{part}_split"
        setattr(self, field, dataset.part(getattr(self, field) or getattr(dataset, field), part))
        return self._load(getattr(self, field))

    def test(self) -> list[Problem]:
        """`test_file`, or else the held-out part of `data_file`, or else `test_split`."""
        if self.test_file:
            return self._read(self.test_file)
        return self._own_parts()["valid"] if self.data_file else self.split("test")

    def examples_and_test(self) -> tuple[list[Problem], list[Problem]]:
        """For a selector: all that may be shown or trained on, and the test problems."""
        if not self.data_file:
            return self.split("train"), self.test()
        if self.test_file:
            return self._read(self.data_file), self.test()
        parts = self._own_parts()
        return parts["train"], parts["valid"]

    def train_tuning_and_test(self) -> tuple[list[Problem], list[Problem], list[Problem]]:
        """For a model that picks an epoch. With only a `data_file`, the last two are one."""
        if self.data_file:
            parts = self._own_parts()
            return parts["train"], parts["valid"], self.test() if self.test_file else parts["valid"]
        return self._parts_of_fold() if DATASETS[self.dataset].divided else self._undivided_parts()

    def first(self, part: str, problems: list[Problem], number: int) -> list[Problem]:
        """The first `number` of a part's problems, or all for -1."""
        if number != -1 and not 0 < number <= len(problems):
            raise ValueError(
                f"--{part}_number must be -1 or from 1 to {len(problems):,}, the size of "
                f"{getattr(self, f'{part}_split', None) or f'the {part} part'}, not {number}."
            )
        return problems if number == -1 else problems[:number]

    def check_unseen(self, test: Sequence[Problem], trained_on: Container[int]) -> None:
        if (seen := count_seen(test, trained_on)) > max(_MOST_SEEN * len(test), 5):
            raise ValueError(
                f"{seen:,} of the {len(test):,} problems of {self.name_of('test')} are training "
                "problems too. Score ones that were held out, such as the same fold's test part."
            )

    def check_apart(self, train: Sequence[Problem], test: Sequence[Problem]) -> None:
        """By their ids, which mean nothing across a user's files."""
        shared = {problem.pid for problem in train} & {problem.pid for problem in test}
        if shared and not (self.data_file or self.test_file):
            raise ValueError(
                f"{self.train_split} and {self.test_split} share problems, such as "
                f"{min(map(str, shared))}, so the policy would be scored on what it trained on."
            )

    def _load(self, split: str) -> list[Problem]:
        return load(self.dataset, split, self.data_root, self.cache_dir)

    def _read(self, path: str) -> list[Problem]:
        return own.read(path, self.columns, templated=bool(self.template))

    def _own_parts(self) -> dict[str, list[Problem]]:
        parts = files.hold_out(self._read(str(self.data_file)))
        if not parts["train"]:
            raise ValueError(f"{self.data_file} holds one problem, and another must be held out.")
        return parts

    def _parts_of_fold(self) -> tuple[list[Problem], list[Problem], list[Problem]]:
        """Naming one part of a fold is enough."""
        dataset = DATASETS[self.dataset]
        fold = dataset.division(self.train_split or self.test_split or dataset.train_split)
        if self.train_split not in (None, fold, f"{fold}_train"):
            raise ValueError(f"{self.train_split} is held out; use --train_split={fold}.")
        self.train_split, self.test_split = fold, self.test_split or fold
        return self.split("train"), self._load(dataset.part(fold, "valid")), self.test()

    def _undivided_parts(self) -> tuple[list[Problem], list[Problem], list[Problem]]:
        """TabMWP is tuned on dev1k, unless it is trained on that."""
        is_tabmwp = self.dataset == "tabmwp"
        split = self.train_split = self.train_split or ("train_answers" if is_tabmwp else "train")
        if split.startswith(("test", "valid")):
            raise ValueError(f"{split} is held out; train on another --train_split.")
        train, test = self.split("train"), self.test()
        if is_tabmwp and split.startswith("train"):
            return train, self._load("dev1k"), test
        if "valid" in DATASETS[self.dataset].splits:
            return train, self._load("valid"), test
        parts = files.hold_out(train)
        return parts["train"], parts["valid"], test


@dataclasses.dataclass
class More:
    """What a run trains and tunes on beside its own set."""

    more_datasets: tuple[str, ...] | None = setting(
        None, "Sets whose training and tuning parts are added, as in tatqa."
    )
    more_tuning: tuple[str, ...] | None = setting(
        None, "Files of problems to tune on too. A null answer means that there is none."
    )

    def added(
        self, source: Source, train: Sequence[Problem], tuning: Sequence[Problem]
    ) -> tuple[list[Problem], list[Problem]]:
        """The training and the tuning part of `source`, with these after them."""
        train, tuning = list(train), list(tuning)
        for name in dict.fromkeys(self.more_datasets or ()):
            if name not in DATASETS:
                raise ValueError(f"--more_datasets takes {', '.join(DATASETS)}, not {name!r}.")
            if name == source.dataset and not source.data_file:
                raise ValueError(f"{name} is the --dataset already; take it off --more_datasets.")
            other = Source(name, None if name == "sample" else source.data_root, source.cache_dir)
            more_train, more_tuning, _ = other.train_tuning_and_test()
            train += more_train
            tuning += more_tuning
        for path in dict.fromkeys(self.more_tuning or ()):
            if source.test_file and _place(path) == _place(source.test_file):
                raise ValueError(f"{path} is the --test_file, so it cannot be tuned on too.")
            tuning += own.read(path, unanswered=True)
        return train, tuning


def _place(path: str) -> Path:
    return Path(path).expanduser().resolve()


def count_seen(test: Sequence[Problem], trained_on: Container[int]) -> int:
    return sum(key in trained_on for key in fingerprints(test))


def digest(problems: Sequence[Problem]) -> str:
    """Identifies the problems, whose file may change under the same name."""
    return caches.digest([problem.to_record() for problem in problems])[:16]
