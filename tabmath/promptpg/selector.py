"""A trained policy with its pool, ready to choose examples."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from tabmath.problems import Problem
from tabmath.promptpg import policy, prompts, strategies
from tabmath.promptpg.features import Encoder
from tabmath.training import checkpoints

_FILE_NAME = "selector.safetensors"
_LOOKED_AT = 500  # Of the best examples, for ones that are distinct and fit.
_BLOCK = 64  # Problems that are scored together, which bounds the memory.

Count = Callable[[str], int]


def _bytes(text: str) -> int:
    """No tokenizer's count is higher."""
    return len(text.encode())


@dataclasses.dataclass(eq=False, repr=False)
class Selector:
    params: policy.Params
    pool: Sequence[Problem]
    pool_features: np.ndarray
    encoder: Encoder
    prompt_format: str
    shot_number: int

    def __post_init__(self) -> None:
        if self.shot_number < 0:
            raise ValueError(f"shot_number cannot be negative, and is {self.shot_number}.")
        self._embedded = policy.embed(self.params, self.pool_features)

    @classmethod
    def nearest(
        cls,
        pool: Sequence[Problem],
        encoder: Encoder,
        prompt_format: str = "TQ-SA",
        shot_number: int = 2,
    ) -> "Selector":
        """One that has learned nothing, and takes the examples with the highest cosine."""
        selector = cls({}, [], encoder([], prompt_format), encoder, prompt_format, shot_number)
        selector.add(pool)
        return selector

    def add(self, examples: Sequence[Problem]) -> None:
        """With no training, since the policy scores any example by its text."""
        for example in examples:  # One that cannot be shown is refused now.
            prompts.example_block(example, self.prompt_format)
        features = self.encoder(examples, self.prompt_format)
        self.pool = [*self.pool, *examples]
        self.pool_features = np.vstack([self.pool_features, features])
        self._embedded = np.vstack([self._embedded, policy.embed(self.params, features)])

    def select(
        self, problem: Problem, max_tokens: int | None = None, count_tokens: Count = _bytes
    ) -> list[Problem]:
        """The best-scored examples in prompt order, the best last. Never the problem itself.

        An example is passed over if it would take the whole prompt past `max_tokens`.
        """
        return self.select_many([problem], max_tokens, count_tokens)[0]

    def select_many(
        self,
        problems: Sequence[Problem],
        max_tokens: int | None = None,
        count_tokens: Count = _bytes,
    ) -> list[list[Problem]]:
        """As `select` for each problem, and faster."""

        def fits(examples: list[Problem], problem: Problem) -> bool:
            if max_tokens is None:
                return True
            text = prompts.build_prompt(examples, problem, self.prompt_format)
            return count_tokens(text) <= max_tokens

        if too_long := [problem for problem in problems if not fits([], problem)]:
            raise ValueError(f"{too_long[0].name} alone has more than {max_tokens:,} tokens.")
        if not self.shot_number:
            return [[] for _ in problems]
        embedded = policy.embed(self.params, self.encoder(problems, self.prompt_format))
        blocks = np.split(embedded, range(_BLOCK, len(embedded), _BLOCK))
        scores = (row for block in blocks for row in block @ self._embedded.T)
        return [self._best(*each, fits) for each in zip(problems, scores, strict=True)]

    def _best(self, problem: Problem, scores: np.ndarray, fits: Callable) -> list[Problem]:
        count = min(_LOOKED_AT + self.shot_number, len(scores))
        leading = np.sort(np.argpartition(-scores, count - 1)[:count])
        chosen, seen = list[Problem](), {strategies.identity(problem)}
        for index in leading[np.argsort(-scores[leading], kind="stable")]:
            example, identity = self.pool[index], strategies.identity(self.pool[index])
            if identity not in seen and fits([example, *chosen], problem):
                chosen.insert(0, example)
                seen.add(identity)
                if len(chosen) == self.shot_number:
                    break
        return chosen

    def prompt(
        self, problem: Problem, max_tokens: int | None = None, count_tokens: Count = _bytes
    ) -> str:
        """The text to send."""
        examples = self.select(problem, max_tokens, count_tokens)
        return prompts.build_prompt(examples, problem, self.prompt_format)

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
        return cls(
            arrays.get("params", {}), pool, features, encoder, prompt_format, stored["shot_number"]
        )
