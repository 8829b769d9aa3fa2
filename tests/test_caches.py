import contextlib
import sqlite3

import pytest

from tabmath.caches import Cache


def test_first_value_stands_between_two_users(tmp_path):
    first, second = Cache(tmp_path / "c.sqlite"), Cache(tmp_path / "c.sqlite")
    first.add({"key": b"one"})
    second.add({"key": b"two", "other": b"three"})
    assert [second.get("key"), first.get("other"), first.get("none")] == [b"one", b"three", None]


def test_unreadable_files_are_refused_and_kept(tmp_path):
    (tmp_path / "text").write_text("not a database " * 99)
    sqlite3.connect(tmp_path / "newer").execute("PRAGMA user_version = 99")
    with pytest.raises(ValueError, match="cannot be opened"):
        Cache(tmp_path / "text")
    with pytest.raises(ValueError, match="newer release"):
        Cache(tmp_path / "newer")
    assert (tmp_path / "text").read_text() == "not a database " * 99


def test_a_cache_in_wal_mode_leaves_it_with_its_entries(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "c.sqlite")) as old:
        old.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE entries (key TEXT PRIMARY KEY, value BLOB NOT NULL);
            INSERT INTO entries VALUES ('key', x'01');
        """)
    cache = Cache(tmp_path / "c.sqlite")
    cache.add({"new": b"2"})
    assert cache.get_many(["key", "new", "none"]) == [b"\x01", b"2", None]
    assert not [*tmp_path.glob("*-wal"), *tmp_path.glob("*-shm")]
