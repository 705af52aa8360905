"""The values that plugins' features return, as categories, numbers and vectors."""

from __future__ import annotations

from collections.abc import Sequence, Set
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from .._ext.hashing import hash_column
from ..graph.arrays import Floats
from ..util.errors import PlugcorefError, quote

_SCALARS = frozenset((str, bool, int, float, type(None)))


class Values(NamedTuple):
    """One feature of some mentions or arcs. Each array has the shape (items,)."""

    hashes: npt.NDArray[np.uint32]  # 0 for a float, and for a missing value
    numbers: Floats  # NaN for what is no number

    @property
    def has_floats(self) -> bool:
        return bool(((self.hashes == 0) & ~np.isnan(self.numbers)).any())

    def at(self, positions: npt.NDArray[Any]) -> Values:
        return Values(self.hashes[positions], self.numbers[positions])


def missing(count: int) -> Values:
    return Values(np.zeros(count, np.uint32), np.full(count, np.nan))


def joined(parts: Sequence[Values]) -> Values:
    return Values(*map(np.concatenate, zip(missing(0), *parts, strict=True)))


def plain(value: Any) -> Any:
    """A Python scalar, a collection of those, or a vector as a 1-D array.

    Its text is the same in every process, whichever library's types it came in.
    """
    if type(value) in _SCALARS:
        return value
    if hasattr(value, "__array__"):
        array = np.asarray(value).squeeze()
        if array.ndim > 1:
            raise PlugcorefError(f"gives an array of shape {array.shape}; a vector has one axis")
        return array if array.ndim and array.dtype.kind in "fiub" else plain(array.tolist())
    if isinstance(value, list | tuple):
        items = list(map(plain, value))
        if any(type(item) is float for item in items) and all(isinstance(i, Real) for i in items):
            return np.array(items)
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, Set):
        return tuple(sorted(map(plain, value), key=str))
    if isinstance(value, float):
        return float(value)
    if not isinstance(value, str) and " at 0x" in format(value):
        raise PlugcorefError(f"gives a {type(value).__name__}: no string, number, set or vector")
    return value


def to_values(items: Any, texts: dict[int, str] | None = None) -> Values:
    """From an array, or a list of `plain` values. `texts` gains what each hash stands for."""
    if not isinstance(items, np.ndarray) and set(map(type, items)) in ({bool}, {float}):
        items = np.array(items)
    if isinstance(items, np.ndarray):
        if items.dtype.kind == "f":
            return Values(np.zeros(len(items), np.uint32), items.astype(np.float64))
        if items.dtype.kind in "biuU":
            distinct, positions = np.unique(items, return_inverse=True)
            return _one_by_one(distinct.tolist(), texts).at(positions)
        items = list(map(plain, items.tolist()))
    return _one_by_one(items, texts)


def _one_by_one(items: Sequence[Any], texts: dict[int, str] | None) -> Values:
    categories = [None if type(item) is float else item for item in items]
    numbers = [item if type(item) in (bool, int, float) else np.nan for item in items]
    hashes = hash_column(categories)[1:]
    if texts is not None:
        for at in np.unique(hashes, return_index=True)[1].tolist():
            texts.setdefault(int(hashes[at]), "" if categories[at] is None else f"{categories[at]}")
    return Values(hashes, np.array(numbers, dtype=np.float64))


def unit_vectors(items: Sequence[Any]) -> npt.NDArray[np.float32]:
    """From `plain` values to (items, width), with a row of NaN for each that is missing."""
    vectors = {at: item for at, item in enumerate(items) if isinstance(item, np.ndarray)}
    widths = sorted({len(vector) for vector in vectors.values()})
    if len(widths) > 1:
        raise PlugcorefError(f"gives vectors of different lengths: {widths[0]} and {widths[-1]}")
    rows = np.full((len(items), max(widths, default=1)), np.nan)
    for at, item in enumerate(items):
        if at in vectors:
            rows[at] = item
        elif item not in (None, "", (), []):
            raise PlugcorefError(f"gives vectors, and also {quote(item)}")
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths == 0, 1, lengths), dtype=np.float32)
