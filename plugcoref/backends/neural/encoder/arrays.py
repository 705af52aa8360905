"""The few functions of a network that NumPy lacks. Each works along the last axis."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ....state import Arrays
from ....util.errors import damaged

Array = npt.NDArray[np.float32]


def layer_norm(values: Array, weight: Array, bias: Array) -> Array:
    centred = values - values.mean(axis=-1, keepdims=True)
    deviations = np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + 1e-5)
    return np.asarray(centred / deviations * weight + bias, np.float32)


def softmax(values: Array) -> Array:
    powers = np.exp(values - values.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True), np.float32)


def gelu(values: Array) -> Array:
    inner = 0.7978846 * values * (1 + 0.044715 * np.square(values))
    return np.asarray(values * (1 + np.tanh(inner)) / 2, np.float32)


def stored_weight(arrays: Arrays, name: str, shape: Sequence[int]) -> npt.NDArray[Any]:
    if name not in arrays:
        raise damaged(f"it lacks the weights {name}")
    if arrays[name].shape != tuple(shape) or arrays[name].dtype.kind not in "fiub":
        raise damaged(f"its weights {name} do not fit the network or its encoder")
    return arrays[name]


def digests_of(arrays: Arrays) -> dict[str, str]:
    return {name: hashlib.sha256(array.tobytes()).hexdigest() for name, array in arrays.items()}
