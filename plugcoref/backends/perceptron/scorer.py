"""Scores arcs with a linear model over hashed features, and says why."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..._ext.kernel import LABEL_OFFSET, Weights
from ...features import GraphFeatures
from ...features.templates import OUTCOMES, Atom, Template
from ...features.weights import pack
from ...graph import Arcs
from ...graph.arcs import Floats
from ...graph.graph import column_of
from ...pipeline.archive import Arrays
from ...pipeline.stages import Found, GraphScorer, Scorer
from ...search.approach import Approach, linking_labels

HASH_BITS = 22


class PerceptronScorer(Scorer):
    """A label that joins nothing scores 0: its weights would only mirror the other's."""

    def __init__(self, weights: Weights, approach: Approach, scale: float) -> None:
        self.weights, self.scale = weights, scale
        self.scored_labels = linking_labels(approach)

    def bind(self, features: GraphFeatures, found: Sequence[Found]) -> GraphScorer:
        return _BoundPerceptron(self, features)

    def arrays(self) -> Arrays:
        return pack(self.weights)

    def explain(self, features: GraphFeatures, arcs: Arcs) -> list[dict[str, float]]:
        """For each arc, the weight of each of its features by name. They add up to its score."""
        offset = np.uint32(self.scored_labels.index(True) * LABEL_OFFSET % 2**32)
        table, namer = self.weights.array, _Namer(features, arcs)
        explanations: list[dict[str, float]] = []
        for (places, values), templates in features.places(arcs):
            for weights in table[(places + offset) % len(table)] * values:
                named: dict[str, float] = {}
                for column in np.flatnonzero(weights).tolist():
                    name = namer.name(templates[column], len(explanations))
                    named[name] = named.get(name, 0) + float(weights[column])
                explanations.append(named)
        return explanations


@dataclass(frozen=True)
class _BoundPerceptron(GraphScorer):
    scorer: PerceptronScorer
    features: GraphFeatures

    def score(self, arcs: Arcs) -> Floats:
        kernel = self.features.kernel(arcs, self.scorer.weights, self.scorer.scored_labels)
        return kernel.score(arcs.anaphors, arcs.antecedents)


class _Namer:
    """Spells the feature that a template makes of one of some arcs."""

    def __init__(self, features: GraphFeatures, arcs: Arcs) -> None:
        self._features, self._arcs = features, arcs
        self._texts: dict[Atom, list[str]] = {}
        self._outcomes = {
            program: features.reader(program).outcomes_of(arcs.anaphors, arcs.antecedents)
            for program in (features.set.program, features.set.listed_program)
        }

    def name(self, template: Template, row: int) -> str:
        conditions = " ".join(
            word for word in template.text.split() if word == "new" or "=" in word
        )
        for atom in template.atoms:
            if atom not in self._texts:
                self._texts[atom] = [
                    f"{atom.text}={value}" for value in self._values(template, atom)
                ]
        values = " ∧ ".join([self._texts[atom][row] for atom in template.atoms])
        return values + (f" [{conditions}]" if conditions else "")

    def _values(self, template: Template, atom: Atom) -> list[object]:
        features, arcs, chosen = self._features, self._arcs, self._features.set
        if atom.kind in ("ana", "ante"):
            column = [None, *column_of(features.graph, atom.left)]
            ends = arcs.anaphors if atom.kind == "ana" else arcs.antecedents
            return [
                f"{v:.3g}" if isinstance(v, float) else v for v in map(column.__getitem__, ends)
            ]
        if chosen.is_listed(atom):
            hashes, numbers = (array.tolist() for array in features.values_of([atom], arcs)[atom])
            return [
                features.values.text_of(hash) if hash or math.isnan(number) else f"{number:.3g}"
                for hash, number in zip(hashes, numbers, strict=True)
            ]
        program = (
            chosen.program if chosen.kernel_part(template) == template else chosen.listed_program
        )
        outcomes = self._outcomes[program][:, program.comparison(atom)]
        return [OUTCOMES[atom.kind][outcome] for outcome in outcomes.tolist()]
