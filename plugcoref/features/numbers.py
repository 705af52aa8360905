"""A number as two features, which share a value of 1 by how near it is to two knots.

A model then learns a piecewise linear function of it, whatever its scale: near values get near
scores, and a value beyond those of training gets the score of the nearest.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from ..graph.arrays import Floats
from .values import Values


class Weighted(NamedTuple):
    """Features with their values. Both have the shape (items, features an item)."""

    ids: npt.NDArray[np.uint32]
    values: npt.NDArray[np.float32]


def choose_knots(numbers: Floats) -> list[float]:
    """Quantiles of the training values; of the distinct ones too, in case one is most of them."""
    finite = numbers[np.isfinite(numbers)]
    if not len(finite):
        return [0.0]
    common = np.quantile(finite, np.linspace(0, 1, 9), method="nearest")
    distinct = np.quantile(np.unique(finite), np.linspace(0, 1, 5), method="nearest")
    knots = np.unique([*common, *distinct])
    # Two knots that differ by rounding alone would make a step between equal values.
    apart = np.diff(knots, prepend=-np.inf) > 1e-6 * np.abs(knots)
    return [float(knot) for knot in knots[apart]]


def knot_positions(numbers: Floats, knots: Sequence[float]) -> Floats:
    """As 1.25 for a quarter of the way from the second knot to the third."""
    return np.asarray(np.interp(numbers, knots, np.arange(len(knots))), dtype=np.float64)


def weighted(values: Values, knots: Sequence[float] | None) -> Weighted:
    """With no knots, and for a value that is no number, the feature is its category."""
    if knots is None:
        return Weighted(values.hashes[:, None], np.ones((len(values.hashes), 1), np.float32))
    is_number = ~np.isnan(values.numbers)
    below, share = np.divmod(
        knot_positions(np.where(is_number, values.numbers, knots[0]), knots), 1
    )
    lower = np.where(is_number, below.astype(np.uint32) + np.uint32(1), values.hashes)
    return Weighted(
        np.stack([lower, lower + np.uint32(1)], axis=1),
        np.stack([1 - share, share], axis=1).astype(np.float32),
    )
