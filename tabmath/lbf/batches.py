"""From examples to the batches that the steps take."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import jax
import numpy as np

from tabmath import domains
from tabmath.domains import arrays, embeddings
from tabmath.domains.arrays import Batch
from tabmath.domains.vocabulary import Vocabulary

_LONG = 48  # A batch of longer problems has fewer rows, and so no more words.


def group(
    examples: Sequence[domains.Example],
    vocabulary: Vocabulary,
    with_gold: bool = False,
    epochs: int | None = None,
) -> list[Batch]:
    """Pads examples to a few shapes.

    Args:
        examples: All of one domain. An example's place here is its row in the buffer.
        vocabulary: Gives their words' ids.
        with_gold: Whether to include gold trees, which the supervised methods need.
        epochs: Of a run. Given these, shapes that would not repay their compiling are joined.

    Returns:
        One large batch for each shape, for `shuffled` or `split`.
    """
    if not examples:
        return []
    return domains.of_example(examples[0]).to_arrays(examples, vocabulary, with_gold, epochs)


def split(whole: Batch, size: int, order: np.ndarray | None = None) -> Iterator[Batch]:
    """One of `group`'s batches as batches of up to `size` rows, in order. The last is padded."""
    order = np.arange(len(whole.problems)) if order is None else order
    return iter(Epoch(_parts(whole, size, order)))


def shuffled(
    groups: Sequence[Batch],
    size: int,
    random: np.random.Generator,
    visits: np.ndarray | None = None,
) -> "Epoch":
    """One epoch.

    Args:
        groups: From `group`.
        size: The rows in a batch. One of long problems has fewer.
        random: Orders the problems and the batches.
        visits: [problems], how often to take each. By default, once.

    Returns:
        A sequence of batches, ready for `train_step` and `beam_search`.
    """

    def rows(whole: Batch) -> np.ndarray:
        each_once = np.arange(len(whole.problems))
        return each_once if visits is None else each_once.repeat(visits[whole.problems])

    parts = [p for whole in groups for p in _parts(whole, size, random.permutation(rows(whole)))]
    return Epoch([parts[index] for index in random.permutation(len(parts))])


type _Part = tuple[Batch, np.ndarray, int]  # A group, some of its rows, and the size to pad to.


def _parts(whole: Batch, size: int, order: np.ndarray) -> list[_Part]:
    size = min(size, -(-size * _LONG // whole.words.shape[1]))
    return [(whole, order[start : start + size], size) for start in range(0, len(order), size)]


class Epoch(Sequence[Batch]):
    """Each batch is made when it is asked for, since all at once could take gigabytes."""

    def __init__(self, parts: list[_Part]) -> None:
        self._parts = parts

    def __len__(self) -> int:
        return len(self._parts)

    @overload
    def __getitem__(self, index: int) -> Batch: ...

    @overload
    def __getitem__(self, index: slice) -> "Epoch": ...

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return Epoch(self._parts[index])
        whole, rows, size = self._parts[index]

        def take(array: np.ndarray, fill: float) -> np.ndarray:
            extra = np.full((size - len(rows), *array.shape[1:]), fill, array.dtype)
            return np.concatenate([array[rows], extra])

        return embeddings.looked_up(jax.tree.map(take, whole, arrays.padding(whole)))

    def __add__(self, other: "Epoch") -> "Epoch":
        return Epoch(self._parts + other._parts)

    def __mul__(self, times: int) -> "Epoch":
        return Epoch(self._parts * times)
