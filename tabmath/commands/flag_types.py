"""Flags whose values need care to pass through a flagfile, which has one line for each."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from absl import flags

from tabmath.data import files


class JsonObject(flags.ArgumentParser, flags.ArgumentSerializer):
    def parse(self, argument: Any) -> Any:
        if not isinstance(argument, str):
            return argument
        with contextlib.suppress(ValueError):
            if isinstance(found := json.loads(argument or "{}"), dict):
                return found or None
        raise ValueError("""It must be a JSON object. In a shell, quote it: '{"top_k": 5}'.""")

    def serialize(self, value: Any) -> str:
        return json.dumps(value)


class Text(flags.ArgumentParser, flags.ArgumentSerializer):
    """The text itself; @FILE for a file's; or a JSON string, which is how a run records it."""

    def parse(self, argument: str) -> str | None:
        if argument.startswith('"'):
            with contextlib.suppress(ValueError):
                return json.loads(argument) or None
        if argument.startswith("@"):
            return files.read_text(Path(argument[1:]).expanduser()).strip() or None
        if os.path.isfile(argument):
            raise ValueError(f"That is a file's name. For its text, give @{argument}.")
        return argument or None

    def serialize(self, value: str) -> str:
        return json.dumps(value, ensure_ascii=not value.replace("\n", "").isprintable())
