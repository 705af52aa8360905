"""The attention heads that compare mentions."""

from __future__ import annotations

import numpy as np
import numpy.typing as npt

from ....errors import damaged
from ....pipeline.archive import Arrays
from ..arrays import Array
from ..inputs import attention_blocks
from .weights import Weights


class Probes:
    def __init__(self, arrays: Arrays, count: int) -> None:
        self._weight = np.zeros((0, 2, 0, 0), np.float32)
        self._bias, self._sources = np.zeros((0, 0), np.float32), np.zeros(0, int)
        if count:
            weights = Weights(arrays, "probes")
            self._weight, self._bias = weights["weight"], weights["bias"]
            self._sources = weights["sources"].astype(int)
        self.shape = count, 2, self._bias.shape[-1]
        if self._weight.shape[:-1] != self.shape or {len(self._bias), len(self._sources)} != {
            count
        }:
            raise damaged("its probes do not fit the network")

    def __call__(self, vectors: Array) -> Array:
        """From (words, encoder width) to queries and keys: (words, probes, 2, width)."""
        result, size = np.empty((len(vectors), *self.shape), np.float32), self._weight.shape[3]
        for source in np.unique(self._sources):
            own, layer = self._sources == source, vectors[:, source * size : (source + 1) * size]
            result[:, own] = np.tensordot(layer, self._weight[own], (1, 3))
        result[:, :, 0] += self._bias
        return result


def attention_totals(probed: npt.NDArray[np.float16]) -> Array:
    totals = np.empty(probed.shape[:2], np.float32)
    for rows, columns, is_far in attention_blocks(len(probed)):
        queries, keys = (
            probed[rows, :, 0].astype(np.float32),
            probed[columns, :, 1].astype(np.float32),
        )
        logits = np.where(is_far, -np.inf, queries.transpose(1, 0, 2) @ keys.transpose(1, 2, 0))
        top = logits.max(axis=2, keepdims=True)
        totals[rows] = (top[:, :, 0] + np.log(np.exp(logits - top).sum(axis=2))).T
    return totals
