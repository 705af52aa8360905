"""The ranker, as a model's arc scorer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....features import GraphFeatures
from ....graph import Arcs
from ....graph.arcs import Floats
from ....graph.candidates import Pairs
from ....pipeline.archive import Arrays
from ....pipeline.stages import Found, GraphScorer, Request, Scorer, Task
from ....search.approach import Approach, linking_labels
from ..arrays import Array
from ..inputs import (
    ARCS_AT_ONCE,
    COARSE_BLOCK,
    COSINE_SCALE,
    NetworkInputs,
    attention_level,
    candidate_pairs,
)
from .network import ArrayNetwork, Halves
from .probes import attention_totals
from .weights import relu

_SHORT = 200  # words, in a document that gains from sharing the encoder's batches
_WORDS_AHEAD = 8000


class ArrayScorer(Scorer):
    reads_ahead = True

    def __init__(self, network: ArrayNetwork, approach: Approach, inputs: NetworkInputs) -> None:
        self.network, self.links, self.inputs = network, linking_labels(approach), inputs

    def read_ahead(self, tasks: Iterable[Task], request: Request) -> Iterator[tuple[Task, Request]]:
        waiting, words = list[Task](), 0

        def flushed() -> Iterator[tuple[Task, Request]]:
            projected = self.network.project([task.document for task in waiting]) if waiting else []
            for task, vectors in zip(waiting, projected, strict=True):
                yield task, replace(request, read_ahead=vectors)
            waiting.clear()

        for task in tasks:
            if is_short := len(task.document) <= _SHORT:
                waiting.append(task)
                words += len(task.document) + 1
            if words >= _WORDS_AHEAD or not is_short:
                yield from flushed()
                words = 0
            if not is_short:
                yield task, request
        yield from flushed()

    def encode(self, found: Found, request: Request) -> Found:
        network = self.network
        words = network.words(found.syntax)
        reading = found.encoding or network.reading_for(words, request)
        mentions = found.mentions if len(words) else []
        vectors = network.span_vectors(words, reading, mentions)
        syntax = reading.syntax if network.parser else words.syntax
        return Found(found.document, syntax, mentions, vectors, tentative=found.tentative)

    def bind(self, features: GraphFeatures, found: Sequence[Found]) -> BoundArrays:
        return BoundArrays(self, features, found)

    def arrays(self) -> Arrays:
        return self.network.arrays()


class BoundArrays(GraphScorer):
    def __init__(
        self, scorer: ArrayScorer, features: GraphFeatures, found: Sequence[Found]
    ) -> None:
        self._scorer, self._features = scorer, features
        self._weights, self._config = scorer.network.ranker, scorer.network.config
        parts = zip(*(part.encoding for part in found), strict=True)
        spans, self._plain, self._probed = (
            np.concatenate(part) if part[1:] else part[0] for part in parts
        )
        spans = spans + self._weights.bag("attributes", scorer.inputs.attribute_rows(features))
        self._totals = attention_totals(self._probed)
        self._nodes = np.zeros((len(spans) + 1, spans.shape[1]), np.float32)
        self._nodes[1:] = self._weights.norm("norm", spans)
        self._reader = features.reader(scorer.inputs.program)

    def candidates(self) -> Pairs:
        def heads() -> Array:
            return np.asarray(self._plain[:, 0], np.float32)

        return candidate_pairs(self._features, heads, self._proposals())

    def _proposals(self) -> Iterator[Pairs]:
        reach, nodes = self._config["coarse_reach"], self._nodes
        queries, keys = np.split(self._weights.linear("coarse", nodes), 2, axis=1)
        steps = np.log2(np.arange(reach + COARSE_BLOCK).clip(1)).astype(int)
        biases = self._weights["coarse_distance"][steps]
        biases[0] = biases[reach + 1 :] = -np.inf
        for start in range(2, len(nodes), COARSE_BLOCK):
            rows = np.arange(start, min(start + COARSE_BLOCK, len(nodes)))
            columns = np.arange(max(1, start - reach), rows[-1] + 1)
            scores = queries[rows] @ keys[columns].T / keys.shape[1] ** 0.5
            scores += biases[(rows[:, None] - columns).clip(0)]
            kept = min(self._config["coarse_kept"], len(columns))
            best = np.argpartition(-scores, kept - 1, axis=1)[:, :kept]
            found = np.isfinite(np.take_along_axis(scores, best, axis=1))
            yield rows[found.nonzero()[0]], columns[best[found]]

    def score(self, arcs: Arcs) -> Floats:
        linear, config, links = self._weights.linear, self._config, self._scorer.links
        ends = np.cumsum([config["pair_width"], config["pair_width"], config["product_width"]])
        anaphor_side, other, left, right = np.split(linear("sides", self._nodes), ends, axis=1)
        scores = linear("new.2", relu(linear("new.0", self._nodes)))[arcs.anaphors].astype(float)
        real = np.flatnonzero(arcs.antecedents)
        for start in range(0, len(real), ARCS_AT_ONCE):
            chunk = arcs[rows := real[start : start + ARCS_AT_ONCE]]
            anaphors, antecedents = chunk.anaphors, chunk.antecedents
            hidden = linear("product", left[anaphors] * right[antecedents])
            hidden += anaphor_side[anaphors] + other[antecedents]
            hidden += linear("compared", self._compared(chunk))
            scores[rows] = linear("pair.3", relu(linear("pair.1", relu(hidden))))
            scores[rows] += config["link_bonus"]
        return np.asarray(scores * links, float)

    def _compared(self, arcs: Arcs) -> Array:
        inputs = self._scorer.inputs
        outcomes = self._reader.outcomes_of(arcs.anaphors, arcs.antecedents) + inputs.outcome_starts
        compared = np.zeros((len(arcs), inputs.outcomes), np.float32)
        np.put_along_axis(compared, outcomes, 1, axis=1)
        left, rows = np.unique(arcs.anaphors - 1, return_inverse=True)
        right, columns = np.unique(arcs.antecedents - 1, return_inverse=True)

        def products(a: Halves, b: Halves) -> Array:
            ends = a[left].astype(np.float32), b[right].astype(np.float32)
            found: Array = ends[0].transpose(1, 0, 2) @ ends[1].transpose(1, 2, 0)
            return found[:, rows, columns].T

        queries, keys = self._probed[:, :, 0], self._probed[:, :, 1]
        parts = [
            COSINE_SCALE * products(self._plain, self._plain),
            attention_level(products(queries, keys) - self._totals[left[rows]]),
            attention_level(products(keys, queries) - self._totals[right[columns]]),
        ]
        return np.hstack([compared, *parts])
