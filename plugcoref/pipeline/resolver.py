"""Prediction over graphs: find mentions, score the arcs between them, decode, and cluster."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

from ..blame import blame
from ..clusterers.characters.clusterer import People
from ..corpus import Annotated, Annotation, Document
from ..corpus.annotation import map_mentions, with_tags
from ..corpus.joining import split_annotation
from ..errors import warn
from ..features import FeatureSet
from ..features.arc_memory import ArcMemory
from ..features.weights import pack
from ..graph.arcs import Floats
from ..graph.graph import forget_attributes
from ..search.approach import Approach
from ..search.decoding import decode
from ..search.entities import EntityScorer
from ..syntax import Conventions
from .archive import Arrays, prefixed
from .calibration import calibrated
from .explanation import Explanation
from .finding import find
from .garbage import collection_paused
from .given_inputs import with_inputs
from .grouping import groups_of
from .instance import Instance
from .stages import Finder, Found, Marker, Request, Resolver, Scorer, Task

LAYERS = {
    "parse": "constituency trees",
    "deprels": "dependency trees",
    "names": "name tags",
    "feats": "morphological features",
}


def layers_of(document: Document) -> list[str]:
    return [layer for layer in LAYERS if getattr(document, layer) is not None]


def protocol_name(given_mentions: bool, subtopics: bool) -> str:
    """A key of `GraphResolver.thresholds`."""
    return f"{'gold' if given_mentions else 'found'} mentions{' in subtopics' * subtopics}"


def wants_threshold(approach: Approach) -> bool:
    """Whether the clusterer leaves its threshold to be chosen on dev."""
    return getattr(approach.cluster, "threshold", 0) is None and _is_calibrated(approach)


def _is_calibrated(approach: Approach) -> bool:
    return hasattr(approach.cluster, "calibrated") and hasattr(approach.cluster, "threshold")


@dataclass(frozen=True, kw_only=True)
class GraphResolver(Resolver):
    approach: Approach
    conventions: Conventions
    features: FeatureSet
    finder: Finder
    scorer: Scorer
    entities: EntityScorer | None = None
    marker: Marker | None = None
    layers: Collection[str] = ()  # that every training document had
    threshold: float | None = None  # the clusterer's
    thresholds: Mapping[str, float] = field(default_factory=dict)  # the same, across documents
    calibration: Sequence[float] = ()  # of the probabilities of links
    needs_empty_nodes: bool = False  # since it has learnt from zeros, and cannot add any
    _missed_layers: set[str] = field(default_factory=set)

    def resolve(self, tasks: Iterable[Task], request: Request) -> Iterator[Annotated]:
        scope, subtopics = request.settings.scope, request.settings.subtopics
        if scope == "document":
            for task, prepared in self.scorer.read_ahead(tasks, request):
                yield self._resolve_alone(task, prepared)
            return
        tasks = list(tasks)
        results: dict[int, Annotated] = {}
        groups = groups_of([task.document for task in tasks], scope, subtopics)
        for number, members in enumerate(groups, 1):
            resolved = self._resolve_together([tasks[at] for at in members], request, f"g{number}")
            results.update(zip(members, resolved, strict=True))
        for at, task in enumerate(tasks):
            gold = ("subtopics",) if subtopics == "gold" else ()
            yield with_inputs(results[at], task, results[at].annotation.mentions, gold)

    def explain(self, task: Task, request: Request) -> Explanation:
        instance, scores = self.score([self.find(task, request)])
        return self._explanation(instance, self.decide(instance, scores, request, self.threshold))

    @property
    def takes_hints(self) -> bool:
        return isinstance(self.approach.cluster, People)

    @property
    def reads_ahead(self) -> bool:
        return self.scorer.reads_ahead

    def arrays(self) -> Arrays:
        return {
            **self.scorer.arrays(),
            **self.finder.arrays(),
            **prefixed("entities", pack(self.entities.weights) if self.entities else {}),
            **prefixed("anaphoricity", self.marker.arrays() if self.marker else {}),
        }

    def find(self, task: Task, request: Request) -> Found:
        found = find(task, self.finder, self.approach.find_mentions, self.conventions, request)
        self._check_layers(task.document)
        self._check_zeros(task)
        return self.scorer.encode(found, request)

    def instance(self, found: Sequence[Found], memory: ArcMemory | None = None) -> Instance:
        instance = Instance(found, self.approach, self.marker, memory=memory)
        instance.describe(self.features)
        return instance

    def score(self, found: Sequence[Found]) -> tuple[Instance, Floats]:
        instance = self.instance(found)
        return instance, instance.score(self.scorer, found)

    def decide(
        self, instance: Instance, scores: Floats, request: Request, threshold: float | None
    ) -> Annotation:
        approach = self.approach
        if _is_calibrated(approach):
            clusterer: Any = approach.cluster
            threshold = threshold if clusterer.threshold is None else clusterer.threshold
            with blame(clusterer.calibrated):
                clusterer = clusterer.calibrated(threshold, self.scorer.scale)
            approach = replace(approach, cluster=clusterer)
        if isinstance(approach.cluster, People):
            approach = replace(approach, cluster=People(request.people, self.scorer.scale))
        if self.entities:
            scores, chosen = self.entities.decode(
                instance.features, instance.arcs, scores, instance.entity_vectors
            )
        else:
            chosen = decode(approach, instance.arcs, scores)
        annotation = instance.cluster(approach, scores, chosen, request.singletons)
        if self.calibration:
            annotation = calibrated(annotation, self.calibration)
        if request.k_best:
            ranked = self._explanation(instance, annotation)
            best = (ranked.candidates(mention)[: request.k_best] for mention in ranked.mentions)
            annotation = replace(annotation, candidates=tuple(chain.from_iterable(best)))
        if request.first_word_heads:
            return map_mentions(annotation, lambda mention: mention._replace(head=mention.first))
        return annotation

    @collection_paused()
    def _resolve_alone(self, task: Task, request: Request) -> Annotated:
        found = self.find(task, request)
        instance, scores = self.score([found])
        annotation = self.decide(instance, scores, request, self.threshold)
        if found.document.xpos is None:
            annotation = with_tags(annotation, found.syntax.document.xpos)
        forget_attributes(instance.graph)  # which is a cycle, and would keep them for a while
        return with_inputs(Annotated(found.document, annotation), task, found.mentions)

    def _resolve_together(self, tasks: list[Task], request: Request, name: str) -> list[Annotated]:
        found = [self.find(task, request) for task in tasks]
        split = request.settings.subtopics not in (None, "none")
        protocol = protocol_name(tasks[0].mentions is not None, split)
        threshold = self.thresholds.get(protocol, self.threshold)
        annotation = self.decide(*self.score(found), request, threshold)
        return split_annotation([part.document for part in found], annotation, name)

    def _explanation(self, instance: Instance, annotation: Annotation) -> Explanation:
        weights = partial(self.scorer.explain, instance.features)
        return Explanation(instance.graph.scored_arcs(), annotation, weights)

    def _check_layers(self, document: Document) -> None:
        missing = set(self.layers) - set(layers_of(document)) - self._missed_layers
        if missing and len(document) > 1:
            self._missed_layers.update(missing)
            names = " and ".join(LAYERS.get(layer, layer) for layer in sorted(missing))
            lack = f"the model was trained with {names}, which {document.id!r} lacks"
            warn(f"{lack}; expect worse results")

    def _check_zeros(self, task: Task) -> None:
        """Once, since a later document may happen to have no zeros."""
        if self.needs_empty_nodes and task.mentions is None and "zeros" not in self._missed_layers:
            self._missed_layers.add("zeros")
            if not task.document.empty_nodes:
                lack = f"the model was trained with empty nodes, which {task.document.id!r} lacks"
                warn(f"{lack}; it cannot predict them, so it will find no zeros")
