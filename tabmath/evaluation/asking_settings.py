"""How a model is shown a question that the solver is unsure of. Importing it needs no JAX."""

import dataclasses

from tabmath import settings
from tabmath.promptpg.style import FIXING
from tabmath.settings import setting

POOL_SIZE = 1000
PROGRAM_TOKENS = 100  # For the embedded model, which can nest calls in a grammar without end.


@dataclasses.dataclass(frozen=True)
class AskSettings:
    """The fields are named after the flags."""

    shot_number: int = setting(4, "Worked examples in a prompt.")
    cand_number: int | None = setting(None, "The most examples to choose from. Default: 1,000.")
    fixing: str = setting("grammar", "What is done about a faulty program.", choices=FIXING)
    chat_turns: bool | None = setting(None, "Send examples as turns. Default: to any chat model.")
    model_config: str = setting(
        "sentence-transformers/all-MiniLM-L6-v2",
        "The frozen BERT-family encoder: hub name or folder.",
    )
    seed: int = settings.seed()
    cache_dir: str | None = None

    def __post_init__(self) -> None:
        settings.check_choices(self)
        if self.shot_number < 1 or self.pool_size < 1:
            raise ValueError(
                "shot_number and cand_number must be at least 1, since only examples show a model "
                "how to write a program."
            )

    @property
    def pool_size(self) -> int:
        return POOL_SIZE if self.cand_number is None else self.cand_number
