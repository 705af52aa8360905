"""Hashed weights in a model file, where only those that are not zero are kept."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from .._ext.kernel import Weights
from ..util.errors import damaged


def pack(weights: Weights) -> dict[str, npt.NDArray[Any]]:
    places = np.flatnonzero(weights.array)
    return {"gaps": np.diff(places, prepend=0).astype(np.int32), "weights": weights.array[places]}


def unpack(bits: int, arrays: Mapping[str, npt.NDArray[Any]]) -> Weights:
    gaps, values = arrays.get("gaps"), arrays.get("weights")
    if gaps is None or values is None or gaps.ndim != 1 or gaps.shape != values.shape:
        raise damaged("its weights are missing")
    if (gaps.dtype.kind, values.dtype.kind) != ("i", "f") or not 0 < bits <= 28:
        raise damaged("its weights are of the wrong kind")
    places = np.cumsum(gaps, dtype=np.int64)
    if (gaps < 0).any() or places.max(initial=0) >> bits:
        raise damaged("its weights do not fit their table")
    weights = np.zeros(1 << bits, dtype=np.float32)
    weights[places] = values
    return Weights(weights)
