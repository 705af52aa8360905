"""Scores arcs from span vectors and discrete features, after a coarse pass picks candidates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from ....graph.candidates import Pairs
from ..config import NetworkConfig
from ..encoder.arrays import Array
from .ops import Ops, Positions, Tensor, split
from .words import TABLE_SIZE

SPAN_PROBABILITIES = 2  # that a span is a mention, and that its head heads one
_COARSE_BLOCK = 512  # anaphors whose coarse scores are one matrix

Embedded = tuple[Positions, Array | None]
"""Rows of an embedding table and their weights, both (items, features)."""


class PairInputs(NamedTuple):
    """What describes some arcs, beside their mentions."""

    anaphors: Positions  # (arcs,): rows of the nodes
    antecedents: Positions
    compared: Tensor  # (arcs, inputs): one-hot comparisons, cosines and attention
    listed: Embedded | None  # the features of plugins


class Ranker:
    """Makes vectors of mentions, and picks candidates coarsely (Lee et al., 2018).

    Row 0 of every matrix of nodes is the dummy's. A subclass scores the arcs, from a vector of
    `arc_width` for each.
    """

    def __init__(self, ops: Ops, network: NetworkConfig, arc_width: int) -> None:
        assert network.ranker
        self._ops, self._config = ops, (config := network.ranker)
        width = network.width
        self._span = ops.linear("ranker.span", 8 * width, width)
        self._zero = ops.linear("ranker.zero", 2 * width, width)
        self._attributes = ops.embedding_bag("ranker.attributes", TABLE_SIZE, width, 0.03)
        self.norm = ops.layer_norm("ranker.norm", width)
        self._dropout = ops.dropout(network.later_dropout)
        self._coarse = ops.linear("ranker.coarse", width, 2 * config.coarse_width)
        doublings = max(10, (config.coarse_reach + _COARSE_BLOCK - 1).bit_length())
        self._distance = ops.weight(
            "ranker.coarse_distance", doublings, start=-0.3 * np.arange(doublings)
        )
        if network.detector and network.detector.candidate_probability:
            self.span_probability = ops.weight(
                "ranker.doubts", SPAN_PROBABILITIES, width, deviation=0.3
            )
        # The outcomes, the cosines of heads and of spans, and each probe in both directions.
        inputs = config.outcomes + 2 + 2 * config.probes
        self._compared = ops.linear("ranker.compared", inputs, arc_width, 0.1)
        if config.reads_listed_features:
            self._listed = ops.embedding_bag("ranker.listed", TABLE_SIZE, arc_width, 0.1)

    def spans(self, states: Tensor, spans: Positions, is_zero: npt.NDArray[np.bool_]) -> Tensor:
        """From (words, 2 * width) and (mentions, 3), first, last and head, to (mentions, width)."""
        ops = self._ops
        ends = ops.take(states, spans)
        vectors = self._span(
            ops.concat([ends.reshape(len(spans), -1), ops.span_means(states, spans)], 1)
        )
        return (
            ops.where(is_zero[:, None], self._zero(ends[:, 2]), vectors)
            if is_zero.any()
            else vectors
        )

    def nodes(self, spans: Tensor, attributes: Embedded) -> Tensor:
        """From (mentions, width) to (nodes, width)."""
        if attributes[0].size:
            spans = spans + self._attributes(*attributes)
        dummy = self._ops.array(np.zeros((1, spans.shape[1])))
        return self._ops.concat([dummy, self._dropout(self.norm(spans))])

    def coarse_blocks(self, nodes: Tensor) -> Iterator[tuple[Positions, Positions, Tensor]]:
        """Anaphors, the antecedents within reach of any, and their scores; -inf if out of reach."""
        ops, width, reach = self._ops, self._config.coarse_width, self._config.coarse_reach
        queries, keys = split(ops.single(self._coarse(nodes)), [width, width])
        biases = ops.take(
            self._distance, np.log2(np.arange(reach + _COARSE_BLOCK).clip(1)).astype(int)
        )
        for start in range(2, len(nodes), _COARSE_BLOCK):
            end, first = min(start + _COARSE_BLOCK, len(nodes)), max(1, start - reach)
            rows, columns = np.arange(start, end), np.arange(first, end)
            distances = rows[:, None] - columns
            scores = ops.single(queries[start:end] @ keys[first:end].T) / width**0.5
            scores = scores + ops.take(biases, distances.clip(0))
            yield rows, columns, ops.where((distances < 1) | (distances > reach), -np.inf, scores)

    def proposals(self, nodes: Tensor) -> Iterator[Pairs]:
        for rows, columns, block in self.coarse_blocks(nodes):
            scores, kept = self._ops.numpy(block), min(self._config.coarse_kept, len(columns))
            best = np.argpartition(-scores, kept - 1, axis=1)[:, :kept]
            found = np.isfinite(np.take_along_axis(scores, best, axis=1))
            yield rows[found.nonzero()[0]], columns[best[found]]

    def arc_vectors(self, pairs: PairInputs) -> Tensor:
        vectors = self._compared(pairs.compared)
        return vectors + self._listed(*pairs.listed) if pairs.listed else vectors

    def new_entity_scores(self, nodes: Tensor) -> Tensor | None:
        """Of each node's arc to the dummy, (nodes, labels). With None, those are arcs like any."""
        return None

    def scorer(self, nodes: Tensor) -> Callable[[PairInputs], Tensor]:
        """It gives (arcs, labels). What it needs of a node is computed once for all its arcs."""
        raise NotImplementedError


class PairRanker(Ranker):
    """The built-in arc scorer: one network for the links, and one for the arcs to the dummy."""

    def __init__(self, ops: Ops, network: NetworkConfig) -> None:
        assert network.ranker
        pair, product, labels = (
            network.ranker.pair_width,
            network.ranker.product_width,
            network.ranker.labels,
        )
        super().__init__(ops, network, pair)
        self._sizes = [pair, pair, product, product]
        self._sides = ops.linear("ranker.sides", network.width, sum(self._sizes))
        self._product = ops.linear("ranker.product", product, pair)
        self._pair = ops.linear("ranker.pair.1", pair, 96), ops.linear("ranker.pair.3", 96, labels)
        self._new = (
            ops.linear("ranker.new.0", network.width, 128),
            ops.linear("ranker.new.2", 128, labels),
        )

    def new_entity_scores(self, nodes: Tensor) -> Tensor:
        return self._new[1](self._ops.relu(self._new[0](nodes)))

    def scorer(self, nodes: Tensor) -> Callable[[PairInputs], Tensor]:
        take, relu = self._ops.take, self._ops.relu
        anaphor, antecedent, left, right = split(self._sides(nodes), self._sizes)

        def scores(pairs: PairInputs) -> Tensor:
            hidden = take(anaphor, pairs.anaphors) + take(antecedent, pairs.antecedents)
            product = self._product(take(left, pairs.anaphors) * take(right, pairs.antecedents))
            hidden = relu(hidden + product + self.arc_vectors(pairs))
            return self._pair[1](relu(self._pair[0](hidden)))

        return scores
