"""A pretrained model's files, found by hub name or folder."""

import functools
import hashlib
import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 that many weights are stored in)
import numpy as np
import safetensors.numpy
import tokenizers

from tabmath import caches
from tabmath.networks import conversion, hub

# The values of `model_type` that our BERT and our Llama run.
ENCODERS = ("bert", "roberta", "xlm-roberta", "mpnet")
LANGUAGE_MODELS = ("llama", "qwen2", "qwen3")
# A folder's revision is a digest of these and its weights, so stored runs depend on this list.
_SMALL_FILES = [
    "config.json",
    "generation_config.json",
    "tokenizer*",
    "special_tokens_map.json",
    "chat_template.jinja",
    "vocab.*",
    "merges.txt",
    "spiece.model",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
]
_CHECKED_FILES = ["modules.json", "adapter_config.json"]  # Read only to refuse a model.
# Each is the one file of weights, or else has an index that lists its shards.
_SAFETENSORS, _PYTORCH = "model.safetensors", "pytorch_model.bin"
_VOCABULARY_FILES = ["tokenizer.json", "tokenizer.model", "spiece.model", "vocab.*"]
# By the architecture, since a checkpoint may name a class that is gone, as TAPEX's does.
_TOKENIZERS = {"t5": "T5Tokenizer", "bart": "BartTokenizer"}

_log = logging.getLogger(__name__)


class Pretrained:
    """Finds the configuration at once, so a wrong name fails early; weights come when asked for.

    With `newest` off, the hub is asked only for files that have not been downloaded yet.
    `revision` pins a commit. Weights in PyTorch's format are converted once, into `cache_dir`.
    """

    def __init__(
        self,
        name: str,
        *model_types: str,
        newest: bool = True,
        cache_dir: str | Path | None = None,
        revision: str | None = None,
    ) -> None:
        self.name, self._newest, self._cache_dir = name, newest, cache_dir
        self._is_local = Path(name).expanduser().is_dir()
        self.folder = Path(name).expanduser()
        if not self._is_local:
            self.folder = self._fetch([*_SMALL_FILES, *_CHECKED_FILES], "tokenizer.json", revision)
        self.location = str(self.folder.absolute()) if self._is_local else name
        self.config = self.read_json("config.json")
        if not self.config:
            raise ValueError(f"The model {name!r} has no config.json.")
        if (found := self.config.setdefault("model_type", model_types[0])) not in model_types:
            raise ValueError(
                f"The model {name!r} has model_type = {found!r}, and only "
                f"{' or '.join(map(repr, model_types))} is supported here."
            )
        self.require(quantization_config=None)
        if (self.folder / "adapter_config.json").exists():
            raise ValueError(
                f"The model {name!r} has an adapter_config.json. Merge the adapter first."
            )
        if revision and revision != self.revision:
            raise ValueError(f"The model {name!r} is no longer the one that was trained with.")

    def require(self, **settings: Any) -> None:
        """Refuses a variant of the architecture that our network would compute wrongly."""
        for setting, supported in settings.items():
            if (found := self.config.get(setting, supported)) != supported:
                raise ValueError(
                    f"The model {self.name!r} has {setting} = {found!r}, "
                    f"and only {supported!r} is supported here."
                )

    def read_json(self, file: str) -> Any:
        """The contents of one of the model's JSON files, or {} if it has none of that name."""
        path = self.folder / file
        try:
            return json.loads(path.read_bytes()) if path.exists() else {}
        except ValueError as error:
            raise ValueError(f"The {file} of {self.name!r} is damaged: {error}") from error

    def fetch_json(self, file: str) -> Any:
        """As `read_json`, for a file that few uses need, and that is no part of `revision`."""
        if not self._is_local:
            try:  # With a file that is sure to be there, or the hub warns that none matches.
                self._fetch(["config.json", file], file, self.revision)
            except ValueError:  # Offline, a model that was downloaded without it must still work.
                _log.warning("%s is used without its %s, which cannot be fetched.", self.name, file)
        return self.read_json(file)

    def generation_settings(self) -> dict[str, Any]:
        """Older models keep these in their configuration, and newer ones in a file of their own."""
        return self.config | self.read_json("generation_config.json")

    @functools.cached_property
    def revision(self) -> str:
        """Changes whenever the model does: its hub commit, or a digest of a folder's files."""
        if not self._is_local:
            return self.folder.name
        digest = hashlib.sha256()
        small = [path for pattern in _SMALL_FILES for path in sorted(self.folder.glob(pattern))]
        for path in small + (self._weight_files(_SAFETENSORS) or self._weight_files(_PYTORCH)):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    @property
    def has_chat_template(self) -> bool:
        """Told from the files, so that the tokenizer need not load."""
        in_settings = self.read_json("tokenizer_config.json").get("chat_template")
        return bool(in_settings) or (self.folder / "chat_template.jinja").exists()

    @functools.cached_property
    def tokenizer(self) -> Any:
        import transformers  # Takes seconds, which a run served from the cache never needs.

        # transformers would make up a vocabulary of a few tokens.
        if not any(any(self.folder.glob(pattern)) for pattern in _VOCABULARY_FILES):
            raise ValueError(f"The model {self.name!r} has no tokenizer's files.")
        kind = _TOKENIZERS.get(self.config["model_type"], "AutoTokenizer")
        return getattr(transformers, kind).from_pretrained(self.folder)

    def plain_tokenizer(self) -> tokenizers.Tokenizer:
        """With no padding or truncation. Most models have it in a file that is quick to read."""
        path = self.folder / "tokenizer.json"
        text = (
            path.read_text("utf-8") if path.exists() else self.tokenizer.backend_tokenizer.to_str()
        )
        tokenizer = tokenizers.Tokenizer.from_str(text)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def weights(self) -> dict[str, np.ndarray]:
        """Every tensor under its PyTorch name, in the type that it is stored in."""
        converted = caches.cache_folder(self._cache_dir) / "converted"
        paths = self._weight_files(_SAFETENSORS) or [
            conversion.converted(path, converted / f"{self.revision}-{path.stem}.safetensors")
            for path in self._weight_files(_PYTORCH)
        ]
        if not paths:
            raise ValueError(
                f"The model {self.name!r} has no weights: no {_SAFETENSORS} or {_PYTORCH}, and no "
                "index of shards. If it was being downloaded, that was interrupted."
            )
        return {k: v for path in paths for k, v in safetensors.numpy.load_file(path).items()}

    def _weight_files(self, whole: str) -> list[Path]:
        """Only the model's own, whatever else lies beside them."""
        index = f"{whole}.index.json"
        if not self._is_local:
            self._fetch([whole, index], whole, self.revision)
        if (self.folder / whole).exists():
            return [self.folder / whole]
        shards = sorted(set(self.read_json(index).get("weight_map", {}).values()))
        if shards and not self._is_local:
            self._fetch(shards, whole, self.revision)
        if missing := [shard for shard in shards if not (self.folder / shard).exists()]:
            raise ValueError(
                f"The model {self.name!r} lacks {missing[0]}; was its download interrupted?"
            )
        return [self.folder / shard for shard in shards]

    def _fetch(self, patterns: list[str], telling: str, revision: str | None) -> Path:
        """`telling` is a file that shows this to have been done before."""
        kept = None if self._newest else hub.downloaded(self.name, telling, revision)
        return kept or hub.download(self.name, patterns, revision)


def names_damage[Part](read: Callable[..., Part]) -> Callable[..., Part]:
    """Makes a reader of a model's files say which model is incomplete, and how."""

    @functools.wraps(read)
    def checked(model: Pretrained, *options: Any) -> Part:
        try:
            return read(model, *options)
        except KeyError as error:
            raise ValueError(f"The model {model.name!r} lacks {error}.") from error
        except safetensors.SafetensorError as error:
            raise ValueError(
                f"The weights of {model.name!r} are damaged, as by an interrupted download: {error}"
            ) from error

    return checked
