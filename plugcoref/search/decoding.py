"""Calls an approach's decoder, and checks what it returns."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from operator import index
from typing import Any

import numpy as np
import numpy.typing as npt

from .. import decoders
from .._ext.learning import best_of_each
from ..graph import Arcs
from ..graph.arrays import Floats, Ints
from ..util.errors import quote
from ..util.plugin_errors import mistake, plugin_errors
from .approach import Approach


def native_choices(approach: Approach, arcs: Arcs) -> Ints | None:
    """Bounds of the runs of arcs from which a built-in decoder takes one each; None for others."""
    offsets = arcs.offsets
    starts = np.zeros(len(arcs) + 1, dtype=bool)
    starts[offsets] = True
    if approach.decode is decoders.best_label:
        starts[:] = True
    elif approach.decode is decoders.best_tree:
        steps = np.diff(arcs.anaphors)
        if (steps[~starts[1:-1]] < 0).any():  # an anaphor's arcs may not be together
            return None
        starts[1:-1] |= steps != 0
    elif approach.decode is not decoders.best_arc:
        return None
    return np.flatnonzero(starts).astype(np.int32)


def softmax_choices(approach: Approach, arcs: Arcs) -> Ints | None:
    """As `native_choices`, or else the substructures, if each has the arcs of one anaphor."""
    if (bounds := native_choices(approach, arcs)) is not None:
        return bounds
    bounds = np.unique(arcs.offsets)
    return bounds if np.isin(arcs.by_anaphor().offsets, bounds).all() else None


def call_decoder(approach: Approach, arcs: Arcs, scores: Floats) -> list[int]:
    """Positions in the flattened scores, which it may edit. Call it under `plugin_errors`."""
    count, size = len(arcs), scores.size
    result = approach.decode(arcs, scores if approach.labels else scores[:, 0])
    if isinstance(result, Iterator):
        result = list(result)
    try:
        positions = [index(None if type(at) is bool else at) for at in result]  # type: ignore[arg-type]
    except TypeError:
        positions = _labelled_positions(approach, result)
    if positions and not (min(positions) >= 0 and max(positions) < size):
        cause = f"returned {quote(result)} for {count} arcs; positions count from 0"
        raise mistake(approach.decode, cause)
    return positions


def _labelled_positions(approach: Approach, result: Any) -> list[int]:
    labels = list(approach.labels)
    try:
        return [
            index(at) * len(labels)
            + (labels.index(label) if isinstance(label, str) else range(len(labels))[label])
            for at, label in result
        ]
    except (TypeError, ValueError, IndexError):
        shape = "(position, label) pairs" if labels else "positions, such as [scores.argmax()]"
        raise mistake(
            approach.decode, f"must return a list of {shape}, not {quote(result)}"
        ) from None


def decode(approach: Approach, arcs: Arcs, scores: Floats) -> npt.NDArray[np.int64]:
    """The decoder's choices in all substructures, as positions in the flattened scores."""
    width = scores.shape[1]
    choices = native_choices(approach, arcs)
    if choices is not None:
        return best_of_each(scores.ravel(), choices * width)
    chosen: list[int] = []
    with plugin_errors(approach.decode):
        for start, end in pairwise(arcs.offsets.tolist()):
            if start < end:
                found = call_decoder(approach, arcs[start:end], scores[start:end].copy())
                chosen += [start * width + at for at in found]
    return np.array(chosen, dtype=np.int64)
