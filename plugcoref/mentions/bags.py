"""Bags of words as vectors whose dot product is their tf-idf cosine."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .._ext.hashing import hash_sets

DIMENSIONS = 1024


def tf_idf(
    bags: Sequence[Any], dimensions: int = DIMENSIONS
) -> tuple[npt.NDArray[np.float32], npt.NDArray[np.int32]]:
    """A hashed unit vector for each distinct bag, and the row of each of `bags`.

    A word counts once in a bag, and less the more of the distinct bags have it.
    """
    distinct: dict[Any, int] = {}
    keys = (frozenset(bag) if isinstance(bag, list | set) else bag for bag in bags)
    rows = np.array([distinct.setdefault(key, len(distinct)) for key in keys], dtype=np.int32)
    offsets, hashes, _ = hash_sets(list(distinct))
    _, words, frequencies = np.unique(hashes, return_inverse=True, return_counts=True)
    weights = np.log((1 + len(distinct)) / frequencies)[words] * np.where(hashes >> 31, 1, -1)
    vectors = np.zeros((len(distinct), dimensions), dtype=np.float32)
    owners = np.repeat(np.arange(len(distinct)), np.diff(offsets[1:]))
    np.add.at(vectors, (owners, hashes % dimensions), weights.astype(np.float32))
    return unit(vectors), rows


def unit(vectors: npt.NDArray[np.float32]) -> npt.NDArray[np.float32]:
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors
