"""Generation for many requests at once; each joins when there is room and leaves when it ends."""

import functools
import itertools

import jax
import numpy as np
import scipy.special

from tabmath.llm.embedded import batches
from tabmath.llm.embedded.batches import Batch, Generation
from tabmath.llm.embedded.pages import PagePool
from tabmath.networks import llama
from tabmath.networks.paged_attention import BLOCK_PAGES, BLOCK_SIZE, PAGE_SIZE

_CACHE_BYTES = 3 * 2**30
_MAX_CACHE_TOKENS = 2**15
_MOST_CACHES = 4
_FEWEST_LOGITS = 8


def cache_tokens(config: llama.LlamaConfig) -> int:
    """How many tokens the key-value cache holds, over all requests."""
    token_bytes = config.layers * 2 * config.kv_heads * config.head_size * 4
    return min(_CACHE_BYTES // token_bytes, _MAX_CACHE_TOKENS) // PAGE_SIZE * PAGE_SIZE


def max_length(config: llama.LlamaConfig) -> int:
    """The most tokens that one request's prompt and reply may have together."""
    return min(config.context_size, cache_tokens(config))


def _caches_that_fit() -> int:
    """A large accelerator holds more requests at once. The limit on one request stays the same."""
    memory = (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit", 0)
    return min(max(memory // (4 * _CACHE_BYTES), 1), _MOST_CACHES)


class Engine:
    def __init__(self, config: llama.LlamaConfig, params: llama.Params) -> None:
        self._config, self._params = config, params
        pages = _caches_that_fit() * cache_tokens(config) // PAGE_SIZE
        self._cache = llama.empty_cache(config, pages)
        self._pool = PagePool(pages)
        self._max_pages = -(-max_length(config) // BLOCK_SIZE) * BLOCK_PAGES

    def step(self, unfinished: list[Generation]) -> list[Generation]:
        """Runs the network once for these, oldest first, and returns those that it finished."""
        running = list(itertools.takewhile(self._admit, unfinished))
        batch, shape = batches.next_batch(running)
        tokens, layout = batches.lay_out(batch, shape, self._max_pages)
        hidden, self._cache = llama.forward(self._config, self._params, self._cache, tokens, layout)
        self._extend(batch, hidden)
        finished = [generation for generation in batch if generation.finish_reason]
        for generation in finished:
            self._pool.release(generation.pages)
        return finished

    def _admit(self, generation: Generation) -> bool:
        """Gives the generation its pages, if it has none and there is room."""
        if not generation.pages:
            # The prompt's last token is always fed, since its logits start the reply.
            length = len(generation.prompt) + generation.max_tokens
            if reserved := self._pool.reserve(generation.prompt[:-1], length):
                generation.pages, generation.cached = reserved
        return bool(generation.pages)

    def _extend(self, batch: Batch, hidden: jax.Array) -> None:
        """Appends each generation's next token, and one more for every guess that proves right."""
        # Only a generation's last known token, and its guesses, need logits.
        wanted: list[int] = []
        asking: Batch = {}
        start = 0
        for generation, fed in batch.items():
            unasked = min(len(generation.tokens) - 1 - generation.cached, len(fed))
            generation.cached += unasked
            asking[generation] = fed[unasked:]
            wanted += range(start + unasked, start + len(fed))
            start += len(fed)
        if not wanted:
            hidden.block_until_ready()  # Lets requests that arrive meanwhile join the next step.
            return

        logits, likeliest = self._predict(hidden, wanted)
        greedy, start = likeliest.tolist(), 0
        on_host = functools.cache(lambda: np.asarray(logits))
        for generation, fed in asking.items():
            for index, token in enumerate(fed, start):
                if generation.finish_reason or token != generation.tokens[generation.cached]:
                    break
                generation.cached += 1
                if _takes(generation, greedy[index]):  # Mostly so, and the logits need not move.
                    generation.append(greedy[index])
                else:
                    generation.append(_next_token(generation, on_host()[index]))
            start += len(fed)

    def _predict(self, hidden: jax.Array, wanted: list[int]) -> tuple[jax.Array, jax.Array]:
        """For a power of two of rows, so that few shapes are compiled."""
        rows = max(1 << (len(wanted) - 1).bit_length(), _FEWEST_LOGITS)
        places = np.resize(np.array(wanted, np.int32), rows)
        return llama.predict(self._config, self._params["head"], hidden.take(places, axis=0))


def _takes(generation: Generation, likeliest: int) -> bool:
    constraint = generation.constraint
    is_free = generation.sampling.is_greedy and not generation.forced
    return is_free and (not constraint or constraint.allows(likeliest))


def _next_token(generation: Generation, logits: np.ndarray) -> int:
    """A forced token's log-probability is recorded."""
    if generation.constraint:
        logits = generation.constraint.mask(logits)
    if not generation.forced:
        return generation.sampling.choose(logits, generation.prompt, generation.reply)
    token = generation.forced[len(generation.reply)]
    generation.log_probabilities.append(float(logits[token] - scipy.special.logsumexp(logits)))
    return token
