"""Scores arcs with a linear model over hashed features, and says why."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..._ext.kernel import Kernel, Weights
from ...features import GraphFeatures
from ...features.weights import pack
from ...graph import Arcs
from ...graph.arrays import Floats
from ...protocols import ArcScorer, DocumentMentions, GraphScorer
from ...search.approach import Approach, linking_labels
from ...state import State
from .naming import Namer, label_offset

HASH_BITS = 22


@dataclass(frozen=True)
class PerceptronConfig:
    """`feature_names` are those of the largest weights, by their places."""

    hash_bits: int
    scale: float
    feature_names: dict[int, str] | None

    def __post_init__(self) -> None:
        if any(place < 0 or place >> self.hash_bits for place in self.feature_names or ()):
            raise ValueError("it names a feature that has no weight")


class PerceptronScorer(ArcScorer):
    """A linear model. A label that joins nothing scores 0: it would only mirror the other."""

    def __init__(self, config: PerceptronConfig, weights: Weights, approach: Approach) -> None:
        self._config, self.weights, self.scale = config, weights, config.scale
        self.scored_labels = linking_labels(approach)

    def bind(self, features: GraphFeatures, mentions: Sequence[DocumentMentions]) -> GraphScorer:
        return _BoundPerceptron(self, features)

    def state(self) -> State[PerceptronConfig]:
        return State(self._config, pack(self.weights))

    def explain(self, features: GraphFeatures, arcs: Arcs) -> list[dict[str, float]]:
        """For each arc, the weight of each of its features by name. They add up to its score."""
        offset = label_offset(self.scored_labels)
        table, namer = self.weights.array, Namer(features, arcs)
        explanations: list[dict[str, float]] = []
        for (places, values), templates in features.places(arcs):
            for weights in table[(places + offset) % len(table)] * values:
                named: dict[str, float] = {}
                for column in np.flatnonzero(weights).tolist():
                    name = namer.name(templates[column], len(explanations))
                    named[name] = named.get(name, 0) + float(weights[column])
                explanations.append(named)
        return explanations


@dataclass
class _BoundPerceptron:
    scorer: PerceptronScorer
    features: GraphFeatures
    kernel: Kernel | None = None

    def score(self, arcs: Arcs) -> Floats:
        if self.kernel:
            self.kernel.read_listed(self.features.listed_for_kernel(arcs))
        else:
            self.kernel = self.features.kernel(arcs, self.scorer.weights, self.scorer.scored_labels)
        return self.kernel.score(arcs.anaphors, arcs.antecedents)
