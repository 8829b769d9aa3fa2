"""What a user may add to each request."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

_FLAGS = {
    "model": "engine",
    "max_completion_tokens": "max_tokens",
    **{n: n for n in ("max_tokens", "temperature", "top_p", "frequency_penalty")},
    "presence_penalty": "presence_penalty",
}
_OURS = ("messages", "prompt", "stream", "echo")
_SECRET = re.compile(
    r"(?i).*((api|access|auth|secret|subscription|bearer)[-_]?(key|token)|secret|password)"
    r"|authorization|key|token"
)


def checked_body(fields: Any) -> dict[str, Any]:
    """A copy. It may neither undo a setting nor hold a secret, since runs record it."""
    try:
        copy = json.loads(json.dumps(fields, allow_nan=False))
    except (TypeError, ValueError):
        copy = None
    if not isinstance(copy, dict):
        raise ValueError('extra_body must be a JSON object, such as {"reasoning_effort": "low"}.')
    for name in copy:
        if name in _FLAGS:
            raise ValueError(f"extra_body may not hold {name}; give --{_FLAGS[name]}.")
        if name in _OURS:
            raise ValueError(f"extra_body may not hold {name}, which the client decides.")
    if secret := next(filter(_SECRET.fullmatch, _names_of_texts(copy)), None):
        raise ValueError(
            f"extra_body's {secret} seems to be a secret, and runs record extra_body. Put it in an "
            "environment variable, and send it with --api_key_env or --header_env."
        )
    return copy


def _names_of_texts(value: Any) -> Iterator[str]:
    """At any depth."""
    if isinstance(value, Mapping):
        yield from (name for name, inner in value.items() if isinstance(inner, str))
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _names_of_texts(inner)
