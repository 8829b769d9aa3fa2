"""TensorFlow Datasets builders around the readers. They need no TensorFlow."""

import contextlib
import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import filelock
import numpy as np
import pyarrow.parquet
import tensorflow_datasets as tfds
from tensorflow_datasets.proto import tf_example_pb2

from tabmath import caches
from tabmath.data import files, gsm8k, math23k, svamp, tabmwp, tatqa, wtq
from tabmath.problems import Problem

_SHARD_SIZE = 100  # TFDS 4.9.10 silently drops examples from a Parquet shard that has more.


def _configs(names: Iterable[str]) -> list[Any]:
    return [tfds.core.BuilderConfig(name=name) for name in names]


class _Builder(tfds.core.GeneratorBasedBuilder):
    """Missing text is "". A subclass says where its files are, and how to read them.

    `_info`, `_split_generators` and `_generate_examples` are what TFDS asks of every builder.
    """

    VERSION = tfds.core.Version("1.0.0")
    TEXT_FIELDS: ClassVar[tuple[str, ...]] = ("pid", "question", "answer", "equation")
    CREDIT: ClassVar[dict[str, str]]

    def __init__(self, *, sources: Mapping[str, Path] | None = None, **options: Any) -> None:
        """Reads the files that `find` gave, or else downloads them from a pinned commit."""
        self.sources = sources
        super().__init__(file_format="parquet", **options)  # ArrayRecord is Linux-only.

    def features(self) -> dict[str, Any]:
        return {name: tfds.features.Text() for name in self.TEXT_FIELDS}

    def to_example(self, problem: Problem) -> dict[str, Any]:
        return {name: getattr(problem, name) or "" for name in self.TEXT_FIELDS}

    def to_record(self, example: Mapping[str, Any]) -> dict[str, Any]:
        return {name: example[name][0].decode() or None for name in self.TEXT_FIELDS}

    def _info(self) -> tfds.core.DatasetInfo:
        features = tfds.features.FeaturesDict(self.features())
        return tfds.core.DatasetInfo(
            builder=self, features=features, disable_shuffling=True, **self.CREDIT
        )

    def download_and_prepare(self, *, download_config: Any = None, **options: Any) -> None:
        """Reads the files first, to work out how many shards keep each under `_SHARD_SIZE`."""
        config = download_config or tfds.download.DownloadConfig()
        if (
            not self.data_path.exists()  # `is_prepared` would log a warning.
            or config.download_mode != tfds.GenerateMode.REUSE_DATASET_IF_EXISTS
        ):
            self.problems = self._read_splits(options.get("download_dir"))
            shards = -(-max(map(len, self.problems.values())) // _SHARD_SIZE)
            if small := [
                name for name, part in self.problems.items() if len(part) < max(shards, 1)
            ]:
                name = self.builder_config.name
                raise ValueError(
                    f"The files leave the {small[0]} part of {name} with no problem, or too few."
                )
            config = config.replace(num_shards=shards)
        super().download_and_prepare(download_config=config, **options)

    def _read_splits(self, download_dir: Any) -> dict[str, list[Problem]]:
        config, paths = self.builder_config.name, self.sources
        if not paths:
            folder = download_dir or self.data_dir_root / "downloads"
            manager = tfds.download.DownloadManager(download_dir=folder, dataset_name=self.name)
            paths = self.fetch(manager, config)
        return self.read(paths, config)

    def fetch(self, dl_manager: Any, config: str) -> dict[str, Path]:
        return _download(dl_manager, self.urls(config))

    def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
        return {name: self._generate_examples(part) for name, part in self.problems.items()}

    def _generate_examples(self, problems: list[Problem]) -> Iterator[tuple[int, dict[str, Any]]]:
        return enumerate(map(self.to_example, problems))


def _download(dl_manager: Any, urls: Mapping[str, str]) -> dict[str, Path]:
    """All at once, since each table may be a file of its own."""
    try:
        return {name: Path(path) for name, path in dl_manager.download(dict(urls)).items()}
    except (OSError, tfds.download.DownloadError) as error:
        first, *others = urls.values()
        named = f"{first}, or one of {len(others):,} more files," if others else first
        raise ValueError(
            f"{named} could not be downloaded ({type(error).__name__}). "
            "If you have the data set, name its folder with --data_root."
        ) from error


class Tabmwp(_Builder):
    """Math word problems about tables. Each split is a config, so only its file is needed.

    A missing grade is -1, and `table_for_pd` is JSON.
    """

    BUILDER_CONFIGS = _configs(tabmwp.URLS)
    TEXT_FIELDS = (
        *("pid", "question", "answer", "table", "table_title"),
        *("unit", "solution", "ques_type", "ans_type"),
    )
    CREDIT = {
        "description": "TabMWP, by Lu et al. (ICLR 2023).",
        "homepage": "https://github.com/lupantech/PromptPG",
        "license": "CC BY-NC-SA 4.0",
    }

    @staticmethod
    def urls(split: str) -> dict[str, str]:
        return {"problems": tabmwp.URLS[split]}

    @staticmethod
    def find(data_root: str | Path, split: str) -> dict[str, Path]:
        return {"problems": files.find(data_root, "tabmwp", f"problems_{split}.json")}

    def read(self, paths: Mapping[str, Path], split: str) -> dict[str, list[Problem]]:
        from_tart = split == "train_answers" and not self.sources
        return {split: (tabmwp.read_tart if from_tart else tabmwp.read)(paths["problems"])}

    def features(self) -> dict[str, Any]:
        return super().features() | {
            "table_for_pd": tfds.features.Text(),
            "choices": tfds.features.Sequence(tfds.features.Text()),
            "grade": np.int64,
        }

    def to_example(self, problem: Problem) -> dict[str, Any]:
        return super().to_example(problem) | {
            "table_for_pd": json.dumps(problem.table_for_pd),
            "choices": list(problem.choices or []),
            "grade": -1 if problem.grade is None else problem.grade,
        }

    def to_record(self, example: Mapping[str, Any]) -> dict[str, Any]:
        record = super().to_record(example)
        record["table_for_pd"] = json.loads(example["table_for_pd"][0])
        record["choices"] = [choice.decode() for choice in example["choices"]]
        record["grade"] = None if example["grade"][0] < 0 else example["grade"][0]
        if self.sources:
            image = self.sources["problems"].parent / "tables" / f"{record['pid']}.png"
            record["image_path"] = str(image.absolute()) if image.exists() else None
        return record


class Gsm8k(_Builder):
    """Grade-school problems with worked solutions. Each split is a config."""

    BUILDER_CONFIGS = _configs(gsm8k.SPLITS)
    TEXT_FIELDS = ("pid", "question", "answer", "solution")
    CREDIT = {
        "description": "GSM8K, by Cobbe et al. (2021).",
        "homepage": "https://github.com/openai/grade-school-math",
        "license": "MIT",
    }
    urls = staticmethod(gsm8k.urls)

    @staticmethod
    def find(data_root: str | Path, split: str) -> dict[str, Path]:
        return {"problems": files.find(data_root, "gsm8k", f"{split}.jsonl")}

    def read(self, paths: Mapping[str, Path], split: str) -> dict[str, list[Problem]]:
        return {split: gsm8k.read(paths["problems"], split)}


class Math23k(_Builder):
    """Chinese word problems. Each config has the splits train, valid and test."""

    BUILDER_CONFIGS = _configs(math23k.DIVISIONS)
    CREDIT = {
        "description": "Math23K, by Wang et al. (EMNLP 2017). It states no licence.",
        "homepage": "https://github.com/qinzhuowu/MWPGen",
    }
    urls, find = staticmethod(math23k.urls), staticmethod(math23k.find)
    read = staticmethod(math23k.read_division)


class _English(_Builder):
    """Each config has the splits train, valid and test."""

    BUILDER_CONFIGS = _configs(files.FOLDS)
    CREDIT = {
        "description": "English word problems, as Patel et al. (NAACL 2021) publish them.",
        "homepage": "https://github.com/arkilpatel/SVAMP",
        "license": "MIT",
    }
    read = staticmethod(svamp.read_division)

    @classmethod
    def urls(cls, division: str) -> dict[str, str]:
        return svamp.urls(cls.name, division)

    @classmethod
    def find(cls, data_root: str | Path, division: str) -> dict[str, Path]:
        return svamp.find(cls.name, data_root, division)


class Mawps(_English):
    """MAWPS (Koncel-Kedziorski et al., 2016)."""


class Asdiv(_English):
    """ASDiv-A (Miao et al., 2020)."""


class Svamp(_English):
    """Trains on MAWPS and ASDiv-A together, and tests on SVAMP."""

    BUILDER_CONFIGS = _configs(["standard"])


class Wtq(_Builder):
    """People's questions about Wikipedia's tables. Each split is a config."""

    BUILDER_CONFIGS = _configs(files.PARTS)
    TEXT_FIELDS = ("pid", "question", "answer", "table", "ans_type", "canonical_answer")
    CREDIT = {
        "description": "WikiTableQuestions, by Pasupat and Liang (ACL 2015).",
        "homepage": "https://github.com/ppasupat/WikiTableQuestions",
        "license": "CC BY-SA 4.0",
    }
    urls, find = staticmethod(wtq.urls), staticmethod(wtq.find)

    def fetch(self, dl_manager: Any, config: str) -> dict[str, Path]:
        paths = super().fetch(dl_manager, config)
        return paths | _download(dl_manager, wtq.table_urls(paths))

    def read(self, paths: Mapping[str, Path], split: str) -> dict[str, list[Problem]]:
        return {split: wtq.read(paths, split)}


class Tatqa(_Builder):
    """People's questions about tables in financial reports. Each split is a config."""

    BUILDER_CONFIGS = _configs(files.PARTS)
    TEXT_FIELDS = ("pid", "question", "answer", "table", "ans_type")
    CREDIT = {
        "description": "TAT-QA, by Zhu et al. (ACL 2021).",
        "homepage": "https://github.com/NExTplusplus/TAT-QA",
        "license": "CC BY 4.0",
    }
    urls, find = staticmethod(tatqa.urls), staticmethod(tatqa.find)

    def read(self, paths: Mapping[str, Path], split: str) -> dict[str, list[Problem]]:
        return {split: tatqa.read(paths, split)}


_BUILDERS = {
    builder.name: builder for builder in (Tabmwp, Gsm8k, Math23k, Mawps, Asdiv, Svamp, Wtq, Tatqa)
}


def load(
    dataset: str,
    config: str,
    split: str,
    data_root: str | Path | None,
    cache_dir: str | Path | None,
) -> list[Problem]:
    sources = _BUILDERS[dataset].find(data_root, config) if data_root else {}
    # TFDS never looks at its source again, so an edited file must be prepared in a new place.
    contents = b"".join(sources[name].read_bytes() for name in sorted(sources))
    origin = hashlib.sha256(contents).hexdigest()[:16] if sources else "downloaded"
    data_dir = caches.cache_folder(cache_dir) / "datasets" / origin
    data_dir.mkdir(parents=True, exist_ok=True)
    tfds.disable_progress_bar()
    with filelock.FileLock(data_dir / "lock"), contextlib.redirect_stdout(io.StringIO()):
        builder = _BUILDERS[dataset](config=config, data_dir=data_dir, sources=sources)
        builder.download_and_prepare()
    return [Problem.from_record(builder.to_record(each)) for each in _examples(builder, split)]


def _examples(builder: _Builder, split: str) -> Iterator[dict[str, Any]]:
    """Each feature as a list. Whole shards are read several times faster than a data source."""
    for shard in builder.info.splits[split].filepaths:
        for data in pyarrow.parquet.read_table(str(shard))["data"].to_pylist():
            features = tf_example_pb2.Example.FromString(data).features.feature
            yield {
                name: feature.bytes_list.value or feature.int64_list.value
                for name, feature in features.items()
            }
