"""A trained policy with its pool, ready to choose examples."""

import dataclasses
import itertools
from collections.abc import Sequence
from pathlib import Path

import jax
import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import policy, prompts, strategies
from tabmath.promptpg.features import Encoder
from tabmath.training import checkpoints

_FILE_NAME = "selector.safetensors"
_scores = jax.jit(policy.scores)


@dataclasses.dataclass(eq=False, repr=False)
class Selector:
    params: policy.Params
    pool: Sequence[Problem]
    pool_features: np.ndarray
    encoder: Encoder
    prompt_format: str
    shot_number: int

    def select(self, problem: Problem) -> list[Problem]:
        """The best-scored examples in prompt order, the best last. Never the problem itself."""
        return self.select_many([problem])[0]

    def select_many(self, problems: Sequence[Problem]) -> list[list[Problem]]:
        """As `select` for each problem, and faster."""
        features = self.encoder(problems, self.prompt_format)
        rankings = np.argsort(
            -np.asarray(_scores(self.params, features, self.pool_features)), axis=1
        )
        selections = []
        for problem, ranking in zip(problems, rankings, strict=True):
            ranked = (self.pool[i] for i in ranking if strategies.may_show(self.pool[i], problem))
            selections.append(list(itertools.islice(ranked, self.shot_number))[::-1])
        return selections

    def prompt(self, problem: Problem) -> str:
        """The text to send."""
        return prompts.build_prompt(self.select(problem), problem, self.prompt_format)

    def save(self, folder: str | Path) -> None:
        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        metadata = {
            "model_config": self.encoder.model.location,
            "model_revision": self.encoder.model.revision,
            "prompt_format": self.prompt_format,
            "shot_number": self.shot_number,
            "pool": [example.to_record() for example in self.pool],
        }
        arrays = {"params": self.params, "pool_features": self.pool_features}
        checkpoints.save(folder / _FILE_NAME, arrays, metadata)

    @classmethod
    def load(
        cls,
        folder: str | Path,
        *,
        model_config: str | None = None,
        cache_dir: str | Path | None = None,
    ) -> "Selector":
        """From a run folder. `model_config` says where the encoder is, if its folder has moved."""
        path = Path(folder).expanduser() / _FILE_NAME
        if not path.is_file():
            raise ValueError(f"{folder} holds no trained selector: there is no {_FILE_NAME} in it.")
        arrays, stored = checkpoints.load(path)
        encoder = Encoder(model_config or stored["model_config"], cache_dir)
        pool = [Problem.from_record(record) for record in stored["pool"]]
        prompt_format, features = stored["prompt_format"], arrays["pool_features"]
        if encoder.model.revision != stored["model_revision"]:
            # A new commit or a copy is fine, as long as it computes what the policy was trained on.
            found = encoder(pool[:1], prompt_format)[0]
            if found.shape != features[0].shape or not np.allclose(found, features[0], atol=1e-2):
                raise ValueError(
                    f"{encoder.model.name} is not the encoder that {folder} trained on."
                )
        return cls(arrays["params"], pool, features, encoder, prompt_format, stored["shot_number"])
