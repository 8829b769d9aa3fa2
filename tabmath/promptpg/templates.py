"""A user's own prompt, as a Jinja template. It runs in a sandbox, and sees only plain data."""

import functools
import types
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabmath import limits
from tabmath.data import fields, files
from tabmath.problems import Problem
from tabmath.promptpg import prompts

if TYPE_CHECKING:
    import jinja2

type AnyTemplate = prompts.Template | str | Path  # A function, Jinja text, or a file of that.

_GIVE_IT_AWAY = ("solution", "program", "equation")
_MOST_CHARACTERS = 10 * limits.TABLE_CHARACTERS


class Jinja:
    """Writes the whole prompt if it uses `examples`. Otherwise it writes one problem."""

    def __init__(self, text: str) -> None:
        import jinja2.meta

        self.text = text
        try:
            self._compiled = _sandbox().from_string(text)
        except jinja2.TemplateSyntaxError as error:
            raise ValueError(f"Line {error.lineno} of the template: {error.message}") from error
        used = jinja2.meta.find_undeclared_variables(_sandbox().parse(text))
        self.shows_examples = "examples" in used
        if not used - {"examples"}:
            raise ValueError(
                f"The template {text!r:.60} never shows the problem, as {{{{ problem.question }}}} "
                "would. In Python, give a file as a Path."
            )

    def __call__(self, examples: Sequence[Problem], problem: Problem) -> str:
        shown = [types.SimpleNamespace(**_variables(example)) for example in examples]
        hidden = (name for name in _GIVE_IT_AWAY if name not in problem.extra)
        asked = _variables(problem) | dict.fromkeys(("answer", *hidden))
        variables = asked | {"problem": types.SimpleNamespace(**asked), "examples": shown}
        parts, length = [], 0
        try:
            for part in self._compiled.generate(variables):
                parts.append(part)
                limits.check(length := length + len(part), _MOST_CHARACTERS, "characters", "prompt")
        except Exception as error:  # A template's expressions can raise anything.
            cause = str(error).replace("'types.SimpleNamespace object'", "it").rstrip(".")
            raise ValueError(
                f"{problem.name}: the template failed, as {cause}. "
                f"A problem has {', '.join(asked)}."
            ) from error
        return "".join(parts)


def resolved(template: AnyTemplate | None) -> prompts.Template | None:
    if isinstance(template, Path):
        text = files.read_text(template.expanduser())
        with files.naming(template):
            return Jinja(text)
    return Jinja(template) if isinstance(template, str) else template


def text_of(template: prompts.Template | None) -> str | None:
    """What can be stored of it."""
    return template.text if isinstance(template, Jinja) else None


def writes_whole_prompt(template: prompts.Template | None) -> bool:
    return template.shows_examples if isinstance(template, Jinja) else bool(template)


def _variables(problem: Problem) -> dict[str, Any]:
    own = {name: getattr(problem, name) for name in (*fields.REQUIRED, *fields.OPTIONAL, "program")}
    others = {name: cell for name, cell in problem.extra.items() if own.get(name) is None}
    return own | {"id": problem.pid} | others | {"extra": dict(problem.extra)}


@functools.cache
def _sandbox() -> "jinja2.Environment":
    """With no loader, so a template can include no file."""
    import jinja2.sandbox

    return jinja2.sandbox.ImmutableSandboxedEnvironment(
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
