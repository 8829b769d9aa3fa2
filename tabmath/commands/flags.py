"""Flags that mean the same in every command that has them."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from absl import flags

from tabmath import data

_OF_A_HOST = {"distributed", "coordinator_address", "num_processes", "process_id"}
# These say where and how fast a run happens, not what it finds, so a resumed run may change them.
_OPERATIONAL = {
    *("ckpt_root", "label", "cache_dir", "data_root"),
    *("api_key_env", "concurrency", "timeout", "dry_run"),
    *_OF_A_HOST,
}

DRAWN_STRATEGIES = (
    *("random", "nearest", "question_type", "answer_type", "grade", "most_cells", "most_words"),
)


class Flags(flags.FlagValues):
    """One command's flags."""

    if TYPE_CHECKING:  # absl's own annotation allows no value at all.

        def __setattr__(self, name: str, value: Any) -> Any: ...

    def add(self, name: str, kind: Any, default: Any, purpose: str, **limits: Any) -> None:
        """`kind` is a type, or the allowed texts."""
        options = {"flag_values": self, "module_name": "tabmath", **limits}
        if isinstance(kind, type):
            define: Any = {
                str: flags.DEFINE_string,
                int: flags.DEFINE_integer,
                float: flags.DEFINE_float,
                bool: flags.DEFINE_boolean,
                list: flags.DEFINE_list,
            }[kind]
            define(name, default, purpose, **options)
        else:
            flags.DEFINE_enum(name, default, list(kind), purpose, **options)

    def add_repeated(self, name: str, purpose: str) -> None:
        flags.DEFINE_multi_string(name, None, purpose, flag_values=self, module_name="tabmath")

    def default_to(self, **defaults: Any) -> None:
        """Sets those of these flags that the user left out."""
        for name, value in defaults.items():
            if not self[name].present:
                setattr(self, name, list(value) if isinstance(value, tuple) else value)

    def fill[Settings](self, settings: type[Settings]) -> Settings:
        """A dataclass whose fields are named after flags."""
        fields = dataclasses.fields(settings)  # type: ignore[arg-type]
        return settings(**{field.name: self[field.name].value for field in fields})

    def settings(self) -> dict[str, Any]:
        """The values that affect a run's results."""
        return {name: self[name].value for name in sorted(self) if name not in _OPERATIONAL}

    def defaults(self) -> dict[str, Any]:
        return {name: self[name].default for name in self}

    def names_hosts(self) -> bool:
        return any(self[name].value for name in _OF_A_HOST if name in self)

    def as_flagfile(self) -> str:
        lines = (self[name].serialize() for name in sorted(self) if name not in _OF_A_HOST)
        return "".join(f"{line}\n" for line in lines if line)


def add_data_flags(values: Flags, dataset: str) -> None:
    values.add("dataset", data.DATASETS, dataset, "A known set; sample is synthetic.")
    values.add("data_root", str, None, "A folder that holds the set. Without it, it is downloaded.")
    add_cache_flag(values)


def add_file_flags(values: Flags) -> None:
    values.add("data_file", str, None, "In place of a set: problems in CSV, .xlsx or JSON.")
    values.add("test_file", str, None, "Problems to score. Without it, a tenth of --data_file.")


def add_encoder_flag(values: Flags) -> None:
    encoder = "sentence-transformers/all-MiniLM-L6-v2"
    values.add("model_config", str, encoder, "The frozen BERT-family encoder: hub name or folder.")


def add_cache_flag(values: Flags) -> None:
    values.add("cache_dir", str, None, "Where replies, data sets and compiled steps are kept.")


def add_beam_flag(values: Flags) -> None:
    values.add("beam_size", int, 5, "Trees that a solver's beam search keeps.")


def add_run_flags(values: Flags, test_number: int) -> None:
    values.add("train_split", str, None, "As in train, dev1k or fold1. Each set has a default.")
    values.add("test_split", str, None, "The problems to score, as in test, test1k or fold1.")
    values.add("test_number", int, test_number, "Score the first this many; -1 for all.")
    values.add("seed", int, 1, "Seeds every random choice.", lower_bound=0, upper_bound=2**31 - 1)
    values.add("ckpt_root", str, "runs", "The run folder is <ckpt_root>/<label>.")
    values.add("label", str, None, "The run's name. By default, one made from its settings.")


def add_host_flags(values: Flags) -> None:
    values.add(
        "distributed", bool, False, "Train on all hosts of a TPU pod, or a Slurm or MPI job."
    )
    values.add("coordinator_address", str, None, "On other hosts: the first one's, as host:port.")
    values.add("num_processes", int, None, "With that: how many take part.", lower_bound=1)
    values.add("process_id", int, None, "With that: which this is, from 0.", lower_bound=0)


def add_prompt_flags(values: Flags, default_candidates: str) -> None:
    values.add(
        "prompt_format", str, "TQ-SA", "Input-output parts: Table, Question, Solution, Answer."
    )
    purpose = "Write a solution on one line. Default: only for a model that continues text."
    values.add("escape_line_breaks", bool, None, purpose)
    values.add("shot_number", int, 2, "Examples in each prompt.", lower_bound=0)
    purpose = f"Candidate examples to draw. {default_candidates}"
    values.add("cand_number", int, None, purpose, lower_bound=1)


def check_strategies(values: Flags, allowed: Sequence[str]) -> None:
    if unknown := [name for name in values.strategy or () if name not in allowed]:
        raise ValueError(f"There is no strategy {unknown[0]!r} here; use {', '.join(allowed)}.")


def add_model_flags(values: Flags) -> None:
    values.add(
        "engine",
        str,
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "The language model: its name on the server or, without one, a hub name or folder.",
    )
    values.add(
        "base_url", str, None, "An OpenAI-compatible server, as in http://localhost:8080/v1."
    )
    values.add(
        "api",
        ("chat", "completions"),
        None,
        "Default: chat with a server, completions with the embedded model.",
    )
    values.add(
        "precision",
        ("float32", "bfloat16"),
        "float32",
        "Of the embedded model. bfloat16 is faster where the hardware has it, and rounds.",
    )
    values.add("api_key_env", str, None, "The environment variable that holds the server's key.")
    values.add("temperature", float, 0.0, "0 takes the likeliest token.", lower_bound=0)
    purpose = "The longest reply. Default: 512, or 16,384 once a server's model reasons."
    values.add("max_tokens", int, None, purpose, lower_bound=1)
    values.add("top_p", float, 1.0, "Sample within this much probability.")
    values.add("frequency_penalty", float, 0.0, "Lowers a token's logit for each earlier use.")
    values.add("presence_penalty", float, 0.0, "Lowers a token's logit once it has been used.")
    values.add("concurrency", int, None, "Calls in flight. Default: 16, or 64 if embedded.")
    values.add("timeout", float, 300.0, "Seconds to wait for a whole reply.", lower_bound=0.001)
    values.add("dry_run", bool, False, "Print the likely and the highest cost, and one prompt.")
