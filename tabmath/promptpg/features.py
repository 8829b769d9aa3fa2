"""The frozen features that the policy sees."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tabmath import caches
from tabmath.networks.text_encoder import TextEncoder
from tabmath.problems import Problem
from tabmath.promptpg import prompts


class Encoder:
    """Encodes problems as a prompt's last block. With a `cache_dir`, each text only once, ever."""

    def __init__(self, model_config: str, cache_dir: str | Path | None = None) -> None:
        self._encode = TextEncoder(model_config, cache_dir=cache_dir)
        self._cache_path = Path(cache_dir).expanduser() / "features.sqlite" if cache_dir else None
        self.model = self._encode.model

    def __call__(self, problems: Sequence[Problem], prompt_format: str) -> np.ndarray:
        """Returns [problems, features]."""
        unsolved = prompts.without_gold_solution(prompt_format)  # The policy never sees one.
        texts = [prompts.problem_block(problem, unsolved) for problem in problems]
        distinct = list(dict.fromkeys(texts))
        vectors = self._through_cache(distinct) if self._cache_path else self._encode(distinct)
        places = {text: place for place, text in enumerate(distinct)}
        return vectors[[places[text] for text in texts]]

    def _through_cache(self, texts: list[str]) -> np.ndarray:
        assert self._cache_path
        keys = [caches.digest([self.model.revision, text]) for text in texts]
        with contextlib.closing(caches.Cache(self._cache_path)) as cache:
            new = [place for place, found in enumerate(cache.get_many(keys)) if found is None]
            encoded = zip(new, self._encode([texts[place] for place in new]), strict=True)
            cache.add({keys[place]: vector.tobytes() for place, vector in encoded})
            stored = b"".join(found or b"" for found in cache.get_many(keys))
        return np.frombuffer(stored, np.float32).reshape(len(texts), self._encode.config.width)
