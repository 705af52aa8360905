"""One graph on its way through the stages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from ..clusterers.probabilities import arc_probabilities, probabilities_of_own
from ..corpus import Annotated, Annotation
from ..corpus.hints import Hint
from ..corpus.joining import join_documents, shifted
from ..features import FeatureSet, GraphFeatures
from ..features.arc_memory import ArcMemory
from ..features.plugin_values import PluginValues
from ..graph import Arcs, MentionGraph, ScoredArcs
from ..graph.access import table_of
from ..graph.arrays import Flags, Floats
from ..graph.candidates import Pairs
from ..graph.graph import Gold, GraphContext, gold_withheld, view_for_plugin
from ..mentions import MentionTable
from ..protocols import (
    ArcScorer,
    Component,
    DocumentMentions,
    GraphScorer,
    PredictOptions,
    Pruning,
    ScoresEntities,
)
from ..search.approach import Approach, linking_labels
from ..search.clustering import cluster, link_scores
from ..search.entities import Decisions
from ..search.entity_arcs import FixedScores
from ..search.space import extract, received_scores
from ..syntax import Syntax
from ..util.errors import FatalError
from ..util.plugin_errors import plugin_errors
from .entity_types import with_types

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Marks(NamedTuple):
    """What an anaphoricity detector adds to a graph."""

    columns: Mapping[str, Sequence[Any]]  # attributes
    pruned: Flags | None = None  # the nodes that get no antecedent


class AnaphoricityFilter(Component, Protocol):
    """An anaphoricity detector inside a pipeline."""

    def mark(self, table: MentionTable) -> Marks: ...

    def held_out(self, gold: Annotated) -> AnaphoricityFilter:
        """A like one that never saw this training document."""


def scores_of(scorer: GraphScorer, arcs: Arcs, approach: Approach) -> Floats:
    """Checked, and with the shape (arcs, labels)."""
    links = linking_labels(approach)
    if not len(arcs):  # which most learners' own predict would refuse
        return np.zeros((0, len(links)))
    with plugin_errors(scorer.score), gold_withheld():
        return received_scores(scorer.score, scorer.score(view_for_plugin(arcs)), len(arcs), links)


def fixed_scores(scorer: GraphScorer, listed: Floats, approach: Approach) -> FixedScores:
    """As a search for entities takes them."""
    vectors = scorer.entity_vectors() if isinstance(scorer, ScoresEntities) else None
    return FixedScores(listed, partial(scores_of, scorer, approach=approach), vectors)


def joined_table(found: Sequence[DocumentMentions]) -> MentionTable:
    """The mentions of the documents that share a graph."""
    first = found[0]
    if len(found) == 1:
        return MentionTable(first.syntax, first.mentions, first.columns)
    documents = [part.syntax.document for part in found]
    mentions = [shifted(m, start) for part, start in _placed(found) for m in part.mentions]
    return MentionTable(Syntax(join_documents(documents), first.syntax.conventions), mentions)


def _placed(found: Sequence[DocumentMentions]) -> Iterator[tuple[DocumentMentions, int]]:
    """Each with the node at which it starts in the joined document."""
    return zip(found, accumulate((len(part.document) for part in found), initial=0), strict=False)


class Instance(GraphContext):
    """One graph with its search space, features and scores.

    `gold` gives a table's gold entities, in training. `memory` keeps pair features for other
    instances, and `shown` is the same mentions with the syntax that those features get to see.
    """

    def __init__(
        self,
        found: Sequence[DocumentMentions],
        approach: Approach,
        anaphoricity: AnaphoricityFilter | None = None,
        *,
        gold: Callable[[MentionTable], Gold] | None = None,
        memory: ArcMemory | None = None,
        shown: Sequence[DocumentMentions] | None = None,
    ) -> None:
        table = joined_table(found)
        columns, self._pruned = anaphoricity.mark(table) if anaphoricity else Marks({})
        self._approach, self._training = approach, gold is not None
        self._tentative = {
            shifted(m, start) for part, start in _placed(found) for m in part.tentative
        }
        self._types = {
            shifted(mention, start): types
            for part, start in _placed(found)
            for mention, types in zip(part.mentions, part.types, strict=False)
        }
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
        self.entity_search_scorer: GraphScorer | None = None  # for the arcs that a search offers
        self.is_pruned = False  # whether the scorer has chosen its candidates
        self._hints: tuple[Hint, ...] = ()
        self._has_read_hints = False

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

    def score(self, scorer: ArcScorer, found: Sequence[DocumentMentions]) -> Floats:
        """The scores of the search space: (arcs, labels)."""
        return self.scores(self.bind(scorer, found))

    def bind(self, scorer: ArcScorer, found: Sequence[DocumentMentions]) -> GraphScorer:
        with plugin_errors(scorer.bind):
            bound, self.score_scale = scorer.bind(self.features, found), scorer.scale
        if self._approach.build_entities:
            self.entity_search_scorer = bound
        return bound

    def scores(self, bound: GraphScorer) -> Floats:
        with self.bound(bound):
            return scores_of(bound, self.arcs, self._approach)

    def cluster(
        self, approach: Approach, decisions: Decisions, options: PredictOptions
    ) -> Annotation:
        self._scored = ScoredArcs(decisions.arcs, link_scores(approach, decisions.scores))
        self._hints = options.people
        annotation = cluster(approach, *decisions, options.scheme.singletons, self._tentative)
        if options.people and not self._has_read_hints:
            raise FatalError(
                "the model's clusterer reads no hints of people; `people` is one that does"
            )
        return with_types(annotation, self._types)

    def with_probabilities(self, annotation: Annotation) -> Annotation:
        """For the links of `cluster`, unless its clusterer has given them some."""
        links = annotation.links
        if not (links and self._scored) or links[0].probability is not None:
            return annotation
        nodes = {mention: at for at, mention in enumerate(table_of(self.graph).mentions, 1)}
        entities = np.arange(len(self.graph))
        for entity in annotation.entities:
            entities[list(map(nodes.__getitem__, entity.mentions))] = nodes[entity.mentions[0]]
        sums = probabilities_of_own(arc_probabilities(self._scored), entities).tolist()
        probable = (link._replace(probability=sums[nodes[link.anaphor]]) for link in links)
        return replace(annotation, links=tuple(probable))

    def hints(self) -> tuple[Hint, ...]:
        self._has_read_hints = True
        return self._hints

    def candidates(self) -> Pairs | None:
        pairs = self._scorer.candidates() if isinstance(self._scorer, Pruning) else None
        self.is_pruned |= pairs is not None
        return pairs

    def matrix(self, arcs: Arcs) -> csr_matrix[np.float32]:
        if self._features is None or not self._features.set.templates:
            return super().matrix(arcs)
        return self._features.matrix(arcs)

    def scored_arcs(self) -> ScoredArcs | None:
        return self._scored
