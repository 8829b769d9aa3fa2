"""A chat request as the text that its model's template makes of it."""

from typing import Any

import jinja2

_OPENED, _CLOSED = "<think>\n", "\n</think>\n\n"
_DEFAULTS = {
    "enable_thinking": False,  # Qwen 3 would spend hundreds of tokens before each answer.
    "date_string": "26 Jul 2024",  # Llama 3.1's. Llama 3.2 would use today's, and no run repeat.
}


def render(tokenizer: Any, body: dict[str, Any]) -> str:
    """The template's variables come from `chat_template_kwargs`, as on vLLM's server."""
    given = body.get("chat_template_kwargs", {})
    if not isinstance(given, dict):
        raise ValueError(f"chat_template_kwargs must be a JSON object, not {given!r}.")
    variables = _DEFAULTS | given
    thinks = variables["enable_thinking"]
    if thinks and (body.get("grammar") or body.get("echo")):
        raise ValueError(
            "With enable_thinking, a reply cannot be held to a grammar or given a likelihood. "
            "Use --fixing=repair and --reward=answer."
        )
    try:
        text = tokenizer.apply_chat_template(
            body["messages"], add_generation_prompt=True, tokenize=False, **variables
        )
    except (jinja2.TemplateError, TypeError) as error:
        raise ValueError(f"The model's chat template refuses the request: {error}") from error
    # Some templates have no switch and always begin a thought, which is then left empty.
    return text + _CLOSED if text.endswith(_OPENED) and not thinks else text


def reply_opening(prompt: str) -> str:
    """A thought that the template began belongs to the reply, or it would be read as an answer."""
    return _OPENED if prompt.endswith(_OPENED) else ""
