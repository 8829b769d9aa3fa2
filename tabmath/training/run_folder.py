"""The folder that holds one run, and that only that run may write to."""

import json
from pathlib import Path
from typing import Any, Self

import filelock

from tabmath import formats
from tabmath.training import hosts
from tabmath.training.writing import write_atomically

FLAGFILE = "flags.cfg"
_ADVICE = "To start a new run, give another --label."


def _read_settings(path: Path) -> dict[str, Any]:
    stored = json.loads((path / "run.json").read_bytes())
    formats.check_version(stored["format"], path)
    return stored["settings"]


class RunFolder:
    """Starts a run with these settings, or resumes the one that had the very same."""

    def __init__(self, path: str | Path, settings: dict[str, Any], flagfile: str) -> None:
        self.path, self.flagfile = hosts.own_folder(path), flagfile
        self._settings = json.loads(json.dumps(settings))
        self._lock = filelock.FileLock(self.path / ".lock", blocking=False)

    def __enter__(self) -> Self:
        self._check_owner()  # Before the lock too, so that a stranger's folder is left untouched.
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise ValueError(f"Another process is running in {self.path}. {_ADVICE}") from None
        self._check_owner()
        self.write_json("run.json", {"format": formats.VERSION, "settings": self._settings})
        self.write(FLAGFILE, self.flagfile)
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def write(self, name: str, text: str) -> Path:
        write_atomically(self.path / name, text.encode(errors="replace"))
        return self.path / name

    def write_json(self, name: str, value: Any) -> Path:
        return self.write(name, json.dumps(value, indent=2) + "\n")

    def _check_owner(self) -> None:
        files = {path.name for path in self.path.glob("[!.]*")}
        if files and "run.json" not in files:
            raise ValueError(f"{self.path} holds files that are not a run's. {_ADVICE}")
        if not files - {"run.json", FLAGFILE}:
            return  # A start that failed, say on a mistyped address, has nothing to protect.
        stored = _read_settings(self.path)
        differences = [
            f"  {name}: was {stored.get(name)!r}, now {self._settings.get(name)!r}"
            for name in sorted(stored.keys() | self._settings.keys())
            if stored.get(name) != self._settings.get(name)
        ]
        if differences:
            heading = f"{self.path} holds a run with different settings:"
            raise ValueError("\n".join([heading, *differences, _ADVICE]))
