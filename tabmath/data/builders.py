"""TensorFlow Datasets builders around the readers. They need no TensorFlow."""

import contextlib
import hashlib
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pyarrow.parquet
import tensorflow_datasets as tfds

from tabmath import caches
from tabmath.data import tabmwp
from tabmath.problems import Problem

_TEXT_FIELDS = (
    *("pid", "question", "answer", "table", "table_title"),
    *("unit", "solution", "ques_type", "ans_type"),
)


class _ParquetWriter(tfds.core.writer.ExampleWriter):
    """TFDS 4.9.10's own Parquet writer silently skips examples after the first hundred."""

    def write(self, path: Any, examples: Iterable[tuple[Any, bytes]]) -> None:
        table = pyarrow.table({"data": [example for _, example in examples]})
        pyarrow.parquet.write_table(table, path)


class Tabmwp(tfds.core.GeneratorBasedBuilder):
    """Math word problems about tables. Each split is a config, so only its file is needed.

    Missing text is "", a missing grade is -1, and `table_for_pd` is JSON.
    """

    VERSION = tfds.core.Version("1.0.0")
    BUILDER_CONFIGS = [tfds.core.BuilderConfig(name=split) for split in tabmwp.URLS]

    def __init__(self, *, source: Path | None = None, **options: Any) -> None:
        """Reads the file `source`, or else downloads the split from a pinned commit."""
        self._source = source
        super().__init__(file_format="parquet", **options)  # ArrayRecord is Linux-only.

    def _info(self) -> tfds.core.DatasetInfo:
        features = {name: tfds.features.Text() for name in (*_TEXT_FIELDS, "table_for_pd")}
        choices = tfds.features.Sequence(tfds.features.Text())
        return tfds.core.DatasetInfo(
            builder=self,
            description="TabMWP, by Lu et al. (ICLR 2023).",
            homepage="https://github.com/lupantech/PromptPG",
            license="CC BY-NC-SA 4.0",
            features=tfds.features.FeaturesDict(
                {**features, "choices": choices, "grade": np.int64}
            ),
            disable_shuffling=True,
        )

    def _example_writer(self) -> Any:
        return _ParquetWriter(self.info.file_format)

    def _split_generators(self, dl_manager: Any) -> dict[str, Any]:
        split = self.builder_config.name
        if self._source:
            return {split: self._generate_examples(tabmwp.read(self._source))}
        url = tabmwp.URLS[split]
        try:
            path = Path(dl_manager.download(url))
        except (OSError, tfds.download.DownloadError) as error:
            raise ValueError(
                f"{url} could not be downloaded ({type(error).__name__}). "
                "If you have the data set, name its folder with --data_root."
            ) from error
        read = tabmwp.read_tart if split == "train_answers" else tabmwp.read
        return {split: self._generate_examples(read(path))}

    def _generate_examples(self, problems: list[Problem]) -> Iterator[tuple[int, dict[str, Any]]]:
        for index, problem in enumerate(problems):
            example = {name: getattr(problem, name) or "" for name in _TEXT_FIELDS}
            example["table_for_pd"] = json.dumps(problem.table_for_pd)
            example["choices"] = list(problem.choices or [])
            example["grade"] = -1 if problem.grade is None else problem.grade
            yield index, example


def load_tabmwp(
    split: str, data_root: str | Path | None, cache_dir: str | Path | None
) -> list[Problem]:
    source = tabmwp.find(data_root, split) if data_root else None
    # TFDS never looks at its source again, so an edited file must be prepared in a new place.
    origin = hashlib.sha256(source.read_bytes()).hexdigest()[:16] if source else "downloaded"
    data_dir = caches.cache_folder(cache_dir) / "datasets" / origin
    data_dir.mkdir(parents=True, exist_ok=True)
    tfds.disable_progress_bar()
    with filelock.FileLock(data_dir / "lock"), contextlib.redirect_stdout(io.StringIO()):
        builder = Tabmwp(config=split, data_dir=data_dir, source=source)
        builder.download_and_prepare()
    return [_to_problem(example, source) for example in builder.as_data_source(split)]


def _to_problem(example: dict[str, Any], source: Path | None) -> Problem:
    record = {name: example[name].decode() or None for name in _TEXT_FIELDS}
    record["table_for_pd"] = json.loads(example["table_for_pd"])
    record["choices"] = [choice.decode() for choice in example["choices"]]
    record["grade"] = None if example["grade"] < 0 else int(example["grade"])
    if source and (image := source.parent / "tables" / f"{record['pid']}.png").exists():
        record["image_path"] = str(image.absolute())
    return Problem.from_record(record)
