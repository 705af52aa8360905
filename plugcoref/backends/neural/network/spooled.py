"""Vectors of which few will be read again, and which a book has too many of to keep in memory."""

from __future__ import annotations

import math
import weakref
from collections.abc import Sequence
from tempfile import SpooledTemporaryFile

import numpy as np
import numpy.typing as npt

from ..encoder.arrays import Array

_IN_MEMORY = 32 << 20  # bytes


class SpooledRows:
    """Rows of one shape, in half precision."""

    def __init__(self, shape: Sequence[int]) -> None:
        self._shape, self._row_bytes = shape, 2 * math.prod(shape)
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def write(self, first: int, rows: Array) -> None:
        self._file.seek(first * self._row_bytes)
        self._file.write(rows.astype(np.float16).tobytes())

    def read(self, positions: Sequence[int]) -> npt.NDArray[np.float16]:
        rows = np.empty((len(positions), *self._shape), np.float16)
        for row, position in zip(rows, positions, strict=True):
            self._file.seek(position * self._row_bytes)
            row[:] = np.frombuffer(self._file.read(self._row_bytes), np.float16).reshape(row.shape)
        return rows
