"""The embedded model as an OpenAI-compatible server that needs no socket."""

import asyncio
import functools
import json
from pathlib import Path
from typing import Any, override

import httpx

from tabmath.llm import protocol
from tabmath.llm.embedded import chats, constraints, engine
from tabmath.llm.embedded.batches import Generation
from tabmath.llm.embedded.sampling import Sampling
from tabmath.llm.errors import ServerError
from tabmath.networks import llama_weights
from tabmath.networks.pretrained import LANGUAGE_MODELS, Pretrained


class EmbeddedTransport(httpx.AsyncBaseTransport):
    """Serves chat and completions requests. The weights load when the first one comes."""

    def __init__(
        self, name: str, precision: str = "float32", cache_dir: str | Path | None = None
    ) -> None:
        try:
            self.model = Pretrained(name, *LANGUAGE_MODELS, cache_dir=cache_dir)
        except ValueError as error:
            raise ValueError(f"{error}\nFor a model on a server, give --base_url too.") from error
        self._config, self._precision = llama_weights.read_config(self.model), precision
        self._engine: engine.Engine | None = None
        self._waiting: dict[Generation, asyncio.Future[None]] = {}
        self._driver: asyncio.Task[None] | None = None

    @property
    def source(self) -> str:
        """Names what decides the replies: the model, and its rounding, which changes some."""
        revision = self.model.revision
        return revision if self._precision == "float32" else f"{revision} {self._precision}"

    @functools.cached_property
    def _end_tokens(self) -> list[int]:
        """First the tokenizer's own, which ends a turn. Llama 3 lists that one last."""
        end = self.model.generation_settings().get("eos_token_id")
        listed = end if isinstance(end, list) else [] if end is None else [end]
        return sorted(listed, key=lambda token: token != self.model.tokenizer.eos_token_id)

    @functools.cached_property
    def _vocabulary(self) -> Any:
        size = self._config.vocabulary_size
        return constraints.vocabulary(self.model.tokenizer, size, self._end_tokens)

    @override
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        body = json.loads(await request.aread())
        tokenizer, is_chat = self.model.tokenizer, "messages" in body
        try:
            asked = chats.render(tokenizer, body) if is_chat else body["prompt"]
        except ValueError as error:
            return _refusal(str(error))
        # A chat template writes its own special tokens.
        prompt = tokenizer(asked, add_special_tokens=not is_chat, verbose=False)["input_ids"]
        max_tokens, stop = body["max_tokens"], body.get("stop", [])
        if not prompt:
            return _refusal("The prompt is empty.")
        if len(prompt) + max_tokens > (limit := engine.max_length(self._config)):
            return _refusal(
                f"{len(prompt):,} tokens and a reply of up to {max_tokens:,} "
                f"exceed the context length of {limit:,}."
            )
        try:
            grammar = body.get("grammar")
            constraint = constraints.Constraint(self._vocabulary, grammar) if grammar else None
        except ValueError as error:
            return _refusal(str(error))
        if body.get("echo"):
            return await self._echo(body, prompt, constraint)

        def has_stopped(reply: list[int]) -> bool:
            ending = self._decode(reply[-sum(len(marker.encode()) for marker in stop) - 1 :])
            return reply[-1] in self._end_tokens or any(marker in ending for marker in stop)

        sampling = Sampling(**{name: body[name] for name in Sampling._fields if name in body})
        generation = Generation(prompt, max_tokens, has_stopped, sampling, constraint)
        await self._generate(generation)
        text = protocol.cut_at_stop(self._decode(generation.reply), stop)
        message = {"role": "assistant", "content": chats.reply_opening(asked) + text}
        choice = {"message": message} if is_chat else {"text": text}
        return httpx.Response(
            200,
            json={
                "choices": [{**choice, "finish_reason": generation.finish_reason}],
                "usage": {"prompt_tokens": len(prompt), "completion_tokens": len(generation.reply)},
            },
        )

    async def _echo(
        self, body: dict[str, Any], prompt: list[int], constraint: constraints.Constraint | None
    ) -> httpx.Response:
        """The log-probabilities of the text's tokens from `echo_from`, or of a whole chat reply."""
        text, is_reply = body["prompt"], "messages" in body
        encoded = self.model.tokenizer(
            text, add_special_tokens=not is_reply, return_offsets_mapping=True, verbose=False
        )
        tokens, offsets = encoded["input_ids"], [begin for begin, _ in encoded["offset_mapping"]]
        known = sum(offset < body.get("echo_from", 0) for offset in offsets)
        prompt, forced = prompt if is_reply else tokens[:known], tokens[known:]
        offsets = offsets[known:]
        if not (prompt and forced):
            return _refusal("A likelihood needs a prompt, and an ending with tokens of its own.")
        if is_reply and self._end_tokens:  # The reply must also end there.
            forced, offsets = [*forced, self._end_tokens[0]], [*offsets, len(text) - 1]
        if len(prompt) + len(forced) > (limit := engine.max_length(self._config)):
            return _refusal(f"The prompt and its ending exceed the context length of {limit:,}.")
        # An ending outside the grammar would have no likelihood at all.
        constraint = constraint if constraint and constraint.accepts(forced) else None
        generation = Generation(
            prompt, len(forced), lambda _: False, constraint=constraint, forced=forced
        )
        await self._generate(generation)
        ends = [*offsets, len(text)]  # The last is where a server's new token would be.
        listed = {"text_offset": ends, "token_logprobs": generation.log_probabilities}
        choices = [{"text": text, "logprobs": listed}]
        return httpx.Response(
            200, json={"choices": choices, "usage": {"prompt_tokens": len(prompt) + len(forced)}}
        )

    @override
    async def aclose(self) -> None:
        self._engine = None  # Gives back gigabytes, though a notebook may hold on to the client.

    def _decode(self, tokens: list[int]) -> str:
        return self.model.tokenizer.decode(tokens, skip_special_tokens=True)

    async def _generate(self, generation: Generation) -> None:
        done = self._waiting[generation] = asyncio.get_running_loop().create_future()
        if self._driver is None or self._driver.done():
            self._driver = asyncio.create_task(self._drive())
        await done

    async def _drive(self) -> None:
        """Steps the engine, off the event loop, for as long as any request waits."""
        try:
            if self._engine is None:
                params = await asyncio.to_thread(
                    llama_weights.read_params, self.model, self._precision
                )
                self._engine = engine.Engine(self._config, params)
            while self._waiting:
                for generation, done in self._waiting.items():
                    if done.cancelled():
                        generation.max_tokens = len(generation.reply) + 1
                for generation in await asyncio.to_thread(self._engine.step, list(self._waiting)):
                    if not (done := self._waiting.pop(generation)).cancelled():
                        done.set_result(None)
        except Exception as error:
            self._engine = None  # A failed step has consumed the key-value cache.
            while self._waiting:
                if not (done := self._waiting.popitem()[1]).cancelled():
                    done.set_exception(ServerError(f"The embedded model failed: {error}"))


def _refusal(message: str) -> httpx.Response:
    return httpx.Response(400, json={"error": {"message": message, "param": "prompt"}})
