"""What every dataclass of settings shares. The commands make their flags from these fields."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

DEFAULT_SEED = 1


def setting(default: Any, purpose: str, **flag_options: Any) -> Any:
    """A field with the help of its flag. `flag_options` may hold its `choices` or its bounds."""
    return dataclasses.field(default=default, metadata={"purpose": purpose, **flag_options})


def seed() -> Any:
    purpose = "Seeds every random choice."
    return setting(DEFAULT_SEED, purpose, lower_bound=0, upper_bound=2**31 - 1)


def check_choices(settings: Any) -> None:
    for field in dataclasses.fields(settings):
        value, choices = getattr(settings, field.name), field.metadata.get("choices")
        if choices and value not in (*choices, field.default):
            raise ValueError(f"{field.name} must be one of {', '.join(choices)}, not {value!r}.")


def check_positive(settings: Any, names: Iterable[str]) -> None:
    for name in names:
        if (value := getattr(settings, name)) is not None and not 0 < value < math.inf:
            raise ValueError(f"{name} must be above 0 to train, not {value}.")


def fill_in(settings: Any, **defaults: Any) -> None:
    """Gives the fields of a frozen dataclass that are None these values."""
    for name, value in defaults.items():
        if getattr(settings, name) is None:
            object.__setattr__(settings, name, value)
