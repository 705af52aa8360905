"""The network as a model's arc scorer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ...features import FeatureSet, GraphFeatures
from ...features.numbers import weighted
from ...features.templates import Atom
from ...features.values import Values
from ...graph import Arcs
from ...graph.arcs import Floats
from ...graph.candidates import Pairs
from ...pipeline.archive import Arrays
from ...pipeline.stages import Found, GraphScorer, Request, Scorer
from ...search.approach import Approach, linking_labels
from ...search.entities import EntityVectors
from .arrays import Array
from .inputs import ARCS_AT_ONCE, COSINE_SCALE, NetworkInputs, attention_level, candidate_pairs
from .layers import in_double, indices
from .network import Network, SpanVectors
from .probes import attention_totals
from .ranker import PairInputs
from .words import hashed


class NeuralScorer(Scorer):
    def __init__(self, network: Network, approach: Approach, features: FeatureSet) -> None:
        assert network.ranker
        self.network, self.ranker = network, network.ranker
        self.links, self.inputs = linking_labels(approach), NetworkInputs(features)

    @torch.no_grad()
    def encode(self, found: Found, request: Request) -> Found:
        network = self.network.eval()
        words, reading = network.words(found.syntax), found.encoding
        if reading is None:  # the network's own detector has not read the document
            reading = network.reading_for(words, request)
        mentions = found.mentions if len(words) else []
        vectors = network.span_vectors(words, reading, mentions)
        syntax = reading.syntax if network.parser else words.syntax
        return Found(found.document, syntax, mentions, vectors, tentative=found.tentative)

    def bind(self, features: GraphFeatures, found: Sequence[Found]) -> BoundNetwork:
        with torch.set_grad_enabled(self.network.training):
            return BoundNetwork(self, features, [part.encoding for part in found])

    def arrays(self) -> Arrays:
        return self.network.arrays()


class BoundNetwork(GraphScorer):
    """The vectors of one graph's mentions."""

    def __init__(
        self, scorer: NeuralScorer, features: GraphFeatures, vectors: Sequence[SpanVectors]
    ) -> None:
        self._scorer, self._features, self._inputs = scorer, features, scorer.inputs
        parts = (torch.cat(part) for part in zip(*vectors, strict=True))
        spans, self._plain, self._probed, self._new = parts
        self._totals = attention_totals(self._probed)
        self.nodes = scorer.ranker.nodes(spans, *self._attributes(spans))
        """The shape is (nodes, width)."""
        self._reader = features.reader(self._inputs.program)

    def _attributes(self, like: Tensor) -> tuple[Tensor, Tensor | None]:
        features = self._features
        categories = indices(self._inputs.attribute_rows(features), like)
        if not self._inputs.numbers:
            return categories, None
        atoms = (Atom(name, "ana", name) for name in self._inputs.numbers)
        numbers, values = self._embedded({a: features.values.of_nodes(a.left) for a in atoms}, like)
        ones = torch.ones_like(categories, dtype=values.dtype)
        return torch.cat([categories, numbers[1:]], dim=1), torch.cat([ones, values[1:]], dim=1)

    def _embedded(self, values: Mapping[Atom, Values], like: Tensor) -> tuple[Tensor, Tensor]:
        """Rows of an embedding table and their weights, both (items, features)."""
        knots = self._features.set.knots
        parts = {
            a.quantity: weighted(column, knots.get(a.quantity)) for a, column in values.items()
        }
        rows = np.hstack([hashed(quantity, features.ids) for quantity, features in parts.items()])
        weights = np.hstack([features.values for features in parts.values()])
        return indices(rows, like), torch.tensor(weights, dtype=torch.float32, device=like.device)

    def candidates(self) -> Pairs:
        def heads() -> Array:
            return self._plain[:, 0].float().cpu().numpy()

        return candidate_pairs(self._features, heads, self._scorer.ranker.proposals(self.nodes))

    def entity_vectors(self) -> EntityVectors | None:
        module = self._scorer.network.entities
        return module.vectors(self.nodes) if module else None

    def logits(self, arcs: Arcs) -> Tensor:
        """The shape is (arcs, labels). As in the perceptron, a label that joins nothing has 0."""
        ranker, links, nodes, inputs = (
            self._scorer.ranker,
            self._scorer.links,
            self.nodes,
            self._inputs,
        )
        projections = ranker.projections(nodes)
        if self._new.shape[1]:
            projections = (*projections[:-1], nn.functional.pad(self._new, (0, 0, 1, 0)))
        listed = None
        if inputs.of_arcs:
            listed = self._embedded(self._features.values_of(inputs.of_arcs, arcs), nodes)
        rows = [nodes.new_zeros(0, len(links), dtype=torch.float32)]
        for start in range(0, len(arcs), ARCS_AT_ONCE):
            part = slice(start, start + ARCS_AT_ONCE)
            chunk = arcs[part]
            ends = indices(chunk.anaphors, nodes), indices(chunk.antecedents, nodes)
            outcomes = (
                self._reader.outcomes_of(chunk.anaphors, chunk.antecedents) + inputs.outcome_starts
            )
            compared = nodes.new_zeros(len(chunk), inputs.outcomes)
            compared.scatter_(1, indices(outcomes, nodes), 1.0)
            compared = torch.cat([compared, self._similarities(*ends).to(compared)], dim=1)
            pairs = PairInputs(*ends, compared, listed and (listed[0][part], listed[1][part]))
            rows.append(ranker.score(projections, pairs))
        return torch.cat(rows) * indices(links, nodes)

    def _similarities(self, anaphors: Tensor, antecedents: Tensor) -> Tensor:
        """One product of all the mentions at their ends beats one an arc."""
        left, rows = (anaphors - 1).unique(return_inverse=True)
        right, columns = (antecedents - 1).clamp_min(0).unique(return_inverse=True)

        def products(a: Tensor, b: Tensor) -> Tensor:
            found = a[left].float().transpose(0, 1) @ b[right].float().permute(1, 2, 0)
            return found.flatten(1).index_select(1, rows * len(right) + columns)

        queries, keys = self._probed.unbind(2)
        parts = [
            COSINE_SCALE * products(self._plain, self._plain),
            attention_level(products(queries, keys) - self._totals[left[rows]].T),
            attention_level(products(keys, queries) - self._totals[right[columns]].T),
        ]
        return torch.cat(parts).T

    @torch.no_grad()
    def score(self, arcs: Arcs) -> Floats:
        scores: Floats = in_double(self.logits(arcs)).numpy()
        bonus = self._scorer.network.config["link_bonus"]
        scores += bonus * np.outer(arcs.antecedents > 0, self._scorer.links)
        return scores
