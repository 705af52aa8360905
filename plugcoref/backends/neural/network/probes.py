"""Some of the encoder's attention heads, as measures of how well two mentions fit.

Pretraining makes a few heads look from an anaphor to its antecedent (Clark et al., 2019). The
ranker cannot learn that from frozen vectors and a small corpus, so it borrows those heads.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from .ops import Ops, Tensor

_BEFORE, _AFTER, _BLOCK = 30, 10, 64  # mentions that share a query's attention, and at once


class Probes:
    """Each is one head's query and key, applied to the nearest layer that the network reads."""

    def __init__(self, ops: Ops, count: int, width: int, layer_width: int) -> None:
        self._ops, fixed = ops, partial(ops.weight, is_learnt=False)
        self.weight = fixed("probes.weight", count, 2, width, layer_width)
        self.bias = fixed("probes.bias", count, width)  # a key's would not change the attention
        self.sources = fixed("probes.sources", count)  # ascending, among the layers that are read

    def __call__(self, standardised: Tensor) -> Tensor:
        """From (words, encoder width) to queries and keys: (words, probes, 2, width)."""
        *shape, size = self.weight.shape
        probed, sources = self._ops.empty(len(standardised), *shape), self._ops.numpy(self.sources)
        for source in map(int, np.unique(sources)):
            own = slice(*np.searchsorted(sources, [source, source + 1]))
            probed[:, own] = applied(self.weight[own], standardised[:, source * size :][:, :size])
        probed[:, :, 0] += self.bias
        return probed


def applied(weights: Tensor, vectors: Tensor) -> Tensor:
    """From (heads, 2, width, inputs) and (words, inputs) to (words, heads, 2, width)."""
    products = vectors @ weights.reshape(-1, vectors.shape[1]).T
    return products.reshape(len(vectors), *weights.shape[:3])


def products(ops: Ops, rows: Tensor, columns: Tensor) -> Tensor:
    """From (a, parts, width) and (b, parts, width) to (parts, a, b)."""
    left, right = (ops.single(side).swapaxes(0, 1) for side in (rows, columns))
    return ops.single(left @ right.swapaxes(1, 2))


def attention_totals(ops: Ops, probed: Tensor) -> Tensor:
    """(mentions, probes): the logarithm of each query's attention to the mentions around it."""
    size, totals = len(probed), ops.empty(*probed.shape[:2])
    for start in range(0, size, _BLOCK):
        rows = slice(start, min(start + _BLOCK, size))
        columns = slice(max(0, start - _BEFORE), min(rows.stop + _AFTER, size))
        distances = np.r_[rows][:, None] - np.r_[columns]
        logits = products(ops, probed[rows, :, 0], probed[columns, :, 1])
        is_far = (distances > _BEFORE) | (distances < -_AFTER)
        totals[rows] = ops.logsumexp(ops.where(is_far, -np.inf, logits)).T
    return totals


def attention_level(log_share: Tensor) -> Tensor:
    """As the ranker's input. A mention that is not among those around may have more than all."""
    return (log_share.clip(-6, 1) + 4) / 2
