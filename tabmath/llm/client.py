"""Replies to prompts: each distinct request is sent once, ever."""

import asyncio
import collections
import concurrent.futures
import dataclasses
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import httpx
import numpy as np

from tabmath import caches
from tabmath.llm import embeddings, keys, protocol
from tabmath.llm.prompts import AnyPrompt, Given, Prompt, as_prompt
from tabmath.llm.protocol import ModelSettings, Reply
from tabmath.llm.server import Server
from tabmath.llm.store import ReplyStore

_SERVER_CONCURRENCY = 16
_EMBEDDED_CONCURRENCY = 64

type Prompts = Sequence[AnyPrompt]

_log = logging.getLogger(__name__)


@dataclasses.dataclass
class Usage:
    """What one client has done. Tokens are those of the calls made, as the server counts them."""

    calls: int = 0
    failed: int = 0
    reused: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    truncated: int = 0  # Prompts of which the server seems to have read only a part.


class Client:
    """Asks a language model, through a cache on disk.

    The calls run on an event loop in the client's own thread, so `complete` works inside a
    notebook's running loop, and `acomplete` from any loop.
    """

    def __init__(
        self,
        settings: ModelSettings,
        *,
        api_key_env: str | None = None,
        header_env: Mapping[str, str] | None = None,
        cache_dir: str | Path | None = None,
        concurrency: int | None = None,
        timeout: float = 300.0,
    ) -> None:
        """`api_key_env` and the values of `header_env` are names of environment variables."""
        if concurrency is not None and concurrency < 1:
            raise ValueError(f"concurrency must be at least 1, not {concurrency}.")
        self.settings, self.usage = settings, Usage()
        if settings.base_url:
            url = keys.check_base_url(settings.base_url, settings.api_version)
            credentials, transport = keys.credentials(url, api_key_env, header_env), None
        else:
            from tabmath.llm.embedded.transport import EmbeddedTransport  # Brings in JAX.

            url, credentials = httpx.URL("http://embedded"), keys.Credentials({})
            transport = EmbeddedTransport(settings.engine, settings.precision, cache_dir)
        self._concurrency = concurrency or (
            _EMBEDDED_CONCURRENCY if transport else _SERVER_CONCURRENCY
        )
        self._server = Server(settings, url, credentials, self._concurrency, timeout, transport)
        # Where replies come from, for the cache's keys.
        self.source = transport.source if transport else self._server.address
        self._cache_folder = caches.cache_folder(cache_dir)
        self._store = ReplyStore(self._cache_folder / "replies.sqlite")
        self._reasons = False  # Whether the model has needed more tokens than the default.
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def complete(
        self, prompts: Prompts, on_reply: Callable[[int], Any] | None = None
    ) -> list[Reply]:
        """A reply for each prompt, which is a text or a list of chat messages, in order.

        `on_reply` is told how many have just arrived. A failed call gives a reply with `error` set.
        A ServerError is raised only once the calls under way have ended and are stored.
        """
        future = self._submit(prompts, on_reply)
        try:
            return future.result()
        finally:
            future.cancel()  # After an interrupt, the calls that are still waiting are not made.

    async def acomplete(
        self, prompts: Prompts, on_reply: Callable[[int], Any] | None = None
    ) -> list[Reply]:
        """As `complete`, without blocking the caller's loop."""
        return await asyncio.wrap_future(self._submit(prompts, on_reply))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Returns [texts, width], from the server's /embeddings, or raises a ServerError."""
        if isinstance(texts, str) or not self.settings.base_url:
            raise ValueError("Embeddings need a list of texts, and a server's base_url.")
        body = {"model": self.settings.engine} | (self.settings.extra_body or {})

        def ask(batch: Sequence[str]) -> concurrent.futures.Future[np.ndarray]:
            call = self._server.embed(body | {"input": batch})
            return asyncio.run_coroutine_threadsafe(call, self._loop)

        self._loop.call_soon_threadsafe(self._server.resume)
        path = self._cache_folder / "features.sqlite"
        return embeddings.through_cache(texts, [self.source, body], path, ask)

    def forget(self, prompts: Prompts) -> None:
        """Drops the stored replies to these prompts, so that they are asked again."""
        keys = [self._key(as_prompt(prompt), self.settings) for prompt in prompts]
        asyncio.run_coroutine_threadsafe(self._store.remove(keys), self._loop).result()

    def close(self) -> None:
        if self._loop.is_closed():
            return
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _submit(
        self, prompts: Prompts, on_reply: Callable[[int], Any] | None
    ) -> concurrent.futures.Future[list[Reply]]:
        if isinstance(prompts, str | Given | Prompt):
            raise ValueError("prompts must be a list of texts, not one text.")
        asked = self._complete([as_prompt(prompt) for prompt in prompts], on_reply)
        return asyncio.run_coroutine_threadsafe(asked, self._loop)

    async def _complete(
        self, prompts: Sequence[Prompt], on_reply: Callable[[int], Any] | None
    ) -> list[Reply]:
        if not self._in_flight:
            self._server.resume()
        counts, replies = collections.Counter(prompts), {}

        def finish(prompt: Prompt, reply: Reply) -> None:
            replies[prompt] = reply
            self._notice_truncation(prompt, reply)
            self.usage.reused += 0 if reply.error else counts[prompt] - 1
            if on_reply:
                on_reply(counts[prompt])

        for settings in filter(None, (self.settings, self.settings.for_reasoning)):
            unanswered = [prompt for prompt in counts if prompt not in replies]
            stored = await self._store.get([self._key(prompt, settings) for prompt in unanswered])
            for prompt, reply in zip(unanswered, stored, strict=True):
                if reply and not reply.needs_more_tokens:
                    self.usage.reused += 1
                    finish(prompt, reply)
        # In sorted order, prompts that start alike arrive together and share their prefix's work.
        waiting = iter(sorted(counts.keys() - replies.keys(), key=lambda prompt: prompt.text))

        async def work() -> None:
            for prompt in waiting:
                finish(prompt, await self._whole_reply(prompt))

        workers = [work() for _ in range(min(self._concurrency, len(counts)))]
        for error in await asyncio.gather(*workers, return_exceptions=True):
            if error:
                raise error
        return [replies[prompt] for prompt in prompts]

    async def _whole_reply(self, prompt: Prompt) -> Reply:
        """Asks again with more tokens if reasoning used them up, and from then on at once."""
        roomier = self.settings.for_reasoning
        if not roomier or prompt.ending is not None:
            return await self._reply(prompt, self.settings)
        if not self._reasons:
            reply = await self._reply(prompt, self.settings)
            if not reply.needs_more_tokens:
                return reply
        if not self._reasons:
            self._reasons = True
            _log.warning(
                "The model reasons, so a reply may take %s tokens. --max_tokens sets a limit.",
                f"{roomier.token_limit:,}",
            )
        return await self._reply(prompt, roomier)

    def _notice_truncation(self, prompt: Prompt, reply: Reply) -> None:
        if self.settings.base_url and protocol.seems_truncated(prompt.text, reply):
            self.usage.truncated += 1
            if self.usage.truncated == 1:
                _log.warning(
                    "The server counts %d tokens in a prompt of %d characters, so it seems to have "
                    "truncated it. Give the model a longer context (Ollama's num_ctx).",
                    *(reply.prompt_tokens, len(prompt.text)),
                )

    def _key(self, prompt: Prompt, settings: ModelSettings) -> str:
        return caches.digest([self.source, settings.body(prompt)])

    async def _reply(self, prompt: Prompt, settings: ModelSettings) -> Reply:
        key = self._key(prompt, settings)
        while task := self._in_flight.get(key):
            await asyncio.wait([task])
            if not task.cancelled():  # If its caller gave up, the call falls to us.
                self.usage.reused += task.result().error is None
                return task.result()
        task = self._in_flight[key] = asyncio.create_task(self._call(key, prompt, settings))
        task.add_done_callback(lambda _: self._in_flight.pop(key))
        return await task

    async def _call(self, key: str, prompt: Prompt, settings: ModelSettings) -> Reply:
        if stored := await self._store.get_again(key):
            self.usage.reused += 1
            return stored
        reply = await self._server.call(prompt, settings)
        if reply.error:
            self.usage.failed += 1
            return reply
        self.usage.calls += 1
        self.usage.prompt_tokens += reply.prompt_tokens
        self.usage.reply_tokens += reply.reply_tokens
        return await self._store.add(key, reply)

    async def _shut_down(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._server.close()
        await self._loop.shutdown_default_executor()
