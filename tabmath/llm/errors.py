"""The ways that a call can fail, and how servers really report each."""

import email.utils
import re
import time
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import httpx

TOO_LONG = "The prompt is too long"  # How such a reply's error starts.
_NO_ROOM = re.compile(
    r"context[ _](length|size|window)|maximum model length|(prompt|input) is too (long|large)"
    r"|input token count.*exceeds",
    re.IGNORECASE,
)
_LIMIT_REACHED = re.compile(r"(max_tokens|output limit).{0,40} (was )?reached", re.IGNORECASE)
_LIMIT_TOO_HIGH = re.compile(
    r"max_(completion_|new_)?tokens.*(too large|exceed|at most|less than|maximum|<=|range)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"credit balance|insufficient (credit|balance|funds)", re.IGNORECASE)
_FLAGGED = re.compile(r"flagged|moderation", re.IGNORECASE)
_FATAL_CAUSES = {
    401: "the key is missing or wrong (see --api_key_env and --header_env)",
    402: "the account's credit has run out",
    403: "the key may not do this",
    404: "no such model or path (check --engine, --api, and that --base_url ends like /v1)",
}


class ServerError(ValueError):
    """The server cannot serve this run at all."""


class CallError(Exception):
    """This call failed, and would fail again."""


class PromptTooLong(CallError):
    """The prompt and the longest reply do not fit the model's context."""


class LimitReached(CallError):
    """The model's reasoning took all the tokens that it was allowed."""


class LimitTooHigh(CallError):
    """The model cannot write as many tokens as it was allowed."""


class PassingError(CallError):
    """This call failed, and may work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unreachable(PassingError):
    """No connection could be made."""


class ParameterRefused(CallError):
    def __init__(self, message: str, parameter: str) -> None:
        super().__init__(message)
        self.parameter = parameter


def classify(response: "httpx.Response", error: Any, sent: dict[str, Any]) -> Exception:
    """What to raise for the `error` that a response to the body `sent` reports."""
    error = error if isinstance(error, dict) else {"message": error}
    status = response.status_code
    if response.is_success:
        status = int(error["code"]) if re.fullmatch(r"[45]\d\d", str(error.get("code"))) else 500
    message = f"HTTP {status}: {error.get('message') or response.text}"
    if "insufficient_quota" in response.text:
        return ServerError(f"The account's quota has run out. {message}")
    if status == 400 and re.search(r"\bAPI.key\b", message, re.IGNORECASE):  # Gemini's way.
        status = 401
    if status == 400 and _NO_CREDIT.search(message):  # Anthropic's way.
        status = 402
    if status == 403 and _FLAGGED.search(response.text):  # OpenRouter's, for one prompt.
        return CallError(message)
    if status in _FATAL_CAUSES:
        return ServerError(f"The server refused the call: {_FATAL_CAUSES[status]}. {message}")
    if status != 429 and _NO_ROOM.search(response.text):
        return PromptTooLong(message)
    if status in (408, 409, 429) or status >= 500:
        return PassingError(message, _retry_after(response))
    if _LIMIT_REACHED.search(message):
        return LimitReached(message)
    if _LIMIT_TOO_HIGH.search(message) or (status == 413 and "Requested" in message):
        return LimitTooHigh(f"{message} Give a lower --max_tokens.")
    if parameter := _refused_parameter(error.get("param"), message, sent):
        return ParameterRefused(message, parameter)
    return CallError(message)


def _refused_parameter(named: Any, message: str, sent: dict[str, Any]) -> str | None:
    """An optional parameter that the error blames, in its `param` or else in its message."""
    optional = [name for name in sent if name not in ("model", "messages", "prompt")]
    if named:
        return named if named in optional else None
    return next(
        (name for name in optional if re.search(rf"\b{name}(_sequences?)?\b", message)), None
    )


def _retry_after(response: "httpx.Response") -> float | None:
    """The seconds that the server asks us to wait, in whichever of four ways it says so."""
    milliseconds, wait = (response.headers.get(h, "") for h in ("retry-after-ms", "retry-after"))
    seconds = r"\d+(?:\.\d+)?"
    if re.fullmatch(seconds, milliseconds):
        return float(milliseconds) / 1000
    if re.fullmatch(seconds, wait):
        return float(wait)
    if date := email.utils.parsedate_tz(wait):
        return max(email.utils.mktime_tz(date) - time.time(), 0)
    delay = re.search(rf'"retryDelay":\s*"({seconds})s"', response.text)
    return float(delay[1]) if delay else None
