"""Hashed weights in a model file, where only those that are not zero are kept."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from .._ext.kernel import Weights


def pack(weights: Weights) -> dict[str, npt.NDArray[Any]]:
    places = np.flatnonzero(weights.array)
    return {"gaps": np.diff(places, prepend=0).astype(np.int32), "weights": weights.array[places]}


def unpack(bits: int, arrays: Mapping[str, npt.NDArray[Any]]) -> Weights:
    if not 0 < bits <= 28:
        raise ValueError("hash_bits")
    weights = np.zeros(1 << bits, dtype=np.float32)
    weights[np.cumsum(arrays["gaps"], dtype=np.int64)] = arrays["weights"]
    return Weights(weights)
