"""A bounded set of antecedents for each anaphor, so that work grows linearly with the text."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
import numpy.typing as npt

from ..mentions import MentionTable

WINDOW = 30
FAR = 8
Ints = npt.NDArray[np.int32]


def candidate_arcs(
    table: MentionTable, window: int, far: int, dummy: bool
) -> tuple[Ints, Ints, Ints]:
    """Anaphors, antecedents, and the offset of each anaphor's arcs."""
    indices = np.arange(1, len(table.heads) + 1, dtype=np.int32)
    distant = _distant_antecedents(table, window, far)
    near = np.minimum(indices - 1, window)
    counts = near + np.fromiter(map(len, distant), np.int32, len(distant)) + dummy
    offsets = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
    anaphors = np.repeat(indices, counts)
    rank = np.arange(len(anaphors), dtype=np.int32) - np.repeat(offsets[:-1], counts)
    antecedents = anaphors - 1 - rank
    if dummy:
        antecedents[offsets[1:] - 1] = 0
    beyond = (rank >= np.repeat(near, counts)) & (rank < np.repeat(counts - dummy, counts))
    antecedents[beyond] = [index for found in distant for index in found]
    return anaphors, antecedents, offsets


def _distant_antecedents(table: MentionTable, window: int, far: int) -> list[list[int]]:
    keys = [
        {key, string, *aliases, participant or key}
        for key, string, aliases, participant in zip(
            table["key"], table["string"], table["aliases"], table["participant"], strict=True
        )
    ]
    passed: defaultdict[str, list[int]] = defaultdict(list)  # mentions that have left the window
    distant: list[list[int]] = []
    for at, own in enumerate(keys):
        if at > window:
            for key in keys[at - window - 1]:
                passed[key].append(at - window)
        found = {index for key in own if key in passed for index in passed[key][-far:]}
        distant.append(sorted(found, reverse=True) if far else [])
    return distant
