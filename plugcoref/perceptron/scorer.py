"""Scores arcs with a linear model over hashed features, and says why."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from .._ext.kernel import Kernel, Weights
from ..features import Encoded, Program
from ..features.templates import OUTCOMES
from ..features.weights import pack, unpack
from ..mentions import ATTRIBUTES
from ..structures.approach import Approach
from ..structures.arcs import Arcs
from ..structures.graph import MentionGraph

HASH_BITS = 22


class PerceptronScorer:
    """A label that joins nothing scores 0: its weights would only mirror the other's."""

    def __init__(self, approach: Approach, templates: Sequence[str], weights: Weights) -> None:
        self.program = Program(templates, {*ATTRIBUTES, *approach.mention_features})
        self.weights = weights
        self.scored_labels = approach._links

    @classmethod
    def restore(
        cls, approach: Approach, config: Mapping[str, Any], arrays: Mapping[str, npt.NDArray[Any]]
    ) -> PerceptronScorer:
        return cls(approach, config["templates"], unpack(config["hash_bits"], arrays))

    def arrays(self) -> dict[str, npt.NDArray[Any]]:
        return pack(self.weights)

    def encode(self, graph: MentionGraph) -> Encoded:
        return self.program.encode(graph.column, len(graph) - 1)

    def kernel(self, encoded: Encoded) -> Kernel:
        return Kernel(self.program, encoded, self.weights, self.scored_labels)

    def prepare(self, graph: MentionGraph, vectors: Sequence[Any]) -> None:
        """The graph's attributes are all that this backend reads."""

    def score(self, arcs: Arcs) -> npt.NDArray[np.float64]:
        return self.kernel(self.encode(arcs.graph)).score(arcs.anaphors, arcs.antecedents)

    def explain(self, arcs: Arcs) -> list[dict[str, float]]:
        """For each arc, the weight of each of its features by name. They add up to its score."""
        kernel = self.kernel(self.encode(arcs.graph))
        outcomes = kernel.outcomes_of(arcs.anaphors, arcs.antecedents).tolist()
        label = self.scored_labels.index(True)
        plans = [
            (
                " ".join(word for word in template.text.split() if word == "new" or "=" in word),
                [
                    (a, self.program.comparison(a) if a.kind in OUTCOMES else -1)
                    for a in template.atoms
                ],
            )
            for template in self.program.templates
        ]
        explanations = []
        for (anaphor, antecedent), compared in zip(arcs, outcomes, strict=True):
            places = kernel.places(anaphor.index, antecedent.index, label)
            weights = np.where(places >= 0, self.weights.array[places], 0)
            features: dict[str, float] = {}
            ends = {"ana": anaphor, "ante": antecedent}
            for at in np.flatnonzero(weights).tolist():
                conditions, atoms = plans[at]
                values = [
                    f"{atom.text}={OUTCOMES[atom.kind][compared[which]]}"
                    if which >= 0
                    else f"{atom.text}={getattr(ends[atom.kind], atom.left)}"
                    for atom, which in atoms
                ]
                name = " ∧ ".join(values) + (f" [{conditions}]" if conditions else "")
                features[name] = features.get(name, 0) + float(weights[at])
            explanations.append(features)
        return explanations
