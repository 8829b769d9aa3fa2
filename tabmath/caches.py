"""Results that are costly to compute, kept on disk under a digest of all that affects them."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import filelock
import platformdirs

from tabmath import formats


def cache_folder(cache_dir: str | Path | None = None) -> Path:
    """The given folder, or else the user's own cache folder for tabmath."""
    return Path(cache_dir).expanduser() if cache_dir else platformdirs.user_cache_path("tabmath")


def digest(value: Any) -> str:
    """A key for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class Cache:
    """Bytes by key, in an SQLite file that several processes may share."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path, timeout=60, check_same_thread=False)
        try:
            with filelock.FileLock(f"{path}.lock"):  # SQLite does not wait to change its journal.
                self._set_up(path)
        except sqlite3.DatabaseError as error:
            raise ValueError(f"The cache {path} cannot be opened: {error}.") from error

    def _set_up(self, path: Path) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        formats.check_version(version, path)
        # Not WAL, which needs memory that is shared, and so is unsafe in a network folder.
        self._db.executescript(f"""
            PRAGMA journal_mode = PERSIST;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value BLOB NOT NULL);
            PRAGMA user_version = {formats.VERSION};
        """)

    def get(self, key: str) -> bytes | None:
        row = self._db.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def get_many(self, keys: Iterable[str]) -> list[bytes | None]:
        """Under one lock, which is far quicker than one for each key."""
        with self._db:
            self._db.execute("BEGIN")
            return list(map(self.get, keys))

    def add(self, entries: Mapping[str, bytes]) -> None:
        """Stores all of the entries or none. A key that is there already keeps its value."""
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?)", entries.items())

    def remove(self, keys: Iterable[str]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM entries WHERE key = ?", ((key,) for key in keys))

    def close(self) -> None:
        self._db.close()
