"""What a learner may ask of a domain. docs/contributing.md shows how to write one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

from tabmath.domains import calibration
from tabmath.domains.operators import Operator
from tabmath.domains.programs import Tree
from tabmath.domains.solutions import Solution
from tabmath.problems import Problem

if TYPE_CHECKING:
    from tabmath.domains.arrays import Batch
    from tabmath.domains.vocabulary import Vocabulary
    from tabmath.networks.gts import Gts


class UnanswerableError(ValueError):
    """From `Domain.read`, for a question that gets no answer, where others would get an error."""


class Example(Protocol):
    """A problem as its domain has read it."""

    @property
    def problem(self) -> Problem: ...

    @property
    def answer(self) -> Any:
        """The problem's answer as one of the domain's values, or None if it is not one."""

    @property
    def gold_tree(self) -> Tree | None:
        """The right tree, where that is known."""

    def tokens(self, with_features: bool) -> Iterable[str]:
        """Every word, and if asked every feature, that the encoder is given."""

    def is_reached_by(self, tree: Tree) -> bool:
        """Whether the tree's exact value is the answer."""

    def is_solved_by(self, solution: Solution) -> bool:
        """Whether it gives the answer. One that a model wrote has no tree."""

    def solution(self, tree: Tree, probability: float) -> Solution:
        """The tree, run exactly and put into words."""


class Fixer(NamedTuple):
    """Runs trees on the device, which lets a learner check and fix them inside its step."""

    reaches: Callable[..., Any]  # (tree, operands, answer) -> bool
    fix: Callable[..., Any]  # As `arithmetic.fixing.m_fix`.


class Domain(Protocol):
    """Subclass it to take the defaults. Tokens are its operators, then leaves that every problem
    has, then the problem's own leaves."""

    name: ClassVar[str]
    example_type: ClassVar[type]
    network_type: ClassVar["type[Gts]"]
    max_tree_size: ClassVar[int]
    default_constants: ClassVar[tuple[str, ...]] = ()
    unusable_answer: ClassVar[str] = "It has no answer."
    fixer: ClassVar[Fixer | None] = None  # Without one, trees come only from the search.
    freezes_encoder: ClassVar[bool] = False  # Or else a pretrained encoder is fine-tuned.
    # Whether "no answer" is one of its trees. Then it is scored by its answers, and not its beams.
    finds_no_answer: ClassVar[bool] = False
    prior: ClassVar[calibration.Signs] = calibration.UNMEASURED  # Where a fit of confidence starts.
    learns_synthetic_trees: ClassVar[bool] = False  # Whether it has `synthetic_examples`.

    constants: tuple[str, ...]

    def __init__(self, constants: Sequence[str] = ()) -> None:
        self.constants = tuple(constants)

    @property
    def operators(self) -> Sequence[Operator]:
        """In the order of their tokens."""

    def read(self, problem: Problem) -> Example:
        """Raises a ValueError that says why, if the problem is not one of this domain's."""

    @staticmethod
    def to_arrays(
        examples: Sequence[Any], vocabulary: "Vocabulary", with_gold: bool, epochs: int | None
    ) -> "list[Batch]":
        """One large batch for each shape that the examples need; see `arrays.group`."""

    def search(
        self, examples: Sequence[Any], limit: int, cache_dir: str | Path | None
    ) -> list[list[Tree]]:
        """For each example, up to `limit` trees that reach its answer, the likeliest first."""

    def network(self, words: int, frozen_size: int = 1, **sizes: Any) -> "Gts":
        """For a vocabulary of `words`. `sizes` are fields of `Gts`."""
        return self.network_type(words, len(self.constants), operators=len(self.operators), **sizes)

    @classmethod
    def constants_for(cls, problems: Sequence[Problem]) -> tuple[str, ...]:
        """The constants that suit a new solver for these problems."""
        return cls.default_constants

    def synthetic_problems(self, count: int) -> list[Problem]:
        """Ones with answers, which are learned from like any others."""
        return []

    def synthetic_examples(self, count: int, problems: Sequence[Problem] = ()) -> list[Any]:
        """Ones that come with their trees. They may draw on the training `problems`."""
        return []

    def adopted(self, synthetic: Sequence[Any]) -> list[Any]:
        """Those whose trees it can write, in its own tokens. A stored solver's may be fewer."""
        return list(synthetic)

    def refusals(self, example: Any, vocabulary: "Vocabulary") -> dict[str, str]:
        """Any reasons why a solver with this vocabulary should not try it, under lasting names."""
        return {}

    def describe(
        self, example: Any, beam: Sequence[Solution], vocabulary: "Vocabulary"
    ) -> list[Solution]:
        """The trees to choose among, with the signs that `calibration` weighs; or one refusal."""
        return calibration.with_signs(
            beam, {"any": 1}, lambda each: {calibration.NO_VALUE: each.value is None}
        )

    def explain(
        self, example: Any, answers: Sequence[Solution], vocabulary: "Vocabulary"
    ) -> Solution:
        """The first of the weighed answers, with any reasons for doubt."""
        best, *others = answers
        reasons = () if best.confident else calibration.reasons_for_guess((), others)
        return best._replace(reasons=tuple(reasons))

    def calibration_problems(
        self, held_out: Sequence[Problem], training: Sequence[Problem]
    ) -> list[Problem]:
        """Those that confidence is fitted on. One whose answer is None has none."""
        return list(held_out)

    def write(self, example: Any, tree: Tree) -> str:
        """The tree as a program in Python's syntax, for a language model to imitate."""
        raise ValueError(f"The domain {self.name} has no programs for a language model.")

    def run(self, example: Any, reply: str, repair: bool = True) -> Solution:
        """A program that a model wrote, or the nearest that is valid. It never reads the answer.

        Raises a ValueError that says why, if the reply holds no program.
        """
        raise ValueError(f"The domain {self.name} has no programs for a language model.")

    def grammar(self, example: Any) -> str:
        """Of the programs that suit the example, in llguidance's form of Lark."""
        raise ValueError(f"The domain {self.name} has no programs for a language model.")

    def excerpt(self, example: Any) -> Problem:
        """The problem, with only as much of it as a language model needs to see."""
        return example.problem

    def to_metadata(self) -> dict[str, Any]:
        """What a solver's file must hold for `from_metadata`."""
        return {"constants": self.constants}

    @classmethod
    def from_metadata(cls, stored: Mapping[str, Any]) -> Self:
        return cls(stored["constants"])
