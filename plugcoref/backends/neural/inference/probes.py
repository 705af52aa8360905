"""The attention heads that compare mentions."""

from __future__ import annotations

import numpy as np

from ....errors import damaged
from ....pipeline.archive import Arrays
from ..arrays import Array
from .weights import Weights


class Probes:
    def __init__(self, arrays: Arrays, count: int) -> None:
        self._weight, self._sources = np.zeros((0, 2, 0, 0), np.float32), np.zeros(0, int)
        if count:
            weights = Weights(arrays, "probes")
            self._weight, self._sources = weights["weight"], weights["sources"].astype(int)
        if self._weight.ndim != 4 or not len(self._weight) == len(self._sources) == count:
            raise damaged("its probes do not fit the network")
        self.shape = self._weight.shape[:3]

    def __call__(self, vectors: Array) -> Array:
        """From (words, encoder width) to unit queries and keys: (words, probes, 2, width)."""
        result, size = np.empty((len(vectors), *self.shape), np.float32), self._weight.shape[3]
        for source in np.unique(self._sources):
            own, layer = self._sources == source, vectors[:, source * size : (source + 1) * size]
            result[:, own] = np.tensordot(layer, self._weight[own], (1, 3))
        result /= np.maximum(np.linalg.norm(result, axis=3, keepdims=True), 1e-12)
        return result
