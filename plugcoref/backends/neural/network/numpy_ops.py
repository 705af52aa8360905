"""`Ops` on NumPy, which only predict."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, cast

import numpy as np
import numpy.typing as npt
from scipy.sparse import csr_matrix

from ....state import Arrays
from ..encoder.arrays import Array, layer_norm, stored_weight
from .ops import Layer, Ops, Positions, Tensor
from .tags import span_words


class NumpyOps(Ops):
    """Its layers have the stored `arrays` for their weights."""

    training = False

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays

    def weight(self, name: str, *shape: int, **_: Any) -> Array:
        return stored_weight(self._arrays, name, shape).astype(np.float32)

    def linear(self, name: str, inputs: int, outputs: int, deviation: float | None = None) -> Layer:
        weight, bias = (
            self.weight(f"{name}.weight", outputs, inputs),
            self.weight(f"{name}.bias", outputs),
        )
        return lambda values: _affine(values, weight.T, bias)

    def layer_norm(self, name: str, width: int) -> Layer:
        weights = [self.weight(f"{name}.{part}", width) for part in ("weight", "bias")]
        return lambda values: layer_norm(values, *weights)

    def embedding_bag(self, name: str, rows: int, width: int, deviation: float) -> Layer:
        table = self.weight(f"{name}.weight", rows, width)

        def sums(chosen: Positions, weights: Array | None = None) -> Tensor:
            items, features = chosen.shape
            values = (
                np.ones(chosen.size, np.float32) if weights is None else self.array(weights).ravel()
            )
            parts = values, chosen.ravel(), features * np.arange(items + 1)
            return csr_matrix(parts, (items, rows)) @ table

        return sums

    def bilstm(self, name: str, width: int) -> Layer:
        forward, backward = (self._lstm(name, side, width) for side in ("l0", "l0_reverse"))

        def context(words: Array, runs: Positions) -> Tensor:
            both = forward(words, runs), backward(words, runs[:, ::-1])[:, ::-1]
            return np.concatenate(both, axis=2).reshape(runs.size, width)

        return context

    def _lstm(self, name: str, side: str, width: int) -> Layer:
        size = width // 2
        weight = self.weight(f"{name}.weight_ih_{side}", 4 * size, width).T
        recurrent = self.weight(f"{name}.weight_hh_{side}", 4 * size, size).T
        bias = sum(self.weight(f"{name}.bias_{part}_{side}", 4 * size) for part in ("ih", "hh"))

        def states(words: Array, runs: Positions) -> Array:
            inputs, outputs = _affine(words, weight, bias), self.empty(*runs.shape, size)
            state = cell = np.zeros((len(runs), size), np.float32)
            for step, rows in enumerate(runs.T):
                gates = inputs[rows] + state @ recurrent
                shares = (
                    np.tanh(gates / 2) / 2 + 0.5
                )  # the gates are input, forget, cell and output
                cell = shares[:, size : 2 * size] * cell
                cell += shares[:, :size] * np.tanh(gates[:, 2 * size : 3 * size])
                outputs[:, step] = state = shares[:, 3 * size :] * np.tanh(cell)
            return cast("Array", outputs)

        return states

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
        return np.empty(shape, np.float16 if half else np.float32)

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
        shares = self.array(1 / (found.lasts - found.firsts + 1))
        parts = shares, found.words, np.append(found.offsets, len(shares))
        return csr_matrix(parts, (len(spans), len(values))) @ values


def _affine(values: Array, weight: Array, bias: Array | int) -> Array:
    result: Array = values @ weight
    result += bias
    return result
