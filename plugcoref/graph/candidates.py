"""A bounded set of antecedents for each anaphor, so that work grows linearly with the text."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

from .._ext.pairs import by_anaphor, distant_pairs
from ..mentions import MentionTable
from .arcs import Ints

WINDOW = 30
FAR = 8
Pairs = tuple[npt.NDArray[np.integer[Any]], npt.NDArray[np.integer[Any]]]


def united(*sets: Pairs) -> Pairs:
    anaphors, antecedents = zip(*sets, strict=True)
    return np.concatenate(anaphors), np.concatenate(antecedents)


def grouped(pairs: Pairs, size: int, dummy: bool) -> tuple[Ints, Ints, Ints]:
    """Distinct anaphors and antecedents in order, and the offset of each anaphor's arcs."""
    if dummy:
        pairs = united(pairs, (np.arange(1, size), np.zeros(size - 1, dtype=np.int32)))
    anaphors, antecedents = (np.asarray(ends, np.int32) for ends in pairs)
    return by_anaphor(anaphors, antecedents, size)


def window_pairs(table: MentionTable, window: int, far: int) -> Pairs:
    size = len(table.heads)
    anaphors = np.arange(1, size + 1, dtype=np.int32)
    counts = np.minimum(anaphors - 1, min(window, size))
    starts = np.cumsum(counts, dtype=np.int32) - counts
    antecedents = np.repeat(anaphors - 1 + starts, counts) - np.arange(counts.sum(), dtype=np.int32)
    near = np.repeat(anaphors, counts), antecedents
    if not far:
        return near
    keys = [
        {key, string, *aliases, participant or key}
        for key, string, aliases, participant in zip(
            table["key"], table["string"], table["aliases"], table["participant"], strict=True
        )
    ]
    return united(near, distant_pairs(keys, min(window, size), min(far, size)))
