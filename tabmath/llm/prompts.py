"""What a model is asked: a text or chat messages, with what is wanted of its reply."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

type Messages = Sequence[Mapping[str, str]]  # Each has a role and a content, as in OpenAI's API.


class Given(NamedTuple):
    """In place of a prompt: asks how likely the model is to follow `prompt` with `ending`."""

    prompt: str
    ending: str


class Prompt(NamedTuple):
    """The general form of what a client takes."""

    content: str | tuple[tuple[str, str], ...]  # A text, or each turn's role and text.
    ending: str | None = None  # As in `Given`.
    grammar: str | None = None  # For the embedded model: what it may write, in llguidance's Lark.

    @property
    def is_turns(self) -> bool:
        return not isinstance(self.content, str)

    @property
    def messages(self) -> list[dict[str, str]]:
        turns = [("user", self.content)] if isinstance(self.content, str) else self.content
        return [{"role": role, "content": text} for role, text in turns]

    @property
    def text(self) -> str:
        """All that the model reads, for measuring and showing it."""
        if isinstance(self.content, str):
            return self.content + (self.ending or "")
        turns = [*self.content, *([("assistant", self.ending)] if self.ending else [])]
        return "\n\n".join(f"[{role}]\n{text}" for role, text in turns)


type AnyPrompt = str | Messages | Given | Prompt


def as_prompt(asked: AnyPrompt) -> Prompt:
    match asked:
        case Prompt():
            return asked
        case Given(prompt, ending):
            return Prompt(prompt, ending)
        case str():
            return Prompt(asked)
        case [_, *_] if all(map(_is_message, asked)):
            return Prompt(tuple((message["role"], message["content"]) for message in asked))
    raise ValueError(
        "A prompt must be a text, or a list of messages that each have a role and a content, "
        f"not {asked!r:.80}."
    )


def _is_message(message: object) -> bool:
    fields = dict(message) if isinstance(message, Mapping) else {}
    return fields.keys() == {"role", "content"} and all(isinstance(v, str) for v in fields.values())
