"""Some of the encoder's attention heads, as measures of how well two mentions fit.

Pretraining makes a few heads look from an anaphor to its antecedent (Clark et al., 2019). The
ranker cannot learn that from frozen vectors and a small corpus, so it borrows those heads.
"""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from .ops import Layer, Ops, Tensor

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
        probed = self._ops.empty(len(standardised), *shape)
        for source, own, product in self._products:
            vectors = standardised[:, source * size :][:, :size]
            probed[:, own] = product(vectors).reshape(probed[:, own].shape)
        probed[:, :, 0] += self.bias
        return probed

    @cached_property
    def _products(self) -> list[tuple[int, slice, Layer]]:
        """For each layer, its probes. They are chosen before any is applied."""
        ops, sources, found = self._ops, self._ops.numpy(self.sources), []
        for source in map(int, np.unique(sources)):
            own = slice(*np.searchsorted(sources, [source, source + 1]))
            weights = self.weight[own].reshape(-1, self.weight.shape[-1])
            found.append((source, own, ops.product(weights)))
        return found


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
