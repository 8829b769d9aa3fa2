"""A trained policy with its pool, ready to choose examples."""

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tabmath import answers
from tabmath.answers import replies
from tabmath.data import fields, own
from tabmath.domains import Solution
from tabmath.problems import Problem
from tabmath.promptpg import (
    judges,
    pairs,
    policy,
    programs,
    prompts,
    reranker,
    similarity,
    spaces,
    stored,
    strategies,
    templates,
)
from tabmath.promptpg.features import Encoder, Source
from tabmath.promptpg.style import Style
from tabmath.promptpg.validation import Check

_LOOKED_AT = 500  # Of the best examples, for ones that are distinct and fit.

type Asked = Problem | str | Mapping[str, Any]  # A problem, its question, or its columns.
type Count = Callable[[str], int]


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
    template: prompts.Template | None = None  # Writes the prompts, in place of `prompt_format`.
    check: Check | None = None  # Whether learning helped, if our method trained it.
    spent: dict[str, int] | None = None  # Training's calls, prompt_tokens and reply_tokens.
    escape_line_breaks: bool = False  # Solutions on one line, for a model that continues text.
    chat_turns: bool | None = None  # Whether its training sent `messages`, or else `prompt`.
    system_prompt: str | None = None
    columns: dict[str, str] | None = None  # By which it reads a dictionary or a frame.
    reward: str | None = None  # What trained it: a built-in reward, "own", or None for the scorer.

    def __post_init__(self) -> None:
        if self.shot_number < 0:
            raise ValueError(f"shot_number cannot be negative, and is {self.shot_number}.")
        self._embedded = spaces.of_examples(
            self.params, self.pool, self.pool_features, self.prompt_format
        )
        self._profiles: dict[int, pairs.Profile] = {}  # Of the examples that have been shortlisted.

    @classmethod
    def nearest(
        cls,
        pool: own.Problems,
        encoder: Encoder,
        prompt_format: str | None = None,
        shot_number: int = 2,
        template: templates.AnyTemplate | None = None,
        *,
        columns: fields.Columns | None = None,
        system_prompt: str | None = None,
    ) -> "Selector":
        """One that has learned nothing, and takes the examples with the highest cosine.

        The format is by default TQ-SA, or plain for a pool with no solutions.
        """
        columns = fields.parse(columns)
        pool = own.read(pool, columns, templated=bool(template))
        lacks_solutions = pool and not (callable(template) or any(e.solution for e in pool))
        prompt_format = prompt_format or (prompts.PLAIN if lacks_solutions else "TQ-SA")
        given = encoder, prompt_format, shot_number, templates.resolved(template)
        selector = cls({}, [], encoder([], prompt_format), *given)
        selector.columns, selector.system_prompt = columns or None, system_prompt
        selector.add(prompts.showable(pool, prompt_format))
        return selector

    @property
    def title(self) -> str:
        """What reports call it."""
        return "PromptPG" if "h" in self.params else "Selector"

    @property
    def notes(self) -> list[str]:
        """What reports say of its training."""
        spent = [f"Training used {self.spent['calls']:,} calls."] if self.spent else []
        return [str(self.check), *spent] if self.check else spent

    def add(self, examples: own.Problems) -> None:
        """With no training, since the policy scores any example by its text."""
        examples = own.as_problems(examples, self.columns)
        prompts.check_examples(self._style.text, examples, max(self.shot_number, 1))
        features = self.encoder(examples, self.prompt_format)
        embedded = spaces.of_examples(
            self.params, examples, features, self.prompt_format, len(self.pool)
        )
        self.pool = [*self.pool, *examples]
        self.pool_features = np.vstack([self.pool_features, features])
        self._embedded = np.vstack([self._embedded, embedded])

    def select(
        self, problem: Asked, max_tokens: int | None = None, count_tokens: Count = _bytes
    ) -> list[Problem]:
        """Chooses examples for one problem, and never the problem itself.

        Args:
            problem: A `Problem`, which needs no answer; its question; or a dictionary of columns.
            max_tokens: An example is passed over if it would take the whole prompt past this.
            count_tokens: Counts a text's tokens. By default, every byte is one.

        Returns:
            Up to `shot_number` examples in prompt order, the best last.
        """
        return self.select_many([problem], max_tokens, count_tokens)[0]

    def select_many(
        self,
        problems: own.Problems,
        max_tokens: int | None = None,
        count_tokens: Count = _bytes,
    ) -> list[list[Problem]]:
        """As `select` for each problem, and faster."""
        return [self._shown(picks) for picks in self.places(problems, max_tokens, count_tokens)]

    def places(
        self,
        problems: own.Problems,
        max_tokens: int | None = None,
        count_tokens: Count = _bytes,
    ) -> list[list[int]]:
        """As `select_many`, but the examples' places in the pool, the best first."""
        problems = own.as_problems(problems, self.columns)

        def fits(picks: list[int], problem: Problem) -> bool:
            if max_tokens is None:
                return True
            return count_tokens(self._style.text(self._shown(picks), problem)) <= max_tokens

        if too_long := [problem for problem in problems if not fits([], problem)]:
            raise ValueError(f"{too_long[0].name} alone has more than {max_tokens:,} tokens.")
        if not (self.shot_number and self.pool):
            return [[] for _ in problems]
        features = self.encoder(problems, self.prompt_format)
        embedded = spaces.of_problems(self.params, problems, features)
        scores = similarity.products(embedded, self._embedded)
        return [self._best(*each, fits) for each in zip(problems, features, scores, strict=True)]

    def _leading(
        self, problem: Problem, features: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The places of the best examples, and their scores once the shortlist is reranked."""
        count = min(_LOOKED_AT + self.shot_number, len(scores))
        leading = np.sort(np.argpartition(-scores, count - 1)[:count])
        scores, weights = scores[leading], spaces.pair_weights(self.params)
        if weights.any():
            listed = np.argsort(-scores, kind="stable")[: reranker.SHORTLIST]
            asked = pairs.profile(problem, features, self.prompt_format)
            found = pairs.features(asked, [*map(self._profile, leading[listed].tolist())])
            gains = found @ weights
            scores[listed] += gains - gains.min()  # So none falls behind the unlisted.
        return leading, scores

    def _profile(self, place: int) -> pairs.Profile:
        if place not in self._profiles:
            given = self.pool[place], self.pool_features[place], self.prompt_format
            self._profiles[place] = pairs.profile(*given)
        return self._profiles[place]

    def _best(
        self, problem: Problem, features: np.ndarray, scores: np.ndarray, fits: Callable
    ) -> list[int]:
        leading, scores = self._leading(problem, features, scores)
        picks, seen = list[int](), {strategies.identity(problem)}
        for _ in leading:
            best = scores.argmax()
            scores[best], place = -np.inf, int(leading[best])
            identity = strategies.identity(self.pool[place])
            if identity not in seen and fits([*picks, place], problem):
                picks.append(place)
                seen.add(identity)
                if len(picks) == self.shot_number:
                    break
                scores -= spaces.repetition(
                    self.params, self._embedded, leading, place, self.prompt_format
                )
        return picks

    def _shown(self, picks: list[int]) -> list[Problem]:
        return [self.pool[place] for place in reversed(picks)]

    @property
    def _style(self) -> Style:
        given = self.prompt_format, self.template, False, self.escape_line_breaks
        return Style(*given, system_prompt=self.system_prompt)

    def prompt(
        self, problem: Asked, max_tokens: int | None = None, count_tokens: Count = _bytes
    ) -> str:
        """The text to send to a model that continues text. Arguments are as for `select`."""
        problem = own.as_problem(problem, self.columns)
        return self._style.text(self.select(problem, max_tokens, count_tokens), problem)

    def messages(
        self, problem: Asked, max_tokens: int | None = None, count_tokens: Count = _bytes
    ) -> list[dict[str, str]]:
        """The messages to send to a chat model: any system prompt, the examples, the problem.

        Arguments are as for `select`. The tokens that are counted are those of `prompt`.
        """
        problem = own.as_problem(problem, self.columns)
        return self._style.turns(self.select(problem, max_tokens, count_tokens), problem).messages

    def answer(self, problem: Asked, reply: str) -> str | None:
        """The answer in a model's reply, or None. A program is repaired and run; see `run`.

        After the reward label, it is one of the pool's labels; after json, the object's text.
        """
        problem, words = own.as_problem(problem, self.columns), replies.own_words(reply).strip()
        if self.prompt_format == prompts.PROGRAMS:
            return self.run(problem, reply).answer
        if self.reward == "label":
            return judges.read_label(reply, dict.fromkeys(str(e.answer) for e in self.pool))
        if self.reward == "json":
            found = judges.read_object(words)
            return None if found is None else json.dumps(found, ensure_ascii=False)
        if self.prompt_format == prompts.PLAIN and not problem.choices:
            return words or None
        return answers.read(reply, problem.choices)

    def run(self, problem: Asked, reply: str) -> Solution:
        """Runs the program in a reply exactly, or else the nearest one that is valid.

        Args:
            problem: Its answer, if it has one, is not read.
            reply: The model's text, which is parsed and never evaluated.

        Returns:
            The `answer`, the program that gave it as `expression`, and its `steps`. With no answer,
            the last step says why.
        """
        return programs.run(own.as_problem(problem, self.columns), reply)

    def save(self, folder: str | Path) -> None:
        stored.save(self, folder)

    @classmethod
    def load(
        cls,
        folder: str | Path,
        *,
        model_config: str | None = None,
        encoder: Encoder | Source | None = None,
        cache_dir: str | Path | None = None,
        template: templates.AnyTemplate | None = None,
    ) -> "Selector":
        """From a run folder. `model_config` says where the encoder is, if its folder has moved.

        `encoder` is needed if that was a function or a server's client.
        """
        source = model_config if encoder is None else encoder
        return cls(**stored.load(folder, source, cache_dir, template))
