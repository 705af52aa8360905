"""One graph on its way through the stages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt

from ..corpus import Annotation, Mention
from ..corpus.joining import join_documents, shifted
from ..features import FeatureSet, GraphFeatures
from ..features.arc_memory import ArcMemory
from ..features.plugin_values import PluginValues
from ..graph import Arcs, MentionGraph, ScoredArcs
from ..graph.arcs import Floats, Ints
from ..graph.candidates import Pairs
from ..graph.graph import GraphContext
from ..mentions import MentionTable
from ..search.approach import Approach
from ..search.clustering import cluster, link_scores
from ..search.entities import EntityVectors
from ..search.space import extract
from ..syntax import Syntax
from .stages import Found, GraphScorer, Marker, Marks, Scorer

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def joined_table(found: Sequence[Found]) -> MentionTable:
    """The mentions of the documents that share a graph."""
    first = found[0]
    if len(found) == 1:
        return MentionTable(first.syntax, first.mentions, first.columns)
    documents = [part.syntax.document for part in found]
    placed = zip(found, accumulate(map(len, documents), initial=0), strict=False)
    mentions = [shifted(mention, start) for part, start in placed for mention in part.mentions]
    return MentionTable(Syntax(join_documents(documents), first.syntax.conventions), mentions)


def _tentative(found: Sequence[Found]) -> set[Mention]:
    placed = zip(found, accumulate((len(part.document) for part in found), initial=0), strict=False)
    return {shifted(mention, start) for part, start in placed for mention in part.tentative}


class Instance(GraphContext):
    """Owns all that changes while a graph is resolved, so that the graph itself never does.

    `gold` gives a table's gold entities, in training. `memory` keeps pair features for other
    instances, and `shown` is the same mentions with the syntax that those features get to see.
    """

    def __init__(
        self,
        found: Sequence[Found],
        approach: Approach,
        marker: Marker | None = None,
        *,
        gold: Callable[[MentionTable], Ints] | None = None,
        memory: ArcMemory | None = None,
        shown: Sequence[Found] | None = None,
    ) -> None:
        table = joined_table(found)
        columns, self._pruned = marker.mark(table) if marker else Marks({})
        self._approach, self._training = approach, gold is not None
        self._tentative = _tentative(found)
        features, entities = approach.mention_features, gold(table) if gold else None
        self.graph = MentionGraph(table, features, columns=columns, gold=entities, context=self)
        stand_in = MentionGraph(joined_table(shown), features, columns=columns) if shown else None
        numbers = None
        if memory and approach.pair_features:
            numbers = [n for part in found for n in memory.numbers_of(part.document, part.mentions)]
        self.values = PluginValues(self.graph, approach, memory, numbers, stand_in)
        self._features: GraphFeatures | None = None
        self._scorer: GraphScorer | None = None
        self._scored: ScoredArcs | None = None
        self.entity_vectors: EntityVectors | None = None  # the scorer's, once it has scored

    def describe(self, features: FeatureSet) -> GraphFeatures:
        if self._features is None:
            self._features = GraphFeatures(features, self.values)
        return self._features

    @property
    def features(self) -> GraphFeatures:
        assert self._features, "the instance is not described yet"
        return self._features

    @cached_property
    def arcs(self) -> Arcs:
        """The search space. A scorer that is bound when it is first read chooses the candidates."""
        return extract(self._approach, self.graph, self._pruned, training=self._training)

    @contextmanager
    def bound(self, scorer: GraphScorer) -> Iterator[None]:
        """Only for a block: a graph is a cycle, and would free a network's tensors late."""
        self._scorer = scorer
        try:
            yield
        finally:
            self._scorer = None

    def score(self, scorer: Scorer, found: Sequence[Found]) -> Floats:
        """The scores of the search space: (arcs, labels)."""
        bound = scorer.bind(self.features, found)
        if self._approach.build_entities:
            self.entity_vectors = bound.entity_vectors()
        with self.bound(bound):
            return bound.score(self.arcs)

    def cluster(
        self, approach: Approach, scores: Floats, chosen: npt.NDArray[np.int64], singletons: bool
    ) -> Annotation:
        self._scored = ScoredArcs(self.arcs, link_scores(approach, scores))
        return cluster(approach, self.arcs, scores, chosen, singletons, self._tentative)

    def candidates(self) -> Pairs | None:
        return self._scorer.candidates() if self._scorer else None

    def matrix(self, arcs: Arcs) -> csr_matrix[np.float32]:
        if self._features is None or not self._features.set.templates:
            return super().matrix(arcs)
        return self._features.matrix(arcs)

    def scored_arcs(self) -> ScoredArcs | None:
        return self._scored
