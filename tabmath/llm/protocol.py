"""The OpenAI-compatible wire format: what is sent, and how servers really answer."""

import dataclasses
import json
import re
import statistics
from typing import TYPE_CHECKING, Any, NamedTuple

from tabmath import settings
from tabmath.llm import extras
from tabmath.llm.errors import CallError, PassingError, ServerError, classify
from tabmath.llm.prompts import AnyPrompt, Prompt, as_prompt
from tabmath.settings import setting

if TYPE_CHECKING:
    import httpx

APIS = ("chat", "completions")
EMBEDDED = "embedded"  # As an engine with no server, it stands for the default one.
DEFAULT_ENGINE = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEFAULT_TOKENS = 512
REASONING_TOKENS = 16_384  # The default for a server's model that turns out to reason.

_THINKING = re.compile(r"(?i)[<\[]/?think(ing)?[>\]]")
_SMALLEST_CONTEXT = 16


@dataclasses.dataclass(frozen=True)
class ModelSettings:
    """A language model and how to ask it. Without `base_url`, the embedded model of that name."""

    engine: str = setting(
        dataclasses.MISSING, "The model's name on the server; a hub name or folder; or embedded."
    )
    base_url: str | None = setting(
        None, "An OpenAI-compatible server, as in http://localhost:8080/v1."
    )
    api: str | None = setting(
        None, "Default: chat with a server, or else completions.", choices=APIS
    )
    temperature: float = setting(0.0, "0 takes the likeliest token.", lower_bound=0)
    max_tokens: int | None = setting(
        None,
        "The longest reply. Default: 512, or 16,384 once a server's model reasons.",
        lower_bound=1,
    )
    top_p: float = setting(1.0, "Sample within this much probability.")
    frequency_penalty: float = setting(0.0, "Lowers a token's logit for each earlier use.")
    presence_penalty: float = setting(0.0, "Lowers a token's logit once it has been used.")
    seed: int = settings.seed()
    precision: str = setting(
        "float32",
        "Of the embedded model. bfloat16 is faster where the hardware has it, and rounds.",
        choices=("float32", "bfloat16"),
    )
    extra_body: dict[str, Any] | None = setting(
        None, 'More fields for each request to a server, as in {"reasoning_effort": "low"}.'
    )
    api_version: str | None = setting(None, "Azure's api-version, unless --base_url has it.")

    def __post_init__(self) -> None:
        settings.check_choices(self)
        if self.engine == EMBEDDED and not self.base_url:
            object.__setattr__(self, "engine", DEFAULT_ENGINE)
        if self.base_url and self.precision != "float32":
            raise ValueError("precision is the embedded model's; a server chooses its own.")
        if not (self.temperature >= 0 and 0 < self.top_p <= 1 and self.token_limit >= 1):
            raise ValueError("Need temperature >= 0, 0 < top_p <= 1 and max_tokens >= 1.")
        if self.extra_body is not None:
            object.__setattr__(self, "extra_body", extras.checked_body(self.extra_body) or None)
        for_a_server = set(self.extra_body or ()) - {"chat_template_kwargs"}
        if (for_a_server or self.api_version) and not self.base_url:
            raise ValueError(
                "extra_body and api_version are for a server; name it with base_url. The embedded "
                "model takes only chat_template_kwargs."
            )

    @property
    def is_chat(self) -> bool:
        return self.api == "chat" if self.api else bool(self.base_url)

    def takes_turns(self) -> bool:
        """Whether it can be sent chat messages. An embedded model's own files say."""
        if self.api or self.base_url:
            return self.is_chat
        from tabmath.networks.pretrained import LANGUAGE_MODELS, Pretrained

        return Pretrained(self.engine, *LANGUAGE_MODELS, newest=False).has_chat_template

    @property
    def token_limit(self) -> int:
        """The longest reply, unless the model reasons."""
        return DEFAULT_TOKENS if self.max_tokens is None else self.max_tokens

    @property
    def for_reasoning(self) -> "ModelSettings | None":
        """What to ask with once reasoning has used up a reply. None if the limit is fixed."""
        if self.max_tokens is None and self.base_url:
            return dataclasses.replace(self, max_tokens=REASONING_TOKENS)
        return None

    @property
    def path(self) -> str:
        return "chat/completions" if self.is_chat else "completions"

    def stop(self, prompt: Prompt) -> list[str]:
        """A model that continues text ends at a line break; that would cut a chat reply short."""
        return [] if self.is_chat or prompt.is_turns else ["\n"]

    def body(self, prompt: AnyPrompt) -> dict[str, Any]:
        prompt = as_prompt(prompt)
        if prompt.is_turns and self.api == "completions":
            raise ValueError("Chat messages cannot be sent with --api=completions.")
        if prompt.grammar and self.base_url:
            raise ValueError("Only the embedded model takes a grammar.")
        grammar = {"grammar": prompt.grammar} if prompt.grammar else {}
        if prompt.ending is not None:
            return self._echo_body(prompt, prompt.ending) | grammar | (self.extra_body or {})
        # The temperature is always sent, since some servers assume 1. Other neutral values are not.
        body: dict[str, Any] = {
            "model": self.engine,
            "temperature": float(self.temperature),
            "max_tokens": self.token_limit,
            **grammar,
        }
        if self.is_chat or prompt.is_turns:
            body["messages"] = prompt.messages
        else:
            body |= {"prompt": prompt.content, "stop": self.stop(prompt)}
        for name, neutral in (("top_p", 1), ("frequency_penalty", 0), ("presence_penalty", 0)):
            if getattr(self, name) != neutral:
                body[name] = float(getattr(self, name))
        if self.temperature:
            body["seed"] = self.seed
        return body | (self.extra_body or {})

    def _echo_body(self, prompt: Prompt, ending: str) -> dict[str, Any]:
        if self.is_chat and (self.base_url or not prompt.is_turns):
            raise ServerError("A chat API gives no likelihoods. They need --api=completions.")
        body = {"model": self.engine, "prompt": prompt.text, "temperature": 0.0}
        body |= {"max_tokens": 1, "echo": True, "logprobs": 1}
        if prompt.is_turns:  # The embedded model reads the prompt as the reply to these.
            return body | {"messages": prompt.messages, "prompt": ending}
        # Servers score the whole text. The embedded model can be told which part is wanted.
        return body | ({} if self.base_url else {"echo_from": len(prompt.content)})


class Reply(NamedTuple):
    """What the model said or, if `error` is set, why the call failed."""

    text: str = ""
    cut_off: bool = False  # It ran into the token limit.
    prompt_tokens: int = 0
    reply_tokens: int = 0
    error: str | None = None
    log_likelihood: float | None = None  # Of a `Given` ending: the mean over its tokens, in nats.
    cut_off_reasoning: bool = False  # It was cut off, and reasoning had taken some of its tokens.
    refused: tuple[str, ...] = ()  # Parameters that the server would not take, as temperature.
    ending_tokens: int = 0  # How many `log_likelihood` is the mean of.

    def to_bytes(self) -> bytes:
        fields = {
            n: value for n, value in self._asdict().items() if value != self._field_defaults[n]
        }
        return json.dumps(fields).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Reply":
        reply = cls(**json.loads(stored))
        return reply._replace(refused=tuple(reply.refused))

    @property
    def needs_more_tokens(self) -> bool:
        """Whether it was cut off while reasoning, which a reply that only rambles was not."""
        shows_reasoning = not self.text or bool(_THINKING.search(self.text))
        return self.cut_off and (self.cut_off_reasoning or shows_reasoning)


def seems_truncated(prompt: str, reply: Reply) -> bool:
    """Whether the server read only a part of the prompt, as Ollama does with no error.

    It then counts fewer tokens than any tokenizer would, or just as many as a context holds.
    """
    count, words = reply.prompt_tokens, len(prompt.split())
    fewest = 0.8 * min(words, len(prompt) / 5)
    fills_context = count >= 2047 and 1 in (count.bit_count(), (count + 1).bit_count())
    return _SMALLEST_CONTEXT <= count < fewest or fills_context


def read_body(response: "httpx.Response", sent: dict[str, Any]) -> dict[str, Any]:
    """A response's JSON object, or else the error that it reports."""
    try:
        body = response.json()
    except ValueError:
        body = None
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        body = {}
    if body.get("error") or not response.is_success:
        raise classify(response, body.get("error") or body, sent)
    return body


def read_reply(
    response: "httpx.Response", sent: dict[str, Any], stop: list[str], ending: str | None = None
) -> Reply:
    """The reply in a response, or else the error that fits it."""
    body = read_body(response, sent)
    try:
        choice = body["choices"][0]
        if choice.get("error"):
            raise classify(response, choice["error"], sent)
        _check_finish(choice.get("finish_reason"))
        message = choice["message"] if "message" in choice else {"content": choice["text"]}
        text = message.get("content")
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        if ending is not None:
            text = ""  # Only the echo of what was sent.
        # Null content is a finished call with no answer. Reasoning fields are never read.
        kept = cut_at_stop(text or "", stop)
        usage = body.get("usage") or {}
        cut_off = choice.get("finish_reason") == "length" and kept == (text or "")
        cut_off &= ending is None
        reasoned = message.get("reasoning") or message.get("reasoning_content")
        reasoned = reasoned or (usage.get("completion_tokens_details") or {}).get(
            "reasoning_tokens"
        )
        scored = [] if ending is None else _log_probabilities(choice, ending)
        return Reply(
            kept.strip(),
            cut_off=cut_off,
            cut_off_reasoning=cut_off and bool(reasoned),
            prompt_tokens=int(usage.get("prompt_tokens") or 0),
            reply_tokens=int(usage.get("completion_tokens") or 0),
            log_likelihood=statistics.fmean(scored) if scored else None,
            ending_tokens=len(scored),
        )
    except (LookupError, TypeError, AttributeError) as error:
        raise PassingError(f"The response holds no reply: {response.text}") from error


def _check_finish(reason: Any) -> None:
    """Whatever text came with these, the model did not get to answer."""
    if reason in ("abort", "error"):
        raise PassingError(f"The server ended the reply with {reason}.")
    if reason == "content_filter":
        raise CallError("The server's content_filter stopped the reply.")


def _log_probabilities(choice: dict[str, Any], ending: str) -> list[float]:
    listed = choice.get("logprobs") or {}
    offsets, values = listed.get("text_offset") or [0], listed.get("token_logprobs") or []
    # Counted back from the one new token, since a server's offsets may include special tokens.
    tokens = zip(offsets, values, strict=False)
    wanted = [value for offset, value in tokens if 0 < offsets[-1] - offset <= len(ending)]
    if not (wanted and ending in choice["text"]):
        raise ServerError("The server does not echo a prompt with its tokens' likelihoods.")
    return wanted


def cut_at_stop(text: str, stop: list[str]) -> str:
    for marker in stop:
        text = text.partition(marker)[0]
    return text
