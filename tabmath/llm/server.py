"""Calls to one server: a bounded number in flight, with retries."""

import asyncio
import contextlib
import dataclasses
import logging
import re
from typing import Any

import httpx
import numpy as np
import tenacity

from tabmath.llm import embeddings, protocol
from tabmath.llm.errors import (
    TOO_LONG,
    CallError,
    LimitReached,
    LimitTooHigh,
    ParameterRefused,
    PassingError,
    PromptTooLong,
    ServerError,
    Unreachable,
)
from tabmath.llm.keys import Credentials
from tabmath.llm.prompts import Prompt
from tabmath.llm.protocol import ModelSettings, Reply

ATTEMPTS = 8
_ATTEMPTS_AT_FIRST = 4  # Until the server has spoken the API, the address may just be wrong.
FIRST_WAIT = 1.0  # Seconds; the limit on each jittered wait doubles from here.
LONGEST_WAIT = 60.0
FAILURES_IN_A_ROW = 20
_CONNECT_TIMEOUT = 5.0
_SECONDS_BETWEEN_CONNECTIONS = 0.002  # About what one call costs the event loop.
_LONGEST_MESSAGE = 500
_ANSWER = re.compile(rb'"(choices|embedding)"')

_log = logging.getLogger(__name__)


class Server:
    def __init__(
        self,
        settings: ModelSettings,
        url: httpx.URL,
        credentials: Credentials,
        concurrency: int,
        timeout: float,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._settings, self._url, self._credentials = settings, url, credentials
        # Azure's portal shows the whole endpoint.
        base, mark, query = str(url).partition("?")
        base = base.rstrip("/").removesuffix(f"/{settings.path}")
        self.address = base + mark + query
        self._endpoint = httpx.URL(f"{base}/{settings.path}{mark}{query}")
        self._headers = httpx.Headers({"User-Agent": "tabmath"})
        self._headers.update(credentials.headers)
        # httpx's own time-outs are for each read, which a server that drips bytes never meets.
        self._timeouts = httpx.Timeout(None, connect=min(timeout / 2, _CONNECT_TIMEOUT)).as_dict()
        self._deadline = None if transport else timeout  # The embedded model queues its calls.
        self._ssl_context, self._transport = httpx.create_ssl_context(), transport
        self._slots = asyncio.Semaphore(concurrency)
        # One client for each call in flight: a shared httpx pool slows down quadratically.
        self._idle_clients: list[httpx.AsyncClient] = []
        self._opening = asyncio.Lock()
        self._refused: set[str] = set()
        self._has_answered = False
        self._failures_in_a_row = 0
        self._stop_cause = ""
        self._stopped = asyncio.Event()

    def resume(self) -> None:
        """Allows calls again after a ServerError."""
        if self._stopped.is_set():
            self._stopped.clear()
            self._failures_in_a_row = 0

    async def call(self, prompt: Prompt, settings: ModelSettings) -> Reply:
        """The reply, which may say that the call failed. A ServerError stops every call.

        `settings` are this server's, or those `for_reasoning`.
        """
        async with self._slots:
            try:
                reply: Reply = await self._retrying()(self._attempt, prompt, settings)
            except PromptTooLong as error:
                cause = f"{TOO_LONG}, at {len(prompt.text):,} characters. {error}"
                return Reply(error=self._safe_message(cause))
            except Unreachable as error:  # Failing call after call would use up the run.
                raise self._stop(str(error)) from None
            except CallError as error:
                self._failures_in_a_row += 1
                if self._failures_in_a_row >= FAILURES_IN_A_ROW:
                    raise self._stop(f"Too many calls in a row failed. {error}") from None
                return Reply(error=self._safe_message(str(error)))
            except ServerError as error:
                raise self._stop(str(error)) from None
        self._failures_in_a_row = 0
        return reply._replace(text=self._credentials.blanked_reply(reply.text, prompt.text))

    async def embed(self, body: dict[str, Any]) -> np.ndarray:
        """The vectors of the body's `input`. All are needed, so any failure stops every call."""
        base = httpx.URL(self.address).path.rstrip("/").removesuffix("/embeddings")
        endpoint = self._endpoint.copy_with(path=f"{base}/embeddings")

        async def attempt() -> np.ndarray:
            if self._stopped.is_set():
                raise ServerError(self._stop_cause)
            return embeddings.read_vectors(await self._post(body, endpoint), body)

        async with self._slots:
            try:
                return await self._retrying()(attempt)
            except (CallError, ServerError) as error:
                raise self._stop(f"{body['model']} gave no embeddings. {error}") from None

    async def close(self) -> None:
        for client in self._idle_clients:
            await client.aclose()

    def _retrying(self) -> tenacity.AsyncRetrying:
        return tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(PassingError),
            stop=self._has_tried_enough,
            wait=_wait,
            sleep=self._sleep,
            before_sleep=self._announce_wait,
            reraise=True,
        )

    async def _attempt(self, prompt: Prompt, settings: ModelSettings) -> Reply:
        while not self._stopped.is_set():
            body = settings.body(prompt)
            refused = tuple(sorted(self._refused & body.keys() - {"max_tokens", "stop"}))
            if "max_tokens" in self._refused:
                body["max_completion_tokens"] = body["max_tokens"]
            body = {name: value for name, value in body.items() if name not in self._refused}
            try:
                response = await self._post(body, self._endpoint)
                reply = protocol.read_reply(response, body, settings.stop(prompt), prompt.ending)
                return reply._replace(refused=refused)
            except LimitReached:
                return Reply(cut_off=True, reply_tokens=settings.token_limit, refused=refused)
            except (PromptTooLong, LimitTooHigh):
                if settings.token_limit <= self._settings.token_limit:
                    raise
                # The room for reasoning is our own guess, so it gives way to the model's limits.
                settings = dataclasses.replace(settings, max_tokens=settings.token_limit // 2)
            except ParameterRefused as error:
                if error.parameter == "max_completion_tokens":  # Never ask with no limit at all.
                    raise ServerError(f"The server refuses the token limit. {error}") from None
                if error.parameter in (settings.extra_body or ()):  # The user asked for it.
                    cause = f"The server refuses {error.parameter}, which --extra_body gives."
                    raise ServerError(f"{cause} {error}") from None
                if error.parameter not in self._refused:
                    self._refused.add(error.parameter)
                    renamed = error.parameter == "max_tokens"
                    change = "sent as max_completion_tokens" if renamed else "left out"
                    _log.warning("The server refuses %s, so it is %s.", error.parameter, change)
        raise ServerError(self._stop_cause)

    async def _post(self, body: dict[str, Any], endpoint: httpx.URL) -> httpx.Response:
        # Built here, since the client's own merging of URLs and cookies is slow.
        request = httpx.Request(
            "POST",
            endpoint,
            json=body,
            headers=self._headers,
            extensions={"timeout": self._timeouts},
        )
        idle = self._idle_clients
        client = idle.pop() if idle else await self._new_client()
        try:
            async with asyncio.timeout(self._deadline):
                response = await client.send(request)
        except TimeoutError:
            raise PassingError(
                f"No whole reply came in {self._deadline:g} s (--timeout)."
            ) from None
        except httpx.RequestError as error:
            cause = f"{type(error).__name__}: {error}"
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
                raise Unreachable(f"The server {self._url} cannot be reached. {cause}") from None
            raise PassingError(cause) from None
        finally:
            idle.append(client)
        self._has_answered |= response.is_error or bool(_ANSWER.search(response.content))
        return response

    async def _new_client(self) -> httpx.AsyncClient:
        """Spaces the first calls out. Calls that start together also end together, and then each
        waits for the event loop to deal with all the others, in every round."""
        async with self._opening:
            await asyncio.sleep(_SECONDS_BETWEEN_CONNECTIONS)
        return httpx.AsyncClient(verify=self._ssl_context, transport=self._transport)

    def _has_tried_enough(self, state: tenacity.RetryCallState) -> bool:
        if self._has_answered:
            return state.attempt_number >= ATTEMPTS
        return state.attempt_number >= _ATTEMPTS_AT_FIRST or isinstance(_error(state), Unreachable)

    async def _sleep(self, seconds: float) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    def _announce_wait(self, state: tenacity.RetryCallState) -> None:
        if state.attempt_number == ATTEMPTS // 2:
            _log.warning("Still retrying: %s", self._safe_message(str(_error(state))))

    def _stop(self, cause: str) -> ServerError:
        if not self._stopped.is_set():
            self._stop_cause = self._safe_message(cause)
            self._stopped.set()
        return ServerError(self._stop_cause)

    def _safe_message(self, message: str) -> str:
        return self._credentials.blanked(message)[:_LONGEST_MESSAGE]


def _error(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _wait(state: tenacity.RetryCallState) -> float:
    error = _error(state)
    if isinstance(error, PassingError) and error.retry_after is not None:
        jitter = tenacity.wait_random(0, FIRST_WAIT / 4)(state)
        return min(error.retry_after + jitter, LONGEST_WAIT)
    return tenacity.wait_random_exponential(FIRST_WAIT, LONGEST_WAIT, min=FIRST_WAIT / 2)(state)
