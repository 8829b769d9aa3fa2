"""A T5 or a BART with its tokenizer, ready to answer problems."""

import dataclasses
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import tokenizers

from tabmath import formats, progress
from tabmath.data import own
from tabmath.networks import bart_weights, packing, t5_weights
from tabmath.networks.encoder_decoder import Config
from tabmath.networks.pretrained import Pretrained, names_damage
from tabmath.problems import Problem
from tabmath.seq2seq import generation, inputs
from tabmath.seq2seq.generation import Rules
from tabmath.seq2seq.settings import BEAM_SIZE, MAX_TOKENS
from tabmath.training import checkpoints

_READERS = {"t5": t5_weights.read, "bart": bart_weights.read}
_ROW_TOKENS = 384  # Longer sources go in rows of the model's own limit.
_MOST_SLOTS = 8  # Sources in a row.
_BATCH_TOKENS = 3072


class Answer(NamedTuple):
    text: str
    given: inputs.Input
    cut_off: bool  # It ran into the token limit.


@dataclasses.dataclass(eq=False, repr=False)
class Model:
    name: str
    config: Config
    params: dict[str, Any]
    tokenizer: tokenizers.Tokenizer
    rules: Rules
    trained_on: frozenset[int] = frozenset()  # The problems' fingerprints.
    tuned_on: frozenset[int] = frozenset()

    @classmethod
    def pretrained(cls, name: str, cache_dir: str | Path | None = None) -> "Model":
        """By hub name or folder. Weights in PyTorch's format are converted, in `cache_dir`."""
        files = Pretrained(name, *_READERS, cache_dir=cache_dir)
        config, params = _READERS[files.config["model_type"]](files)
        return cls(name, config, params, files.plain_tokenizer(), _rules(files))

    def read(self, problems: Sequence[Problem], limit: int | None = None) -> list[inputs.Input]:
        """The inputs, with tables cut to fit `limit` tokens or else the model's own limit."""
        config, read = self.config, []
        limit = min(limit or config.context_size, config.context_size)
        for problem in problems:
            read.append(inputs.read(problem, config.family, self.tokenizer, limit))
            if (length := len(read[-1].tokens)) > config.context_size:
                raise ValueError(
                    f"{problem.name} has {length:,} tokens even without its table, and the model "
                    f"reads at most {config.context_size:,}."
                )
        return read

    def answer(
        self, problems: Sequence[Problem], beam_size: int = BEAM_SIZE, max_tokens: int = MAX_TOKENS
    ) -> list[Answer]:
        """With one beam, it takes the likeliest token at each step."""
        read = self.read(own.as_problems(problems))
        outputs = self.generate([each.tokens for each in read], beam_size, max_tokens)

        def is_cut_off(tokens: list[int]) -> bool:
            ended = tokens[-1] == self.rules.end_token and not self.rules.forces_end
            return len(tokens) == max_tokens and not ended

        return [
            Answer(self.tokenizer.decode(tokens).strip(), given, is_cut_off(tokens))
            for given, tokens in zip(read, outputs, strict=True)
        ]

    def check_limits(self, beam_size: int, max_tokens: int) -> None:
        if not (beam_size > 0 and 0 < max_tokens <= self.config.context_size):
            most = self.config.context_size
            raise ValueError(f"Need beam_size above 0, and max_tokens from 1 to {most:,}.")

    def generate(
        self, sources: Sequence[list[int]], beam_size: int = BEAM_SIZE, max_tokens: int = MAX_TOKENS
    ) -> list[list[int]]:
        """The tokens that follow the start token, for each source."""
        self.check_limits(beam_size, max_tokens)
        rules = dataclasses.replace(self.rules, beam_size=beam_size, max_tokens=max_tokens)
        sizes = np.array([(len(source), 1) for source in sources], int).reshape(-1, 2)
        lengths = np.where(sizes[:, 0] <= _ROW_TOKENS, _ROW_TOKENS, self.config.context_size)
        outputs: list[list[int]] = [[] for _ in sources]
        with progress.bar(desc="Answering", total=len(sources), unit="problem", delay=2) as bar:
            for length in np.unique(lengths).tolist():
                items = np.flatnonzero(lengths == length)
                slots = min(round(length / sizes[items, 0].mean()), _MOST_SLOTS, len(items))
                rows = packing.pack(sizes, (length, slots), items.tolist())
                count = min(max(_BATCH_TOKENS // length, 1), len(rows))
                for some in map(list, itertools.batched(rows, count)):
                    source = packing.lay_out(sources, some, (count, length))
                    found = generation.generate(self.config, self.params, rules, source, slots)
                    for row, row_found in zip(some, found, strict=False):
                        for item, tokens in zip(row, row_found, strict=False):
                            outputs[item] = tokens[tokens >= 0].tolist()
                        bar.update(len(row))
        return outputs

    def save(self, folder: str | Path) -> None:
        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        settings = {name: dataclasses.asdict(getattr(self, name)) for name in ("config", "rules")}
        metadata: dict[str, Any] = {
            "name": self.name,
            "tokenizer": self.tokenizer.to_str(),
            **settings,
        }
        metadata |= {"trained_on": sorted(self.trained_on), "tuned_on": sorted(self.tuned_on)}
        checkpoints.save(folder / formats.SEQ2SEQ_FILE, self.params, metadata)

    @classmethod
    def load(cls, folder: str | Path) -> "Model":
        """From a run folder, which needs nothing of the pretrained model."""
        path = Path(folder).expanduser() / formats.SEQ2SEQ_FILE
        if not path.is_file():
            raise ValueError(f"{folder} holds no fine-tuned model: there is no {path.name} in it.")
        params, stored = checkpoints.load(path)
        config, rules = Config(**stored["config"]), Rules(**stored["rules"])
        tokenizer = tokenizers.Tokenizer.from_str(stored["tokenizer"])
        known = (frozenset(stored[name]) for name in ("trained_on", "tuned_on"))
        return cls(stored["name"], config, jax.device_put(params), tokenizer, rules, *known)


@names_damage
def _rules(files: Pretrained) -> Rules:
    stored = files.generation_settings()
    is_t5 = stored["model_type"] == "t5"
    ends = np.ravel(stored.get("eos_token_id", 1 if is_t5 else 2)).tolist()
    if ends[1:] or stored.get("early_stopping") == "never":
        raise ValueError(f"The model {files.name!r} has several end tokens, or never stops early.")
    penalty = stored.get("length_penalty")
    return Rules(
        start_token=stored.get("decoder_start_token_id", 0 if is_t5 else 2),
        end_token=ends[0],
        first_token=stored.get("forced_bos_token_id"),
        forces_end=stored.get("forced_eos_token_id") is not None,
        no_repeat=stored.get("no_repeat_ngram_size") or 0,
        length_penalty=1.0 if penalty is None else penalty,
        early_stopping=is_t5 or stored.get("early_stopping") is True,  # As the paper ran each.
    )
