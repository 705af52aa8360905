"""A model that finds mentions, scores arcs between them, and lets its approach decode."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..blame import blame, mistake
from ..clusterers import AverageLink
from ..corpus import Annotated, Annotation, Document
from ..corpus.annotation import map_mentions
from ..corpus.joining import split_annotation
from ..errors import warn
from ..features.weights import pack
from ..structures.approach import Approach
from ..structures.arcs import Arcs
from ..structures.entities import EntityScorer
from ..structures.graph import MentionGraph
from ..structures.inference import Floats, cluster, decode, extract
from .archive import Arrays, prefixed
from .base import Model, Request, Task
from .explanation import Explanation
from .graphs import LAYERS, Finder, Found, SyntaxFinder, graph_of, layers_of

if TYPE_CHECKING:
    from ..anaphoricity.marking import Marker


class Scorer(Protocol):
    """What a backend gives an approach."""

    def prepare(self, graph: MentionGraph, vectors: Sequence[Any]) -> None:
        """Called once for a graph, with the `Found.vectors` of each of its documents."""

    def score(self, arcs: Arcs) -> Floats:
        """A row of labels for each arc."""

    def explain(self, arcs: Arcs) -> list[dict[str, float]]:
        """For each arc, named parts of its score, if it has any."""

    def arrays(self) -> Arrays: ...


class RuleScorer:
    """Stands in for a backend where the approach scores its own arcs."""

    def __init__(self, approach: Approach) -> None:
        assert approach.score_arcs
        self._score, self._width = approach.score_arcs, len(approach._links)

    def prepare(self, graph: MentionGraph, vectors: Sequence[Any]) -> None:
        """The approach reads what it needs from the graph."""

    def score(self, arcs: Arcs) -> Floats:
        with blame(self._score):
            scores = np.asarray(self._score(arcs), dtype=np.float64)
        if scores.size != len(arcs) * self._width or np.isnan(scores).any():
            raise mistake(self._score, "must return one number for each arc and label")
        return scores.reshape(len(arcs), self._width)

    def explain(self, arcs: Arcs) -> list[dict[str, float]]:
        return [{} for _ in range(len(arcs))]

    def arrays(self) -> Arrays:
        return {}


def setting_name(given_mentions: bool, subtopics: bool) -> str:
    return f"{'gold' if given_mentions else 'found'} mentions{' in subtopics' * subtopics}"


class GraphModel(Model):
    def __init__(
        self,
        config: Mapping[str, Any],
        approach: Approach,
        scorer: Scorer,
        finder: Finder | None = None,
        entities: EntityScorer | None = None,
        marker: Marker | None = None,
    ) -> None:
        super().__init__(config)
        self._approach = approach
        self._scorer = scorer
        self._finder = finder or SyntaxFinder()
        self._entities = entities
        self._marker = marker
        self._missed_layers: set[str] = set()

    def _find(self, task: Task, scheme: str | None) -> Found:
        found = self._finder.find(task, scheme)
        self._check_layers(task.document)
        return found

    def _check_layers(self, document: Document) -> None:
        missing = set(self._config["layers"]) - set(layers_of(document)) - self._missed_layers
        if missing and len(document) > 1:
            self._missed_layers |= missing
            names = " and ".join(LAYERS[layer] for layer in sorted(missing))
            lack = f"the model was trained with {names}, which {document.id!r} lacks"
            warn(f"{lack}; expect worse results")

    def _scored(self, found: Sequence[Found]) -> tuple[Arcs, Floats]:
        graph = graph_of(found, self._approach, self._marker)
        self._scorer.prepare(graph, [own.vectors for own in found])
        arcs = extract(self._approach, graph)
        scores = self._scorer.score(arcs)
        graph._backend_state = graph._proposer = None
        return arcs, scores

    def _decided(self, arcs: Arcs, scores: Floats, request: Request) -> Annotation:
        approach = self._approach
        if isinstance(clusterer := approach.cluster, AverageLink):
            threshold = request.threshold or self._config.get("threshold", clusterer.threshold)
            scale = self._config.get("score_scale", 1)
            approach = replace(approach, cluster=AverageLink(threshold, _scale=scale))
        if self._entities:
            scores, chosen = self._entities.decode(arcs, scores)
        else:
            chosen = decode(approach, arcs, scores)
        annotation = cluster(approach, arcs, scores, chosen, request.singletons)
        if request.k_best:
            ranked = Explanation(arcs.graph, annotation, self._scorer)
            best = (ranked.candidates(m)[: request.k_best] for m in arcs.graph._mentions)
            annotation = replace(annotation, candidates=tuple(c for own in best for c in own))
        if request.first_word_heads:
            return map_mentions(annotation, lambda mention: mention._replace(head=mention.first))
        return annotation

    def _resolve(self, task: Task, request: Request) -> Annotated:
        found = self._find(task, request.scheme)
        return Annotated(found.document, self._decided(*self._scored([found]), request))

    def _resolve_together(self, tasks: list[Task], request: Request, name: str) -> list[Annotated]:
        found = [self._find(task, request.scheme) for task in tasks]
        split = self._setting("subtopics", "none") != "none"
        setting = setting_name(tasks[0].mentions is not None, split)
        request = request._replace(threshold=self._config.get("thresholds", {}).get(setting))
        annotation = self._decided(*self._scored(found), request)
        return split_annotation([own.document for own in found], annotation, name)

    def _explain(self, task: Task, request: Request) -> Explanation:
        arcs, scores = self._scored([self._find(task, request.scheme)])
        return Explanation(arcs.graph, self._decided(arcs, scores, request), self._scorer)

    def _arrays(self) -> Arrays:
        return {
            **self._scorer.arrays(),
            **prefixed("network", self._finder.arrays()),
            **prefixed("entities", pack(self._entities.weights) if self._entities else {}),
            **prefixed("anaphoricity", self._marker.arrays() if self._marker else {}),
        }
