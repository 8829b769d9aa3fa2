"""Worked solutions from the model itself, kept where its answer was right."""

import dataclasses
import json
import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabmath import caches, formats, progress
from tabmath.answers import replies
from tabmath.llm import Client
from tabmath.problems import Problem
from tabmath.promptpg import attempts, prompts
from tabmath.promptpg.settings import TrainSettings
from tabmath.promptpg.style import Style
from tabmath.training import hosts
from tabmath.training.atomic_files import write_atomically

FILE = "solutions.json"
MOST_CALLS = 500
_ASKING = 'Work it out step by step, and end with "The answer is" and the answer.'
_CLOSING = re.compile(r"(?i)(\b(so|thus|therefore|hence),? )?\**the (final )?answer is\b[^\n]*\Z")


def most_calls(pool: Sequence[Problem], settings: TrainSettings) -> int:
    """Half of the first budget at most, so that the selector can learn with the rest."""
    if not prompts.shows_solutions(settings.prompt_format):
        return 0
    affordable = MOST_CALLS if settings.max_calls is None else settings.max_calls // 2
    return min(sum(not example.solution for example in pool), affordable, MOST_CALLS)


def with_stand_ins(pool: Sequence[Problem]) -> list[Problem]:
    """With answers for the solutions that are still to be written, to check and cost a run."""
    return [dataclasses.replace(each, solution=each.solution or each.answer) for each in pool]


def for_pool(
    pool: Sequence[Problem], client: Client, style: Style, settings: TrainSettings, folder: Path
) -> tuple[Sequence[Problem], dict[str, int]]:
    """The examples that can be shown, once the model has tried the unsolved; and what that cost.

    What it wrote is kept in the run's folder, since a failed call must not change a resumed pool.
    """
    if style.template or not (calls := most_calls(pool, settings)):
        return prompts.showable(pool, style.prompt_format), {}
    missing = [example for example in pool if not example.solution]
    asked, path = random.Random(settings.seed).sample(missing, calls), folder / FILE
    run = caches.digest([client.settings.engine, [each.to_record() for each in asked]])
    if stored := hosts.gather(json.loads(path.read_bytes()) if path.exists() else None)[0]:
        formats.check_version(stored["format"], path)
        if stored["run"] != run:
            raise ValueError(f"{path} is from a run with other settings, problems or models.")
    else:
        stored = {"format": formats.VERSION, "run": run, **_ask(asked, client, style)}
    written = dict(zip(map(id, asked), stored["solutions"], strict=True))
    filled = (dataclasses.replace(e, solution=e.solution or written.get(id(e))) for e in pool)
    solved = [example for example in filled if example.solution]
    if len(solved) <= settings.shot_number:
        raise ValueError(
            f"The model solved {len(solved)} of the {calls:,} examples that have no worked "
            "solution, which is too few to show. Use a format without S, such as TQ-A."
        )
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps(stored).encode())
    return solved, stored["spent"]


def _ask(problems: Sequence[Problem], client: Client, style: Style) -> dict[str, Any]:
    def template(_: Sequence[Problem], problem: Problem) -> str:
        block = prompts.problem_block(problem, prompts.without_gold_solution(style.prompt_format))
        if style.chat_turns or client.settings.is_chat:
            return f"{block.removesuffix('Answer:')}{_ASKING}"
        return block + attempts.THINK

    told: Any = {"system_prompt": style.system_prompt, "system_turn": style.system_turn}
    asking = Style(template=template, chat_turns=style.chat_turns, **told)
    with progress.bar(desc="Writing solutions", total=len(problems), unit="call") as bar:
        tried = attempts.attempt(client, problems, [[]] * len(problems), asking, bar.update)
    spent = {
        "calls": len(tried),
        "prompt_tokens": sum(each.reply.prompt_tokens for each in tried),
        "reply_tokens": sum(each.reply.reply_tokens for each in tried),
    }
    return {"solutions": [_working(each) for each in tried], "spent": spent}


def _working(attempt: attempts.Attempt) -> str | None:
    """Without its closing statement, which the prompt's format adds in its own words."""
    if attempt.reward != 1 or attempt.reply.cut_off:
        return None
    text = replies.own_words(attempt.reply.text).strip()
    return _CLOSING.sub("", text).strip() or text
