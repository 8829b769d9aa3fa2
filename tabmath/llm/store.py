"""The reply cache, as an event loop uses it."""

import asyncio
import concurrent.futures
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tabmath import caches
from tabmath.llm.protocol import Reply


class ReplyStore:
    """Waits for the disk in a thread of its own. Replies that arrive meanwhile share one write."""

    def __init__(self, path: Path) -> None:
        self._cache = caches.Cache(path)
        self._thread = concurrent.futures.ThreadPoolExecutor(1)
        self._seen: set[str] = set()
        self._unwritten: dict[str, bytes] = {}

    async def get(self, keys: Sequence[str]) -> list[Reply | None]:
        found = await self._in_thread(self._cache.get_many, keys)
        self._seen.update(key for key, stored in zip(keys, found, strict=True) if stored)
        return [stored and Reply.from_bytes(stored) for stored in found]

    async def get_again(self, key: str) -> Reply | None:
        """For a key that `get` has looked for. If it is still missing, this waits for no write."""
        return (await self.get([key]))[0] if key in self._seen else None

    async def add(self, key: str, reply: Reply) -> Reply:
        """Returns what is stored, which is another run's reply if that came first."""
        self._unwritten[key] = reply.to_bytes()
        self._seen.add(key)
        return Reply.from_bytes(await self._in_thread(self._write_and_get, key))

    async def remove(self, keys: Sequence[str]) -> None:
        await self._in_thread(self._cache.remove, keys)

    def close(self) -> None:
        self._thread.shutdown()
        self._write()
        self._cache.close()

    def _write_and_get(self, key: str) -> bytes | None:
        if key in self._unwritten:
            self._write()
        return self._cache.get(key)

    def _write(self) -> None:
        if entries := self._unwritten.copy():
            self._cache.add(entries)
            for key in entries:
                del self._unwritten[key]

    def _in_thread(self, work: Callable[[Any], Any], argument: Any) -> asyncio.Future[Any]:
        return asyncio.get_running_loop().run_in_executor(self._thread, work, argument)
