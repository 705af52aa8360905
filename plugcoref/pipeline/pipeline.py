"""Prediction over graphs: find mentions, score the arcs between them, decode, and cluster."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, chain
from typing import Any

from ..corpus import Annotated, Annotation, Document
from ..corpus.annotation import map_mentions, with_layers
from ..corpus.given_inputs import Task, with_inputs
from ..corpus.grouping import groups_of
from ..corpus.joining import split_annotation
from ..features import FeatureSet, GraphFeatures
from ..features.arc_memory import ArcMemory
from ..graph import Arcs
from ..graph.access import forget_attributes
from ..graph.arrays import Floats
from ..modelfile.config import DecisionConfig
from ..protocols import (
    ArcScorer,
    Batching,
    DocumentMentions,
    Encoding,
    Explaining,
    MentionFinder,
    PredictOptions,
    Probabilistic,
    Resolver,
)
from ..search.approach import Approach
from ..search.decoding import decode
from ..search.entities import Decisions, EntityScorer
from ..search.relations import as_relations, favouring_links
from ..settings import other_relation
from ..syntax import Conventions
from ..util.errors import warn
from ..util.garbage import collection_paused
from ..util.plugin_errors import plugin_errors
from .calibration import calibrated
from .explanation import Explanation
from .finding import find
from .instance import AnaphoricityFilter, Instance, fixed_scores

LAYERS = {
    "parse": "constituency trees",
    "deprels": "dependency trees",
    "names": "name tags",
    "feats": "morphological features",
}
_PREDICTED = ("upos", "xpos", "heads", "deprels")  # the layers that rewriting reads
_BATCH = 64  # documents


def layers_of(document: Document) -> list[str]:
    return [layer for layer in LAYERS if getattr(document, layer) is not None]


def protocol_name(given_mentions: bool, subtopics: bool) -> str:
    """A key of `DecisionConfig.thresholds`."""
    return f"{'gold' if given_mentions else 'found'} mentions{' in subtopics' * subtopics}"


def wants_threshold(approach: Approach) -> bool:
    """Whether the clusterer leaves its threshold to be chosen on dev."""
    return getattr(approach.cluster, "threshold", 0) is None and _is_calibrated(approach)


def _is_calibrated(approach: Approach) -> bool:
    return hasattr(approach.cluster, "calibrated") and hasattr(approach.cluster, "threshold")


def usual_calibration(scorer: ArcScorer) -> tuple[float, float] | None:
    return scorer.usual_calibration() if isinstance(scorer, Probabilistic) else None


def encoded(
    scorer: ArcScorer, found: DocumentMentions, options: PredictOptions
) -> DocumentMentions:
    return (
        scorer.encode(found, options)
        if isinstance(scorer, Encoding)
        else found._replace(encoding=None)
    )


def explained(scorer: ArcScorer, features: GraphFeatures, arcs: Arcs) -> list[dict[str, float]]:
    return (
        scorer.explain(features, arcs)
        if isinstance(scorer, Explaining)
        else [{} for _ in range(len(arcs))]
    )


@dataclass(frozen=True, kw_only=True)
class Pipeline(Resolver):
    """Runs the components of any model that searches a graph, one after another."""

    approach: Approach
    conventions: Conventions
    features: FeatureSet
    finder: MentionFinder
    scorer: ArcScorer
    entities: EntityScorer | None = None
    anaphoricity: AnaphoricityFilter | None = None
    requires: Collection[str] = ()  # layers that the model misses in its input, with a warning
    decisions: DecisionConfig = field(default_factory=DecisionConfig)
    _missed_layers: set[str] = field(default_factory=set)

    def resolve(self, tasks: Iterable[Task], options: PredictOptions) -> Iterator[Annotated]:
        scope, subtopics = options.settings.scope, options.settings.subtopics
        if scope == "document":
            for batch in self._batches(tasks, options):
                yield from self._resolve_each(batch)
            return
        tasks = list(tasks)
        results: dict[int, Annotated] = {}
        groups = groups_of([task.document for task in tasks], scope, subtopics)
        for number, members in enumerate(groups, 1):
            resolved = self._resolve_together([tasks[at] for at in members], options, f"g{number}")
            results.update(zip(members, resolved, strict=True))
        for at, task in enumerate(tasks):
            gold = ("subtopics",) if subtopics == "gold" else ()
            yield with_inputs(results[at], task, results[at].annotation.mentions, gold)

    def explain(self, tasks: Sequence[Task], options: PredictOptions) -> Iterator[Explanation]:
        """One for each graph."""
        scope, subtopics = options.settings.scope, options.settings.subtopics
        groups = [[at] for at in range(len(tasks))]
        if scope != "document":
            groups = groups_of([task.document for task in tasks], scope, subtopics)
        for members in groups:
            found, instance, annotation = self._decided([tasks[at] for at in members], options)
            starts = accumulate((len(part.document) for part in found), initial=0)
            yield self._explanation(instance, annotation, dict(zip(members, starts, strict=False)))

    def find(self, task: Task, options: PredictOptions) -> DocumentMentions:
        return encoded(self.scorer, self._found(task, options), options)

    def _found(self, task: Task, options: PredictOptions) -> DocumentMentions:
        found = find(task, self.finder, self.approach.find_mentions, self.conventions, options)
        self._check_layers(task.document)
        if options.scheme.zeros:
            self._check_zeros(task, options.scheme_name)
        return found

    def instance(
        self, found: Sequence[DocumentMentions], memory: ArcMemory | None = None
    ) -> Instance:
        instance = Instance(found, self.approach, self.anaphoricity, memory=memory)
        instance.describe(self.features)
        return instance

    def score(self, found: Sequence[DocumentMentions]) -> tuple[Instance, Floats]:
        instance = self.instance(found)
        return instance, instance.score(self.scorer, found)

    def decide(
        self, instance: Instance, scores: Floats, options: PredictOptions, threshold: float | None
    ) -> Annotation:
        approach = self.approach
        if _is_calibrated(approach):
            clusterer: Any = approach.cluster
            threshold = threshold if clusterer.threshold is None else clusterer.threshold
            with plugin_errors(clusterer.calibrated):
                clusterer = clusterer.calibrated(threshold, self.scorer.scale)
            approach = replace(approach, cluster=clusterer)
        if (relation := other_relation(options.settings)) in self.decisions.thresholds:
            share = self.decisions.thresholds[str(relation)]
            scores = favouring_links(approach, instance.arcs, scores, share)
        if self.entities:
            assert instance.entity_search_scorer is not None
            fixed = fixed_scores(instance.entity_search_scorer, scores, approach)
            decisions = self.entities.decode(instance.features, instance.arcs, fixed)
        else:
            decisions = Decisions(instance.arcs, scores, decode(approach, instance.arcs, scores))
        annotation = instance.cluster(approach, decisions, options)
        if usual_calibration(self.scorer):
            annotation = instance.with_probabilities(annotation)
        if self.decisions.calibration:
            annotation = calibrated(annotation, self.decisions.calibration)
        if options.k_best:
            ranked = self._explanation(instance, annotation)
            best = (ranked.candidates(mention)[: options.k_best] for mention in ranked.mentions)
            annotation = replace(annotation, candidates=tuple(chain.from_iterable(best)))
        if relation:
            annotation = as_relations(annotation, relation)
        if options.scheme.first_word_heads:
            return map_mentions(annotation, lambda mention: mention._replace(head=mention.first))
        return annotation

    def _batches(
        self, tasks: Iterable[Task], options: PredictOptions
    ) -> Iterator[list[tuple[Task, PredictOptions]]]:
        """Documents that the scorer has read together stay together."""
        if not isinstance(self.scorer, Batching):
            yield from ([(task, options)] for task in tasks)
            return
        batch = []
        for task, own in self.scorer.read_ahead(tasks, options):
            batch.append((task, own))
            if own.read_ahead is None or len(batch) == _BATCH:
                yield batch
                batch = []
        yield batch

    @collection_paused()
    def _resolve_each(self, batch: Sequence[tuple[Task, PredictOptions]]) -> list[Annotated]:
        """A stage at a time, whose code and weights then stay in the processor's cache."""
        found = [self._found(*each) for each in batch]
        found = [encoded(self.scorer, own, each[1]) for own, each in zip(found, batch, strict=True)]
        instances = [self.instance([own]) for own in found]
        bound = [each.bind(self.scorer, [own]) for each, own in zip(instances, found, strict=True)]
        scores = list(map(Instance.scores, instances, bound))
        del bound  # a book's vectors need not outlast its scores
        return list(map(self._finished, batch, found, instances, scores))

    def _finished(
        self,
        given: tuple[Task, PredictOptions],
        found: DocumentMentions,
        instance: Instance,
        scores: Floats,
    ) -> Annotated:
        task, options = given
        annotation = self.decide(instance, scores, options, self.decisions.threshold)
        if found.document.heads is None and found.syntax.document.heads:
            layers = {name: getattr(found.syntax.document, name) for name in _PREDICTED}
            annotation = with_layers(annotation, {n: v for n, v in layers.items() if v})
        forget_attributes(instance.graph)  # which is a cycle, and would keep them for a while
        instance.entity_search_scorer = None
        return with_inputs(Annotated(found.document, annotation), task, found.mentions)

    def _resolve_together(
        self, tasks: list[Task], options: PredictOptions, name: str
    ) -> list[Annotated]:
        found, _, annotation = self._decided(tasks, options)
        return split_annotation([part.document for part in found], annotation, name)

    def _decided(
        self, tasks: Sequence[Task], options: PredictOptions
    ) -> tuple[list[DocumentMentions], Instance, Annotation]:
        """In one graph."""
        found = [self.find(task, options) for task in tasks]
        split = options.settings.subtopics not in (None, "none")
        protocol = protocol_name(tasks[0].mentions is not None, split)
        thresholds = self.decisions.thresholds if options.settings.scope != "document" else {}
        instance, scores = self.score(found)
        threshold = thresholds.get(protocol, self.decisions.threshold)
        return found, instance, self.decide(instance, scores, options, threshold)

    def _explanation(
        self, instance: Instance, annotation: Annotation, starts: dict[int, int] | None = None
    ) -> Explanation:
        weights = partial(explained, self.scorer, instance.features)
        return Explanation(instance.graph.scored_arcs(), annotation, weights, starts or {0: 0})

    def _check_layers(self, document: Document) -> None:
        missing = (
            {*self.requires} - {"empty_nodes"} - set(layers_of(document)) - self._missed_layers
        )
        if missing and len(document) > 1:
            self._missed_layers.update(missing)
            names = " and ".join(LAYERS.get(layer, layer) for layer in sorted(missing))
            lack = f"the model was trained with {names}, which {document.id!r} lacks"
            warn(f"{lack}; expect worse results")

    def _check_zeros(self, task: Task, scheme: str | None) -> None:
        """Once for each scheme, since a later document may happen to have no zeros."""
        if (
            "empty_nodes" in self.requires
            and task.mentions is None
            and f"zeros of {scheme}" not in self._missed_layers
        ):
            self._missed_layers.add(f"zeros of {scheme}")
            if not task.document.empty_nodes:
                lack = f"the model was trained with empty nodes, which {task.document.id!r} lacks"
                warn(f"{lack}; it cannot predict them, so it will find no zeros")
