"""A frozen encoder's vectors on disk, for documents that will be read again."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import numpy.typing as npt

from ....util.cache import Cache, Key

Vectors = npt.NDArray[np.float16]

_CACHE = Cache("vectors")


def cached_vectors(
    key: Key, shape: tuple[int, int], compute: Callable[[], Vectors], *, store: bool
) -> Vectors:
    """With `store`, they are in the cache next time."""
    if data := _CACHE.get(key):
        return np.frombuffer(data, "<f2").reshape(shape)
    vectors = compute()
    if store and len(vectors):
        _CACHE.put(key, np.ascontiguousarray(vectors, "<f2").data.cast("B"))
    return vectors
