"""`Ops` on NumPy, which only predict.

ONNX Runtime has the products, since NumPy lays the weights out anew for each.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import numpy.typing as npt

from ...._ext.pooling import pooled
from ....state import Arrays
from ..encoder.arrays import Array, stored_weight
from ..encoder.onnx_session import operation
from .ops import Layer, Ops, Positions, Tensor
from .tags import span_words

_DIRECTIONS = ("l0", "l0_reverse")
_MANY = 4000  # rows; NumPy is slow to halve numbers, and fewer take little memory


class NumpyOps(Ops):
    """Its layers have the stored `arrays` for their weights."""

    training = False

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays

    def weight(self, name: str, *shape: int, **_: Any) -> Array:
        return stored_weight(self._arrays, name, shape).astype(np.float32)

    def linear(self, name: str, inputs: int, outputs: int, deviation: float | None = None) -> Layer:
        weight = self.weight(f"{name}.weight", outputs, inputs)
        return self.product(weight, self.weight(f"{name}.bias", outputs))

    def product(self, weight: Array, *bias: Array) -> Layer:
        run = operation("Gemm", weight, *bias, transB=1)
        nothing = self.empty(0, len(weight))
        return lambda rows: run(np.ascontiguousarray(rows, np.float32)) if len(rows) else nothing

    def layer_norm(self, name: str, width: int) -> Layer:
        weights = [self.weight(f"{name}.{part}", width) for part in ("weight", "bias")]
        return operation("LayerNormalization", *weights)

    def embedding_bag(self, name: str, rows: int, width: int, deviation: float) -> Layer:
        table = self.weight(f"{name}.weight", rows, width)

        def sums(chosen: Positions, weights: Array | None = None) -> Tensor:
            items, features = chosen.shape
            values = np.ones(chosen.size) if weights is None else weights.ravel()
            return pooled(table, chosen.ravel(), features * np.arange(items + 1), values)

        return sums

    def bilstm(self, name: str, width: int) -> Layer:
        size = width // 2

        def both(part: str, *shape: int) -> Array:
            """torch's gates are input, forget, cell and output. ONNX has the last one second."""
            sides = [self.weight(f"{name}.{part}_{s}", 4 * size, *shape) for s in _DIRECTIONS]
            gates = np.stack(sides).reshape(2, 4, size, *shape)[:, [0, 3, 1, 2]]
            return gates.reshape(2, 4 * size, *shape)

        biases = np.hstack([both("bias_ih"), both("bias_hh")])
        weights = both("weight_ih", width), both("weight_hh", size), biases
        run = operation("LSTM", *weights, hidden_size=size, direction="bidirectional")
        # It gives (steps, directions, runs, size).
        return lambda words, runs: run(words[runs.T]).transpose(2, 0, 1, 3).reshape(-1, width)

    def dropout(self, rate: float) -> Layer:
        return lambda values: values

    def train(self, mode: bool) -> None:
        """It never does."""

    def inference(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def arrays(self) -> Arrays:
        return self._arrays

    def array(self, values: npt.ArrayLike) -> Array:
        return np.asarray(values, np.float32)

    numpy = single = array

    def empty(self, *shape: int, half: bool = False) -> Tensor:
        return np.empty(shape, np.float16 if half and shape[0] > _MANY else np.float32)

    def concat(self, parts: Sequence[Tensor], axis: int = 0) -> Tensor:
        return np.concatenate(parts, axis) if parts[1:] else parts[0]

    def take(self, values: Tensor, positions: Positions, axis: int = 0) -> Tensor:
        return values[(*[slice(None)] * axis, positions)]

    def take_along(self, values: Tensor, positions: Positions) -> Tensor:
        return np.take_along_axis(values, positions, axis=-1)

    def where(self, mask: npt.NDArray[np.bool_], chosen: Tensor, others: Tensor) -> Tensor:
        return np.where(mask, chosen, others)

    def relu(self, values: Tensor) -> Tensor:
        return np.maximum(values, 0, out=values)

    def unit(self, values: Tensor) -> Tensor:
        return values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-12)

    def logsumexp(self, values: Tensor) -> Tensor:
        top = values.max(axis=-1, keepdims=True)
        return top[..., 0] + np.log(np.exp(values - top).sum(axis=-1))

    def span_means(self, values: Tensor, spans: Positions) -> Tensor:
        found = span_words(spans)
        shares = 1 / (found.lasts - found.firsts + 1)
        return pooled(values, found.words, np.append(found.offsets, len(shares)), shares)
