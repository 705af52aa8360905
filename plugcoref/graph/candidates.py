"""A bounded set of antecedents for each anaphor, so that work grows linearly with the text."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

from .._ext.pairs import by_anaphor, nearby_pairs
from ..mentions import MentionTable
from .arrays import Ints

WINDOW = 30
FAR = 8
Pairs = tuple[npt.NDArray[np.integer[Any]], npt.NDArray[np.integer[Any]]]


def united(*sets: Pairs) -> Pairs:
    anaphors, antecedents = zip(*sets, strict=True)
    return np.concatenate(anaphors), np.concatenate(antecedents)


def grouped(pairs: Pairs, size: int, dummy: bool) -> tuple[Ints, Ints, Ints]:
    """Distinct anaphors and antecedents in order, and the offset of each anaphor's arcs."""
    anaphors, antecedents = (np.asarray(ends, np.int32) for ends in pairs)
    return by_anaphor(anaphors, antecedents, size, dummy)


def window_pairs(table: MentionTable, window: int, far: int) -> Pairs:
    size, keys = len(table.heads), []
    if far:
        columns = (table[name] for name in ("key", "string", "aliases", "participant"))
        keys = [
            {key, string, *aliases, participant or key}
            for key, string, aliases, participant in zip(*columns, strict=True)
        ]
    return nearby_pairs(size, min(window, size), keys, min(far, size))
