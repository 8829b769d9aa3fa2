"""The folder that holds one run, and that only that run may write to."""

import json
from pathlib import Path
from typing import Any, Self

import filelock

from tabmath import formats
from tabmath.training import hosts, migration
from tabmath.training.atomic_files import write_atomically

FLAGFILE = "flags.cfg"
_ADVICE = "To start a new run, give another --label."


def read_settings(path: Path) -> dict[str, Any]:
    """Those of the run that owns the folder, as this release names them. Empty if none does."""
    # A start that failed, say on a mistyped address, has nothing to protect.
    if not (path / "run.json").exists() or not _files(path) - {"run.json", FLAGFILE}:
        return {}
    stored = json.loads((path / "run.json").read_bytes())
    formats.check_version(stored["format"], path)
    return migration.upgraded(stored["settings"])


def read_flags(path: Path) -> dict[str, str]:
    """Those of the folder's flagfile that have a value, as text."""
    lines = (path / FLAGFILE).read_text().splitlines() if (path / FLAGFILE).exists() else []
    return dict(line.removeprefix("--").split("=", 1) for line in lines if "=" in line)


def _files(path: Path) -> set[str]:
    return {file.name for file in path.glob("[!.]*")}


class RunFolder:
    """Starts a run with these settings, or resumes the one that had the same.

    A setting that the stored run lacks is taken to have had its value in `defaults`.
    """

    def __init__(
        self,
        path: str | Path,
        settings: dict[str, Any],
        flagfile: str,
        defaults: dict[str, Any] | None = None,
    ) -> None:
        self.path, self.flagfile = hosts.own_folder(path), flagfile
        self._settings, self._defaults = json.loads(json.dumps([settings, defaults or {}]))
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
        if _files(self.path) and "run.json" not in _files(self.path):
            raise ValueError(f"{self.path} holds files that are not a run's. {_ADVICE}")
        if not (stored := read_settings(self.path)):
            return
        was, now = (migration.identity(s, self._defaults) for s in (stored, self._settings))
        names = (was.keys() | now.keys()) - (migration.FORMER_VALUES.keys() - self._settings.keys())
        differences = [
            f"  {name}: was {stored.get(name)!r}, now {self._settings.get(name)!r}"
            for name in sorted(names)
            if was.get(name) != now.get(name)
        ]
        if differences:
            heading = f"{self.path} holds a run with different settings:"
            raise ValueError("\n".join([heading, *differences, _ADVICE]))
