"""A long sequence as overlapping windows."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import numpy.typing as npt


class Windowing(NamedTuple):
    """How running text is given to an encoder. The fields are those of `EncoderConfig`."""

    window: int = 512
    overlap: int = 96
    english_spaces: bool = False


class Window(NamedTuple):
    """Items `start:end` are read together, and `keep_start:keep_end` of them are used."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def windows(length: int, size: int, overlap: int | None = None) -> list[Window]:
    """Evenly spaced windows that split each overlap in half. It is a quarter or more by default."""
    if length <= size:
        return [Window(0, length, 0, length)] if length else []
    steps = math.ceil((length - size) / (size - (size // 4 if overlap is None else overlap)))
    starts = [step * (length - size) // steps for step in range(steps + 1)]
    cuts = [0, *((starts[i] + size + starts[i + 1]) // 2 for i in range(steps)), length]
    return [Window(start, start + size, cuts[i], cuts[i + 1]) for i, start in enumerate(starts)]


def tight_windows(length: int, size: int, overlap: int) -> list[Window]:
    """As many as `windows` would give, but no longer than they need be to overlap by that much."""
    count = max(1, len(windows(length, size, overlap)))
    return windows(length, math.ceil((length + (count - 1) * overlap) / count), overlap)


def stretches(length: int, size: int) -> tuple[npt.NDArray[np.int64], npt.NDArray[np.int64]]:
    """The items of each window, as (windows, items), and where in that, flattened, each is kept."""
    found = tight_windows(length, size, size // 5)
    size = found[0].end
    kept = [np.arange(*w[2:]) - w.start + at * size for at, w in enumerate(found)]
    return np.array([w.start for w in found])[:, None] + np.arange(size), np.concatenate(kept)
