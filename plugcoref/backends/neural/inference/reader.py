"""From the encoder's vectors to the words' states."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from ....pipeline.archive import Arrays
from ..arrays import Array
from ..windows import stretches, windows
from ..words import READER_WINDOW
from .weights import Weights


class Reader:
    def __init__(self, arrays: Arrays, stretch: int) -> None:
        self._weights, self._stretch = Weights(arrays, "reader"), stretch
        self.width, self.encoder_width = self._weights["project.weight"].shape

    def standardised(self, vectors: Array) -> Array:
        return (vectors - self._weights["mean"]) / self._weights["deviation"]

    def project(self, standardised: Array) -> Array:
        return self._weights.linear("project", standardised)

    def states(self, projected: Array, features: npt.NDArray[np.integer], scheme: int) -> Array:
        weights, states = self._weights, np.empty((len(projected), 2 * self.width), np.float32)
        for start, end, keep_start, keep_end in windows(len(projected), READER_WINDOW):
            words = projected[start:end] + weights.bag("features", features[start:end])
            words = weights.norm("norm", words + weights["schemes"][scheme])
            both = np.hstack([words / 2, 2 * self._context(words)])
            states[keep_start:keep_end] = both[keep_start - start : keep_end - start]
        return states

    def _context(self, words: Array) -> Array:
        batch, kept = stretches(len(words), self._stretch)
        forward = self._lstm(words, batch, "l0")
        backward = self._lstm(words, batch[:, ::-1], "l0_reverse")[:, ::-1]
        return np.concatenate([forward, backward], axis=2).reshape(batch.size, -1)[kept]

    def _lstm(self, words: Array, batch: npt.NDArray[np.int64], side: str) -> Array:
        """`batch` is (runs, steps) of words, and the result (runs, steps, half the width)."""
        weights, size = self._weights, self.width // 2
        inputs = words @ weights[f"lstm.weight_ih_{side}"].T
        inputs += weights[f"lstm.bias_ih_{side}"] + weights[f"lstm.bias_hh_{side}"]
        recurrent = weights[f"lstm.weight_hh_{side}"].T
        outputs = np.empty((*batch.shape, size), np.float32)
        state = cell = np.zeros((len(batch), size), np.float32)
        for step, rows in enumerate(batch.T):
            gates = inputs[rows] + state @ recurrent
            shares = np.tanh(gates / 2) / 2 + 0.5  # the gates are input, forget, cell and output
            cell = shares[:, size : 2 * size] * cell
            cell += shares[:, :size] * np.tanh(gates[:, 2 * size : 3 * size])
            outputs[:, step] = state = shares[:, 3 * size :] * np.tanh(cell)
        return outputs
