"""The layers and functions that a forward pass is written against, as in Thinc.

What torch and NumPy spell alike, such as `@`, slices and `reshape`, is used directly. Positions and
masks are always NumPy arrays.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import accumulate, pairwise
from typing import Any, Protocol

import numpy as np
import numpy.typing as npt

from ....state import Arrays
from ..encoder.arrays import Array

Tensor = Any  # a torch tensor or a NumPy array, whichever the `Ops` work on
Positions = npt.NDArray[np.integer[Any]]
Layer = Callable[..., Tensor]


class Ops(Protocol):
    """Makes layers whose weights it owns, under the names that a model file has for them.

    `deviation` is that of a new weight's random values.
    """

    training: bool

    def weight(
        self,
        name: str,
        *shape: int,
        start: npt.ArrayLike = 0,
        deviation: float = 0,
        is_learnt: bool = True,
    ) -> Tensor: ...

    def linear(
        self, name: str, inputs: int, outputs: int, deviation: float | None = None
    ) -> Layer: ...

    def product(self, weight: Tensor) -> Layer:
        """A linear layer without a bias, whose `weight` of (outputs, inputs) no longer changes."""

    def layer_norm(self, name: str, width: int) -> Layer: ...

    def embedding_bag(self, name: str, rows: int, width: int, deviation: float) -> Layer:
        """From rows of the table, (items, features), and perhaps their weights, to their sums."""

    def bilstm(self, name: str, width: int) -> Layer:
        """From (words, width) and runs of them, (runs, steps), to (runs * steps, width)."""

    def dropout(self, rate: float) -> Layer: ...

    def train(self, mode: bool) -> object: ...

    def inference(self) -> AbstractContextManager[Any]:
        """A block in which no gradient is kept."""

    def arrays(self) -> Arrays:
        """All the weights, as a model file keeps them."""

    def array(self, values: npt.ArrayLike) -> Tensor:
        """In single precision, on the weights' device."""

    def numpy(self, values: Tensor) -> Array: ...

    def empty(self, *shape: int, half: bool = False) -> Tensor: ...

    def single(self, values: Tensor) -> Tensor: ...

    def concat(self, parts: Sequence[Tensor], axis: int = 0) -> Tensor: ...

    def take(self, values: Tensor, positions: Positions, axis: int = 0) -> Tensor: ...

    def take_along(self, values: Tensor, positions: Positions) -> Tensor:
        """Along the last axis."""

    def where(self, mask: npt.NDArray[np.bool_], chosen: Tensor, others: Tensor) -> Tensor: ...

    def relu(self, values: Tensor) -> Tensor:
        """It may overwrite `values`."""

    def unit(self, values: Tensor) -> Tensor:
        """Scaled to the length 1 along the last axis."""

    def logsumexp(self, values: Tensor) -> Tensor:
        """Along the last axis."""

    def span_means(self, values: Tensor, spans: Positions) -> Tensor:
        """From (words, width), and spans that start with their first and last word."""


def split(values: Tensor, widths: Iterable[int]) -> list[Tensor]:
    """Into runs of columns."""
    return [values[:, start:end] for start, end in pairwise(accumulate(widths, initial=0))]
