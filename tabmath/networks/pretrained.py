"""A pretrained model's files, found by hub name or folder."""

import functools
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import huggingface_hub.utils
import ml_dtypes  # noqa: F401 (teaches NumPy the bfloat16 that many weights are stored in)
import numpy as np
import safetensors.numpy
import tokenizers
from huggingface_hub.errors import HFValidationError

from tabmath import caches
from tabmath.networks import conversion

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
_WEIGHT_FILES = "model*.safetensors"
_VOCABULARY_FILES = ["tokenizer.json", "tokenizer.model", "spiece.model", "vocab.*"]
_PYTORCH_FILES = "pytorch_model*.bin"
# By the architecture, since a checkpoint may name a class that is gone, as TAPEX's does.
_TOKENIZERS = {"t5": "T5Tokenizer", "bart": "BartTokenizer"}

Part = TypeVar("Part")


class _SlowDownloadsOnly(huggingface_hub.utils.tqdm):
    """The hub would draw a bar even to find that it has every file already."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{**options, "delay": 1})


class Pretrained:
    """Finds the configuration at once, so a wrong name fails early; weights come when asked for.

    With `newest` off, the hub is asked only for files that have not been downloaded yet.
    Weights in PyTorch's format are converted once, into `cache_dir`.
    """

    def __init__(
        self, name: str, *model_types: str, newest: bool = True, cache_dir: str | Path | None = None
    ) -> None:
        self.name, self._newest, self._cache_dir = name, newest, cache_dir
        self._is_local = Path(name).expanduser().is_dir()
        self.folder = Path(name).expanduser() if self._is_local else self._download(_SMALL_FILES)
        self.location = str(self.folder.absolute()) if self._is_local else name
        self.config = self.read_json("config.json")
        if not self.config:
            raise ValueError(f"The model {name!r} has no config.json.")
        if (found := self.config.setdefault("model_type", model_types[0])) not in model_types:
            raise ValueError(
                f"The model {name!r} has model_type = {found!r}, and only "
                f"{' or '.join(map(repr, model_types))} is supported here."
            )

    def require(self, **settings: Any) -> None:
        """Refuses a variant of the architecture that our network would compute wrongly."""
        for setting, supported in settings.items():
            if (found := self.config.get(setting, supported)) != supported:
                raise ValueError(
                    f"The model {self.name!r} has {setting} = {found!r}, "
                    f"and only {supported!r} is supported here."
                )

    def read_json(self, file: str) -> dict[str, Any]:
        """The contents of one of the model's JSON files, or {} if it has none of that name."""
        path = self.folder / file
        return json.loads(path.read_bytes()) if path.exists() else {}

    def generation_settings(self) -> dict[str, Any]:
        """Older models keep these in their configuration, and newer ones in a file of their own."""
        return self.config | self.read_json("generation_config.json")

    @functools.cached_property
    def revision(self) -> str:
        """Changes whenever the model does: its hub commit, or a digest of a folder's files."""
        if not self._is_local:
            return self.folder.name
        digest = hashlib.sha256()
        weights = _WEIGHT_FILES if any(self.folder.glob(_WEIGHT_FILES)) else _PYTORCH_FILES
        for pattern in [*_SMALL_FILES, weights]:
            for path in sorted(self.folder.glob(pattern)):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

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
        paths = self._weight_files(_WEIGHT_FILES) or [
            conversion.converted(path, converted / f"{self.revision}-{path.stem}.safetensors")
            for path in self._weight_files(_PYTORCH_FILES)
        ]
        if not paths:
            raise ValueError(
                f"The model {self.name!r} has no weights in safetensors or PyTorch format."
            )
        return {k: v for path in paths for k, v in safetensors.numpy.load_file(path).items()}

    def _weight_files(self, pattern: str) -> list[Path]:
        folder = self.folder if self._is_local else self._download([pattern], self.revision)
        return sorted(folder.glob(pattern))

    def _download(self, patterns: list[str], revision: str | None = None) -> Path:
        wanted = "model.safetensors" if revision else "tokenizer.json"
        try:
            if not self._newest:
                kept = huggingface_hub.try_to_load_from_cache(self.name, wanted, revision=revision)
                if isinstance(kept, str) and Path(kept).with_name("config.json").exists():
                    return Path(kept).parent
            return Path(
                huggingface_hub.snapshot_download(
                    self.name,
                    revision=revision,
                    allow_patterns=patterns,
                    tqdm_class=_SlowDownloadsOnly,
                )
            )
        except (OSError, HFValidationError) as error:
            raise ValueError(
                f"The model {self.name!r} is not a folder, and could not be fetched from the "
                f"Hugging Face hub: {str(error).strip().splitlines()[0]}"
            ) from error


def names_damage(read: Callable[..., Part]) -> Callable[..., Part]:
    """Makes a reader of a model's files say which model is incomplete, and how."""

    @functools.wraps(read)
    def checked(model: Pretrained, *options: Any) -> Part:
        try:
            return read(model, *options)
        except KeyError as error:
            raise ValueError(f"The model {model.name!r} lacks {error}.") from error
        except safetensors.SafetensorError as error:
            raise ValueError(f"The weights of {model.name!r} are damaged: {error}") from error

    return checked
