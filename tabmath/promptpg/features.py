"""The frozen features that the policy sees."""

import contextlib
import copy
import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from tabmath import caches
from tabmath.llm import Client
from tabmath.networks import sentence_settings
from tabmath.networks.text_encoder import TextEncoder
from tabmath.problems import Problem
from tabmath.promptpg import prompts

type Embed = Callable[[list[str]], Any]  # Returns a vector for each text.
type Source = str | Client | Embed

_PROBE = "Question: Ann has 3 apples and buys 4 more. How many does she have?"
_TELLING_FEATURES = 4


class Encoder:
    """Encodes problems as a prompt's last block.

    Args:
        model_config: A hub name or folder; a `llm.Client` of a server's embedding model; or any
            function from a list of texts to their vectors.
        cache_dir: With it, a named model encodes each text only once, ever. A client has its own
            cache. A function is never cached, since nothing would show that it had changed.
        prefix: Goes before every text. By default, the one that a named model expects.
    """

    def __init__(
        self, model_config: Source, cache_dir: str | Path | None = None, prefix: str | None = None
    ) -> None:
        self._cache_path: Path | None = None
        self._embed: Embed
        self._has_own_prefix = prefix is None
        self.base_url: str | None = None
        if isinstance(model_config, Client):
            self.kind, self.name = "server", model_config.settings.engine
            self._embed, self.base_url = model_config.embed, model_config.source
        elif callable(model_config):
            # Not its repr, which can show a key among a partial function's arguments.
            name = getattr(model_config, "__qualname__", type(model_config).__qualname__)
            self.kind, self.name, self._embed = "function", name, model_config
        else:
            self._embed = self._network = TextEncoder(str(model_config), cache_dir=cache_dir)
            self.kind, self.name = "model", self._network.model.location
            if cache_dir:
                self._cache_path = Path(cache_dir).expanduser() / "features.sqlite"
            if prefix is None:
                prefix = sentence_settings.prefix(self._network.model)
        self.prefix = prefix or ""

    def __call__(self, problems: Sequence[Problem], prompt_format: str) -> np.ndarray:
        """Returns [problems, features]."""
        if not problems:
            return np.zeros((0, self._width), np.float32)
        unsolved = prompts.without_gold_solution(prompt_format)  # The policy never sees one.
        texts = [self.prefix + prompts.problem_block(problem, unsolved) for problem in problems]
        distinct = list(dict.fromkeys(texts))
        vectors = self._through_cache(distinct) if self._cache_path else self._vectors(distinct)
        places = {text: place for place, text in enumerate(distinct)}
        return vectors[[places[text] for text in texts]]

    @property
    def revision(self) -> str:
        """Tells one encoder from another. A function is also known by what it computes."""
        if self.kind == "model":
            return self._network.model.revision
        if self.kind == "server":
            return caches.digest([self.base_url, self.name, self._width])
        # Which features are largest, since their values differ by rounding between machines.
        largest = np.argsort(-np.abs(self._probed), kind="stable")[:_TELLING_FEATURES]
        return caches.digest([self.name, self._width, sorted(largest.tolist())])

    @property
    def identity(self) -> str:
        """With the prefix, for a run's digest."""
        return f"{self.revision} {self.prefix}" if self.prefix else self.revision

    def before_prefixes(self) -> Self:
        """As it was in releases that did not look for a model's prefix."""
        return self.with_prefix("") if self._has_own_prefix else self

    def with_prefix(self, prefix: str) -> Self:
        changed = copy.copy(self)
        changed.prefix = prefix
        return changed

    def record(self) -> dict[str, Any]:
        """What a selector's file says of it, which is never code or a key."""
        return {
            "model_config": self.name,
            "model_revision": self.revision,
            "encoder_kind": self.kind,
            "encoder_url": self.base_url,
            "encoder_prefix": self.prefix,
        }

    @functools.cached_property
    def _probed(self) -> np.ndarray:
        return self._vectors([_PROBE])[0]

    @property
    def _width(self) -> int:
        return self._network.config.width if self.kind == "model" else len(self._probed)

    def _vectors(self, texts: list[str]) -> np.ndarray:
        returned, fault = self._embed(list(texts)), f"The encoder {self.name} must give"
        try:
            vectors = np.array(returned, np.float32)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{fault} vectors of numbers, all of one length: {error}") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.shape[1]:
            wanted = f"one vector for each of {len(texts):,} texts"
            raise ValueError(f"{fault} {wanted}, not an array of shape {vectors.shape}.")
        if not np.isfinite(vectors).all():
            raise ValueError(f"{fault} finite numbers, not NaN or infinity.")
        return vectors

    def _through_cache(self, texts: list[str]) -> np.ndarray:
        assert self._cache_path
        keys = [caches.digest([self.revision, text]) for text in texts]
        with contextlib.closing(caches.Cache(self._cache_path)) as cache:
            new = [place for place, found in enumerate(cache.get_many(keys)) if found is None]
            encoded = zip(new, self._vectors([texts[place] for place in new]), strict=True)
            cache.add({keys[place]: vector.tobytes() for place, vector in encoded})
            stored = b"".join(found or b"" for found in cache.get_many(keys))
        return np.frombuffer(stored, np.float32).reshape(len(texts), self._width)


def stored_encoder(
    record: Mapping[str, Any], given: Encoder | Source | None, cache_dir: str | Path | None
) -> Encoder:
    """The one that `record` names, or else `given`, with the prefix that was trained with.

    A file alone runs no code and sends no text to a server, so those two must be given.
    """
    kind, name = record.get("encoder_kind", "model"), record["model_config"]
    if given is None and kind == "function":
        raise ValueError(
            f"This selector's encoder is the Python function {name}, and a file holds no code. "
            "Pass the function, as in Selector.load(folder, encoder=function)."
        )
    if given is None and kind == "server":
        url = record["encoder_url"]
        raise ValueError(
            f"This selector's encoder is {name} at {url}. Pass Selector.load its client, as in "
            f"encoder=llm.Client(llm.ModelSettings({name!r}, {url!r})), or give --encoder_url."
        )
    prefix = record.get("encoder_prefix", "")
    if isinstance(given, Encoder):
        return given.with_prefix(prefix)
    return Encoder(name if given is None else given, cache_dir, prefix)


def are_alike(found: np.ndarray, stored: np.ndarray) -> bool:
    """Whether two encoders' features differ by no more than rounding, whatever their scale."""
    if found.shape != stored.shape or not np.allclose(found, stored, atol=1e-2):
        return False
    return bool(np.linalg.norm(found - stored) <= 0.05 * np.linalg.norm(stored))
