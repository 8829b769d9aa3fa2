"""How a run that an earlier release stored is recognised, and resumed as it began.

A run is owned by its settings, which are compared and digested. So that a new setting disowns no
run, it counts only where it is not at its default. If that default behaves differently from what
came before, give the earlier behaviour in `FORMER_VALUES`.
"""

import dataclasses
import logging
from collections.abc import Callable, Collection, Mapping
from typing import Any

from tabmath.settings import DEFAULT_SEED

# What runs did before a setting existed. A resumed run keeps it, unless the user says otherwise.
FORMER_VALUES: dict[str, Any] = {
    "escape_line_breaks": True,
    "chat_turns": False,
    "zero_shot": False,
    "same_pool": False,
}

# These always count, since format 1's digests hold them. Never add to them.
_FORMAT_1_NAMES = """
    accumulation_steps api base_url batch_size beam_size buffer_size cand_number ckpt constants
    data_file dataset doubt dropout embedding_size engine epochs exact_log_prob features fix_steps
    frequency_penalty hidden_size likelihood lr max_calls max_input_tokens max_tokens method
    min_count model_config optimizer precision presence_penalty prompt_format ranking results
    reward schedule seed shot_number shot_pids simplicity strategy synthetic_number tables
    temperature test_file test_number test_split top_p train_number train_split valid_number visits
    weight_decay word_dropout zero_shot_cot
"""
_IN_FORMAT_1 = frozenset(_FORMAT_1_NAMES.split())
# Format 1 wrote these where None is written now.
_WRITTEN_FOR_NONE = {"max_tokens": 512}
FORMER_SEED = 0  # The default of some settings in Python, though never of the flag.
# A format. A release that changes how tables are read needs a new one, and names it here.
_TABLES_READ_SO_SINCE = 2

_log = logging.getLogger(__name__)


def upgraded(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored run's settings or a file's metadata, with what it lacks at its former value."""
    return FORMER_VALUES | dict(stored)


def identity(settings: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that tell one run from another, the same in every release."""
    return {
        name: _WRITTEN_FOR_NONE.get(name) if value is None else value
        for name, value in settings.items()
        if name in _IN_FORMAT_1 or name not in defaults or value != defaults[name]
    }


def identity_of(settings: Any) -> dict[str, Any]:
    """The same, for a dataclass of settings."""
    defaults = {field.name: field.default for field in dataclasses.fields(settings)}
    return identity(dataclasses.asdict(settings), defaults)


def naming(
    settings: Mapping[str, Any], defaults: Mapping[str, Any], given: Callable[[str], bool]
) -> dict[str, Any]:
    """The part of `identity` that names a run with no label.

    A former value counts only if the user has `given` it. One that comes from an earlier release's
    file was no part of the name in that release.
    """
    inherited = {n for n, was in FORMER_VALUES.items() if settings.get(n) == was and not given(n)}
    return identity({n: value for n, value in settings.items() if n not in inherited}, defaults)


def with_former_seed(
    settings: Any, digest_of: Callable[[Any], str], checkpoint: Mapping[str, Any] | None
) -> Any:
    """The settings, with the former default seed if the run in `checkpoint` began with that."""
    if not checkpoint or settings.seed != DEFAULT_SEED:
        return settings
    former = dataclasses.replace(settings, seed=FORMER_SEED)
    if digest_of(former) != checkpoint["run"]:
        return settings
    _log.warning("This run began with the seed %d, and goes on with it.", FORMER_SEED)
    return former


def digest_with_model(
    model: Any, digest_of: Callable[[Any], str], checkpoint: Mapping[str, Any] | None
) -> str:
    """A run's digest, with the model's former default seed if the run began with that.

    Only a request that samples holds the seed, so for any other the two seeds are one run.
    """
    if checkpoint and model.seed == DEFAULT_SEED and not model.temperature:
        former = digest_of(dataclasses.replace(model, seed=FORMER_SEED))
        if former == checkpoint["run"]:
            return former
    return digest_of(model)


def with_position(progress: Mapping[str, Any], steps_per_epoch: int) -> dict[str, Any]:
    """A checkpoint's progress. Trainers whose epochs are all as long used to count only steps."""
    epoch, batch_in_epoch = divmod(progress["step"], steps_per_epoch)
    return {"epoch": epoch, "place": batch_in_epoch} | dict(progress)


def was_read_otherwise(domain: str, version: int, arrays: Collection[str]) -> bool:
    """Whether a checkpoint is of a run of this domain, whose problems now give other arrays."""
    is_of_tables = "params/params/relating/steering" in arrays
    return domain == "tables" and is_of_tables and version < _TABLES_READ_SO_SINCE


def solver_metadata(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A solver's. It used to name no domain or beam size, and to call `frozen_size` otherwise."""
    model = {"frozen_size" if n == "meaning_size" else n: v for n, v in stored["model"].items()}
    domain = "tables" if "language" in stored else "arithmetic"
    return {"domain": domain, "beam_size": 5, **stored, "model": model}
