"""A command's flags. Most are made from the fields of the settings that they fill."""

import dataclasses
import re
import types
import typing
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, override

from absl import flags

from tabmath import shipped
from tabmath.commands import flag_types
from tabmath.data.splits import Source

_OF_A_HOST = {"distributed", "coordinator_address", "num_processes", "process_id"}
# These say where and how fast a run happens, not what it finds, so a resumed run may change them.
_OPERATIONAL = {
    *("ckpt_root", "label", "cache_dir", "data_root"),
    *("api_key_env", "header_env", "encoder_key_env"),
    *("concurrency", "timeout", "dry_run", "tensorboard"),
    *_OF_A_HOST,
}
_VALUE = re.compile(r"(?<=[=,])[^=,]+")  # A flag's, or one of its list.
_DEFINERS: dict[type, Any] = {
    str: flags.DEFINE_string,
    int: flags.DEFINE_integer,
    float: flags.DEFINE_float,
    bool: flags.DEFINE_boolean,
    list: flags.DEFINE_list,
    tuple: flags.DEFINE_list,
}


class Flags(flags.FlagValues):
    if TYPE_CHECKING:  # absl's own annotation allows no value at all.

        def __setattr__(self, name: str, value: Any) -> Any: ...

    @override
    def _get_flag_file_lines(self, filename: str, parsed_file_stack: Any = None) -> list[str]:
        """Takes the names of tabmath's own flagfiles too, and finds the files that those name."""
        path = shipped.flagfile(filename)
        lines = super()._get_flag_file_lines(path, parsed_file_stack)
        if path == filename:
            return lines
        return [_VALUE.sub(lambda value: shipped.find(value[0]), line) for line in lines]

    def add(self, name: str, kind: type, default: Any, purpose: str, **limits: Any) -> None:
        """`limits` are bounds, or the `choices` of a text."""
        options = {"flag_values": self, "module_name": "tabmath", **limits}
        if choices := options.pop("choices", None):
            flags.DEFINE_enum(name, default, list(choices), purpose, **options)
        elif kind in (dict, flag_types.Text):
            both = flag_types.JsonObject() if kind is dict else flag_types.Text()
            flags.DEFINE(both, name, default, purpose, serializer=both, **options)
        else:
            _DEFINERS[kind](name, default, purpose, **options)

    def add_repeated(self, name: str, purpose: str) -> None:
        flags.DEFINE_multi_string(name, None, purpose, flag_values=self, module_name="tabmath")

    def add_settings(self, settings: Any, only: Sequence[str] = (), **defaults: Any) -> None:
        """A flag for each of a dataclass's fields that has a purpose, unless there is one."""
        for field in dataclasses.fields(settings):
            if field.metadata and field.name in (only or [field.name]) and field.name not in self:
                optional = isinstance(field.type, types.UnionType)
                kind: Any = typing.get_args(field.type)[0] if optional else field.type
                default = defaults.get(field.name, field.default)
                self.add(field.name, typing.get_origin(kind) or kind, default, **field.metadata)

    def fill[Settings](self, settings: type[Settings]) -> Settings:
        """A dataclass whose fields are named after flags."""
        fields = dataclasses.fields(settings)  # type: ignore[arg-type]
        return settings(**{f.name: self[f.name].value for f in fields if f.name in self})

    def gives(self, *names: str) -> bool:
        """Whether the user has given any of these."""
        return any(self[name].present for name in names)

    def default_to(self, **defaults: Any) -> None:
        """Sets those of these flags that the user left out."""
        for name, value in defaults.items():
            if name in self and not self.gives(name):
                setattr(self, name, list(value) if isinstance(value, tuple) else value)

    def settings(self) -> dict[str, Any]:
        """The values that affect a run's results."""
        found = {name: self[name].value for name in sorted(self) if name not in _OPERATIONAL}
        if not found.get("reward"):  # It always counts, so `evaluate`'s stored runs must lack it.
            found.pop("reward", None)
        return found

    def defaults(self) -> dict[str, Any]:
        return {name: self[name].default for name in self}

    def names_hosts(self) -> bool:
        return any(self[name].value for name in _OF_A_HOST if name in self)

    def as_flagfile(self) -> str:
        lines = (self[name].serialize() for name in sorted(self) if name not in _OF_A_HOST)
        return "".join(f"{line}\n" for line in lines if line)


def of_run(dataset: str, test_number: int = -1) -> Flags:
    """Those that every run has: its problems and its folder."""
    values = Flags()
    values.add_settings(Source, dataset=dataset)
    values.add("test_number", int, test_number, "Score the first this many; -1 for all.")
    values.add("ckpt_root", str, "runs", "The run folder is <ckpt_root>/<label>.")
    values.add("label", str, None, "The run's name. By default, one made from its settings.")
    return values


def add_training_flags(values: Flags) -> None:
    values.add("tensorboard", bool, False, "Write each step's scalars to <run folder>/tensorboard.")
    values.add("distributed", bool, False, "Use all hosts of a TPU pod, or a Slurm or MPI job.")
    values.add("coordinator_address", str, None, "On other hosts: the first one's, as host:port.")
    values.add("num_processes", int, None, "With that: how many take part.", lower_bound=1)
    values.add("process_id", int, None, "With that: which this is, from 0.", lower_bound=0)
