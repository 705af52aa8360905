"""A bounded set of antecedents for each anaphor, so that work grows linearly with the text."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain
from typing import Any

import numpy as np
import numpy.typing as npt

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
    keys = np.sort(pairs[0].astype(np.int64) * size + (size - 1 - pairs[1]))
    anaphors, rest = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
    offsets = np.searchsorted(anaphors, np.arange(1, size + 1))
    return anaphors.astype(np.int32), (size - 1 - rest).astype(np.int32), offsets.astype(np.int32)


def window_pairs(table: MentionTable, window: int, far: int) -> Pairs:
    indices = np.arange(1, len(table.heads) + 1, dtype=np.int32)
    counts = np.minimum(indices - 1, min(window, len(indices)))
    anaphors = np.repeat(indices, counts)
    steps = np.arange(len(anaphors)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
    if not far:
        return anaphors, anaphors - steps
    distant = _distant_antecedents(table, window, far)
    beyond = np.fromiter(chain.from_iterable(distant), np.int32)
    owners = np.repeat(indices, np.fromiter(map(len, distant), np.int32, len(distant)))
    return united((anaphors, anaphors - steps), (owners, beyond))


def _distant_antecedents(table: MentionTable, window: int, far: int) -> list[list[int]]:
    keys = [
        {key, string, *aliases, participant or key}
        for key, string, aliases, participant in zip(
            table["key"], table["string"], table["aliases"], table["participant"], strict=True
        )
    ]
    passed: defaultdict[str, list[int]] = defaultdict(list)  # mentions that have left the window
    distant: list[list[int]] = []
    for at, mention_keys in enumerate(keys):
        if at > window:
            for key in keys[at - window - 1]:
                passed[key].append(at - window)
        distant.append(
            [index for key in mention_keys if key in passed for index in passed[key][-far:]]
        )
    return distant
